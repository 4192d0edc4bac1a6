-- +goose Up
ALTER TABLE blogs ADD COLUMN media text NULL;
ALTER TABLE reports ADD COLUMN media text NULL;

CREATE TABLE uploads (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  name text NOT NULL,
  state text NOT NULL,
  width integer NOT NULL,
  height integer NOT NULL,
  blurhash text NOT NULL,
  blog_id integer NOT NULL,
  group_id integer NOT NULL,
  created_at integer NOT NULL,
  due_at integer NOT NULL
);
CREATE UNIQUE INDEX uploads_name_key ON uploads (name);
CREATE INDEX uploads_user ON uploads (user_id, state);
CREATE INDEX uploads_due ON uploads (due_at);
