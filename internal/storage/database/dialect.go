package database

import (
	"context"
	"regexp"
	"strconv"
	"strings"
)

// mysqlOrSQLite returns the text that suits this database.
func (db *DB) mysqlOrSQLite(mysql, sqlite string) string {
	if db.IsMySQL() {
		return mysql
	}
	return sqlite
}

// Index names a table with an alias and makes the planner use one of its indexes.
func (db *DB) Index(tableAndAlias, index string) string {
	return tableAndAlias + db.mysqlOrSQLite(" FORCE INDEX ("+index+")", " INDEXED BY "+index)
}

// ByID is Index for the primary key.
func (db *DB) ByID(tableAndAlias string) string {
	return tableAndAlias + db.mysqlOrSQLite(" FORCE INDEX (PRIMARY)", " NOT INDEXED")
}

// Join is an inner join that reads its left side first, whatever the statistics say.
func (db *DB) Join() string { return db.mysqlOrSQLite(" STRAIGHT_JOIN ", " CROSS JOIN ") }

// ForUpdate ends a query that locks the rows it reads.
// It is empty on SQLite, where a transaction already holds the only write lock.
func (db *DB) ForUpdate() string { return db.mysqlOrSQLite(" FOR UPDATE", "") }

// ForShare ends a query that keeps others from changing the rows it reads.
func (db *DB) ForShare() string { return db.mysqlOrSQLite(" LOCK IN SHARE MODE", "") }

// SkipLocked is ForUpdate that skips the rows locked by others.
func (db *DB) SkipLocked() string { return db.mysqlOrSQLite(" FOR UPDATE SKIP LOCKED", "") }

// OnDuplicateID turns an insert into an upsert on the id. It goes between the rows and the assignments.
func (db *DB) OnDuplicateID() string {
	return db.mysqlOrSQLite(" ON DUPLICATE KEY UPDATE ", " ON CONFLICT (id) DO UPDATE SET ")
}

// InsertIgnore starts an insert that skips each row whose key exists. The table's name follows it.
func (db *DB) InsertIgnore() string {
	return db.mysqlOrSQLite("INSERT IGNORE INTO ", "INSERT OR IGNORE INTO ")
}

// Union joins the rows of at most 500 queries, each of which may have its own ORDER BY and LIMIT.
// The rows come in no stated order.
func (db *DB) Union(queries []string) string {
	// SQLite accepts such a query only as a derived table. MySQL would copy a derived table before reading it.
	prefix := db.mysqlOrSQLite("(", "SELECT * FROM (")
	return prefix + strings.Join(queries, ") UNION ALL "+prefix) + ")"
}

// LastID returns an upper bound on the ids that a table has ever given out.
func (db *DB) LastID(ctx context.Context, q Querier, table string) (int64, error) {
	switch {
	case db.IsSharded():
		next, err := Count(ctx, q, "SELECT next_id FROM "+Sequence(db.name, table))
		if err != nil {
			return 0, err
		}
		return int64(next) - 1, nil
	case db.IsMySQL():
		return lastAutoIncrement(ctx, q, table)
	default:
		last, err := Count(ctx, q, "SELECT seq FROM sqlite_sequence WHERE name = ?", table)
		if err != nil {
			return 0, err
		}
		return int64(last), nil
	}
}

var autoIncrementOption = regexp.MustCompile(`AUTO_INCREMENT=(\d+)`)

// lastAutoIncrement reads a MySQL table's counter from its definition.
// information_schema has the counter too, but MySQL caches it there for a day.
func lastAutoIncrement(ctx context.Context, q Querier, table string) (int64, error) {
	type row struct{ table, definition string }
	fields := func(r *row) []any { return []any{&r.table, &r.definition} }
	rows, err := Select(ctx, q, fields, "SHOW CREATE TABLE "+table)
	if err != nil {
		return 0, err
	}
	match := autoIncrementOption.FindStringSubmatch(rows[0].definition)
	if match == nil {
		return 0, nil // The table has never had a row.
	}
	next, err := strconv.ParseInt(match[1], 10, 64)
	if err != nil {
		return 0, err
	}
	return next - 1, nil
}
