//go:build integration

package backend_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// Of two deletions, one has missed the row and is about to commit a tombstone. The other has found the row.
func TestRaceDeletionMeetsAnothersTombstone(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.MySQL)
	w.Node = w.AddPatientNode()
	syncedBlog(w)
	w.MustSync("upsertComments", harness.CommentItem("c", "b", "host"))
	for _, c := range []struct{ mutation, prefix, id string }{
		{"deleteComments", "comment:", "c"}, {"deleteBlogs", "blog:", "b"}, {"deleteUsers", "", "host"},
	} {
		barring, err := w.DB.Unwrap().BeginTx(t.Context(), nil)
		require.NoError(t, err)
		_, err = barring.Exec("INSERT INTO tombstones (subject_hash, deleted_at) VALUES (?, 1)",
			c.prefix+domain.Digest(c.id))
		require.NoError(t, err)

		var deleting harness.Group
		deleting.Go(func() { assert.Equal(t, []bool{true}, w.DeleteSynced(c.mutation, c.id), c.mutation) })
		harness.Eventually(t, "the deletion waits", func() bool {
			return w.Count("information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()"+
				" AND info LIKE '%INTO%tombstones%'") > 0
		})
		require.NoError(t, barring.Commit())
		deleting.Wait()
	}
	assert.Equal(t, 2, w.Count("tombstones WHERE deleted_at = 1"), "only an account's time matters, and is raised")
	w.Erase()
	w.RequireClean()
}
