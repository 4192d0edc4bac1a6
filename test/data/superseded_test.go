//go:build !unsharded

package data_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/storage/database"
	"fanline/internal/storage/store"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// supersede does what the fence of a later version would do.
func (w oldWorld) supersede() { w.exec("UPDATE write_log_lanes SET min_version = min_version + 1") }

func TestSupersededNodeIsUnavailable(t *testing.T) {
	t.Parallel()
	w := newOldWorld(t, secondRelease, testdb.WithRedis)
	w.recording.startNode(w.World)
	author := harness.LogIn(w.Visitor(), secondRelease.author, harness.Password)
	require.NotEmpty(t, author.Feed())
	require.Equal(t, http.StatusOK, author.HTTP(http.MethodGet, "/readyz", "").Status)
	blogs := w.Count("blogs")

	w.supersede()
	assert.Equal(t, "UNAVAILABLE", author.Do("{ feed { nodes { id } } }").Code())
	assert.Equal(t, "UNAVAILABLE", author.Do(`mutation { createBlog(input: {content: "x"}) { blog { id } } }`).Code())
	assert.Equal(t, http.StatusServiceUnavailable, author.HTTP(http.MethodGet, "/readyz", "").Status)
	assert.Equal(t, http.StatusOK, author.HTTP(http.MethodGet, "/healthz", "").Status)
	assert.Equal(t, blogs, w.selectNumber("SELECT COUNT(*) FROM blogs"))

	// The release has left a job for each of these, and a lease is not logged.
	_, err := w.Store.LeaseDeliveries(t.Context(), 1, 0, 0)
	require.ErrorIs(t, err, database.ErrSuperseded)
	_, err = w.Store.NewEraser(store.Users, store.EraserOptions{}).Step(t.Context(), 1)
	require.ErrorIs(t, err, database.ErrSuperseded)
	require.ErrorIs(t, w.Store.AdoptRedis(t.Context(), "other"), database.ErrSuperseded)
}

// A command makes no catch-up, so it is in the place of a request that made its own just before the fence.
func TestSupersededWriteIsRefusedByItsLane(t *testing.T) {
	t.Parallel()
	w := newOldWorld(t, secondRelease, testdb.SQLOnly)
	w.mustUpgrade()
	const moderators = "SELECT COUNT(*) FROM users WHERE is_moderator"
	before := w.selectNumber(moderators)

	w.supersede()
	status, output := w.Command("user", "promote", secondRelease.author)
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "a newer version of fanline has taken the database over")
	assert.Equal(t, before, w.selectNumber(moderators))
}
