-- +goose Up
CREATE TABLE users (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  handle text NOT NULL,
  handle_key text NOT NULL,
  display_name text NOT NULL,
  avatar_url text NULL,
  bio text NULL,
  external_id text NULL,
  password_hash text NULL,
  is_moderator bool NOT NULL DEFAULT (false),
  created_at integer NOT NULL,
  deleted bool NOT NULL DEFAULT (false),
  follower_count integer NOT NULL DEFAULT (0),
  following_count integer NOT NULL DEFAULT (0),
  blog_count integer NOT NULL DEFAULT (0),
  following_version integer NOT NULL DEFAULT (0),
  fans_version integer NOT NULL DEFAULT (0),
  newest_blog_at integer NOT NULL DEFAULT (0),
  feed_read_at integer NOT NULL DEFAULT (0),
  idle_cutoff integer NOT NULL DEFAULT (0)
);
CREATE UNIQUE INDEX users_handle_key_key ON users (handle_key);
CREATE UNIQUE INDEX users_external_id_key ON users (external_id);
CREATE INDEX users_by_popularity ON users (deleted, follower_count, id);

CREATE TABLE sessions (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  token_hash text NOT NULL,
  used_at integer NOT NULL
);
CREATE UNIQUE INDEX sessions_token_hash_key ON sessions (token_hash);
CREATE INDEX sessions_user ON sessions (user_id);
CREATE INDEX sessions_expiry ON sessions (used_at);

CREATE TABLE tombstones (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  subject_hash text NOT NULL,
  deleted_at integer NOT NULL
);
CREATE UNIQUE INDEX tombstones_subject_hash_key ON tombstones (subject_hash);

CREATE TABLE follows (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  follower_id integer NOT NULL,
  followee_id integer NOT NULL,
  created_at integer NOT NULL
);
CREATE UNIQUE INDEX follows_pair ON follows (follower_id, followee_id);
CREATE INDEX follows_fans ON follows (followee_id, follower_id);
CREATE INDEX follows_following_list ON follows (follower_id, created_at, id);
CREATE INDEX follows_followers_list ON follows (followee_id, created_at, id);

CREATE TABLE mutes (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  target_id integer NOT NULL,
  created_at integer NOT NULL
);
CREATE UNIQUE INDEX mutes_pair ON mutes (user_id, target_id);
CREATE INDEX mutes_list ON mutes (user_id, created_at, id);
CREATE INDEX mutes_target ON mutes (target_id);

CREATE TABLE blocks (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  target_id integer NOT NULL,
  created_at integer NOT NULL
);
CREATE UNIQUE INDEX blocks_pair ON blocks (user_id, target_id);
CREATE INDEX blocks_list ON blocks (user_id, created_at, id);
CREATE INDEX blocks_target ON blocks (target_id);

CREATE TABLE blogs (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  author_id integer NOT NULL,
  title text NULL,
  content text NOT NULL,
  image_urls json NULL,
  created_at integer NOT NULL,
  day integer NOT NULL,
  edited_at integer NOT NULL DEFAULT (0),
  like_count integer NOT NULL DEFAULT (0),
  taken_down bool NOT NULL DEFAULT (false),
  idempotency_key text NULL,
  import_id text NULL
);
CREATE UNIQUE INDEX blogs_import_id_key ON blogs (import_id);
CREATE INDEX blogs_outbox ON blogs (author_id, created_at DESC, id DESC);
CREATE INDEX blogs_outbox_upwards ON blogs (author_id, created_at, id);
CREATE UNIQUE INDEX blogs_idempotency ON blogs (author_id, idempotency_key);
CREATE INDEX blogs_hot ON blogs (day, like_count, id);

CREATE TABLE likes (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  blog_id integer NOT NULL,
  created_at integer NOT NULL
);
CREATE UNIQUE INDEX likes_pair ON likes (user_id, blog_id);
CREATE INDEX likes_likers_list ON likes (blog_id, created_at, id);
CREATE INDEX likes_history ON likes (user_id, created_at, blog_id);

CREATE TABLE hides (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  blog_id integer NOT NULL,
  created_at integer NOT NULL
);
CREATE UNIQUE INDEX hides_pair ON hides (user_id, blog_id);
CREATE INDEX hides_list ON hides (user_id, created_at, id);
CREATE INDEX hides_blog ON hides (blog_id);

CREATE TABLE reports (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  reporter_id integer NOT NULL,
  blog_id integer NOT NULL,
  reason text NOT NULL,
  created_at integer NOT NULL
);
CREATE UNIQUE INDEX reports_pair ON reports (reporter_id, blog_id);
CREATE INDEX reports_blog ON reports (blog_id);

CREATE TABLE deliveries (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  blog_id integer NOT NULL,
  author_id integer NOT NULL,
  created_at integer NOT NULL,
  after_follower integer NOT NULL DEFAULT (0),
  due_at integer NOT NULL,
  failures integer NOT NULL DEFAULT (0)
);
CREATE INDEX deliveries_due ON deliveries (due_at);

CREATE TABLE rankings (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id integer NOT NULL,
  created_at integer NOT NULL,
  entries text NOT NULL
);
CREATE INDEX rankings_user ON rankings (user_id, id);
CREATE INDEX rankings_expiry ON rankings (created_at);

CREATE TABLE deployments (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  namespace text NOT NULL,
  epoch integer NOT NULL DEFAULT (0),
  redis_identity text NOT NULL DEFAULT (''),
  idle_cutoff integer NOT NULL DEFAULT (0),
  live_gaps integer NOT NULL DEFAULT (0)
);

INSERT INTO deployments (id, namespace) VALUES (1, LOWER(HEX(RANDOMBLOB(6))));
