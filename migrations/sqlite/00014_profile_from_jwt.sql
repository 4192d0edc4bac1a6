-- +goose Up
ALTER TABLE users ADD COLUMN only_from_jwt bool NOT NULL DEFAULT false;
