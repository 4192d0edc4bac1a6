package database_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"fanline/internal/storage/database"
	"fanline/internal/telemetry/metrics"
	"fanline/test/harness/testdb"
)

func open(t *testing.T, url string) (*database.DB, error) {
	db, err := database.Open(t.Context(), url, 4, metrics.New())
	if err == nil {
		t.Cleanup(func() { assert.NoError(t, db.Close()) })
	}
	return db, err
}

func exec(t *testing.T, db *database.DB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		_, err := db.ExecContext(t.Context(), statement)
		require.NoError(t, err)
	}
}

func count(t *testing.T, db *database.DB, query string) int {
	n, err := database.Count(t.Context(), db, query)
	require.NoError(t, err)
	return n
}

func TestNodesMayMigrateAtOnce(t *testing.T) {
	t.Parallel()
	url := testdb.SQLOnly.Database(t)
	var nodes errgroup.Group
	for range 4 {
		nodes.Go(func() error {
			_, err := open(t, url)
			return err
		})
	}
	require.NoError(t, nodes.Wait())
	db, err := open(t, url)
	require.NoError(t, err)
	assert.Equal(t, 1, count(t, db, "SELECT COUNT(*) FROM deployments"))
}

func TestNewerDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	url := testdb.SQLOnly.Database(t)
	db, err := open(t, url)
	require.NoError(t, err)
	exec(t, db, "INSERT INTO fanline_migrations (version_id, is_applied) VALUES (9999, TRUE)")
	_, err = open(t, url)
	require.ErrorContains(t, err, "version 9999, newer than this program")
}

func TestAnotherAppsDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	url := testdb.SQLOnly.Database(t)
	db, err := open(t, url)
	require.NoError(t, err)
	exec(t, db, "DROP TABLE fanline_migrations", "DROP TABLE users", "CREATE TABLE users (id bigint)")
	_, err = open(t, url)
	require.ErrorContains(t, err, "a database of its own")
}

func TestFailedWriteLeavesNothing(t *testing.T) {
	t.Parallel()
	db, err := open(t, testdb.SQLOnly.Database(t))
	require.NoError(t, err)
	err = db.Write(t.Context(), func(tx *database.Tx) error {
		_, err := tx.ExecContext(t.Context(), "UPDATE deployments SET timeline = 1")
		require.NoError(t, err)
		return assert.AnError
	})
	require.ErrorIs(t, err, assert.AnError)
	assert.Zero(t, count(t, db, "SELECT timeline FROM deployments"))
}

func TestSQLiteFileIsPrivateAndMayHaveAnyName(t *testing.T) {
	t.Parallel()
	url := testdb.SQLite(t) + " 100% ?#.db"
	_, err := open(t, url)
	require.NoError(t, err)
	info, err := os.Stat(strings.TrimPrefix(url, "sqlite:") + "-wal")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
}
