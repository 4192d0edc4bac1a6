package database

import (
	"context"
	"regexp"
	"strconv"
)

func (db *DB) either(mysql, sqlite string) string {
	if db.IsMySQL() {
		return mysql
	}
	return sqlite
}

// Index names a table with an alias and makes the planner use one of its indexes.
func (db *DB) Index(tableAndAlias, index string) string {
	return tableAndAlias + db.either(" FORCE INDEX ("+index+")", " INDEXED BY "+index)
}

// ByID is Index for the primary key.
func (db *DB) ByID(tableAndAlias string) string {
	return tableAndAlias + db.either(" FORCE INDEX (PRIMARY)", " NOT INDEXED")
}

// Join is an inner join that reads its left side first, whatever the statistics say.
func (db *DB) Join() string { return db.either(" STRAIGHT_JOIN ", " CROSS JOIN ") }

// ForUpdate ends a query that locks the rows it reads.
func (db *DB) ForUpdate() string { return db.either(" FOR UPDATE", "") }

// InsertIgnore starts an insert that drops the rows which break a unique index.
func (db *DB) InsertIgnore() string { return db.either("INSERT IGNORE", "INSERT OR IGNORE") }

var nextID = regexp.MustCompile(`AUTO_INCREMENT=(\d+)`)

// LastID returns the highest id that a table has ever given.
func (db *DB) LastID(ctx context.Context, q Querier, table string) (int64, error) {
	if !db.IsMySQL() {
		last, err := Count(ctx, q, "SELECT seq FROM sqlite_sequence WHERE name = ?", table)
		return int64(last), err
	}
	// information_schema has the counter too, but MySQL caches it there for a day.
	definitions, err := Select(ctx, q, func(d *string) []any { return []any{new(string), d} }, "SHOW CREATE TABLE "+table)
	if err != nil {
		return 0, err
	}
	match := nextID.FindStringSubmatch(definitions[0])
	if match == nil {
		return 0, nil
	}
	next, err := strconv.ParseInt(match[1], 10, 64)
	return next - 1, err
}
