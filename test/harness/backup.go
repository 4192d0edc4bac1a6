package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
	"fanline/internal/storage/store"
	"fanline/test/harness/testdb"
)

// TableNames returns the names of all tables, sorted.
func TableNames() []string {
	return slices.Sorted(slices.Values(lists.Map(store.Tables, func(t *store.Table) string { return t.Name })))
}

// CopyTables copies every table for Restore. Nothing may be writing.
func (n *Node) CopyTables() {
	for _, table := range TableNames() {
		n.SQLUnnoticed(fmt.Sprintf("CREATE TABLE dump_%s AS SELECT * FROM %[1]s", table))
	}
}

// Restore puts tables back in one transaction, with their counters, so that lost ids are given out again.
func (n *Node) Restore(tables ...string) {
	require.NoError(n.T, n.DB.Write(n.T.Context(), func(tx *database.Tx) error {
		for _, table := range tables {
			statements := []string{"DELETE FROM %s", "INSERT INTO %s SELECT * FROM dump_%[1]s"}
			if !n.DB.IsMySQL() {
				statements = slices.Insert(statements, 1, "DELETE FROM sqlite_sequence WHERE name = '%s'")
			}
			for _, statement := range statements {
				if _, err := tx.ExecContext(n.T.Context(), fmt.Sprintf(statement, table)); err != nil {
					return err
				}
			}
		}
		return nil
	}))
	for _, table := range tables {
		if n.DB.IsMySQL() {
			n.SQLUnnoticed("ALTER TABLE " + table + " AUTO_INCREMENT = 1")
		}
	}
}

// BackUp copies every table, and returns a function that puts them back. On shards it works behind Vitess, as a real
// backup does.
func (w *World) BackUp() (restore func()) {
	if !w.DB.IsSharded() {
		w.CopyTables()
		return func() { w.Restore(TableNames()...) }
	}
	shards := testdb.Shards(w.TB)
	tables, err := database.Column[string](w.TB.Context(), shards[0], "SHOW TABLES")
	require.NoError(w.TB, err)
	onEachTable := func(statement string) {
		for _, shard := range shards {
			for _, table := range tables {
				_, err := shard.Exec(fmt.Sprintf(statement, table))
				require.NoError(w.TB, err)
			}
		}
	}
	onEachTable("CREATE TABLE dump_%s AS SELECT * FROM %[1]s")
	return func() {
		onEachTable("DELETE FROM %s")
		onEachTable("INSERT INTO %s SELECT * FROM dump_%[1]s")
	}
}

// MoveThrough fills the first database, exports each into the next, and requires that the answers stay the same.
func MoveThrough(t *testing.T, first testdb.Backend, others ...testdb.Backend) {
	w := NewWorld(t, first)
	ada := w.Populate()
	deleted := ada.Post("deleted")
	ada.ToBlogs("deleteBlog", deleted)
	answer, cursor := ada.Do(EveryType).Body, Vars{"after": ada.Page(Vars{"first": 2}).End}
	require.NotContains(t, answer, "errors")
	rankedCursor := ada.Must("{ rankedFeed(first: 1) { pageInfo { endCursor } } }").Get("pageInfo.endCursor").Str
	ranked := `{ rankedFeed(after: "` + rankedCursor + `") { nodes { id } } }`
	rest, rankedRest := ada.Page(cursor), ada.Must(ranked).Raw

	for _, backend := range others {
		dir := w.Export()
		files, err := filepath.Glob(dir + "/*")
		require.NoError(t, err)
		for _, path := range append(files, dir) {
			info, err := os.Stat(path)
			require.NoError(t, err)
			assert.Zero(t, info.Mode().Perm()&0o077, path)
		}
		now, mediaStore := w.Clock(), w.MediaStore
		w = NewWorld(t, backend, "--jwt-secret="+JWTSecret, "--password-auth", "--media-store="+mediaStore)
		w.MediaStore = mediaStore
		w.MustImport(dir, "--dry-run")
		assert.Zero(t, w.Count("users"))
		w.MustImport(dir)
		assert.Equal(t, "UNAUTHENTICATED", w.Bearer(w.JWT(Vars{"sub": "gone"})).ViewerCode())
		w.Now.Store(int64(now))

		ada = ada.On(w.Node)
		assert.Equal(t, answer, ada.Do(EveryType).Body)
		assert.Equal(t, rest, ada.Page(cursor))
		assert.Equal(t, rankedRest, ada.Must(ranked).Raw)
		assert.Empty(t, LogIn(ada, "ada", Password).ViewerCode())
		next := ada.Post("next")
		assert.NotEqual(t, deleted, next, "an id is never given twice")
		ada.ToBlogs("deleteBlog", next)
		w.assertGroupsRemember(ada)
		w.RequireClean()

		status, output := w.Command("import", dir)
		assert.Equal(t, 1, status)
		assert.Contains(t, output, "already holds data")
		_, output = w.Command("export", dir)
		assert.Contains(t, output, "is not an empty folder")
	}
}
