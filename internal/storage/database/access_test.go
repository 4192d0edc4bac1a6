package database_test

import (
	"context"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/cli/backup"
	"fanline/internal/domain/clock"
	"fanline/internal/storage/changelog"
	"fanline/internal/storage/database"
	"fanline/internal/storage/dump"
	"fanline/internal/storage/store"
	"fanline/internal/telemetry/metrics"
	"fanline/migrations"
	"fanline/test/harness/testdb"
)

func TestStartKilledBeforeTheFirstVersionRowStartsAgain(t *testing.T) {
	t.Parallel()
	url := testdb.SQLOnly.Database(t)
	db, err := open(t, url)
	require.NoError(t, err)
	tables, err := db.Tables(t.Context(), db)
	require.NoError(t, err)
	for _, table := range tables {
		exec(t, db, "DROP TABLE "+table.Name)
	}
	exec(t, db, "DELETE FROM fanline_migrations")

	db, err = open(t, url)
	require.NoError(t, err)
	assert.Equal(t, 1, count(t, db, "SELECT COUNT(*) FROM deployments"))
}

func TestReadersLeaveAnOlderSchemaAlone(t *testing.T) {
	t.Parallel()
	url := testdb.SQLOnly.Database(t)
	running, err := open(t, url)
	require.NoError(t, err)
	later := fstest.MapFS{}
	paths, err := fs.Glob(migrations.Files, "*/*.sql")
	require.NoError(t, err)
	for _, path := range paths {
		text, err := migrations.Files.ReadFile(path)
		require.NoError(t, err)
		later[path] = &fstest.MapFile{Data: text}
	}
	extra := &fstest.MapFile{Data: []byte("-- +goose Up\nCREATE TABLE extras (id bigint PRIMARY KEY);\n")}
	later["mysql/09000_extras.sql"], later["sqlite/09000_extras.sql"] = extra, extra
	options := database.Options{URL: url, Connections: 2, Metrics: metrics.New()}.WithMigrations(later)
	exported := func(access database.Access) map[string]backup.Table {
		options.Access = access
		db, err := database.OpenWith(t.Context(), options)
		require.NoError(t, err)
		defer db.Close()
		s := store.New(db, clock.System)
		source := dump.Database{DB: db, Store: s, ChangeLog: changelog.NewReader(db, s)}
		manifest, err := backup.Export(t.Context(), source, t.TempDir())
		require.NoError(t, err)
		return manifest.Tables
	}

	options.Access = database.Read
	_, err = database.OpenWith(t.Context(), options)
	require.ErrorContains(t, err, "start the server first")
	older := exported(database.ReadAnySchema)
	assert.Contains(t, older, "users")
	assert.NotContains(t, older, "extras")
	require.NoError(t, running.CheckVersion(t.Context()))

	assert.Contains(t, exported(database.Update), "extras")
	require.ErrorIs(t, running.CheckVersion(t.Context()), database.ErrSuperseded, "each migration has its fence")
}

func TestFailedOptionalWriteIsNotTriedOnEveryRead(t *testing.T) {
	t.Parallel()
	db, err := open(t, testdb.SQLite(t))
	require.NoError(t, err)
	tries := 0
	for range 20 {
		written, err := db.TryOptionalWrite(t.Context(), func(context.Context) error {
			tries++
			return context.DeadlineExceeded
		})
		require.NoError(t, err)
		assert.False(t, written)
	}
	assert.Less(t, tries, 5)
}
