//go:build slow && !unsharded

package data_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/lists"
	"fanline/internal/storage/changelog"
	"fanline/test/harness"
)

// These tests take the database back in time, and leave Redis and the nodes' caches as they are.

// twoFutures is a deployment in which Ada follows Carl after a dump, and Dan after its restore.
// Her version, and the ids of the new blogs, are the same in both futures.
type twoFutures struct {
	*harness.World
	t                   *testing.T
	ada, bob, carl, dan *harness.Client
	plain               *harness.Node // answers from SQL alone
	lostEnd             *changelog.Position
}

// loseAFuture makes the dump and the first future, which the nodes and Redis then hold.
func loseAFuture(t *testing.T, w *harness.World) (f *twoFutures, nodes []*harness.Node) {
	nodes = []*harness.Node{w.Node, w.AddNode()}
	f = &twoFutures{World: w, t: t, plain: w.AddNode("--redis-url=", "--cache-memory=0")}
	f.ada, f.bob, f.carl, f.dan = w.User("ada"), w.User("bob"), w.User("carl"), w.User("dan")
	f.ada.Follow(f.bob)
	f.bob.Follow(f.carl, f.dan)
	liked := f.bob.Post("bob")
	f.dan.Post("dan")
	w.Deliver()
	w.IndexWords() // The indexer writes too, and what is written while a dump is loading can be half overwritten.
	f.stateOn(w.Node)
	w.CopyTables()

	f.ada.Follow(f.carl)
	f.ada.ToBlogs("likeBlog", liked)
	w.PostMany(f.carl, "lost", 1, 2, time.Second)
	w.Deliver()
	for _, n := range nodes {
		require.Equal(t, f.stateOn(f.plain), f.stateOn(n))
	}
	f.lostEnd = w.EndOfLog()
	return f, nodes
}

// writePastIt makes the second future, until every lane is as far as it was in the first.
func (f *twoFutures) writePastIt(on *harness.Node) {
	f.ada.On(on).Follow(f.dan)
	f.PostMany(f.dan.On(on), "new", 1, 2, time.Second)
	for turn := 0; !f.EndOfLog().Reaches(f.lostEnd); turn++ {
		require.Less(f.t, turn, 100)
		for _, u := range []*harness.Client{f.ada, f.bob, f.carl, f.dan} {
			u.On(on).MustMutate("updateProfile", vars{"bio": fmt.Sprint(turn)}, "")
		}
	}
	require.Equal(f.t, words("new2 new1 dan bob"), f.ada.On(f.plain).Feed())
}

// stateOn returns everybody's feed, follow sets and counts.
func (f *twoFutures) stateOn(n *harness.Node) (answers []string) {
	people := []*harness.Client{f.ada, f.bob, f.carl, f.dan}
	ids := lists.Map(people, func(u *harness.Client) string { return u.ID })
	for _, viewer := range people {
		answers = append(answers, viewer.On(n).Do(`query($ids: [ID!]!, $bob: ID!) {
			feed { nodes { content likeCount viewerHasLiked } }
			commonFollows(userId: $bob) { nodes { handle } }
			nodes(ids: $ids) { ... on User { handle viewerIsFollowing isFollowingViewer
				followerCount followingCount blogCount } }
		}`, vars{"ids": ids, "bob": f.bob.ID}).Body)
	}
	require.NotContains(f.t, answers[0], "errors")
	return answers
}

// requireAgreement gives running nodes the promised 5 seconds to answer as the database does, with Redis in use.
func (f *twoFutures) requireAgreement(nodes []*harness.Node) {
	deadline, want := time.Now().Add(5*time.Second), f.stateOn(f.plain)
	for _, n := range nodes {
		for agrees := false; !agrees; time.Sleep(20 * time.Millisecond) {
			late := time.Now().After(deadline)
			var got []string
			hits := harness.Rise(n.Metrics.InboxHits, func() { got = f.stateOn(n) })
			agrees = slices.Equal(want, got) && (n.Redis == nil || hits == len(want))
			if late {
				require.Equal(f.t, want, got)
				require.True(f.t, agrees, "the inboxes are not in use")
			}
		}
	}
	harness.Eventually(f.t, "the backlog drains", func() bool {
		f.Advance(time.Second) // A push that failed while Redis was in doubt backs off.
		return f.Backlog() == 0
	})
	f.RequireClean()
}

func runAll(w *harness.World, nodes []*harness.Node) {
	for _, n := range nodes {
		w.RunInBackground(n)
	}
}

func TestRestoreUnderRunningNodes(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		f, nodes := loseAFuture(t, w)
		runAll(w, nodes)
		w.Restore(harness.TableNames()...)
		f.writePastIt(nodes[1])
		f.requireAgreement(nodes)
	})
}

// mysqldump's output goes through the tables by name, and requests arrive in between.
func TestRestoreTableByTableUnderRunningNodes(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		f, nodes := loseAFuture(t, w)
		runAll(w, nodes)
		for _, table := range harness.TableNames() {
			w.Restore(table)
			nodes[1].DropCache()
			f.stateOn(nodes[1])
		}
		f.writePastIt(nodes[0])
		f.requireAgreement(nodes)
	})
}

// No lane is behind when these nodes next catch up, so only the lanes' tokens reveal the restore.
func TestRestoreUnderNodesThatCatchUpOnlyAfterwards(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		f, nodes := loseAFuture(t, w)
		w.Restore(harness.TableNames()...)
		f.writePastIt(f.plain)
		runAll(w, nodes)
		f.requireAgreement(nodes)
	})
}

// The first nodes do no background work and get no more requests, which is as good as stopped.
func TestRestoreUnderStoppedNodes(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		f, _ := loseAFuture(t, w)
		w.Restore(harness.TableNames()...)
		f.writePastIt(f.plain)
		restarted := []*harness.Node{w.AddNode(), w.AddNode()}
		assert.Equal(t, f.stateOn(f.plain), f.stateOn(restarted[0]), "the very first answers")
		runAll(w, restarted)
		f.requireAgreement(restarted)
	})
}

// The second restore leaves the change log as it is, but brings back the stamps of the lost future.
func TestRestoreOfTheSameDumpTwice(t *testing.T) {
	w := harness.RedisWorld(t)
	f, nodes := loseAFuture(t, w)
	for range 2 {
		w.Restore(harness.TableNames()...)
		for _, n := range nodes {
			require.NoError(t, n.RedisMonitor.Verify(t.Context()))
		}
	}
	f.writePastIt(w.Node)
	runAll(w, nodes)
	f.requireAgreement(nodes)
}

// The lost blog's entry stays in the inbox, and its id goes to another blog.
func TestRaceDatabaseGoesBackDuringAPush(t *testing.T) {
	w := harness.RedisWorld(t)
	reader, author := w.Pair()
	author.Post("kept")
	w.Deliver()
	author.Feed()
	w.CopyTables()
	w.PostMany(author, "lost", 1, 1, time.Second)
	w.BeforeRedisCall(harness.PushCall, func() error {
		w.Restore(harness.TableNames()...)
		return nil
	})
	w.Deliver()
	w.PostMany(author, "new", 1, 1, time.Second)
	w.Deliver()
	assert.Equal(t, words("new1 kept"), reader.Page(nil).Blogs)
}
