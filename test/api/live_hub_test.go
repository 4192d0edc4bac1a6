package api_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/social/live"
	"fanline/internal/storage/store"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// runHub starts the node's hub without its other background work, whose statements would be counted too.
func runHub(w *harness.World) {
	var done sync.WaitGroup
	done.Go(func() { w.Services.Live.Run(w.TB.Context()) })
	w.TB.Cleanup(done.Wait)
}

// announceBlogs commits the events of many new blogs at once. The blogs do not exist, so no client is sent one.
func announceBlogs(n *harness.Node, author *harness.Client, count int) {
	const unusedID = 1 << 30
	id := ident.ParseUser(author.ID)
	require.NoError(n.T, n.Store.Write(n.T.Context(), store.Locks{User: id}, func(tx *store.Tx) error {
		for i := range ident.BlogID(count) {
			tx.Emit(domain.Event{Type: domain.BlogCreated, User: id, Blog: unusedID + i})
		}
		return nil
	}))
}

func catchUp(n *harness.Node) { require.NoError(n.T, n.Tail.CatchUp(n.T.Context())) }

// subscribeToIDs subscribes at the hub, so that a test sees all that the hub passes on, and decides when it is read.
func subscribeToIDs(u *harness.Client) *live.Subscription {
	s, err := u.Services.Live.Subscribe(u.T.Context(), ident.ParseUser(u.ID), live.Interest{Topics: live.Blogs})
	require.NoError(u.T, err)
	return s
}

func requireNextID(t *testing.T, s *live.Subscription, blog string) {
	t.Helper()
	id, err := s.Next()
	require.NoError(t, err)
	require.Equal(t, ident.ParseBlog(blog), ident.BlogID(id))
}

func TestLiveBlogsThatNobodyFollowsCostNoStatement(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	reader, author := w.Pair()
	other := w.AddNode()
	w.InsertUsers(50)
	s := subscribeToIDs(reader)
	runHub(w)

	const readingTheRecords = 1
	assert.Equal(t, readingTheRecords, w.StatementsBesidesCatchUps(func() {
		var items []vars
		for _, stranger := range harness.Countdown("g", 50, 1) {
			items = append(items, harness.BlogItem("by "+stranger, stranger))
		}
		other.MustSync("upsertBlogs", items...)
		followed := author.On(other).Post("followed")
		catchUp(w.Node)
		requireNextID(t, s, followed)
	}))
}

func TestLiveFloodEndsOnlyTheSubscriptionThatFallsBehind(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	reader, author := w.Pair()
	flooder, flooded := w.User("flooder"), w.User("flooded")
	flooded.Follow(flooder)
	bystander, behind := reader.Subscribe("sse"), subscribeToIDs(flooded)

	// The hub is not running yet, so all of this waits for it.
	author.Post("before")
	announceBlogs(w.Node, flooder, 9000)
	author.Post("after")
	catchUp(w.Node)
	runHub(w)
	assert.Equal(t, words("before after"), []string{bystander.Next(), bystander.Next()})
	harness.Eventually(t, "one subscription has ended", func() bool { return w.Subscriptions() == 1 })
	_, err := behind.Next()
	assert.ErrorContains(t, err, "may have been missed")
}

func TestLiveSubscriberOutlastsABurstOfUpserts(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	reader, author := w.Pair()
	other := w.User("other")
	s, witness := subscribeToIDs(reader), subscribeToIDs(other)
	const burst = 1000
	announceBlogs(w.Node, author, burst)
	catchUp(w.Node)
	last := other.Post("after the burst")
	catchUp(w.Node)
	runHub(w)
	requireNextID(t, witness, last)
	for range burst {
		_, err := s.Next()
		require.NoError(t, err)
	}
}

