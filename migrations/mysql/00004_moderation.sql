-- MySQL commits each statement by itself, so each one is safe to repeat after a crash.
-- ALTER TABLE has no IF NOT EXISTS there, so it runs only while what it adds is missing.

-- +goose NO TRANSACTION
-- +goose Up
SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'users' AND column_name = 'is_private'),
  'DO 0',
  'ALTER TABLE users ADD COLUMN is_private bool NOT NULL DEFAULT false,
    ADD COLUMN suspended_at bigint NOT NULL DEFAULT 0, ADD COLUMN suspended_until bigint NOT NULL DEFAULT 0,
    ADD COLUMN suspension_reason longtext NULL,
    ADD COLUMN request_count bigint NOT NULL DEFAULT 0, ADD COLUMN requester_count bigint NOT NULL DEFAULT 0,
    ADD INDEX users_suspended (suspended_at, id, suspended_until), ADD INDEX users_requested (is_private, requester_count)');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'reports' AND column_name = 'kind'),
  'DO 0',
  'ALTER TABLE reports ADD COLUMN kind varchar(32) NOT NULL DEFAULT ''BLOG'', ADD COLUMN user_id bigint NOT NULL DEFAULT 0,
    ADD COLUMN handle varchar(32) NOT NULL DEFAULT '''', ADD COLUMN title varchar(255) NULL, ADD COLUMN content longtext NULL,
    ADD COLUMN image_urls json NULL, ADD COLUMN metadata longtext NULL, ADD COLUMN outcome varchar(32) NOT NULL DEFAULT '''',
    ADD COLUMN settled_at bigint NOT NULL DEFAULT 0, ADD COLUMN settler_id bigint NOT NULL DEFAULT 0,
    DROP INDEX reports_pair, DROP INDEX reports_blog,
    ADD INDEX reports_queue (settled_at, id), ADD INDEX reports_subject (user_id, blog_id, settled_at, reporter_id)');
PREPARE step FROM @fanline_step;
EXECUTE step;

-- Earlier reports take their evidence from the blog as it is now. Those whose blog or author is gone were waiting to be erased.
-- Vitess could not run these two statements on shards, but no sharded keyspace has such reports.
SET @fanline_step = IF(EXISTS (SELECT 1 FROM reports WHERE user_id = 0),
  'DELETE FROM reports WHERE user_id = 0
    AND NOT EXISTS (SELECT 1 FROM blogs b JOIN users u ON u.id = b.author_id WHERE b.id = reports.blog_id AND NOT u.deleted)',
  'DO 0');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM reports WHERE user_id = 0),
  'UPDATE reports SET
    handle = (SELECT u.handle FROM blogs b JOIN users u ON u.id = b.author_id WHERE b.id = reports.blog_id),
    title = (SELECT title FROM blogs WHERE id = reports.blog_id),
    content = (SELECT content FROM blogs WHERE id = reports.blog_id),
    image_urls = (SELECT image_urls FROM blogs WHERE id = reports.blog_id),
    user_id = (SELECT author_id FROM blogs WHERE id = reports.blog_id)
    WHERE user_id = 0',
  'DO 0');
PREPARE step FROM @fanline_step;
EXECUTE step;

DEALLOCATE PREPARE step;

CREATE TABLE IF NOT EXISTS follow_requests (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  target_id bigint NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX follow_requests_pair (user_id, target_id),
  INDEX follow_requests_list (target_id, created_at, id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS holds (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  name varbinary(255) NOT NULL,
  ends_at bigint NOT NULL,
  for_suspension bool NOT NULL DEFAULT false,
  PRIMARY KEY (id),
  INDEX holds_name (name),
  INDEX holds_user (user_id),
  INDEX holds_expiry (ends_at)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
