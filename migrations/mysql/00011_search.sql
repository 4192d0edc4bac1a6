-- MySQL commits each statement by itself, so each one is safe to repeat after a crash.
-- ALTER TABLE has no IF NOT EXISTS there, so it runs only while what it adds is missing.
-- Nodes of the last release go on writing meanwhile, and the defaults are right for the rows that they write.

-- +goose NO TRANSACTION
-- +goose Up
SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'deployments' AND column_name = 'secret'),
  'DO 0',
  'ALTER TABLE deployments ADD COLUMN secret varchar(255) NOT NULL DEFAULT ''''');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'blogs' AND column_name = 'searchable'),
  'DO 0',
  'ALTER TABLE blogs ADD COLUMN searchable bool NOT NULL DEFAULT false');
PREPARE step FROM @fanline_step;
EXECUTE step;

SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.statistics
    WHERE table_schema = DATABASE() AND table_name = 'blogs' AND index_name = 'blogs_searchable'),
  'DO 0',
  'ALTER TABLE blogs ADD INDEX blogs_searchable (searchable, id), ALGORITHM=INPLACE, LOCK=NONE');
PREPARE step FROM @fanline_step;
EXECUTE step;

DEALLOCATE PREPARE step;

CREATE TABLE IF NOT EXISTS search_terms (
  term int unsigned NOT NULL,
  created_at bigint NOT NULL,
  blog_id bigint NOT NULL,
  lane tinyint NOT NULL,
  PRIMARY KEY (term, created_at, blog_id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS indexed_blogs (
  id bigint NOT NULL AUTO_INCREMENT,
  author_id bigint NOT NULL,
  created_at bigint NOT NULL,
  terms longblob NOT NULL,
  PRIMARY KEY (id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

CREATE TABLE IF NOT EXISTS hashtag_uses (
  id bigint NOT NULL AUTO_INCREMENT,
  author_id bigint NOT NULL,
  blog_id bigint NOT NULL,
  tag varbinary(1000) NOT NULL,
  created_at bigint NOT NULL,
  PRIMARY KEY (id),
  INDEX hashtag_uses_time (created_at),
  INDEX hashtag_uses_blog (blog_id)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
