package database

import (
	"context"
	"errors"

	"golang.org/x/sync/semaphore"

	"fanline/internal/limits/keyedsem"
)

// writerSlots limits a node's transactions that write.
type writerSlots struct {
	all *semaphore.Weighted
	// byRow admits writersPerRow transactions for each row that they lock first.
	byRow *keyedsem.Semaphore[Lock]
	// timedOut admits the transactions that run again after rowLockSeconds in vain, and may well wait as long again.
	timedOut *semaphore.Weighted
}

// writersPerRow is how many of a node's transactions may hold or await the lock on one row.
// Further ones wait before they take a slot, so a contended row cannot use the slots up.
const writersPerRow = 2

// maxWriters is how many transactions may write at once on MySQL. They leave half of the connections to readers.
func (db *DB) maxWriters() int { return max(1, db.connections/2) }

func (db *DB) newWriterSlots() writerSlots {
	slots := int64(db.maxWriters())
	if !db.IsMySQL() {
		slots = 1 // SQLite allows only one, and a queue here is fairer than its polling for the lock.
	}
	return writerSlots{
		all:      semaphore.NewWeighted(slots),
		byRow:    keyedsem.New[Lock](writersPerRow),
		timedOut: semaphore.NewWeighted(max(1, slots/4)),
	}
}

// KeepWriterReady keeps one of the writers' connections open while the node does not write.
// Idle connections are closed within seconds, and making one takes more round trips than a write does.
func (db *DB) KeepWriterReady(ctx context.Context) error {
	if db.writersPool().batches && db.batching.Stats().InUse == 0 && !db.down.Load() {
		_ = db.batching.PingContext(keepingTimeLimit(ctx)) // DB.Ping reports a database that is down.
	}
	return nil
}

// writersPool returns the pool for a transaction that writes.
func (db *DB) writersPool() *Pool {
	if db.writing.batches && db.quota.needsOnePool() {
		return db.Pool
	}
	return db.writing
}

// Write runs fn in a transaction. If that loses a deadlock or its connection, or has to wait long
// for a lock, Write runs fn again in a new one, so fn must have no effect outside tx.
// It waits for a lock until ctx ends.
//
// first lists, in lock order, the rows that fn is known to lock. Write does not lock them itself.
func (db *DB) Write(ctx context.Context, fn func(tx *Tx) error, first ...Lock) error {
	w := write{db: db, fn: fn, first: first}
	err := w.run(ctx)
	for {
		row, isHeld := errors.AsType[*heldRow](err)
		switch {
		case isHeld:
			if err := db.held.await(ctx, row); err != nil {
				return err
			}
			err = w.run(ctx)
		case errors.Is(err, errSeveralLocks):
			w.locksOneByOne = true
			err = w.run(ctx)
		case isMySQLError(err, erLockWaitTimeout):
			err = w.runAfterTimeout(ctx)
		default:
			return db.explainNull(ctx, err)
		}
	}
}

// write is one call of Write.
type write struct {
	db            *DB
	fn            func(tx *Tx) error
	first         []Lock
	locksOneByOne bool
	// wasLost is set if the last try was cut off before it sent the commit, and so changed nothing.
	wasLost bool
}

// run tries the transaction, and again after each failure that another try is likely to mend at once.
func (w *write) run(ctx context.Context) error {
	mayRunAgain := func(err error) bool {
		// At the server's limit on connections, the readers' pool gives one up as soon as it is free.
		return w.wasLost || isConnectionLimit(err) || isConflict(err) && !isMySQLError(err, erLockWaitTimeout)
	}
	tries := 0
	return retry(ctx, usualTries, mayRunAgain, func() error {
		tries++
		if tries > 1 {
			w.db.metrics.WriteRetries.Inc()
		}
		return w.try(ctx)
	})
}

// runAfterTimeout is run for a write in which a statement other than SelectLocking has waited in vain.
// The row is unknown then, so the only way to wait for it is to try again.
func (w *write) runAfterTimeout(ctx context.Context) error {
	if err := w.db.writers.timedOut.Acquire(ctx, 1); err != nil {
		return err
	}
	defer w.db.writers.timedOut.Release(1)
	w.db.metrics.WriteRetries.Inc()
	return w.run(ctx)
}

// try waits for its slots, and runs one transaction. It holds no slot when it returns.
func (w *write) try(ctx context.Context) error {
	db := w.db
	w.wasLost = false
	if db.down.Load() {
		return errDown // Do not queue behind writers who are waiting for a server that does not answer.
	}
	for _, lock := range w.first {
		release, err := db.writers.byRow.Acquire(ctx, lock)
		if err != nil {
			return err
		}
		defer release()
	}
	if err := db.held.check(w.first); err != nil {
		return err
	}
	if err := db.writers.all.Acquire(ctx, 1); err != nil {
		return err
	}
	defer db.writers.all.Release(1)
	if db.Rehearse {
		w.rehearse(ctx)
	}
	pool := db.writersPool()
	return pool.transact(ctx, pool.sqlDB, nil, func(tx *Tx) error {
		tx.locksOneByOne = w.locksOneByOne
		err := w.fn(tx)
		if err == nil && tx.pool.batches {
			err = tx.flushIfRisky(ctx)
		}
		w.wasLost = isTransactionLost(err)
		return err
	})
}

var errRehearsal = errors.New("this was a rehearsal")

// rehearse runs the function in a transaction that always rolls back. The real run that follows reports any error.
func (w *write) rehearse(ctx context.Context) {
	pool := w.db.writersPool()
	_ = pool.transact(ctx, pool.sqlDB, nil, func(tx *Tx) error {
		_ = w.fn(tx)
		return errRehearsal
	})
}
