package database

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"
	"time"
)

// On MySQL, a transaction queues the statements whose results it does not need. They travel as one batch with the next
// statement that has to be answered, or with the commit. That saves round trips, and a lock that is taken in the last
// batch is never held across the network.
//
// Only the connections of the writers' pool accept several statements at once.

// maxBatchBytes keeps a batch far below any server's limit on a packet. A larger statement travels alone.
const maxBatchBytes = 64 << 10

// Statement is a statement with its arguments.
type Statement struct {
	Text string
	Args []any
	// Prepared says that the text is frequent enough to prepare. See Pool.Prepared.
	Prepared bool
}

// size estimates the most that the statement's length can be once its arguments are escaped and written into it.
func (s Statement) size() int {
	const longestNumber = 24
	size := len(s.Text)
	for _, arg := range s.Args {
		switch value := arg.(type) {
		case string:
			size += 2 * len(value)
		case []byte:
			size += 2 * len(value)
		}
		size += longestNumber
	}
	return size
}

// batch holds the statements that a transaction has queued.
type batch struct {
	texts []string
	args  []any
	size  int
	// resultSets counts the queries among them, and locks are those that these queries wait for briefly.
	resultSets int
	locks      []Lock
}

func (b *batch) isEmpty() bool { return len(b.texts) == 0 }

func (b *batch) add(s Statement) {
	b.texts = append(b.texts, s.Text)
	b.args = append(b.args, s.Args...)
	b.size += s.size()
}

func (b *batch) text() string { return strings.Join(b.texts, ";\n") }

// Queue runs a statement whose result is not needed. It may wait for the transaction's next
// statement, and its error is then that statement's or the commit's. Its arguments must not change meanwhile.
func (t *Tx) Queue(ctx context.Context, s Statement) error {
	if !t.pool.batches || s.size() > maxBatchBytes {
		_, err := t.connFor(s).ExecContext(ctx, s.Text, s.Args...)
		return err
	}
	if err := t.makeRoomFor(ctx, s); err != nil {
		return err
	}
	t.db.metrics.SQLStatements.Inc()
	t.queued.add(s)
	return nil
}

func (t *Tx) connFor(s Statement) Conn {
	if s.Prepared {
		return t.Prepared()
	}
	return t
}

// makeRoomFor sends the queued statements if another would not fit into their batch.
func (t *Tx) makeRoomFor(ctx context.Context, s Statement) error {
	if t.queued.size+s.size() > maxBatchBytes {
		return t.flush(ctx)
	}
	return t.failure
}

// flush sends the queued statements, if there are any.
func (t *Tx) flush(ctx context.Context) error {
	if t.queued.isEmpty() {
		return t.failure
	}
	_, err := t.execBatch(ctx)
	return err
}

// execBatch sends the queued statements, and returns the result of the last.
func (t *Tx) execBatch(ctx context.Context) (sql.Result, error) {
	sent := t.queued
	t.queued = batch{}
	text := sent.text()
	result, err := traced(ctx, t.db, text, func() (sql.Result, error) {
		return t.sqlTx.ExecContext(ctx, text, sent.args...)
	})
	if err != nil {
		return nil, t.fail(err, sent)
	}
	return result, nil
}

// queryBatch sends the queued statements with a query after them, and returns that query's rows.
func (t *Tx) queryBatch(ctx context.Context, query Statement) (*sql.Rows, error) {
	sent := t.queued
	t.queued = batch{}
	sent.add(query)
	text := sent.text()
	rows, err := traced(ctx, t.db, text, func() (*sql.Rows, error) {
		return t.sqlTx.QueryContext(ctx, text, sent.args...)
	})
	if err != nil {
		return nil, t.fail(err, sent)
	}
	// The driver itself passes over the results of the statements that are not queries.
	for range sent.resultSets {
		if err := skipResultSet(rows); err != nil {
			return nil, t.fail(err, sent)
		}
	}
	return rows, nil
}

// skipResultSet moves on to the next query's rows. If it fails, the rows are closed.
func skipResultSet(rows *sql.Rows) error {
	// NextResultSet would skip the rows too. But if an error is among
	// them, as after a wait for a lock, the driver then waits for further rows.
	for rows.Next() {
		continue
	}
	if !rows.NextResultSet() {
		return cmp.Or(rows.Err(), errBatchCutShort)
	}
	return nil
}

var errBatchCutShort = errors.New("the server did not answer every statement of a batch")

// fail ends a transaction whose batch has failed. The server has skipped the
// statements after the one that failed, so what remains must never be committed.
func (t *Tx) fail(err error, sent batch) error {
	t.failure = t.blame(err, sent.locks)
	return t.failure
}

// flushIfRisky sends the queued statements ahead of the commit if they are likely to get no answer. A batch
// that ends in COMMIT and gets none leaves the outcome unknown, while one without it has surely changed nothing.
func (t *Tx) flushIfRisky(ctx context.Context) error {
	// After so long, as in a process that was suspended, the server may have ended the session.
	mayBeLost := time.Since(t.began) > maxIdleTime
	// The server would go on to commit if a statement got its lock after the caller had given up.
	deadline, hasDeadline := ctx.Deadline()
	mayOutwait := !t.db.waitsBriefly() || time.Until(deadline) < rowLockSeconds*time.Second
	if mayBeLost || hasDeadline && mayOutwait && !isOptional(ctx) {
		return t.flush(ctx)
	}
	return nil
}

// commitBatch sends the last batch. Like timedTx.Commit, it obeys the deadline of ctx but not its cancellation.
func (t *Tx) commitBatch(ctx context.Context) error {
	if err := cmp.Or(t.failure, ctx.Err()); err != nil {
		return err
	}
	commitCtx := context.WithoutCancel(ctx)
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		commitCtx, cancel = context.WithDeadline(commitCtx, deadline.Add(commitGrace))
		defer cancel()
	}
	t.queued.add(Statement{Text: "COMMIT"})
	if _, err := t.execBatch(commitCtx); err != nil {
		return err
	}
	_ = t.sqlTx.Commit() // This only frees the connection. It fails if ctx has just ended, which has freed it too.
	return nil
}

// batchedTx is what database/sql takes for a transaction on a writer's connection.
// Tx sends BEGIN and COMMIT itself, in its first and its last batch.
type batchedTx struct{ connection *connection }

func (batchedTx) Commit() error { return nil }

// Rollback discards a connection that it cannot roll back. A failed batch
// leaves its transaction open, and the next BEGIN would commit that half of a write.
func (t batchedTx) Rollback() error {
	if err := t.connection.rollBack(); err != nil {
		return driver.ErrBadConn
	}
	return nil
}
