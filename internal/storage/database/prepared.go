package database

import (
	"context"
	"database/sql"
)

// Prepared returns a Querier that prepares each query once for each connection. The pool keeps
// every text for ever, so give it only frequent queries that pass every value as an argument.
// On MySQL, a connection prepares as many of them as its preparedShare allows, and sends the rest as text.
//
// On Vitess, which gains nothing from preparing, it returns the pool itself.
func (p *Pool) Prepared() Querier {
	if p.db.IsVitess() {
		return p
	}
	return preparedPool{p}
}

type preparedPool struct{ pool *Pool }

func (p preparedPool) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := p.pool.db.beginStatement(); err != nil {
		return nil, err
	}
	statement, err := p.pool.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return traced(ctx, p.pool.db, query, func() (*sql.Rows, error) { return statement.QueryContext(ctx, args...) })
}

// findPrepared returns the prepared form of a statement, if the pool has one.
func (p *Pool) findPrepared(text string) (*sql.Stmt, bool) {
	statement, found := p.statements.Load(text)
	if !found {
		return nil, false
	}
	return statement.(*sql.Stmt), true
}

// prepare returns the prepared form of a statement, and makes it if the pool has none.
func (p *Pool) prepare(ctx context.Context, text string) (*sql.Stmt, error) {
	if statement, found := p.findPrepared(text); found {
		return statement, nil
	}
	fresh, err := p.sqlDB.PrepareContext(ctx, text)
	if err != nil {
		return nil, err
	}
	stored, lostRace := p.statements.LoadOrStore(text, fresh)
	if lostRace {
		defer fresh.Close() //nolint:errcheck // It was never used.
	}
	return stored.(*sql.Stmt), nil
}

// Prepared is Pool.Prepared for the statements of a transaction.
func (t *Tx) Prepared() Conn {
	if t.db.IsVitess() {
		return t
	}
	return preparedTx{t}
}

// preparedTx runs a statement in its prepared form if the pool has one, and as text otherwise.
type preparedTx struct{ tx *Tx }

func (p preparedTx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, found := p.beginStatement(ctx, query)
	if !found {
		return p.tx.QueryContext(ctx, query, args...)
	}
	return traced(ctx, p.tx.db, query, func() (*sql.Rows, error) { return statement.QueryContext(ctx, args...) })
}

func (p preparedTx) ExecContext(ctx context.Context, text string, args ...any) (sql.Result, error) {
	statement, found := p.beginStatement(ctx, text)
	if !found {
		return p.tx.ExecContext(ctx, text, args...)
	}
	return traced(ctx, p.tx.db, text, func() (sql.Result, error) { return statement.ExecContext(ctx, args...) })
}

// beginStatement counts a statement, and returns its prepared form for use in the transaction.
// If the pool has no such form, it reports false, and leaves the text for prepareMissing.
func (p preparedTx) beginStatement(ctx context.Context, text string) (*sql.Stmt, bool) {
	if !p.tx.queued.isEmpty() || p.tx.failure != nil {
		return nil, false // A batch is text.
	}
	statement, found := p.tx.pool.findPrepared(text)
	if !found {
		p.tx.unprepared = append(p.tx.unprepared, text)
		return nil, false
	}
	p.tx.db.metrics.SQLStatements.Inc()
	return p.tx.sqlTx.StmtContext(ctx, statement), true
}

// prepareMissing prepares the statements that an ended transaction had to send as text. The transaction could
// not do so itself: preparing takes a second connection from the pool, and waiting for one could deadlock.
func (t *Tx) prepareMissing(ctx context.Context) {
	for _, text := range t.unprepared {
		// If this fails, the next transaction tries again.
		_, _ = t.pool.prepare(ctx, text)
	}
}
