package database

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"

	sqlite3 "modernc.org/sqlite/lib"
)

// schemaStep is a change to a table that is not part of a numbered migration. It finds out whether it is still due.
type schemaStep struct {
	table string
	// The step is due for as long as the table lacks newColumn, or has oldIndex. Only one of the two is set.
	newColumn, oldIndex string
	mysql, sqlite       string
}

func addInteger(table, column string) schemaStep {
	add := "ALTER TABLE " + table + " ADD COLUMN " + column
	return schemaStep{
		table: table, newColumn: column,
		mysql: add + " bigint NOT NULL DEFAULT 0", sqlite: add + " integer NOT NULL DEFAULT (0)",
	}
}

func renameColumn(table, from, to string) schemaStep {
	rename := "ALTER TABLE " + table + " RENAME COLUMN " + from + " TO " + to
	return schemaStep{table: table, newColumn: to, mysql: rename, sqlite: rename}
}

// renameIndex needs the index's columns for SQLite, which has to build it again.
func renameIndex(table, from, to, columns string) schemaStep {
	return schemaStep{
		table: table, oldIndex: from,
		mysql:  "ALTER TABLE " + table + " RENAME INDEX " + from + " TO " + to,
		sqlite: "CREATE INDEX IF NOT EXISTS " + to + " ON " + table + " (" + columns + "); DROP INDEX " + from,
	}
}

func dropIndex(table, index string) schemaStep {
	return schemaStep{
		table: table, oldIndex: index,
		mysql:  "ALTER TABLE " + table + " DROP INDEX " + index + ", ALGORITHM=INPLACE, LOCK=NONE",
		sqlite: "DROP INDEX IF EXISTS " + index,
	}
}

// takeSteps takes those of the steps that are due, in order. It asks each shard by
// itself, since a node that was killed may have changed some shards and not the others.
func (db *DB) takeSteps(ctx context.Context, steps []schemaStep) error {
	if db.IsVitess() {
		ctx = context.WithValue(ctx, migratingKey{}, true) // This also keeps the connection from being used again.
	}
	return db.withLongLivedConn(ctx, db.main, func(conn *sql.Conn) error {
		db.setTableWait(ctx, conn, briefTableWait)
		for _, step := range steps {
			if err := db.onEachShard(ctx, conn, func() error { return db.takeStep(ctx, conn, step) }); err != nil {
				return fmt.Errorf("altering %s: %w", step.table, err)
			}
		}
		return nil
	})
}

// onEachShard calls fn with a connection directed at each shard in turn, or once if there are no shards.
func (db *DB) onEachShard(ctx context.Context, conn *sql.Conn, fn func() error) error {
	if !db.IsSharded() {
		return fn()
	}
	for _, shard := range db.shards {
		if _, err := conn.ExecContext(ctx, "USE `"+db.name+":"+shard+"`"); err != nil {
			return err
		}
		if err := fn(); err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) takeStep(ctx context.Context, conn *sql.Conn, step schemaStep) error {
	due, err := db.isDue(ctx, conn, step)
	if err != nil || !due {
		return err
	}
	if _, err = conn.ExecContext(ctx, db.mysqlOrSQLite(step.mysql, step.sqlite)); err == nil {
		return nil
	}
	// Another process may have taken the step meanwhile, or the server may have finished that of one that was killed.
	if due, probeErr := db.isDue(ctx, conn, step); probeErr == nil && !due {
		return nil
	}
	return err
}

// isDue names the column or the index in a query. Vitess would not send a query of the catalog to the chosen shard.
func (db *DB) isDue(ctx context.Context, conn *sql.Conn, step schemaStep) (bool, error) {
	probe := "SELECT " + step.newColumn + " FROM " + step.table
	if step.oldIndex != "" {
		probe = "SELECT 1 FROM " + db.Index(step.table, step.oldIndex)
	}
	_, err := Column[any](ctx, conn, probe+" LIMIT 0")
	if err != nil && !isUnknownName(err) {
		return false, err
	}
	if step.oldIndex != "" {
		return err == nil, nil
	}
	return err != nil, nil
}

// unknownInSQLite matches SQLite's message for a column or an index that is not there. It has no code for that.
var unknownInSQLite = regexp.MustCompile(`no such (column|index)`)

// isUnknownName reports whether a query named a column or an index that is not there.
func isUnknownName(err error) bool {
	return isMySQLError(err, erUnknownColumn, erUnknownIndex) ||
		isSQLiteError(err, sqlite3.SQLITE_ERROR) && unknownInSQLite.MatchString(err.Error())
}
