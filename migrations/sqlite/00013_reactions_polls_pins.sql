-- +goose Up
ALTER TABLE blogs ADD COLUMN poll text NULL;
ALTER TABLE blogs ADD COLUMN reaction_tally text NULL;
ALTER TABLE blogs ADD COLUMN vote_tally text NULL;
ALTER TABLE blogs ADD COLUMN take_down_reason text NULL;
ALTER TABLE likes ADD COLUMN reaction text NOT NULL DEFAULT '';
CREATE INDEX likes_by_reaction ON likes (blog_id, reaction, created_at, id);
ALTER TABLE users ADD COLUMN pins text NULL;
ALTER TABLE users ADD COLUMN muted_kinds text NULL;
ALTER TABLE users ADD COLUMN notification_mute_count integer NOT NULL DEFAULT 0;
ALTER TABLE mailboxes ADD COLUMN kind_marks text NULL;
ALTER TABLE comments ADD COLUMN take_down_reason text NULL;
CREATE INDEX comments_by_author ON comments (author_id, created_at, id);
ALTER TABLE reports ADD COLUMN poll text NULL;

CREATE TABLE votes (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  blog_id integer NOT NULL,
  choices text NOT NULL,
  created_at integer NOT NULL
);
CREATE UNIQUE INDEX votes_pair ON votes (user_id, blog_id);
CREATE INDEX votes_blog ON votes (blog_id, choices);

CREATE TABLE notification_mutes (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  blog_id integer NOT NULL,
  created_at integer NOT NULL
);
CREATE UNIQUE INDEX notification_mutes_pair ON notification_mutes (user_id, blog_id);
CREATE INDEX notification_mutes_blog ON notification_mutes (blog_id);
