-- MySQL commits each statement by itself, so each one is safe to repeat after a crash.

-- +goose NO TRANSACTION
-- +goose Up
CREATE TABLE IF NOT EXISTS users (
  id bigint NOT NULL AUTO_INCREMENT,
  handle varchar(32) NOT NULL,
  handle_key varbinary(255) NOT NULL,
  display_name varchar(64) NOT NULL,
  avatar_url longtext NULL,
  bio longtext NULL,
  external_id varbinary(255) NULL,
  password_hash varchar(255) NULL,
  is_moderator bool NOT NULL DEFAULT false,
  created_at bigint NOT NULL,
  deleted bool NOT NULL DEFAULT false,
  follower_count bigint NOT NULL DEFAULT 0,
  following_count bigint NOT NULL DEFAULT 0,
  blog_count bigint NOT NULL DEFAULT 0,
  following_version bigint NOT NULL DEFAULT 0,
  fans_version bigint NOT NULL DEFAULT 0,
  newest_blog_at bigint NOT NULL DEFAULT 0,
  feed_read_at bigint NOT NULL DEFAULT 0,
  idle_cutoff bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (id),
  UNIQUE INDEX handle_key (handle_key),
  UNIQUE INDEX external_id (external_id),
  INDEX users_by_popularity (deleted, follower_count, id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS sessions (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  token_hash varbinary(255) NOT NULL,
  used_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX token_hash (token_hash),
  INDEX sessions_user (user_id),
  INDEX sessions_expiry (used_at)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS tombstones (
  id bigint NOT NULL AUTO_INCREMENT,
  subject_hash varbinary(255) NOT NULL,
  deleted_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX subject_hash (subject_hash)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS follows (
  id bigint NOT NULL AUTO_INCREMENT,
  follower_id bigint NOT NULL,
  followee_id bigint NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX follows_pair (follower_id, followee_id),
  INDEX follows_fans (followee_id, follower_id),
  INDEX follows_following_list (follower_id, created_at, id),
  INDEX follows_followers_list (followee_id, created_at, id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS mutes (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  target_id bigint NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX mutes_pair (user_id, target_id),
  INDEX mutes_list (user_id, created_at, id),
  INDEX mutes_target (target_id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS blocks (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  target_id bigint NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX blocks_pair (user_id, target_id),
  INDEX blocks_list (user_id, created_at, id),
  INDEX blocks_target (target_id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS blogs (
  id bigint NOT NULL AUTO_INCREMENT,
  author_id bigint NOT NULL,
  title varchar(255) NULL,
  content longtext NOT NULL,
  image_urls json NULL,
  created_at bigint NOT NULL,
  day bigint NOT NULL,
  edited_at bigint NOT NULL DEFAULT 0,
  like_count bigint NOT NULL DEFAULT 0,
  taken_down bool NOT NULL DEFAULT false,
  idempotency_key varbinary(255) NULL,
  import_id varbinary(255) NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX import_id (import_id),
  INDEX blogs_outbox (author_id, created_at DESC, id DESC),
  INDEX blogs_outbox_upwards (author_id, created_at, id),
  UNIQUE INDEX blogs_idempotency (author_id, idempotency_key),
  INDEX blogs_hot (day, like_count, id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS likes (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  blog_id bigint NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX likes_pair (user_id, blog_id),
  INDEX likes_likers_list (blog_id, created_at, id),
  INDEX likes_history (user_id, created_at, blog_id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS hides (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  blog_id bigint NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX hides_pair (user_id, blog_id),
  INDEX hides_list (user_id, created_at, id),
  INDEX hides_blog (blog_id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS reports (
  id bigint NOT NULL AUTO_INCREMENT,
  reporter_id bigint NOT NULL,
  blog_id bigint NOT NULL,
  reason longtext NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX reports_pair (reporter_id, blog_id),
  INDEX reports_blog (blog_id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS deliveries (
  id bigint NOT NULL AUTO_INCREMENT,
  blog_id bigint NOT NULL,
  author_id bigint NOT NULL,
  created_at bigint NOT NULL,
  after_follower bigint NOT NULL DEFAULT 0,
  due_at bigint NOT NULL,
  failures bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (id),
  INDEX deliveries_due (due_at)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS rankings (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  created_at bigint NOT NULL,
  entries longtext NOT NULL,
  PRIMARY KEY (id),
  INDEX rankings_user (user_id, id),
  INDEX rankings_expiry (created_at)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS deployments (
  id bigint NOT NULL AUTO_INCREMENT,
  namespace varchar(255) NOT NULL,
  epoch bigint NOT NULL DEFAULT 0,
  redis_identity varchar(255) NOT NULL DEFAULT '',
  idle_cutoff bigint NOT NULL DEFAULT 0,
  live_gaps bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

INSERT IGNORE INTO deployments (id, namespace) VALUES (1, LOWER(HEX(RANDOM_BYTES(6))));
