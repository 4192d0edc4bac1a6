-- ALTER TABLE has no IF NOT EXISTS in MySQL, so it runs only while what it adds is missing.

-- +goose NO TRANSACTION
-- +goose Up
SET @fanline_step = IF(EXISTS (SELECT 1 FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name = 'deployments' AND column_name = 'restoring'),
  'DO 0',
  'ALTER TABLE deployments ADD COLUMN restoring varchar(255) NOT NULL DEFAULT ''''');
PREPARE step FROM @fanline_step;
EXECUTE step;

DEALLOCATE PREPARE step;
