package social_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
)

// assertMayComment checks the flag, a comment and a reply. All three must agree.
func assertMayComment(t *testing.T, may bool, c *harness.Client, blog, comment string) {
	t.Helper()
	want := "NOT_ALLOWED blogId"
	if may {
		want = ""
	}
	assert.Equal(t, fmt.Sprint(may), c.SeesBlog(blog, "viewerCanComment"), c.ActAs)
	assert.Equal(t, want, c.Refusal("createComment", vars{"blogId": blog, "content": "x"}), c.ActAs)
	reply := vars{"blogId": blog, "content": "x", "replyToId": comment}
	assert.Equal(t, want, c.Refusal("createComment", reply), c.ActAs)
}

func TestWhoCanCommentBindsCommentsAndReplies(t *testing.T) {
	w := harness.RedisWorld(t)
	author, follower, followee := w.User("author"), w.User("follower"), w.User("followee")
	everyone := []*harness.Client{author, follower, followee, w.User("stranger"), w.Moderator("moderator")}
	follower.Follow(author)
	author.Follow(followee)
	for choice, allowed := range map[string]string{
		"ANYONE":    "author follower followee stranger moderator",
		"FOLLOWERS": "author follower",
		"FOLLOWED":  "author followee",
		"NOBODY":    "author",
	} {
		t.Log(choice)
		input := vars{"content": "x", "whoCanComment": choice}
		blog := author.MustMutate("createBlog", input, "blog { id }").Get("blog.id").Str
		comment, repost := author.Comment(blog, "x"), follower.Repost(blog)
		for _, c := range everyone {
			assertMayComment(t, has(allowed, c.ActAs), c, blog, comment)
			assertMayComment(t, has(allowed, c.ActAs), c, repost, comment)
		}
		assert.Equal(t, fmt.Sprint(choice, " false ", 1+4*len(words(allowed))),
			w.Visitor().SeesBlog(blog, "whoCanComment viewerCanComment commentCount"))
	}
	w.RequireClean()
}

func TestClosingCommentsKeepsThoseThatExist(t *testing.T) {
	w := harness.RedisWorld(t)
	reader, author := w.Pair()
	reader = reader.On(w.AddNode())
	blog := author.Post("x")
	comment := reader.Comment(blog, "early")
	author.MustMutate("updateBlog", vars{"blogId": blog, "whoCanComment": "NOBODY"}, "")
	assertMayComment(t, false, reader, blog, comment)
	reader.MustMutate("updateComment", vars{"commentId": comment, "content": "edited"}, "")
	reader.ToComments("likeComment", author.Comment(blog, "answer", comment))
	assert.Equal(t, "edited>answer", w.Visitor().Discussion(blog))

	author.MustMutate("updateBlog", vars{"blogId": blog, "whoCanComment": "FOLLOWERS"}, "")
	assertMayComment(t, true, reader, blog, comment)
	author.ToUsers("removeFollower", reader)
	assertMayComment(t, false, reader, blog, comment)
}

func TestBanStopsCommentsOnBlogsThatOnlyThatGroupShows(t *testing.T) {
	w := harness.RedisWorld(t)
	author, banned := w.User("author"), w.User("banned")
	club, other := author.CreateGroup("club", false), author.CreateGroup("other", false)
	closed := author.CreateGroup("closed", true)
	banned.Follow(author)
	author.SetRole(club, "BANNED", banned)
	for _, c := range []struct {
		audience string
		groups   []string
		may      bool
	}{
		{"NOBODY", []string{club}, false},
		{"MUTUALS", []string{club}, false},
		{"NOBODY", []string{closed, club}, false},
		{"FOLLOWERS", []string{club}, true},
		{"EVERYONE", []string{club}, true},
		{"NOBODY", []string{club, other}, true},
	} {
		t.Log(c)
		blog := author.PostFor(c.audience, "x", c.groups...)
		assertMayComment(t, c.may, banned, blog, author.Comment(blog, "x"))
		banned.ToBlogs("likeBlog", blog)
	}

	blog := author.PostFor("", "x", club)
	author.SetRole(club, "NONE", banned)
	assertMayComment(t, true, banned, blog, author.Comment(blog, "x"))
}
