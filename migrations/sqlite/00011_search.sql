-- +goose Up
ALTER TABLE deployments ADD COLUMN secret text NOT NULL DEFAULT ('');
ALTER TABLE blogs ADD COLUMN searchable bool NOT NULL DEFAULT (false);
CREATE INDEX blogs_searchable ON blogs (searchable, id);

CREATE TABLE search_terms (
  term integer NOT NULL,
  created_at integer NOT NULL,
  blog_id integer NOT NULL,
  lane integer NOT NULL,
  PRIMARY KEY (term, created_at, blog_id)
) WITHOUT ROWID;

CREATE TABLE indexed_blogs (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  author_id integer NOT NULL,
  created_at integer NOT NULL,
  terms blob NOT NULL
);

CREATE TABLE hashtag_uses (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  author_id integer NOT NULL,
  blog_id integer NOT NULL,
  tag text NOT NULL,
  created_at integer NOT NULL
);
CREATE INDEX hashtag_uses_time ON hashtag_uses (created_at);
CREATE INDEX hashtag_uses_blog ON hashtag_uses (blog_id);
