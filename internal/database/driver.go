package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"github.com/go-sql-driver/mysql"

	"fanline/internal/metrics"
)

var errDown = errors.New("the database is not answering")

// IsUnavailable reports whether err means that the database was away or too
// busy, so that the same request may succeed later.
func IsUnavailable(err error) bool {
	for _, target := range []error{
		errDown, driver.ErrBadConn, mysql.ErrInvalidConn, sql.ErrConnDone, sql.ErrTxDone,
		io.ErrUnexpectedEOF, context.DeadlineExceeded, context.Canceled,
	} {
		if errors.Is(err, target) {
			return true
		}
	}
	_, isNetwork := errors.AsType[net.Error](err)
	// Too many connections, shutting down, read-only (twice), interrupted, connection killed.
	return isNetwork || isConflict(err) || isMySQLError(err, 1040, 1053, 1290, 1836, 1317, 1927)
}

// observed counts statements, and refuses them while the database is down.
type observed struct {
	*entsql.Driver
	db      *DB
	metrics *metrics.Metrics
}

func (o *observed) admit() error {
	if o.db.down.Load() {
		return errDown
	}
	o.metrics.SQLStatements.Inc()
	return nil
}

func (o *observed) Query(ctx context.Context, query string, args, v any) error {
	if err := o.admit(); err != nil {
		return err
	}
	return o.Driver.Query(ctx, query, args, v)
}

func (o *observed) Exec(ctx context.Context, query string, args, v any) error {
	if err := o.admit(); err != nil {
		return err
	}
	return o.Driver.Exec(ctx, query, args, v)
}

func (o *observed) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := o.admit(); err != nil {
		return nil, err
	}
	return o.Driver.QueryContext(ctx, query, args...)
}

func (o *observed) BeginTx(ctx context.Context, opts *sql.TxOptions) (dialect.Tx, error) {
	if err := o.admit(); err != nil {
		return nil, err
	}
	return o.Driver.BeginTx(ctx, opts)
}
