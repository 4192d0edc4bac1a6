-- Generated from internal/storage/store/tables.go by "make generate". Each statement is safe to repeat.

CREATE TABLE IF NOT EXISTS users_by_handle_key (handle_key varbinary(255) NOT NULL PRIMARY KEY, keyspace_id varbinary(8) NOT NULL);
CREATE TABLE IF NOT EXISTS users_by_external_id (external_id varbinary(255) NOT NULL PRIMARY KEY, keyspace_id varbinary(8) NOT NULL);
CREATE TABLE IF NOT EXISTS sessions_by_token_hash (token_hash varbinary(255) NOT NULL PRIMARY KEY, keyspace_id varbinary(8) NOT NULL);
CREATE TABLE IF NOT EXISTS blogs_by_id (id bigint NOT NULL PRIMARY KEY, keyspace_id varbinary(8) NOT NULL);
CREATE TABLE IF NOT EXISTS blogs_by_import_id (import_id varbinary(255) NOT NULL PRIMARY KEY, keyspace_id varbinary(8) NOT NULL);
CREATE TABLE IF NOT EXISTS comments_by_id (id bigint NOT NULL PRIMARY KEY, keyspace_id varbinary(8) NOT NULL);
CREATE TABLE IF NOT EXISTS comments_by_import_id (import_id varbinary(255) NOT NULL PRIMARY KEY, keyspace_id varbinary(8) NOT NULL);
CREATE TABLE IF NOT EXISTS user_groups_by_external_id (external_id varbinary(255) NOT NULL PRIMARY KEY, keyspace_id varbinary(8) NOT NULL);
CREATE TABLE IF NOT EXISTS uploads_by_name (name varbinary(255) NOT NULL PRIMARY KEY, keyspace_id varbinary(8) NOT NULL);
