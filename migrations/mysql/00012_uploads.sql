-- MySQL commits each statement by itself, so each one is safe to repeat after a crash.
-- ALTER TABLE has no IF NOT EXISTS there, so it runs only while what it adds is missing.
-- Nodes of the last release go on writing meanwhile, and the defaults are right for the rows that they write.

-- +goose NO TRANSACTION
-- +goose Up
SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'blogs' AND column_name = 'media'),
  'DO 0',
  'ALTER TABLE blogs ADD COLUMN media longtext NULL');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'reports' AND column_name = 'media'),
  'DO 0',
  'ALTER TABLE reports ADD COLUMN media longtext NULL');
PREPARE step FROM @fanline_step;
EXECUTE step;

DEALLOCATE PREPARE step;

CREATE TABLE IF NOT EXISTS uploads (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  name varbinary(255) NOT NULL,
  state varchar(32) NOT NULL,
  width bigint NOT NULL,
  height bigint NOT NULL,
  blurhash varchar(255) NOT NULL,
  blog_id bigint NOT NULL,
  group_id bigint NOT NULL,
  created_at bigint NOT NULL,
  due_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX name (name),
  INDEX uploads_user (user_id, state),
  INDEX uploads_due (due_at)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
