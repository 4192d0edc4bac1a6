-- MySQL commits each statement by itself, so each one is safe to repeat after a crash.
-- ALTER TABLE has no IF NOT EXISTS there, so it runs only while what it adds is missing.
-- Nodes of the last release go on writing meanwhile, and the defaults are right for the rows that they write.

-- +goose NO TRANSACTION
-- +goose Up
SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'blogs' AND column_name = 'audience'),
  'DO 0',
  'ALTER TABLE blogs ADD COLUMN audience bigint NOT NULL DEFAULT 0, ADD COLUMN unlisted bool NOT NULL DEFAULT false,
    ADD COLUMN commenters bigint NOT NULL DEFAULT 0, ADD COLUMN group_ids longtext NULL,
    ADD COLUMN confined bool NOT NULL DEFAULT false');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.statistics
    WHERE table_schema = DATABASE() AND table_name = 'blogs' AND index_name = 'blogs_outbox_newest'),
  'DO 0',
  'ALTER TABLE blogs ADD INDEX blogs_outbox_oldest (author_id, taken_down, unlisted, created_at, id),
    ADD INDEX blogs_outbox_newest (author_id, taken_down, unlisted, created_at DESC, id DESC),
    ALGORITHM=INPLACE, LOCK=NONE');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'users' AND column_name = 'unlisted_count'),
  'DO 0',
  'ALTER TABLE users ADD COLUMN unlisted_count bigint NOT NULL DEFAULT 0,
    ADD COLUMN membership_count bigint NOT NULL DEFAULT 0');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'reports' AND column_name = 'group_id'),
  'DO 0',
  'ALTER TABLE reports ADD COLUMN group_id bigint NOT NULL DEFAULT 0');
PREPARE step FROM @fanline_step;
EXECUTE step;

DEALLOCATE PREPARE step;

CREATE TABLE IF NOT EXISTS user_groups (
  id bigint NOT NULL AUTO_INCREMENT,
  creator_id bigint NOT NULL,
  name varchar(100) NOT NULL,
  description longtext NULL,
  avatar_url longtext NULL,
  metadata longtext NULL,
  is_private bool NOT NULL DEFAULT false,
  created_at bigint NOT NULL,
  member_count bigint NOT NULL DEFAULT 0,
  request_count bigint NOT NULL DEFAULT 0,
  deleted bool NOT NULL DEFAULT false,
  erasing bool NOT NULL DEFAULT false,
  idempotency_key varbinary(255) NULL,
  external_id varbinary(255) NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX external_id (external_id),
  UNIQUE INDEX user_groups_idempotency (creator_id, idempotency_key),
  INDEX user_groups_erasing (erasing)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS group_names (
  id bigint NOT NULL AUTO_INCREMENT,
  group_id bigint NOT NULL,
  term varbinary(255) NOT NULL,
  shared_bytes bigint NOT NULL,
  PRIMARY KEY (id),
  INDEX group_names_search (term, group_id, shared_bytes),
  INDEX group_names_group (group_id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS memberships (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  group_id bigint NOT NULL,
  role varchar(16) NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX memberships_pair (user_id, group_id),
  INDEX memberships_of_user (user_id, role, created_at, id, group_id),
  INDEX memberships_list (group_id, role, created_at, id, user_id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS group_entries (
  id bigint NOT NULL AUTO_INCREMENT,
  group_id bigint NOT NULL,
  blog_id bigint NOT NULL,
  created_at bigint NOT NULL,
  removed bool NOT NULL DEFAULT false,
  PRIMARY KEY (id),
  UNIQUE INDEX group_entries_pair (blog_id, group_id),
  INDEX group_entries_oldest (group_id, removed, created_at, blog_id),
  INDEX group_entries_newest (group_id, removed, created_at DESC, blog_id DESC)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
