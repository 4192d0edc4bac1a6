package social_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
)

func TestBadGroupIDsNameTheirFieldAndChangeNothing(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, admin := w.User("ada"), w.User("admin")
	own := lists.Map(harness.Countdown("own", 6, 1), func(name string) string { return ada.CreateGroup(name, false) })
	foreign, asked := admin.CreateGroup("foreign", false), admin.CreateGroup("asked", true)
	banning, deleted := admin.CreateGroup("banning", false), ada.CreateGroup("deleted", false)
	ada.Join(asked, banning)
	admin.SetRole(banning, "BANNED", ada)
	ada.ToGroups("deleteGroup", deleted)
	blog := ada.PostFor("FOLLOWERS", "kept", own[0])
	state := func() string {
		return fmt.Sprint(ada.SeesBlog(blog, "content audience whoCanComment editedAt groups { name }"),
			ada.BlogsOf(ada), ada.GroupBlogs(own[0]), ada.GroupBlogs(own[1]))
	}
	before := state()

	assert.Empty(t, w.EventsOf(func() {
		for name, c := range map[string]struct {
			ids  []string
			want string
		}{
			"six groups":      {own, "INVALID"},
			"a malformed id":  {[]string{own[1], "nonsense"}, "NOT_FOUND"},
			"an empty id":     {[]string{own[1], ""}, "NOT_FOUND"},
			"a blog's id":     {[]string{own[1], blog}, "NOT_FOUND"},
			"a deleted group": {[]string{own[1], deleted}, "NOT_FOUND"},
			"no membership":   {[]string{own[1], foreign}, "NOT_ALLOWED"},
			"only a request":  {[]string{own[1], asked}, "NOT_ALLOWED"},
			"a ban":           {[]string{own[1], banning}, "NOT_ALLOWED"},
		} {
			input := vars{"content": "changed", "audience": "EVERYONE", "whoCanComment": "NOBODY", "groupIds": c.ids}
			assert.Equal(t, c.want+" groupIds", ada.Refusal("createBlog", input), name)
			input["blogId"] = blog
			assert.Equal(t, c.want+" groupIds", ada.Refusal("updateBlog", input), name)
		}
	}))
	assert.Equal(t, before, state())

	ada.SetGroups(blog, append(own[:5:5], own[:5]...)...)
	assert.Len(t, groupsOf(ada, blog), 5, "repeats count once")
	w.RequireClean()
}

func TestOnlyTheAuthorChoosesWhoReadsAndComments(t *testing.T) {
	w := harness.RedisWorld(t)
	author, admin := w.User("author"), w.User("admin")
	club := admin.CreateGroup("club", false)
	blog := author.Post("x")
	repost := admin.Repost(blog)
	for _, change := range []vars{{"audience": "NOBODY"}, {"groupIds": words(club)}, {"whoCanComment": "NOBODY"}} {
		onBlog, onRepost := vars{"blogId": blog}, vars{"blogId": repost}
		maps.Copy(onBlog, change)
		maps.Copy(onRepost, change)
		assert.Equal(t, "FORBIDDEN", admin.Do(harness.Mutation("updateBlog", ""), vars{"input": onBlog}).Code())
		assert.Equal(t, "INVALID blogId", admin.Refusal("updateBlog", onRepost))
	}
	assert.Equal(t, "EVERYONE ANYONE []", author.SeesBlog(blog, "audience whoCanComment groups { id }"))
}

func TestAuthorCannotPutBackABlogThatWasTakenOut(t *testing.T) {
	w := harness.RedisWorld(t)
	author, admin := w.User("author"), w.User("admin")
	club, other := admin.CreateGroup("club", false), author.CreateGroup("other", false)
	author.Join(club)
	blog := author.PostFor("", "x", club, other)
	author.SetGroups(blog, other)
	author.SetGroups(blog, other, club) // The author may put back what they withdrew.
	admin.TakeOut(club, blog)
	for range 2 {
		assert.Equal(t, "NOT_ALLOWED groupIds",
			author.Refusal("updateBlog", vars{"blogId": blog, "groupIds": []string{other, club}}))
		assert.Empty(t, admin.GroupBlogs(club))
		author.SetGroups(blog)
		author.ToGroups("leaveGroup", club)
		author.Join(club)
		w.Erase()
	}
	w.RequireClean()
}

func TestGroupIDGoesWithNoOtherFilter(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.User("ada")
	club := ada.CreateGroup("club", false)
	blog := ada.PostFor("", "x", club)
	for _, other := range words("includeGroups includeReposts mutualsOnly") {
		assert.Equal(t, "BAD_USER_INPUT",
			ada.Do(harness.FeedQuery, vars{"filter": vars{"groupId": club, other: true}}).Code(), other)
		assert.Equal(t, words("x"), ada.Page(vars{"filter": vars{"groupId": club, other: false}}).Blogs, other)
	}
	for _, id := range []string{"nonsense", "", blog} {
		assert.Empty(t, ada.GroupFeed(id), id)
	}
}
