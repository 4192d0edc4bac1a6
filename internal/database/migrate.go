package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"

	"fanline/migrations"
)

func (db *DB) migrate(ctx context.Context) error {
	if !db.IsMySQL() {
		// SQLite's migrations are transactions. A process that loses the race to
		// apply one rolls back, and finds it applied on the next try.
		return retry(ctx, func(error) bool { return true }, func() error {
			return db.apply(ctx, goose.DialectSQLite3, "sqlite")
		})
	}
	if err := db.Ping(ctx); err != nil {
		return err
	}
	// The lock belongs to the connection, so a node that dies releases it.
	conn, err := db.probe.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close() //nolint:errcheck // Only returns it to the pool.
	const name = "CONCAT('fanline:', LEFT(DATABASE(), 56))"
	var locked bool
	if err := conn.QueryRowContext(ctx, "SELECT GET_LOCK("+name+", 3600)").Scan(&locked); err != nil {
		return err
	}
	if !locked {
		return errors.New("another node has been migrating it for an hour")
	}
	if err := db.apply(ctx, goose.DialectMySQL, "mysql"); err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx, "DO RELEASE_LOCK("+name+")")
	return err
}

func (db *DB) apply(ctx context.Context, dialect goose.Dialect, folder string) error {
	files, err := fs.Sub(migrations.Files, folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db.pool, files, goose.WithTableName("fanline_migrations"))
	if err != nil {
		return err
	}
	current, newest, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > newest {
		return fmt.Errorf("its schema is version %d, newer than this program's %d; upgrade fanline", current, newest)
	}
	if current == 0 {
		if err := db.refuseForeignTables(ctx); err != nil {
			return err
		}
	}
	_, err = provider.Up(ctx)
	return err
}

// refuseForeignTables keeps the first migration from adopting the users table of
// the app that Fanline was pointed at.
func (db *DB) refuseForeignTables(ctx context.Context) error {
	_, anyUsers := db.pool.ExecContext(ctx, "SELECT 1 FROM users LIMIT 0")
	_, ourUsers := db.pool.ExecContext(ctx, "SELECT fans_version FROM users LIMIT 0")
	if anyUsers == nil && ourUsers != nil {
		return errors.New("it has a users table that is not Fanline's; give Fanline a database of its own")
	}
	return nil
}
