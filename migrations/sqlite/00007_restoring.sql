-- +goose Up
ALTER TABLE deployments ADD COLUMN restoring text NOT NULL DEFAULT '';
