package database

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"
)

// Even an online ALTER TABLE needs the table to itself for a moment. It waits for every open transaction that has used
// the table, such as an export's, and all later statements on the table queue behind it. So it waits only briefly,
// lets that queue pass, and tries again.

const (
	tableLockTimeout = "lock_wait_timeout"
	// briefTableWait is the shortest wait that MySQL can be set to, in seconds.
	briefTableWait = "1"
	// maxTablePause is the longest pause between two tries.
	maxTablePause = 5 * time.Second
)

// setTableWait says how long a connection waits for a table, unless the operator has said so in the URL.
func (db *DB) setTableWait(ctx context.Context, conn *sql.Conn, seconds string) {
	if db.IsMySQL() && !db.server.isSetInURL(tableLockTimeout) {
		// A proxy that refuses the variable is still usable without it.
		_, _ = conn.ExecContext(ctx, "SET "+tableLockTimeout+" = "+seconds)
	}
}

// briefWaits makes the numbered migrations wait briefly. It is a session locker only because that is
// the one way to get at goose's connection.
type briefWaits struct{ db *DB }

func (b briefWaits) SessionLock(ctx context.Context, conn *sql.Conn) error {
	b.db.setTableWait(ctx, conn, briefTableWait)
	return nil
}

func (b briefWaits) SessionUnlock(ctx context.Context, conn *sql.Conn) error {
	b.db.setTableWait(ctx, conn, "DEFAULT")
	return nil
}

func isLockWaitTimeout(err error) bool { return isMySQLError(err, erLockWaitTimeout) }

// outwaitTransactions calls alter again for as long as it waits for a lock in vain, or until ctx ends.
func outwaitTransactions(ctx context.Context, log *slog.Logger, alter func() error) error {
	pauses := &backoff.ExponentialBackOff{
		InitialInterval:     250 * time.Millisecond,
		RandomizationFactor: 0.2,
		Multiplier:          2,
		MaxInterval:         maxTablePause,
	}
	warnings := rate.Sometimes{Interval: 30 * time.Second}
	try := func() (struct{}, error) {
		err := alter()
		if !isLockWaitTimeout(err) {
			return struct{}{}, backoff.Permanent(err)
		}
		warnings.Do(func() {
			log.WarnContext(ctx, "the migration waits for an open transaction, such as a backup's", "error", err)
		})
		return struct{}{}, err
	}
	_, err := backoff.Retry(ctx, try, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	return err
}