func TestLiveHubFollowsChangesOfFollows(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	other := w.AddNode()
	reader, author := w.User("reader"), w.User("author").On(other)
	s := subscribeToIDs(reader)
	runHub(w)
	reader = reader.On(other)
	requireHeard := func(blog string) {
		t.Helper()
		catchUp(w.Node)
		requireNextID(t, s, blog)
	}

	reader.Follow(author)
	requireHeard(author.Post("found in one catch-up with the follow"))

	reader.ToUsers("unfollowUser", author)
	author.Post("not passed on")
	requireHeard(reader.Post("own"))

	reader.ToUsers("unfollowUser", author)
	reader.Follow(author)
	reader.ToUsers("unfollowUser", author)
	reader.Follow(author)
	requireHeard(author.Post("followed again"))

	// An import's record does not name the follows that it adds.
	imported := w.User("imported").On(other)
	other.SQL("INSERT INTO follows (follower_id, followee_id, created_at) VALUES (?, ?, 0)",
		ident.ParseUser(reader.ID), ident.ParseUser(imported.ID))
	catchUp(w.Node)
	blog := imported.Post("after an import")
	lane := store.LaneOf(ident.ParseUser(imported.ID))
	last := store.RecordID(lane, other.EndOfLog()[lane].Number)
	other.SQL(`UPDATE write_log SET body = REPLACE(body, '"changes":[', ?) WHERE id = ?`,
		fmt.Sprintf(`"changes":[{"t":%q},`, store.Everything), last)
	requireHeard(blog)
}

func TestLiveSubscriptionOutlastsAFailureOfSQL(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	reader, author := w.Pair()
	s := subscribeToIDs(reader)
	reader.Follow(w.User("new")) // The hub would like to check this change.
	blog := author.Post("x")
	catchUp(w.Node)
	w.SQL("ALTER TABLE follows RENAME TO unreadable")
	runHub(w)
	requireNextID(t, s, blog)
}

// subscribeFans opens a subscription for each of a star's new followers.
func subscribeFans(w *harness.World, count int) []*harness.Stream {
	w.InsertFollowers(count)
	streams := make([]*harness.Stream, count)
	for i, fan := range harness.Countdown("g", count, 1) {
		streams[i] = w.ActingAs(fan).StartStream(harness.ModernWS)
	}
	harness.Eventually(w.TB, "all are subscribed", func() bool { return w.Subscriptions() == count })
	return streams
}

func TestLiveSubscribersWaitForACatchUpTogether(t *testing.T) {
	t.Parallel()
	const fans = 40
	w := harness.NewWorld(t, testdb.SQLOnly, "--heartbeat=1h")
	var (
		holding atomic.Bool
		waiting atomic.Int64
	)
	release := make(chan struct{})
	w.Handler.Engine.CatchUp = func(ctx context.Context) error {
		if holding.Load() {
			if waiting.Add(1) == fans {
				close(release)
			}
			select {
			case <-release:
			case <-ctx.Done():
			}
		}
		return w.Tail.CatchUp(ctx)
	}
	star := w.User("star")
	streams := subscribeFans(w, fans)
	star.Post("news")
	holding.Store(true)
	runHub(w)
	for _, s := range streams {
		require.Equal(t, "news", s.Next())
	}
}

func TestLiveEventCostsNoStatementForEachSubscriber(t *testing.T) {
	t.Parallel()
	const fans = 60
	// A pool of this size lets the node load one event at a time, so no row is loaded twice.
	w := harness.NewWorld(t, testdb.SQLOnly, "--heartbeat=1h", "--database-connections=4")
	star := w.User("star")
	streams := subscribeFans(w, fans)
	// The fans are numbered downwards, so this one has the first stream.
	w.ActingAs(fmt.Sprint("g", fans)).ToUsers("muteUser", star)
	catchUp(w.Node)
	star.Post("news")
	assert.Less(t, w.StatementsBesidesCatchUps(func() {
		runHub(w)
		for _, s := range streams[1:] {
			require.Equal(t, "news", s.Next())
		}
	}), fans/3)

	w.ActingAs(fmt.Sprint("g", fans)).Post("own")
	assert.Equal(t, "own", streams[0].Next(), "the muted blog was not sent")
}
