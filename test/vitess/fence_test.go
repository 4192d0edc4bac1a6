//go:build vitess

package vitess_test

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// Each shard is altered by itself, so a node that is killed can leave a step done on only some of them.
func TestVitessFenceIsFinishedOnEveryShard(t *testing.T) {
	w := harness.RedisWorld(t)
	shards := testdb.Shards(t)
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	w.DB.DropRetiredIndexes(t.Context(), log) // The keyspace has them until a node of some test has run its jobs.
	w.SQL("UPDATE deployments SET fenced_version = 0")
	for _, undo := range []string{
		"ALTER TABLE write_log_lanes RENAME COLUMN prior_token TO previous_token",
		"ALTER TABLE users RENAME INDEX users_by_follower_count TO users_by_followers",
		"ALTER TABLE blogs ADD INDEX blogs_oldest (author_id)",
	} {
		_, err := shards[len(shards)-1].ExecContext(t.Context(), undo)
		require.NoError(t, err)
	}
	w.Export()

	node := w.AddNode()
	node.DB.DropRetiredIndexes(t.Context(), log)
	assert.Zero(t, harness.CountOnShards(t, shards, "information_schema.statistics"+
		" WHERE table_schema = DATABASE() AND index_name IN ('users_by_followers', 'blogs_oldest')"))
	ada := node.User("ada")
	ada.Post("blog")
	assert.Equal(t, words("blog"), ada.Feed())
}

func TestVitessFenceOfALaterVersionStopsReadsAndWrites(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.User("ada")
	shards := testdb.Shards(t)
	raiseVersion := func(by int) {
		for _, shard := range shards {
			_, err := shard.Exec("UPDATE write_log_lanes SET min_version = min_version + ?", by)
			require.NoError(t, err)
		}
	}
	raiseVersion(1)
	defer raiseVersion(-1)

	status, output := w.Command("user", "promote", "ada")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "a newer version of fanline has taken the database over")
	assert.Zero(t, harness.CountOnShards(t, shards, "users WHERE is_moderator"))
	assert.Equal(t, "UNAVAILABLE", ada.Do("{ feed { nodes { id } } }").Code())
}
