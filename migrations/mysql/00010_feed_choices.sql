-- MySQL commits each statement by itself, so each one is safe to repeat after a crash.
-- ALTER TABLE has no IF NOT EXISTS there, so it runs only while what it adds is missing.
-- Nodes of the last release go on writing meanwhile, and the defaults are right for the rows that they write.

-- +goose NO TRANSACTION
-- +goose Up
SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'users' AND column_name = 'followed_tag_count'),
  'DO 0',
  'ALTER TABLE users ADD COLUMN followed_tag_count bigint NOT NULL DEFAULT 0,
    ADD COLUMN muted_word_count bigint NOT NULL DEFAULT 0, ADD COLUMN repost_mute_count bigint NOT NULL DEFAULT 0');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.statistics
    WHERE table_schema = DATABASE() AND table_name = 'blog_tags' AND index_name = 'blog_tags_author'),
  'DO 0',
  'ALTER TABLE blog_tags ADD INDEX blog_tags_author (tag_hash, author_id, created_at, blog_id),
    ALGORITHM=INPLACE, LOCK=NONE');
PREPARE step FROM @fanline_step;
EXECUTE step;

DEALLOCATE PREPARE step;

CREATE TABLE IF NOT EXISTS followed_tags (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  tag longtext NOT NULL,
  tag_hash varbinary(255) NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX followed_tags_pair (user_id, tag_hash)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS muted_words (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  word varchar(100) NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  INDEX muted_words_user (user_id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS user_lists (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  name varchar(100) NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  INDEX user_lists_user (user_id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS list_members (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  list_id bigint NOT NULL,
  member_id bigint NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX list_members_pair (user_id, list_id, member_id),
  INDEX list_members_list (list_id),
  INDEX list_members_member (member_id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS repost_mutes (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  target_id bigint NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX repost_mutes_pair (user_id, target_id),
  INDEX repost_mutes_list (user_id, created_at, id),
  INDEX repost_mutes_target (target_id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
