package database

import (
	"context"
	"database/sql"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"fanline/ent"
	"fanline/internal/clock"
)

// Querier runs hand-written SQL, inside a transaction or outside one.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Select runs a query and returns its rows. fields names where a row's columns go.
func Select[T any](ctx context.Context, q Querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close() //nolint:errcheck // rows.Err reports it.
	var (
		all       []T
		row, zero T
	)
	dest := Pluck(fields(&row), direct)
	for rows.Next() {
		row = zero
		if err := rows.Scan(dest...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// integer scans into a field of any type that is an int or int64 underneath.
// database/sql would format and parse each value, or allocate to convert it.
type integer struct{ field reflect.Value }

func (i integer) Scan(src any) error {
	n, ok := src.(int64)
	if !ok {
		var converted sql.NullInt64
		if err := converted.Scan(src); err != nil || !converted.Valid {
			return fmt.Errorf("%v is not an integer", src)
		}
		n = converted.Int64
	}
	i.field.SetInt(n)
	return nil
}

// direct returns the quickest destination for a pointer to a field.
func direct(pointer any) any {
	if field := reflect.ValueOf(pointer).Elem(); field.Kind() == reflect.Int || field.Kind() == reflect.Int64 {
		return integer{field}
	}
	return pointer
}

// Column runs a query that has one column.
func Column[T any](ctx context.Context, q Querier, query string, args ...any) ([]T, error) {
	return Select(ctx, q, func(v *T) []any { return []any{v} }, query, args...)
}

// Count runs a query that yields one number.
func Count(ctx context.Context, q Querier, query string, args ...any) (int, error) {
	counts, err := Column[int](ctx, q, query, args...)
	if len(counts) == 0 {
		return 0, err
	}
	return counts[0], err
}

// List writes ids as a parenthesised SQL list. The empty list matches no id.
func List[ID ~int64](ids []ID) string {
	if len(ids) == 0 {
		return "(0)"
	}
	buf := make([]byte, 0, 8*len(ids)+1)
	for _, id := range ids {
		buf = strconv.AppendInt(append(buf, ','), int64(id), 10)
	}
	buf[0] = '('
	return string(append(buf, ')'))
}

// Union joins the rows of at most 500 queries, each of which may have its own ORDER BY and LIMIT.
func Union(queries []string) string {
	return "SELECT * FROM (" + strings.Join(queries, ") t UNION ALL SELECT * FROM (") + ") t"
}

// ExecAll runs hand-written statements in order.
func ExecAll(ctx context.Context, tx *ent.Tx, statements ...string) error {
	for _, statement := range statements {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// Sweep deletes some of the rows whose time is before a cutoff, and reports whether it found any.
func (db *DB) Sweep(ctx context.Context, table, column string, cutoff clock.Millis) (bool, error) {
	ids, err := Column[int64](ctx, db, "SELECT id FROM "+table+" WHERE "+column+" < ? LIMIT 1000", cutoff)
	if len(ids) == 0 {
		return false, err
	}
	return true, db.Write(ctx, func(tx *ent.Tx) error { return ExecAll(ctx, tx, "DELETE FROM "+table+" WHERE id IN "+List(ids)) })
}

// Index maps rows by a key.
func Index[K comparable, T any](rows []T, key func(T) K) map[K]T {
	index := make(map[K]T, len(rows))
	for _, row := range rows {
		index[key(row)] = row
	}
	return index
}

// InOrder returns the rows that have the keys, in the order of the keys.
func InOrder[K comparable, T any](keys []K, rows []T, key func(*T) K) []*T {
	index := make(map[K]*T, len(rows))
	for i := range rows {
		index[key(&rows[i])] = &rows[i]
	}
	ordered := make([]*T, 0, len(rows))
	for _, k := range keys {
		if row, ok := index[k]; ok {
			ordered = append(ordered, row)
		}
	}
	return ordered
}

// Pluck returns one value from each row.
func Pluck[T, V any](rows []T, value func(T) V) []V {
	values := make([]V, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}

// OrNil turns Ent's "not found" into a nil row, and leaves other errors alone.
func OrNil[T any](row *T, err error) (*T, error) {
	if ent.IsNotFound(err) {
		return nil, nil
	}
	return row, err
}
