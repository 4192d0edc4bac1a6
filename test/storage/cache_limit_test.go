//go:build slow

package storage_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// The cache holds up to 20,000 follows of a user, and 10,000 mutes or blocks. The links that decide this feed
// are the last in their indexes, so a read that stops at the limit does not reach them.
func TestFeedIsExactForAReaderWithMoreLinksThanTheCacheHolds(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.WithRedis)
	reader := w.User("reader")
	w.InsertUsers(30_020)
	followed, muted, blocked := w.User("followed"), w.User("muted"), w.User("blocked")
	reader.Follow(followed, muted)
	reader.ToUsers("muteUser", muted)
	reader.ToUsers("blockUser", blocked)
	w.User("stranger").Post("by a stranger")
	followed.Post("shown")
	muted.Post("muted")
	hidden := blocked.Post("blocked")
	w.SQL("INSERT INTO follows (follower_id, followee_id, created_at)" +
		" SELECT 1, id, 0 FROM users WHERE id BETWEEN 2 AND 20010")
	for _, table := range words("mutes blocks") {
		w.SQL("INSERT INTO " + table + " (user_id, target_id, created_at)" +
			" SELECT 1, id, 0 FROM users WHERE id BETWEEN 20011 AND 30020")
	}

	onColdNode := reader.On(w.AddNode())
	for _, cache := range words("cold warm") {
		assert.Equal(t, words("shown"), onColdNode.Feed(), cache)
		assert.False(t, onColdNode.Opens(hidden), cache)
	}
}
