package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"fanline/internal/domain/lists"
)

// migrateThroughVitess calls apply, however long that takes, and waits until
// the new columns can be used. A vtgate learns of a new column a few seconds after it was added, and
// until then refuses every statement that names it.
func (db *DB) migrateThroughVitess(ctx context.Context, log *slog.Logger, apply func(context.Context) error) error {
	const maxTries = 60
	migrating := context.WithValue(ctx, migratingKey{}, true)
	try := func() error {
		if err := apply(migrating); err != nil {
			return err
		}
		return db.selectEveryColumn(migrating)
	}
	return db.withVitessMigrationLock(ctx, func() error {
		return outwaitTransactions(ctx, log, func() error { return retry(ctx, maxTries, mayMigrateAgain, try) })
	})
}

// selectEveryColumn fails unless queries can name every column of Fanline's tables.
func (db *DB) selectEveryColumn(ctx context.Context) error {
	tables, err := db.Tables(ctx, db.main)
	if err != nil {
		return err
	}
	for _, table := range tables {
		names := lists.Map(table.Columns, func(c StoredColumn) string { return c.Name })
		//nolint:gosec // Tables returns only names that occur in the migrations.
		query := "SELECT " + strings.Join(names, ", ") + " FROM " + table.Name + " LIMIT 0"
		if _, err := db.main.ExecContext(ctx, query); err != nil {
			return err
		}
	}
	return nil
}

// lockPollInterval is far below any sensible transaction timeout of a tablet.
const lockPollInterval = 200 * time.Millisecond

// withVitessMigrationLock is withMigrationLock for Vitess. A tablet ends a statement that waits long for a named lock,
// and closes a connection that holds one but is idle for the transaction timeout. So the node polls for the lock, and
// goes on polling while it holds it. The timeout then still frees the lock of a frozen node or a dead vtgate.
func (db *DB) withVitessMigrationLock(ctx context.Context, fn func() error) error {
	conn, err := db.probe.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // Only returns it to the pool.

	name := db.migrationLockName()
	polls := time.NewTicker(lockPollInterval)
	defer polls.Stop()
	if err := pollForLock(ctx, conn, name, polls.C); err != nil {
		return err
	}
	// The statements on the lock must be SELECTs, since Vitess would send a DO statement to another connection. If one
	// fails, the lock is lost. The migration goes on without it, as each of its statements is safe to repeat.
	defer conn.ExecContext(ctx, "SELECT RELEASE_LOCK(?)", name) //nolint:errcheck // See above.
	done := make(chan error, 1)
	go func() { done <- fn() }()
	for {
		select {
		case err := <-done:
			return err
		case <-polls.C:
			_, _ = conn.ExecContext(ctx, "SELECT IS_USED_LOCK(?)", name)
		}
	}
}

func pollForLock(ctx context.Context, conn *sql.Conn, name string, polls <-chan time.Time) error {
	for start := time.Now(); time.Since(start) < time.Hour; <-polls {
		var locked bool
		if err := conn.QueryRowContext(ctx, "SELECT GET_LOCK(?, 0)", name).Scan(&locked); err != nil {
			return fmt.Errorf("taking the lock on migrations: %w", err)
		}
		if locked {
			return nil
		}
	}
	return errors.New("another node has been migrating it for an hour")
}

// withMigrationAdvice tells the operator what to change, if Vitess refuses to alter tables.
func withMigrationAdvice(err error) error {
	if isMySQLError(err, erUnknown) && strings.Contains(err.Error(), "direct DDL is disabled") {
		return fmt.Errorf("%w; until this node has started, turn off safe migrations on PlanetScale, "+
			"or start vtgate with --enable-direct-ddl=true", err)
	}
	return err
}
