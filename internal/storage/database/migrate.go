package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"

	"github.com/pressly/goose/v3"
	goosedb "github.com/pressly/goose/v3/database"
)

// VersionTable lists the migrations that have been applied.
const VersionTable = "fanline_migrations"

// migrationsFolder names the folder of db.migrations that has the files for this kind of database.
func (db *DB) migrationsFolder() string { return db.mysqlOrSQLite("mysql", "sqlite") }

// prepareSchema checks the schema's version, and applies pending migrations and the fence if the access allows it.
// With nothing pending it writes nothing, so a node can start on a database that is read-only.
func (db *DB) prepareSchema(ctx context.Context, access Access, log *slog.Logger) error {
	provider, err := db.newProvider()
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	newest := sources[len(sources)-1].Version
	db.version, db.mayServe = newest, fmt.Sprint("min_version <= ", newest)
	current, err := db.schemaVersion(ctx)
	if err != nil {
		return err
	}
	switch {
	case current > newest:
		return fmt.Errorf("its schema is version %d, newer than this program's %d; upgrade fanline", current, newest)
	case current == 0 && access != Create:
		return fmt.Errorf("%w: no server has started on it", ErrEmpty)
	case access == ReadAnySchema:
		return nil
	case current < newest && access == Read:
		return fmt.Errorf("its schema is version %d, older than this program's %d; "+
			"start the server first, which upgrades it", current, newest)
	case current == newest:
		if fenced, err := db.isFenced(ctx); err != nil || fenced {
			return err
		}
		if access == Read {
			return errors.New("its upgrade has not finished; start the server first, which finishes it")
		}
	}
	return db.upgrade(ctx, current, log)
}

// upgrade takes the database from a version to this program's. Several nodes may call it at once.
func (db *DB) upgrade(ctx context.Context, from int64, log *slog.Logger) error {
	isNew := from == 0
	if !isNew {
		log.InfoContext(ctx, "migrating the database; this node listens when that is done",
			"from", from, "to", db.version)
	}
	err := db.migrate(ctx, log, func(ctx context.Context) error {
		if err := db.applyPending(ctx); err != nil {
			return err
		}
		if err := db.fence(ctx); err != nil || !isNew {
			return err
		}
		return db.takeSteps(ctx, retiredIndexes) // They are empty, and nobody waits for a node to serve again.
	})
	if err != nil {
		return fmt.Errorf("migrating it from version %d to %d: %w", from, db.version, withMigrationAdvice(err))
	}
	return nil
}

