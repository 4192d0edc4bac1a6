package social_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
)

func TestAuthorFindsTheirCommentsWhateverBecameOfTheBlog(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada, bob, leaver := w.User("ada"), w.User("bob"), w.User("leaver")
		blogs := append(w.PostMany(bob, "b", 0, 4, 0), leaver.Post("b5"))
		var comments []string
		for i, blog := range blogs {
			comments = append(comments, ada.Comment(blog, fmt.Sprint("c", i)))
			bob.Comment(blog, "reply", comments[i])
		}
		bob.SetAudience("NOBODY", blogs[1])
		w.Backend().MustMutate("takeDownComment", vars{"commentId": comments[2], "reason": "Off topic."}, "")
		ada.ToComments("deleteComment", comments[3])
		bob.ToBlogs("deleteBlog", blogs[4])
		leaver.MustMutate("deleteAccount", vars{}, "")
		own := func() []string {
			edges := ada.WalkEdges("ownComments", "content isTakenDown takeDownReason blog { content }")
			return lists.Map(edges, func(edge gjson.Result) string { return edge.Get("node.@values").Raw })
		}
		want := []string{
			`["c2",true,"Off topic.",{"content":"b2"}]`, `["c1",false,null,null]`, `["c0",false,null,{"content":"b0"}]`,
		}
		assert.Equal(t, want, own())
		w.Erase()
		assert.Equal(t, want, own())

		ada.ToComments("deleteComment", comments[1])
		w.Backend().ToComments("approveComment", comments[2])
		assert.Equal(t, []string{`["c2",false,null,{"content":"b2"}]`, want[2]}, own())
	})
}

func TestAuthorReadsWhyTheirBlogWasTakenDown(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, moderator := w.User("ada"), w.Moderator("moderator")
	blog := ada.Post("x")
	takeDown := func(reason any) string {
		return moderator.Refusal("takeDownBlog", vars{"blogId": blog, "reason": reason})
	}
	assert.Equal(t, "INVALID reason", takeDown(harness.Emoji(1001)))
	assert.Equal(t, "false ", ada.SeesBlog(blog, "isTakenDown takeDownReason"))
	assert.Empty(t, takeDown("Spam.")+takeDown("It is <spam>.")+takeDown(nil))
	assert.Equal(t, "It is <spam>.", ada.SeesBlog(blog, "takeDownReason"))
	assert.Equal(t, "It is <spam>.", moderator.SeesBlog(blog, "takeDownReason"))
	assert.Equal(t, "null", w.Visitor().SeesBlog(blog, "takeDownReason"))
	moderator.ToBlogs("approveBlog", blog)
	assert.Equal(t, "false ", ada.SeesBlog(blog, "isTakenDown takeDownReason"))
}
