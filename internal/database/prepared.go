package database

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"sync"
)

// Prepared returns a Querier that has each connection parse a query only once. It
// never forgets one, so give it only hot queries, with every value as an argument.
func (db *DB) Prepared() Querier { return &db.prepared }

type prepared struct {
	driver     *observed
	statements sync.Map // of query to *sql.Stmt; they close with the pool
}

func (p *prepared) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := p.driver.admit(); err != nil {
		return nil, err
	}
	rows, err := p.query(ctx, query, args)
	if isMySQLError(err, 1461) { // The nodes together have reached max_prepared_stmt_count.
		return p.driver.QueryContext(ctx, query, args...)
	}
	return rows, err
}

func (p *prepared) query(ctx context.Context, query string, args []any) (*sql.Rows, error) {
	statement, known := p.statements.Load(query)
	if !known {
		fresh, err := p.driver.DB().PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		if statement, known = p.statements.LoadOrStore(query, fresh); known {
			defer fresh.Close() //nolint:errcheck // Never used.
		}
	}
	return statement.(*sql.Stmt).QueryContext(ctx, args...) //nolint:sqlclosecheck // The caller closes the rows.
}

// MaxPlaceholders is the longest list that Placeholders takes.
const MaxPlaceholders = 101

// listSizes fit one row, and the usual pages with their extra row.
var listSizes = []int{1, 11, 21, 51, MaxPlaceholders}

// Placeholders is List for a prepared query, and takes at least one id. It pads
// the list to one of a few sizes by repeating the last.
func Placeholders[ID ~int64](ids []ID) (list string, args []any) {
	fit, _ := slices.BinarySearch(listSizes, len(ids))
	args = make([]any, listSizes[fit])
	for i := range args {
		args[i] = int64(ids[min(i, len(ids)-1)])
	}
	return "(" + strings.Repeat("?,", len(args)-1) + "?)", args
}