// schemaVersion returns the last migration that was applied, or 0 for a database that is ready for the first.
func (db *DB) schemaVersion(ctx context.Context) (int64, error) {
	var version int64
	// Nodes that start at once on a new SQLite file find it busy while one of them sets it up.
	err := retry(ctx, usualTries, isConflict, func() error {
		var err error
		version, err = db.lastAppliedMigration(ctx)
		if err != nil {
			return err
		}
		if version == 0 {
			return db.refuseOtherAppsTables(ctx)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return version, nil
}

// lastAppliedMigration does not ask goose, which would create the version table if it is missing.
func (db *DB) lastAppliedMigration(ctx context.Context) (int64, error) {
	exists, err := db.hasTable(ctx, db.main, VersionTable)
	if err != nil {
		return 0, err
	}
	if !exists {
		return 0, nil
	}
	version, err := Count(ctx, db.main, "SELECT COALESCE(MAX(version_id), 0) FROM "+VersionTable)
	if err != nil {
		return 0, err
	}
	return int64(version), nil
}

// refuseOtherAppsTables fails if the database has another app's users table.
// The first migration would otherwise take that table for Fanline's own.
func (db *DB) refuseOtherAppsTables(ctx context.Context) error {
	columns, err := db.columnsOf(ctx, db.main, "users")
	if err != nil {
		return err
	}
	onlyFanlineHas := func(c StoredColumn) bool { return c.Name == "following_version" }
	if len(columns) > 0 && !slices.ContainsFunc(columns, onlyFanlineHas) {
		return errors.New("it has a users table that is not Fanline's; give Fanline a database of its own")
	}
	return nil
}

// migrate calls apply, which must be safe to repeat, while no other node migrates.
func (db *DB) migrate(ctx context.Context, log *slog.Logger, apply func(context.Context) error) error {
	switch {
	case db.IsVitess():
		return db.migrateThroughVitess(ctx, log, apply)
	case db.IsMySQL():
		return db.withMigrationLock(ctx, func() error {
			return outwaitTransactions(ctx, log, func() error {
				return retry(ctx, usualTries, mayMigrateAgain, func() error { return apply(ctx) })
			})
		})
	default:
		// SQLite needs no lock, since its migrations are transactions. A process that
		// loses the race to apply one rolls back, and finds it applied on the next try.
		anyError := func(error) bool { return true }
		return retry(ctx, usualTries, anyError, func() error { return apply(ctx) })
	}
}

// mayMigrateAgain reports whether another try at once may get a migration past an error.
func mayMigrateAgain(err error) bool {
	return isColumnOrIndexMismatch(err) || isConflict(err) && !isLockWaitTimeout(err)
}

// isColumnOrIndexMismatch reports whether a statement found a column or an index missing, or there already.
// That happens when MySQL is still finishing the ALTER TABLE of a node that was killed. The same
// statement from this node then waits for it and fails, and the migration skips it on the next try.
func isColumnOrIndexMismatch(err error) bool {
	return isMySQLError(err, erUnknownColumn, erDuplicateColumn, erDuplicateIndex, erNothingToDrop)
}

// withMigrationLock runs fn while it holds a named lock on the MySQL server. The lock belongs to a
// connection, so it is also released when the node dies, or closes the database because fn has failed.
func (db *DB) withMigrationLock(ctx context.Context, fn func() error) error {
	return db.withLongLivedConn(ctx, db.probe, func(conn *sql.Conn) error {
		return db.holdMigrationLock(ctx, conn, fn)
	})
}

// migrationLockName has at most the 64 characters that MySQL allows.
func (db *DB) migrationLockName() string { return fmt.Sprintf("fanline:%.56s", db.name) }

func (db *DB) holdMigrationLock(ctx context.Context, conn *sql.Conn, fn func() error) error {
	lockName := db.migrationLockName()
	var locked bool
	if err := conn.QueryRowContext(ctx, "SELECT GET_LOCK(?, 3600)", lockName).Scan(&locked); err != nil {
		return err
	}
	if !locked {
		return errors.New("another node has been migrating it for an hour")
	}
	if err := fn(); err != nil {
		return err
	}
	_, err := conn.ExecContext(ctx, "SELECT RELEASE_LOCK(?)", lockName)
	return err
}

func (db *DB) applyPending(ctx context.Context) error {
	if err := db.repairVersionTable(ctx); err != nil {
		return err
	}
	provider, err := db.newProvider()
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}

// repairVersionTable adds the row for version 0 to an empty version table, which goose would refuse.
// MySQL commits the table before that row, so a node that is killed between the two leaves it empty.
func (db *DB) repairVersionTable(ctx context.Context) error {
	exists, err := db.hasTable(ctx, db.main, VersionTable)
	if err != nil {
		return err
	}
	if !exists {
		return nil
	}
	rows, err := Count(ctx, db.main, "SELECT COUNT(*) FROM "+VersionTable)
	if err != nil {
		return err
	}
	if rows > 0 {
		return nil
	}
	_, err = db.main.ExecContext(ctx, "INSERT INTO "+VersionTable+" (version_id, is_applied) VALUES (0, TRUE)")
	return err
}

func (db *DB) newProvider() (*goose.Provider, error) {
	files, err := fs.Sub(db.migrations, db.migrationsFolder())
	if err != nil {
		return nil, err
	}
	dialect := goose.DialectSQLite3
	if db.IsMySQL() {
		dialect = goose.DialectMySQL
	}
	versions, err := goosedb.NewStore(dialect, VersionTable)
	if err != nil {
		return nil, err
	}
	options := []goose.ProviderOption{goose.WithStore(versionStore{versions, db})}
	// On Vitess a statement that gave up on one shard could succeed on the others, and the next try
	// would skip it. Tablets end a long transaction themselves, so the wait is bounded there anyway.
	if db.IsMySQL() && !db.IsVitess() {
		options = append(options, goose.WithSessionLocker(briefWaits{db}))
	}
	return goose.NewProvider(goose.DialectCustom, db.main, files, options...)
}

// versionStore replaces goose's check for its table, which Vitess cannot answer.
type versionStore struct {
	goosedb.Store
	db *DB
}

func (s versionStore) TableExists(ctx context.Context, conn goosedb.DBTxConn) (bool, error) {
	return s.db.hasTable(ctx, conn, VersionTable)
}
