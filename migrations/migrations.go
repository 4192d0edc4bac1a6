// Package migrations embeds the versioned SQL that builds the database, in one
// folder for each kind of database. A released migration is never edited.
package migrations

import "embed"

// Files holds mysql/*.sql and sqlite/*.sql.
//
//go:embed mysql/*.sql sqlite/*.sql
var Files embed.FS
