-- MySQL commits each statement by itself, so each one is safe to repeat after a crash.
-- ALTER TABLE has no IF NOT EXISTS there, so it runs only while what it adds is missing.
-- Nodes of the last release go on writing meanwhile, and the defaults are right for the rows that they write.

-- +goose NO TRANSACTION
-- +goose Up
SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'blogs' AND column_name = 'poll'),
  'DO 0',
  'ALTER TABLE blogs ADD COLUMN poll longtext NULL,
    ADD COLUMN reaction_tally longtext NULL,
    ADD COLUMN vote_tally longtext NULL,
    ADD COLUMN take_down_reason longtext NULL');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'likes' AND column_name = 'reaction'),
  'DO 0',
  'ALTER TABLE likes ADD COLUMN reaction varbinary(255) NOT NULL DEFAULT ''''');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.statistics
    WHERE table_schema = DATABASE() AND table_name = 'likes' AND index_name = 'likes_by_reaction'),
  'DO 0',
  'ALTER TABLE likes ADD INDEX likes_by_reaction (blog_id, reaction, created_at, id), ALGORITHM=INPLACE, LOCK=NONE');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'users' AND column_name = 'pins'),
  'DO 0',
  'ALTER TABLE users ADD COLUMN pins longtext NULL,
    ADD COLUMN muted_kinds longtext NULL,
    ADD COLUMN notification_mute_count bigint NOT NULL DEFAULT 0');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'mailboxes' AND column_name = 'kind_marks'),
  'DO 0',
  'ALTER TABLE mailboxes ADD COLUMN kind_marks longtext NULL');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'comments' AND column_name = 'take_down_reason'),
  'DO 0',
  'ALTER TABLE comments ADD COLUMN take_down_reason longtext NULL');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.statistics
    WHERE table_schema = DATABASE() AND table_name = 'comments' AND index_name = 'comments_by_author'),
  'DO 0',
  'ALTER TABLE comments ADD INDEX comments_by_author (author_id, created_at, id), ALGORITHM=INPLACE, LOCK=NONE');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'reports' AND column_name = 'poll'),
  'DO 0',
  'ALTER TABLE reports ADD COLUMN poll longtext NULL');
PREPARE step FROM @fanline_step;
EXECUTE step;

DEALLOCATE PREPARE step;

CREATE TABLE IF NOT EXISTS votes (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  blog_id bigint NOT NULL,
  choices varchar(32) NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX votes_pair (user_id, blog_id),
  INDEX votes_blog (blog_id, choices)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS notification_mutes (
  id bigint NOT NULL AUTO_INCREMENT,
  user_id bigint NOT NULL,
  blog_id bigint NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  UNIQUE INDEX notification_mutes_pair (user_id, blog_id),
  INDEX notification_mutes_blog (blog_id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
