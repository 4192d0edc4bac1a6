package database

import (
	"context"
	"database/sql"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Tx is a transaction that counts its statements.
type Tx struct {
	db    *DB
	pool  *Pool
	sqlTx *sql.Tx
	began time.Time
	// queued is always empty unless the pool batches. failure is set once a batch has failed.
	queued  batch
	failure error
	// unprepared are the statements given to Prepared that the pool had not prepared yet.
	unprepared []string
	// locksOneByOne is set in a transaction that runs again after errSeveralLocks.
	locksOneByOne bool
}

// QueryContext runs a query, after the statements that are queued.
func (t *Tx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	s := Statement{Text: query, Args: args}
	if err := t.makeRoomFor(ctx, s); err != nil {
		return nil, err
	}
	t.db.metrics.SQLStatements.Inc()
	if t.queued.isEmpty() {
		return traced(ctx, t.db, query, func() (*sql.Rows, error) { return t.sqlTx.QueryContext(ctx, query, args...) })
	}
	return t.queryBatch(ctx, s)
}

// ExecContext runs a statement, after those that are queued.
func (t *Tx) ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error) {
	s := Statement{Text: statement, Args: args}
	if err := t.makeRoomFor(ctx, s); err != nil {
		return nil, err
	}
	t.db.metrics.SQLStatements.Inc()
	if t.queued.isEmpty() {
		return traced(ctx, t.db, statement, func() (sql.Result, error) {
			return t.sqlTx.ExecContext(ctx, statement, args...)
		})
	}
	t.queued.add(s)
	return t.execBatch(ctx)
}

// Snapshot runs fn on one unchanging view of the database. It blocks no writer.
// Vitess has no such view: shards share none, and a transaction may last only seconds.
func (db *DB) Snapshot(ctx context.Context, fn func(tx *Tx) error) error {
	return db.withLongLivedConn(ctx, db.main, func(conn *sql.Conn) error {
		return db.transact(ctx, conn, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}, fn)
	})
}

// Read runs fn in a transaction that may take shared locks, but changes nothing.
// After a conflict it runs fn again, for longer than a frozen node can keep a lock.
func (db *DB) Read(ctx context.Context, fn func(tx *Tx) error) error {
	return retry(ctx, patientTries, isConflict, func() error {
		return db.transact(ctx, db.main, &sql.TxOptions{ReadOnly: true}, fn)
	})
}

// beginner is a pool or one of its connections.
type beginner interface {
	BeginTx(ctx context.Context, opts *sql.TxOptions) (*sql.Tx, error)
}

// transact runs fn in a transaction on the pool, or on one of its connections.
func (p *Pool) transact(ctx context.Context, on beginner, opts *sql.TxOptions, fn func(tx *Tx) error) error {
	db := p.db
	if err := db.beginStatement(); err != nil {
		return err
	}
	sqlTx, err := on.BeginTx(ctx, opts)
	if err != nil {
		return err
	}
	tx := &Tx{db: db, pool: p, sqlTx: sqlTx, began: time.Now()}
	if p.batches {
		tx.queued.add(Statement{Text: "BEGIN"})
	}
	defer func() {
		_ = sqlTx.Rollback() // After a commit it has nothing to do.
		tx.prepareMissing(ctx)
	}()
	if err := fn(tx); err != nil {
		return err
	}
	db.metrics.SQLStatements.Inc()
	if opts != nil && opts.ReadOnly {
		// There is nothing to commit, and on several shards even an empty commit makes Vitess write.
		return sqlTx.Rollback()
	}
	if p.batches {
		return tx.commitBatch(ctx)
	}
	_, err = traced(ctx, db, "COMMIT", func() (any, error) { return nil, sqlTx.Commit() })
	return err
}

const (
	usualTries   = 8
	patientTries = 30
)

// retry calls fn up to maxTries times, with growing pauses, for as long as it fails with a transient error.
func retry(ctx context.Context, maxTries uint, isTransient func(error) bool, fn func() error) error {
	pauses := &backoff.ExponentialBackOff{
		InitialInterval:     5 * time.Millisecond,
		RandomizationFactor: 0.5,
		Multiplier:          2,
		MaxInterval:         time.Second,
	}
	try := func() (struct{}, error) {
		err := fn()
		if err != nil && !isTransient(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}
	_, err := backoff.Retry(ctx, try, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxTries))
	return err
}
