-- +goose Up
ALTER TABLE users ADD COLUMN followed_tag_count integer NOT NULL DEFAULT (0);
ALTER TABLE users ADD COLUMN muted_word_count integer NOT NULL DEFAULT (0);
ALTER TABLE users ADD COLUMN repost_mute_count integer NOT NULL DEFAULT (0);

CREATE INDEX blog_tags_author ON blog_tags (tag_hash, author_id, created_at, blog_id);

CREATE TABLE followed_tags (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  tag text NOT NULL,
  tag_hash text NOT NULL,
  created_at integer NOT NULL
);
CREATE UNIQUE INDEX followed_tags_pair ON followed_tags (user_id, tag_hash);

CREATE TABLE muted_words (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  word text NOT NULL,
  created_at integer NOT NULL
);
CREATE INDEX muted_words_user ON muted_words (user_id);

CREATE TABLE user_lists (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  name text NOT NULL,
  created_at integer NOT NULL
);
CREATE INDEX user_lists_user ON user_lists (user_id);

CREATE TABLE list_members (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  list_id integer NOT NULL,
  member_id integer NOT NULL,
  created_at integer NOT NULL
);
CREATE UNIQUE INDEX list_members_pair ON list_members (user_id, list_id, member_id);
CREATE INDEX list_members_list ON list_members (list_id);
CREATE INDEX list_members_member ON list_members (member_id);

CREATE TABLE repost_mutes (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  target_id integer NOT NULL,
  created_at integer NOT NULL
);
CREATE UNIQUE INDEX repost_mutes_pair ON repost_mutes (user_id, target_id);
CREATE INDEX repost_mutes_list ON repost_mutes (user_id, created_at, id);
CREATE INDEX repost_mutes_target ON repost_mutes (target_id);
