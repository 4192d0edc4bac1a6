-- MySQL commits each statement by itself, so each one is safe to repeat after a crash.
-- ALTER TABLE has no IF NOT EXISTS there, so it runs only while what it adds is missing.
-- Nodes of the last release go on writing meanwhile, and the defaults are right for the rows that they write.

-- +goose NO TRANSACTION
-- +goose Up
SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'users' AND column_name = 'only_from_jwt'),
  'DO 0',
  'ALTER TABLE users ADD COLUMN only_from_jwt bool NOT NULL DEFAULT FALSE');
PREPARE step FROM @fanline_step;
EXECUTE step;

DEALLOCATE PREPARE step;
