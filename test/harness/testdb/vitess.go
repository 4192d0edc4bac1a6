//go:build integration

package testdb

import (
	"context"
	"database/sql"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
	"fanline/internal/telemetry/metrics"
)

// Under DATABASE_MODE=vitess there is one keyspace. Tests take turns with it, and each finds it empty.
// The lock works within one process, so run the packages one at a time, with "go test -p 1".
var keyspace struct {
	sync.Mutex
	holder atomic.Pointer[testing.TB]
}

func init() {
	if os.Getenv("VITESS_SOCKETS") != "" {
		SQLOnly = Backend{Name: "vitess", Database: bareKeyspace, Migrated: emptyKeyspace}
		WithRedis = Backend{
			Name:     "vitess+redis",
			Database: bareKeyspace,
			Migrated: emptyKeyspace,
			Redis:    WithRedis.Redis,
		}
	}
}

// Shards returns a connection to each shard's own MySQL, which closes with the test.
func Shards(t testing.TB) []*sql.DB {
	u, err := url.Parse(env(t, "FANLINE_DATABASE_URL"))
	require.NoError(t, err)
	password, _ := u.User.Password()
	return lists.Map(strings.Fields(env(t, "VITESS_SOCKETS")), func(socket string) *sql.DB {
		shard, err := sql.Open("mysql", "root:"+password+"@unix("+socket+")/fanline")
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, shard.Close()) })
		return shard
	})
}

// takeKeyspace waits for the keyspace. It reports false if the test has it already, and so needs a second database.
func takeKeyspace(t testing.TB) bool {
	if holder := keyspace.holder.Load(); holder != nil {
		if *holder == t {
			return false
		}
		isParent := strings.HasPrefix(t.Name(), (*holder).Name()+"/")
		require.False(t, isParent, "this subtest would wait for ever, because its parent has the keyspace")
	}
	keyspace.Lock()
	keyspace.holder.Store(&t)
	t.Cleanup(func() {
		keyspace.holder.Store(nil)
		keyspace.Unlock()
	})
	return true
}

// emptyKeyspace returns the keyspace with nothing but what the migrations make, or plain MySQL as a second database.
func emptyKeyspace(t testing.TB) string {
	if !takeKeyspace(t) {
		return mySQL(t)
	}
	require.NoError(t, empty(t).Close())
	return env(t, "FANLINE_DATABASE_URL")
}

// bareKeyspace is emptyKeyspace with only the tables that an operator makes.
func bareKeyspace(t testing.TB) string {
	if !takeKeyspace(t) {
		return mySQL(t)
	}
	db := empty(t)
	tables, err := db.Tables(t.Context(), db)
	require.NoError(t, err)
	exec(t, db.Unwrap(), "DROP TABLE %s, %s", database.VersionTable,
		strings.Join(lists.Map(tables, func(t database.StoredTable) string { return t.Name }), ", "))
	require.NoError(t, db.Close())
	return env(t, "FANLINE_DATABASE_URL")
}

func empty(t testing.TB) *database.DB {
	db, err := database.Open(t.Context(), env(t, "FANLINE_DATABASE_URL"), 2, metrics.New())
	require.NoError(t, err)
	for _, shard := range Shards(t) {
		emptyTables(t, shard, db.IsSharded())
	}
	exec(t, db.Unwrap(), "UPDATE write_log_lanes SET number = 0, token = 0, prior_token = 0")
	exec(t, db.Unwrap(), "DELETE FROM deployments")
	exec(t, db.Unwrap(), "INSERT INTO deployments (id, namespace, secret, fenced_version)"+
		" VALUES (1, LOWER(HEX(RANDOM_BYTES(6))), 'a secret', %d)", db.Version())
	if db.IsSharded() {
		restartSequences(t, db)
	}
	return db
}

func tablesOf(t testing.TB, server *sql.DB, name string) []string {
	tables, err := database.Column[string](context.Background(), server, "SHOW TABLES FROM "+name)
	require.NoError(t, err)
	return tables
}

func emptyTables(t testing.TB, shard *sql.DB, sharded bool) {
	for _, table := range tablesOf(t, shard, "fanline") {
		switch {
		case table == database.VersionTable || table == "write_log_lanes":
		case strings.HasPrefix(table, "dump_"):
			exec(t, shard, "DROP TABLE %s", table)
		case sharded:
			exec(t, shard, "DELETE FROM %s", table)
		default:
			exec(t, shard, "TRUNCATE %s", table) // This starts its ids again.
		}
	}
}

// restartSequences makes ids start at 1. A tablet forgets the ids that it has in hand only if their table is made anew.
func restartSequences(t testing.TB, db *database.DB) {
	server := connect(t)
	for _, table := range tablesOf(t, server, "fanline_sequences") {
		name := "fanline_sequences." + table
		var next int
		require.NoError(t, server.QueryRow("SELECT next_id FROM "+name).Scan(&next))
		if next > 1 {
			exec(t, server, "CREATE TABLE %s_new LIKE %[1]s", name)
			exec(t, server, "INSERT INTO %s_new SELECT id, 1, cache FROM %[1]s", name)
			exec(t, server, "DROP TABLE %s", name)
			exec(t, server, "RENAME TABLE %s_new TO %[1]s", name)
		}
	}
	// Any change that goes through Vitess makes the tablet read the schema again.
	exec(t, db.Unwrap(), "ALTER TABLE fanline_sequences.users_seq COMMENT 'vitess_sequence'")
}
