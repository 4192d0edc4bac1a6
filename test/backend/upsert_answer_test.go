package backend_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/internal/domain/text/valid"
	"fanline/test/harness"
)

// syncedBlog creates a blog that only its author, the user host, can read or comment on. Its external id is b.
func syncedBlog(w *harness.World) (id string) {
	item := harness.BlogItem("b", "host", "audience", "NOBODY", "whoCanComment", "NOBODY")
	return w.Sync("upsertBlogs", "blog { id }", item)[0].Get("blog.id").Str
}

func TestCommentsAreUpsertedInOrder(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		blog, host := syncedBlog(w), w.ActingAs("host")
		thread := []vars{
			harness.CommentItem("top", "b", "new", "createdAt", "2020-01-02T03:04:05.006Z"),
			harness.CommentItem("reply", "b", "host", "replyToExternalId", "top"),
			harness.CommentItem("deep", "b", "new", "replyToExternalId", "reply"),
		}
		assert.Equal(t, `{"externalId":"top","createdAt":"2020-01-02T03:04:05.006Z","editedAt":null}`,
			w.Sync("upsertComments", "comment { externalId createdAt editedAt }", thread...)[0].Get("comment").Raw)
		assert.Equal(t, "top>reply>deep", host.Discussion(blog))
		assert.Empty(t, host.Notifications())
		assert.Empty(t, w.EventsOf(func() { w.MustSync("upsertComments", thread...) }))
		assert.Equal(t, []string{"COMMENT_UPDATED >new b"}, w.EventsOf(func() {
			w.MustSync("upsertComments", harness.CommentItem("top", "b", "new", "content", "edited"))
		}))

		w.MustImport("--comments", harness.WriteFile(t, "comments.csv",
			"id,blog_id,user_id,parent_id,content\ntop,b,new,,stale\nold,b,new,top,imported\n"))
		w.MustSync("upsertComments", harness.CommentItem("old", "b", "new", "content", "found"))
		assert.ElementsMatch(t, words("edited reply deep found"), strings.Split(host.Discussion(blog), ">"))
		w.RequireClean()
	})
}

func TestBadCommentItemsAreRefusedAlone(t *testing.T) {
	w := harness.RedisWorld(t)
	blog, host := syncedBlog(w), w.ActingAs("host")
	host.ToUsers("blockUser", w.User("blocked"))
	w.MustSync("upsertBlogs", harness.BlogItem("other", "host"))
	w.MustSync("upsertComments", harness.CommentItem("c", "b", "host"))
	users := w.Count("users")
	for want, items := range map[string][]vars{
		"INVALID externalId":       {harness.CommentItem("", "b", "unknown", "content", "x")},
		"NOT_FOUND blogExternalId": {harness.CommentItem("x", "missing", "unknown")},
		"INVALID blogExternalId":   {harness.CommentItem("c", "other", "host")},
		"INVALID authorExternalId": {harness.CommentItem("c", "b", "unknown"), harness.CommentItem("x", "b", "")},
		"BLOCKED blogExternalId":   {harness.CommentItem("x", "b", "blocked")},
		"INVALID createdAt":        {harness.CommentItem("x", "b", "unknown", "createdAt", "2999-01-01T00:00:00Z")},
		"NOT_FOUND replyToExternalId": {
			harness.CommentItem("x", "b", "unknown", "replyToExternalId", "x"),
			harness.CommentItem("x", "other", "unknown", "replyToExternalId", "c"),
		},
		"INVALID content": {
			harness.CommentItem("x", "b", "unknown", "content", " "),
			harness.CommentItem("c", "b", "host", "content", strings.Repeat("x", valid.MaxComment+1)),
		},
	} {
		for _, item := range items {
			assert.Equal(t, []string{want, ""},
				w.Refusals("upsertComments", item, harness.CommentItem("c", "b", "host")))
		}
	}
	assert.Equal(t, "c", host.Discussion(blog))
	assert.Equal(t, users, w.Count("users"))
}

func TestLikesAreSet(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		blog, host := syncedBlog(w), w.ActingAs("host")
		host.ToUsers("blockUser", w.User("blocked"))
		named := func(reaction string) vars {
			return vars{"userExternalId": "fan", "blogExternalId": "b", "reaction": reaction}
		}
		assert.Equal(t, []string{
			"", "", "", "", "INVALID reaction", "BLOCKED blogExternalId", "NOT_FOUND blogExternalId",
		},
			w.Refusals("setLikes", named("love"), harness.LikeItem("fan", "b", true),
				harness.LikeItem("host", "b", true),
				harness.LikeItem("nobody", "b", false), named("yawn"), harness.LikeItem("blocked", "b", true),
				harness.LikeItem("nobody", "missing", true)))
		assert.Equal(t, `2 [{"reaction":"like"},{"reaction":"love"}]`,
			host.SeesBlog(blog, "likeCount reactions { reaction }"))
		assert.Zero(t, w.Count("users WHERE external_id = 'nobody'"))
		assert.Empty(t, host.Notifications())

		assert.Equal(t, []string{"BLOG_UNLIKED host>host b"}, w.EventsOf(func() {
			w.MustSync("setLikes", named("wow"), harness.LikeItem("host", "b", false),
				harness.LikeItem("host", "b", false))
		}))
		assert.Equal(t, `1 [{"reaction":"wow"}]`, host.SeesBlog(blog, "likeCount reactions { reaction }"))
		w.RequireClean()
	})
}
