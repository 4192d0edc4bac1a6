package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// This file runs hand-written statements on any number of rows, and splits them where a database has a limit.
//
// Throughout the package, a function or variable whose name starts with "and"
// gives SQL to append to a WHERE clause: either " AND <condition>" or nothing.

const (
	// maxListSize is the most values in one IN list. At 1,000, MariaDB stops reading a list as index ranges.
	maxListSize = 500
	// maxInsertRows keeps one insert within every database's limits.
	maxInsertRows = 100
	// maxUnionSize is the most queries in one UNION.
	maxUnionSize = 200
)

// listQuery returns the text of a query, given a parenthesised list of ids or of placeholders.
type listQuery func(list string) string

// selectByIDs runs a query for any number of ids. Up to a page of ids take one prepared statement.
func selectByIDs[T any, ID ~int64](
	ctx context.Context, q queries, fields func(*T) []any, query listQuery, ids []ID,
) ([]T, error) {
	if len(ids) == 0 || len(ids) > database.MaxPlaceholders {
		return selectInChunks(ctx, q, fields, query, ids)
	}
	placeholders, args := database.Placeholders(ids)
	return database.Select(ctx, q.prepared, fields, query(placeholders), args...)
}

// selectInChunks runs an unprepared query for each chunk of the ids, and returns all the rows.
func selectInChunks[T any, ID ~int64](
	ctx context.Context, q queries, fields func(*T) []any, query listQuery, ids []ID,
) ([]T, error) {
	var all []T
	for chunk := range slices.Chunk(ids, maxListSize) {
		rows, err := database.Select(ctx, q.conn, fields, query(database.List(chunk)))
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

// selectUnion runs many queries in few statements, and returns all their rows in no particular order.
// Each query takes the same arguments.
func selectUnion[T any](
	ctx context.Context, q queries, fields func(*T) []any, selects []string, argsOfEach ...any,
) ([]T, error) {
	var all []T
	for chunk := range slices.Chunk(selects, maxUnionSize) {
		rows, err := database.Select(ctx, q.conn, fields, q.db.Union(chunk), slices.Repeat(argsOfEach, len(chunk))...)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}

// uniqueColumn is a text column with a unique index.
type uniqueColumn struct {
	table, name string
	// lockClause, if set, ends each query on the column.
	lockClause string
}

// lookUpIDs maps those of the values that the column holds to the ids of their rows.
func lookUpIDs[ID ~int64](ctx context.Context, q queries, column uniqueColumn, values []string) (map[string]ID, error) {
	type match struct {
		value string
		id    ID
	}
	fields := func(m *match) []any { return []any{&m.value, &m.id} }

	ids := map[string]ID{}
	for chunk := range slices.Chunk(lists.SortedDistinct(values), maxListSize) {
		query := "SELECT " + column.name + ", id FROM " + column.table +
			" WHERE " + column.name + " IN " + database.Marks(len(chunk)) +
			column.lockClause
		matches, err := database.Select(ctx, q.conn, fields, query, textArgs(chunk)...)
		if err != nil {
			return nil, fmt.Errorf("looking up %s by %s: %w", column.table, column.name, err)
		}
		for _, m := range matches {
			ids[m.value] = m.id
		}
	}
	return ids, nil
}

// textArgs converts strings to the arguments of a statement.
func textArgs[S ~string](values []S) []any {
	return lists.Map(values, func(value S) any { return string(value) })
}

// andKindIn keeps the rows whose kind equals one of count arguments.
// The list starts with an empty string, which no row has, so that it is valid SQL when count is zero.
func andKindIn(column string, count int) string {
	return " AND " + column + " IN (''" + strings.Repeat(", ?", count) + ")"
}

// insert adds rows, each with a value for every one of the comma-separated columns.
// It updates no counter and logs no change.
func (tx *Tx) insert(ctx context.Context, table, columns string, rows [][]any) error {
	return tx.insertWith(ctx, "INSERT INTO ", table, columns, rows)
}

// insertMissing is insert that skips each row whose key exists.
func (tx *Tx) insertMissing(ctx context.Context, table, columns string, rows [][]any) error {
	return tx.insertWith(ctx, tx.db.InsertIgnore(), table, columns, rows)
}

func (tx *Tx) insertWith(ctx context.Context, verb, table, columns string, rows [][]any) error {
	for chunk := range slices.Chunk(rows, maxInsertRows) {
		oneRow := database.Marks(len(chunk[0]))
		allRows := strings.Repeat(oneRow+",", len(chunk)-1) + oneRow
		s := tx.statementFor(len(chunk))
		s.args = slices.Concat(chunk...)
		if err := s.exec(ctx, verb+table+" ("+columns+") VALUES "+allRows); err != nil {
			return fmt.Errorf("inserting into %s: %w", table, err)
		}
	}
	return nil
}

// exec is statement.exec for an unprepared statement.
func (tx *Tx) exec(ctx context.Context, statement string, args ...any) error {
	return tx.sqlTx.Queue(ctx, database.Statement{Text: statement, Args: args})
}
