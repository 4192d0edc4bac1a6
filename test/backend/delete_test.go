package backend_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
)

func TestBackendDeletesWhateverTheAuthorsState(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		host := w.User("host")
		blog := syncedBlog(w)
		w.MustSync("upsertComments", harness.CommentItem("c", "b", "host"))
		w.Backend().ToBlogs("takeDownBlog", blog)
		w.Suspend(host, 0)
		assert.Equal(t, []string{
			"COMMENT_DELETED >host b", "BLOG_DELETED >host b", "USER_DELETED >host",
		}, w.EventsOf(func() {
			assert.Equal(t, []bool{true, false, false}, w.DeleteSynced("deleteComments", "c", "c", "b"))
			assert.Equal(t, []bool{false, true, false}, w.DeleteSynced("deleteBlogs", "c", "b", "b"))
			assert.Equal(t, []bool{true, false}, w.DeleteSynced("deleteUsers", "host", "host"))
		}))
		w.Erase()
		assert.Zero(t, w.Count("blogs")+w.Count("comments"))
		w.RequireClean()
	})
}

func TestDeletionBarsAnIDThatHasNotArrived(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		syncedBlog(w)
		for _, name := range words("deleteUsers deleteBlogs deleteComments deleteBlogs") {
			assert.Equal(t, []bool{false}, w.DeleteSynced(name, "late"))
		}
		assert.Equal(t, []string{"NOT_FOUND externalId"}, w.Refusals("upsertUsers", vars{"externalId": "late"}))
		assert.Equal(t, []string{"NOT_FOUND externalId", "NOT_FOUND authorExternalId"},
			w.Refusals("upsertBlogs", harness.BlogItem("late", "host"), harness.BlogItem("x", "late")))
		assert.Equal(t, []string{"NOT_FOUND externalId"},
			w.Refusals("upsertComments", harness.CommentItem("late", "b", "host")))
		w.MustImport(
			"--users", harness.WriteFile(t, "users.csv", "id\nlate\n"),
			"--blogs", harness.WriteFile(t, "blogs.csv", "id,user_id,content\nlate,host,x\ny,late,x\n"),
			"--likes", harness.WriteFile(t, "likes.csv", "user_id,blog_id\nlate,b\nhost,late\nhost,y\n"),
			"--comments", harness.WriteFile(t, "comments.csv",
				"id,blog_id,user_id,content\nlate,b,host,x\n2,late,host,x\n"))
		assert.Equal(t, []int{1, 1, 0, 0}, []int{
			w.Count("users"), w.Count("blogs"), w.Count("likes"), w.Count("comments"),
		})

		w.Advance(time.Minute)
		assert.Empty(t, w.ActingAs("late").ViewerCode(), "the user can still sign in")
	})
}

func TestDeletionThatRacesWithTheFirstUpsertWins(t *testing.T) {
	w := harness.RedisWorld(t)
	syncedBlog(w)
	for i := range 20 {
		id := fmt.Sprint("raced", i)
		calls := []func(){
			func() { w.Refusals("upsertUsers", vars{"externalId": id}) },
			func() { w.DeleteSynced("deleteUsers", id) },
			func() { w.Refusals("upsertBlogs", harness.BlogItem(id, "host")) },
			func() { w.DeleteSynced("deleteBlogs", id) },
			func() { w.Refusals("upsertComments", harness.CommentItem(id, "b", "host")) },
			func() { w.DeleteSynced("deleteComments", id) },
		}[i%3*2:][:2]
		harness.Parallel(3, func(call int) { calls[min(call, 1)]() })
	}
	w.Erase()
	assert.Equal(t, []int{1, 1, 0}, []int{w.Count("users WHERE NOT deleted"), w.Count("blogs"), w.Count("comments")})
	w.RequireClean()
}

func TestBadDeletionDeletesNothing(t *testing.T) {
	w := harness.RedisWorld(t)
	syncedBlog(w)
	for _, ids := range [][]string{{"b", ""}, slices.Repeat([]string{"b"}, 101)} {
		payload := w.Backend().Must(`mutation($ids: [String!]!) {
			deleteBlogs(input: {externalIds: $ids}) { userErrors { code field } } }`, vars{"ids": ids})
		assert.Equal(t, "INVALID externalIds", harness.RefusalIn(payload))
	}
	assert.Equal(t, 1, w.Count("blogs"))
}

func TestBackendLooksUpBlogsThatNobodyCanRead(t *testing.T) {
	w := harness.RedisWorld(t)
	host := w.User("host")
	syncedBlog(w)
	w.Suspend(host, 0)
	const query = `{ all: blogsByExternalId(externalIds: ["b"], includeUnreadable: true) { content author { handle } }
		plain: blogsByExternalId(externalIds: ["b"]) { content } }`
	assert.JSONEq(t, `{"all": [{"content": "b", "author": {"handle": "host"}}], "plain": [null]}`,
		w.Backend().Do(query).Get("data").Raw)
	for _, c := range []*harness.Client{w.Visitor(), w.SignUp("user")} {
		assert.Equal(t, "FORBIDDEN", c.Do(query).Code())
	}
}

func TestBackendSetsTheMetadataOfAUserWithoutAnExternalID(t *testing.T) {
	w := harness.RedisWorld(t)
	user := w.SignUp("ada")
	set := func(id string, metadata any) string {
		return w.Backend().Refusal("setUserMetadata", vars{"userId": id, "metadata": metadata})
	}
	assert.Len(t, w.EventsOf(func() {
		assert.Empty(t, set(user.ID, vars{"level": 2})+set(user.ID, vars{"level": 2}))
	}), 1)
	assert.Equal(t, "INVALID metadata", set(user.ID, []int{1}))
	assert.Contains(t, set("x", nil), "NOT_FOUND")
	assert.Equal(t, `{"level":2}`, w.Visitor().Sees(user, "metadata"))
	assert.Empty(t, set(user.ID, nil))
	assert.Equal(t, `{"metadata":null}`, user.Must("{ viewer { metadata } }").Raw)
}
