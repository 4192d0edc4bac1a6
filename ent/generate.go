// Package ent is the generated data access layer. Its source is in ./schema.
package ent

//go:generate go tool ent generate --feature sql/execquery,sql/modifier ./schema
