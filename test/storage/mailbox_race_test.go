//go:build integration

package storage_test

import (
	"database/sql"
	"sync/atomic"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
)

// A blog mentions two users. The test holds a row at which the write stops, either before or after it has created the
// mailbox of one of them. Meanwhile that user is deleted and erased.
func TestRaceMentionLeavesNothingOfAnErasedRecipient(t *testing.T) {
	for name, heldRow := range map[string]string{
		"before": "mailboxes WHERE id = 2",       // the other recipient's
		"after":  "write_log_lanes WHERE id = 1", // the author's
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.RedisWorld(t)
			w.Node = w.AddPatientNode()
			author, stays, leaves := w.User("author"), w.User("stays"), w.User("leaves")
			author.Follow(stays)
			waiting := func() int {
				return w.Count("information_schema.processlist WHERE db = DATABASE() AND (" +
					"info LIKE '%FROM mailboxes%FOR UPDATE' OR info LIKE '%FROM write_log_lanes%FOR UPDATE')" +
					" AND time >= 1") // A statement that only passes through is quicker.
			}

			release := w.Hold(heldRow)
			var writes harness.Group
			writes.Go(func() { author.Post("@stays @leaves") })
			harness.Eventually(t, "the mention waits", func() bool { return waiting() == 1 })
			var erased atomic.Bool
			writes.Go(func() {
				leaves.MustMutate("deleteAccount", vars{}, "")
				w.Erase()
				erased.Store(true)
			})
			harness.Eventually(t, "the user is erased, or the deletion waits for the mention", func() bool {
				return erased.Load() || waiting() == 2
			})
			release()
			writes.Wait()

			w.Erase()
			assert.Equal(t, []int{1, 2}, []int{w.Count("mailboxes"), w.Count("notifications")})
			assert.Equal(t, []string{"MENTION author @stays @leaves", "FOLLOW author"}, stays.Notifications())
			w.RequireClean()
		})
	}
}

// Two writes both find that a user has no mailbox, and a lock on the gap in the index keeps them from creating it.
func TestRaceTwoWritesCreateOneMailbox(t *testing.T) {
	w := harness.RedisWorld(t)
	w.Node = w.AddPatientNode()
	author, fan, friend := w.User("author"), w.User("fan"), w.User("friend")
	blog := author.Post("b")

	outside, err := w.DB.Unwrap().BeginTx(t.Context(), &sql.TxOptions{Isolation: sql.LevelRepeatableRead})
	require.NoError(t, err)
	_, err = outside.ExecContext(t.Context(), "SELECT id FROM mailboxes WHERE id = 1 FOR UPDATE")
	require.NoError(t, err)
	var writes harness.Group
	writes.Go(func() { fan.ToBlogs("likeBlog", blog) })
	writes.Go(func() { friend.Post("@author") })
	harness.Eventually(t, "both writes wait", func() bool {
		return w.Count("information_schema.processlist WHERE db = DATABASE()"+
			" AND info LIKE 'INSERT INTO mailboxes%'") == 2
	})
	require.NoError(t, outside.Rollback())
	writes.Wait()

	assert.ElementsMatch(t, []string{"LIKE fan b", "MENTION friend @author"}, author.Notifications())
	assert.Equal(t, 1, w.Count("mailboxes WHERE last_position = 2"))
	assert.Positive(t, testutil.ToFloat64(w.Metrics.WriteRetries))
	w.RequireClean()
}
