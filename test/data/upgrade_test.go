package data_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"fanline/internal/domain"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// requireUpgrade starts a node on a release's data. The node must finish the work that
// the release left, give the release's answers, and accept writes.
func requireUpgrade(w *harness.World, recorded recording) {
	recorded.startNode(w)
	w.RequireClean()
	require.Equal(w.TB, 1, w.Count("users WHERE deleted"), "the release left an erasure unfinished")
	w.Erase()
	require.Zero(w.TB, w.Count("users WHERE deleted"))
	require.Zero(w.TB, w.Count("deleted_blogs"))
	if recorded.release == firstRelease {
		requireOldNamesAreIndexed(w, recorded.release.author)
	}
	w.IndexNames() // A restore leaves this to the node too.
	recorded.requireSameAnswers(w)
	w.Deliver()
	require.Zero(w.TB, w.Backlog())
	recorded.requireSameAnswers(w)
	requireWritesWork(w, recorded)
	w.RequireClean()
}

// requireOldNamesAreIndexed gives a user a name as the first release, which had no name index, stored it.
func requireOldNamesAreIndexed(w *harness.World, handle string) {
	w.SQL("UPDATE users SET display_name = 'Stored Earlier' WHERE handle = ?", handle)
	w.IndexNames()
	assert.Equal(w.TB, []string{handle}, w.Visitor().SearchNames("earl"))
	assertOldBlogsAreSearchable(w)
	w.SQL("UPDATE users SET display_name = handle WHERE handle = ?", handle) // The recorded answers have this name.
}

// requireWritesWork writes on a second node, and reads on the first, whose cache holds the old rows.
func requireWritesWork(w *harness.World, recorded recording) {
	reader := w.Bearer(recorded.requests[0].Get("token").Str)
	author := harness.LogIn(w.AddNode().Visitor(), recorded.release.author, harness.Password)
	newBlog := author.Post("after the upgrade")
	assert.Equal(w.TB, "after the upgrade", reader.Feed()[0])
	for _, request := range recorded.requests {
		require.NotContains(w.TB, request.Get("query").Str, `"`+newBlog+`"`,
			"the id of the deleted blog is not given again")
	}

	oldBlog := vars{"title": "T", "content": "NULL", "imageUrls": words("/é.png /b.png"), "idempotencyKey": "key"}
	retried := reader.MustMutate("createBlog", oldBlog, "blog { likeCount }")
	assert.EqualValues(w.TB, 1, retried.Get("blog.likeCount").Int(), "an old idempotency key finds its blog")
}

// An upgrade of an empty table would prove nothing about its rows.
func TestDataOfEachReleaseHasRowsInEveryTable(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		w := newOldWorld(t, r, testdb.SQLOnly)
		assert.Equal(t, r.schemaVersion, w.schemaVersion())
		tables := w.tables()
		require.Subset(t, tables, words("users blogs follows deliveries"))
		for _, table := range tables {
			assert.NotZero(t, w.selectNumber("SELECT COUNT(*) FROM "+table), table)
		}
	})
}

func TestUpgradeKeepsEachReleasesAnswers(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		for _, backend := range harness.Backends(t) {
			t.Run(backend.Name, func(t *testing.T) {
				t.Parallel()
				w := newOldWorld(t, r, backend)
				requireUpgrade(w.World, w.recording)
			})
		}
	})
}

func TestUpgradeFromAnExportOfEachRelease(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		w := harness.EmptyWorld(t, testdb.WithRedis, releaseFlags...)
		w.MustImport(r.path("export"))
		requireUpgrade(w, r.recording(t, "sqlite").withoutChangeLog())
	})
}

// The release's receiver refused every job, and the release was killed before it had queued the last events.
func TestUpgradePostsTheEventsThatAReleaseLeft(t *testing.T) {
	t.Parallel()
	for _, r := range releases {
		if r.hasWebhooks {
			t.Run(r.name, func(t *testing.T) {
				t.Parallel()
				requireEveryEventIsPosted(t, newOldWorld(t, r, testdb.SQLOnly))
			})
		}
	}
}

func requireEveryEventIsPosted(t *testing.T, w oldWorld) {
	var events []string
	for _, request := range w.recording.requests {
		events = append(events, harness.IDsOf(request.Get("data.events.events").Array())...)
	}
	require.NotEmpty(t, events)

	var posted sync.Map // by the event's id
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			posted.Store(gjson.GetBytes(body, "id").Str, true)
		}
	}))
	t.Cleanup(receiver.Close)
	// A queue belongs to one URL, and the release's receiver had another port.
	for _, table := range words("webhooks webhook_messages") {
		w.exec("UPDATE "+table+" SET url_hash = ?", domain.Digest(receiver.URL))
	}

	const secret = "whsec_dGhlLXdlYmhvb2sta2V5LW9mLXRoZS10ZXN0LXN1aXRl"
	w.recording.startNode(w.World, "--webhook-url="+receiver.URL, "--webhook-secret="+secret)
	w.Advance(10 * time.Minute) // This ends the longest back-off.
	w.RunInBackground(w.Node)
	for _, id := range events {
		harness.Eventually(t, "the event "+id+" is posted", func() bool {
			_, found := posted.Load(id)
			return found
		})
	}
	harness.Eventually(t, "the queue is empty", func() bool { return w.Count("webhook_messages") == 0 })
}

// assertOldBlogsAreSearchable looks for a public blog of an earlier release by its first word.
func assertOldBlogsAreSearchable(w *harness.World) {
	content := w.Visitor().Must("{ hotBlogs(period: ALL_TIME) { nodes { content } } }").Get("nodes.0.content").Str
	for range 2 {
		assert.Contains(w.TB, w.Visitor().Search(words(content)[0]), content)
		w.IndexWords()
	}
}
