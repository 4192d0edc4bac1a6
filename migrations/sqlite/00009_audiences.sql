-- +goose Up
ALTER TABLE blogs ADD COLUMN audience integer NOT NULL DEFAULT (0);
ALTER TABLE blogs ADD COLUMN unlisted bool NOT NULL DEFAULT (false);
ALTER TABLE blogs ADD COLUMN commenters integer NOT NULL DEFAULT (0);
ALTER TABLE blogs ADD COLUMN group_ids text NULL;
ALTER TABLE blogs ADD COLUMN confined bool NOT NULL DEFAULT (false);
CREATE INDEX blogs_outbox_oldest ON blogs (author_id, taken_down, unlisted, created_at, id);
CREATE INDEX blogs_outbox_newest ON blogs (author_id, taken_down, unlisted, created_at DESC, id DESC);

ALTER TABLE users ADD COLUMN unlisted_count integer NOT NULL DEFAULT (0);
ALTER TABLE users ADD COLUMN membership_count integer NOT NULL DEFAULT (0);

ALTER TABLE reports ADD COLUMN group_id integer NOT NULL DEFAULT (0);

CREATE TABLE user_groups (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  creator_id integer NOT NULL,
  name text NOT NULL,
  description text NULL,
  avatar_url text NULL,
  metadata text NULL,
  is_private bool NOT NULL DEFAULT (false),
  created_at integer NOT NULL,
  member_count integer NOT NULL DEFAULT (0),
  request_count integer NOT NULL DEFAULT (0),
  deleted bool NOT NULL DEFAULT (false),
  erasing bool NOT NULL DEFAULT (false),
  idempotency_key text NULL,
  external_id text NULL
);
CREATE UNIQUE INDEX user_groups_external_id_key ON user_groups (external_id);
CREATE UNIQUE INDEX user_groups_idempotency ON user_groups (creator_id, idempotency_key);
CREATE INDEX user_groups_erasing ON user_groups (erasing);

CREATE TABLE group_names (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  group_id integer NOT NULL,
  term text NOT NULL,
  shared_bytes integer NOT NULL
);
CREATE INDEX group_names_search ON group_names (term, group_id, shared_bytes);
CREATE INDEX group_names_group ON group_names (group_id);

CREATE TABLE memberships (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  group_id integer NOT NULL,
  role text NOT NULL,
  created_at integer NOT NULL
);
CREATE UNIQUE INDEX memberships_pair ON memberships (user_id, group_id);
CREATE INDEX memberships_of_user ON memberships (user_id, role, created_at, id, group_id);
CREATE INDEX memberships_list ON memberships (group_id, role, created_at, id, user_id);

CREATE TABLE group_entries (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  group_id integer NOT NULL,
  blog_id integer NOT NULL,
  created_at integer NOT NULL,
  removed bool NOT NULL DEFAULT (false)
);
CREATE UNIQUE INDEX group_entries_pair ON group_entries (blog_id, group_id);
CREATE INDEX group_entries_oldest ON group_entries (group_id, removed, created_at, blog_id);
CREATE INDEX group_entries_newest ON group_entries (group_id, removed, created_at DESC, blog_id DESC);
