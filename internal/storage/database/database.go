package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"fanline/internal/telemetry/metrics"
	"fanline/migrations"
)

// DB is an open database. Its own QueryContext and ExecContext use the main pool.
type DB struct {
	*Pool
	// Reserved has connections outside the main pool, for the few small statements
	// that must run on time however busy the node is.
	Reserved *Pool
	// Rehearse makes Write first run its function in a transaction that
	// is rolled back. Tests use it to show that every write can be retried.
	Rehearse bool

	// writing is the pool of the transactions that write. It is the main pool, unless they send batches.
	writing *Pool

	pools
	mysql       bool
	name        string   // the database's name on a MySQL server
	shards      []string // nil unless it is a sharded keyspace
	connections int
	migrations  fs.FS
	version     int64 // the number of the last of the migrations
	mayServe    string
	metrics     *metrics.Metrics

	writers        writerSlots
	held           *heldRows
	optionalWrites circuitBreaker
	pings          singleflight.Group
	down           atomic.Bool // whether the last ping failed
	superseded     atomic.Bool // whether a newer version has shut this one out
}

// pools keeps the kinds of work from queueing behind each other.
type pools struct {
	main     *sql.DB // behind DB.Pool
	batching *sql.DB // behind DB.writing where writes send batches; nil on SQLite
	reserved *sql.DB // behind DB.Reserved
	probe    *sql.DB // for Ping, and for the lock on migrations

	server *server // nil on SQLite
	quota  *quota  // nil on SQLite
}

const (
	reservedConnections = 3
	probeConnections    = 1
)

// Access says what opening a database, and then using it, may change.
type Access int

const (
	// Create makes the SQLite file and the tables if they are missing, and applies pending migrations.
	Create Access = iota
	// Update applies pending migrations, but only to a database that already has Fanline's tables.
	Update
	// Read changes nothing, and needs the schema that this program was built for.
	Read
	// ReadAnySchema changes nothing, and accepts the schema of any earlier release too.
	ReadAnySchema
)

func (a Access) readOnly() bool { return a == Read || a == ReadAnySchema }

// Options say which database to open, and how.
type Options struct {
	URL         string
	Password    string // if set, it replaces the one in the URL
	Connections int
	Access      Access
	Metrics     *metrics.Metrics
	Log         *slog.Logger // if set, it is told of a migration, which may take long
	// Check, if set, may refuse the database before anything is written to it.
	Check func(context.Context, *DB) error

	migrations fs.FS // Tests replace the embedded ones.
}

// Open connects to the database and applies pending migrations.
func Open(ctx context.Context, rawURL string, connections int, m *metrics.Metrics) (*DB, error) {
	return OpenWith(ctx, Options{URL: rawURL, Connections: connections, Metrics: m})
}

// OpenWith connects to the database, and prepares its schema as far as the access allows.
func OpenWith(ctx context.Context, o Options) (*DB, error) {
	src, err := parseURL(o)
	if err != nil {
		return nil, err
	}
	db, err := newDB(src, o)
	if err != nil {
		return nil, fmt.Errorf("cannot use the database at %s: %w", src.label, err)
	}
	if err := db.start(ctx, o); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("cannot use the database at %s: %w", src.label, withAdvice(err))
	}
	return db, nil
}

// newDB sets up the pools, but makes no connection yet.
func newDB(src source, o Options) (*DB, error) {
	pools, err := src.open()
	if err != nil {
		return nil, err
	}
	if src.mysql {
		pools.quota.divide(o.Connections, 0)
	} else {
		setPoolSize(pools.main, o.Connections)
	}
	setPoolSize(pools.reserved, reservedConnections)
	setPoolSize(pools.probe, probeConnections)

	db := &DB{
		pools:       pools,
		mysql:       src.mysql,
		name:        src.database,
		connections: o.Connections,
		migrations:  o.migrations,
		metrics:     o.Metrics,
	}
	if db.migrations == nil {
		db.migrations = migrations.Files
	}
	db.writers = db.newWriterSlots()
	db.held = newHeldRows(db)
	db.Pool = &Pool{db: db, sqlDB: pools.main}
	db.writing = db.Pool
	db.Reserved = &Pool{db: db, sqlDB: pools.reserved}
	return db, nil
}

// start checks that the database is usable, and prepares its schema.
func (db *DB) start(ctx context.Context, o Options) error {
	if db.IsMySQL() {
		// Ping gives the first connection a deadline, in case the server accepts it and says nothing.
		err := db.Ping(ctx)
		if o.Access != Create && isMySQLError(err, erUnknownDatabase) {
			return fmt.Errorf("%w: there is no such database", ErrEmpty)
		}
		if err != nil {
			return err
		}
	}
	if db.IsVitess() {
		if err := db.inspectKeyspace(ctx); err != nil {
			return err
		}
	}
	if o.Check != nil {
		if err := o.Check(ctx, db); err != nil {
			return err
		}
	}
	if err := db.prepareSchema(ctx, o.Access, cmp.Or(o.Log, slog.New(slog.DiscardHandler))); err != nil {
		return err
	}
	// Vitess runs the statements of a batch one by one, so it would gain little.
	mayBatch := db.IsMySQL() && !db.IsVitess() && db.server.batchDriver != nil
	if mayBatch && !o.Access.readOnly() && db.connections > 1 {
		db.writing = &Pool{db: db, sqlDB: db.batching, batches: true}
		db.quota.divide(db.Connections(), db.maxWriters())
	}
	return nil
}

func setPoolSize(pool *sql.DB, connections int) {
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
}

// Close releases every connection.
func (db *DB) Close() error {
	err := errors.Join(db.probe.Close(), db.reserved.Close(), db.main.Close())
	if db.batching != nil {
		return errors.Join(err, db.batching.Close())
	}
	return err
}

// IsMySQL reports whether the database is MySQL, MariaDB or Vitess.
func (db *DB) IsMySQL() bool { return db.mysql }

// Connections returns the size of the main pool: the configured size, less the writers' pool if there is one.
func (db *DB) Connections() int {
	if db.writing.batches {
		return db.connections - db.maxWriters()
	}
	return db.connections
}

// UnwrapWriters is Unwrap for the connections that Write uses.
func (db *DB) UnwrapWriters() *sql.DB { return db.writing.sqlDB }

const pingTimeout = 2 * time.Second

// Ping checks that the database answers, and that this program is not known to be too old for it.
// After a failed Ping, and until one succeeds, statements fail at once instead of waiting.
// Concurrent callers share one ping, so they cannot time out by queueing for its connection.
func (db *DB) Ping(ctx context.Context) error {
	if db.superseded.Load() {
		return ErrSuperseded
	}
	outcome := db.pings.DoChan("", func() (any, error) {
		// The ping is shared, so it must outlive the caller who started it.
		err := db.ping(context.WithoutCancel(ctx))
		db.down.Store(err != nil)
		return nil, err
	})
	select {
	case result := <-outcome:
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (db *DB) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	err := db.probe.PingContext(ctx)
	if !db.IsMySQL() {
		return err
	}
	db.quota.grow() // Pings are regular, so they also serve as the quota's timer.
	if isConnectionLimit(err) && db.quota.main.open.Load() > 0 {
		return nil // The server is up, and the main pool has connections to serve with.
	}
	return err
}
