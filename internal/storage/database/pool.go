package database

import (
	"context"
	"database/sql"
	"sync"
)

// Querier runs queries, inside a transaction or outside one.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Conn runs statements of any kind, inside a transaction or outside one.
type Conn interface {
	Querier
	ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error)
}

// Pool is a set of connections. It counts statements, and refuses them while the database is down.
type Pool struct {
	db         *DB
	sqlDB      *sql.DB
	batches    bool     // whether its transactions send their statements in batches
	statements sync.Map // from a statement's text to its *sql.Stmt, which closes with the pool
}

// beginStatement counts a statement, or refuses it if the database is down or this program too old.
func (db *DB) beginStatement() error {
	if db.superseded.Load() {
		return ErrSuperseded
	}
	if db.down.Load() {
		return errDown
	}
	db.metrics.SQLStatements.Inc()
	return nil
}

// QueryContext runs a query.
func (p *Pool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := p.db.beginStatement(); err != nil {
		return nil, err
	}
	rows, err := traced(ctx, p.db, query, func() (*sql.Rows, error) {
		return p.sqlDB.QueryContext(ctx, query, args...)
	})
	if needsStreaming(err) && p.db.IsVitess() {
		return p.sqlDB.QueryContext(Streamed(ctx), query, args...)
	}
	return rows, err
}

// ExecContext runs a statement that commits by itself.
func (p *Pool) ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error) {
	if err := p.db.beginStatement(); err != nil {
		return nil, err
	}
	return traced(ctx, p.db, statement, func() (sql.Result, error) {
		return p.sqlDB.ExecContext(ctx, statement, args...)
	})
}

// Unwrap returns the connections themselves, for tools that need a *sql.DB.
func (p *Pool) Unwrap() *sql.DB { return p.sqlDB }
