//go:build integration

package storage_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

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
