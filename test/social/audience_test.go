package social_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
)

// syncGroup has the backend create a group without members, whose external id is its name.
func syncGroup(w *harness.World, name string, isPrivate bool) (id string) {
	item := vars{"externalId": name, "name": name, "isPrivate": isPrivate}
	payload := w.Backend().MustMutate("upsertGroups", vars{"groups": []vars{item}}, "results { group { id } }")
	return payload.Get("results.0.group.id").Str
}

// groupsOf returns the names of a blog's groups, as a client sees them.
func groupsOf(c *harness.Client, blog string) []string {
	return harness.Texts(c.Mustf("{ blog(id: %q) { groups { name } } }", blog).Get("groups.#.name"))
}

func TestAudienceDefaultsToEveryoneOrWithGroupsToNobody(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.User("ada")
	club, team := ada.CreateGroup("club", false), ada.CreateGroup("team", false)
	const fields = "audience whoCanComment"
	plain, inGroups := ada.Post("plain"), ada.PostFor("", "in groups", team, club, team)
	assert.Equal(t, "EVERYONE ANYONE", ada.SeesBlog(plain, fields))
	assert.Empty(t, groupsOf(ada, plain))
	assert.Equal(t, "NOBODY ANYONE", ada.SeesBlog(inGroups, fields))
	assert.Equal(t, words("team club"), groupsOf(ada, inGroups))
	assert.Equal(t, "FOLLOWERS", ada.SeesBlog(ada.PostFor("FOLLOWERS", "both", club), "audience"))
	for _, input := range []vars{{"groupIds": []string{}}, {"groupIds": nil, "audience": nil, "whoCanComment": nil}} {
		input["content"] = "no groups"
		blog := ada.MustMutate("createBlog", input, "blog { id }").Get("blog.id").Str
		assert.Equal(t, "EVERYONE ANYONE", ada.SeesBlog(blog, fields))
	}

	ada.SetGroups(plain, club)
	ada.SetGroups(inGroups)
	assert.Equal(t, "EVERYONE", ada.SeesBlog(plain, "audience"), "groups do not change the audience")
	assert.Equal(t, "NOBODY", ada.SeesBlog(inGroups, "audience"), "groups do not change the audience")
	ada.MustMutate("updateBlog", vars{"blogId": plain, "content": "edited", "groupIds": nil, "audience": nil}, "")
	assert.Equal(t, words("both edited"), ada.GroupBlogs(club), "an edit keeps the groups")
	assert.Empty(t, ada.GroupBlogs(team))
	w.RequireClean()
}

func TestLaterChangesKeepTheBlogsPlaceAndNotifyNobody(t *testing.T) {
	harness.InEachMode(t, func(t *testing.T, w *harness.World) {
		reader, author := w.Pair()
		club := author.CreateGroup("club", false)
		w.Advance(time.Second)
		author.PostFor("EVERYONE", "old", club)
		w.Advance(time.Second)
		blog := author.PostFor("NOBODY", "@reader")
		w.Advance(time.Second)
		author.PostFor("EVERYONE", "new", club)
		w.Deliver()
		created := author.SeesBlog(blog, "createdAt")
		for _, step := range []struct {
			change      vars
			feed, group string
		}{
			{vars{"audience": "FOLLOWERS"}, "new @reader old", "new old"},
			{vars{"audience": "MUTUALS"}, "new old", "new old"},
			{vars{"groupIds": words(club)}, "new old", "new @reader old"},
			{vars{"audience": "NOBODY", "whoCanComment": "NOBODY"}, "new old", "new @reader old"},
			{vars{"audience": "EVERYONE", "groupIds": []string{}}, "new @reader old", "new old"},
			{vars{"whoCanComment": "FOLLOWERS"}, "new @reader old", "new old"},
		} {
			w.Advance(time.Second)
			step.change["blogId"] = blog
			update := func() { author.MustMutate("updateBlog", step.change, "") }
			assert.Equal(t, []string{"BLOG_UPDATED author>author"}, w.EventsOf(update), step.change)
			assert.Empty(t, w.EventsOf(update), "a repeat of %v", step.change)
			for _, settle := range []func(){func() {}, w.Deliver} {
				settle()
				assert.Equal(t, words(step.feed), reader.Feed(), step.change)
				assert.Equal(t, words(step.feed), reader.BlogsOf(author), step.change)
				assert.Equal(t, words(step.group), reader.GroupFeed(club), step.change)
			}
			assert.Equal(t, words("new @reader old"), author.Feed())
			assert.Equal(t, created+" ", author.SeesBlog(blog, "createdAt editedAt"))
			assert.Empty(t, reader.Notifications())
		}
		w.RequireClean("--inbox-size=5")
	})
}

func TestAudiencesGoByWhoFollowsNow(t *testing.T) {
	harness.InEachMode(t, func(t *testing.T, w *harness.World) {
		reader, author := w.User("reader").On(w.AddNode()), w.User("author")
		blogs := map[string]string{}
		for _, audience := range words("FOLLOWERS MUTUALS NOBODY") {
			blogs[audience] = author.PostFor(audience, audience)
		}
		for i, step := range []struct {
			act  func()
			sees string
		}{
			{func() {}, ""},
			{func() { reader.Follow(author) }, "FOLLOWERS"},
			{func() { author.Follow(reader) }, "MUTUALS FOLLOWERS"},
			{func() { author.ToUsers("unfollowUser", reader) }, "FOLLOWERS"},
			{func() { author.Follow(reader) }, "MUTUALS FOLLOWERS"},
			{func() { reader.ToUsers("removeFollower", author) }, "FOLLOWERS"},
			{func() { author.Follow(reader); author.ToUsers("removeFollower", reader) }, ""},
		} {
			step.act()
			w.Deliver()
			assert.Equal(t, words(step.sees), reader.Feed(), "after step %d", i)
			assert.Equal(t, words(step.sees), reader.BlogsOf(author), "after step %d", i)
			for audience, id := range blogs {
				assert.Equal(t, has(step.sees, audience), reader.Opens(id), "%s after step %d", audience, i)
			}
		}
	})
}

func TestNarrowingEmptiesListsBehindOldCursors(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		reader, author := w.Pair()
		reader = reader.On(w.AddNode())
		blogs := w.PostMany(author, "#t b", 1, 3, time.Second)
		rest := map[string]func() []string{}
		for _, list := range []string{"feed(", "hotBlogs(", `taggedBlogs(tag: "t",`, "rankedFeed("} {
			cursor := reader.Mustf("{ %s first: 1) { pageInfo { endCursor } } }", list).Get("pageInfo.endCursor").Str
			rest[list] = func() []string {
				page := reader.Mustf("{ %s after: %q) { nodes { content } } }", list, cursor)
				return harness.Texts(page.Get("nodes.#.content"))
			}
		}
		for _, audience := range words("MUTUALS EVERYONE NOBODY EVERYONE") {
			author.SetAudience(audience, blogs[1])
			want := []string{"#t b1"}
			if audience == "EVERYONE" {
				want = []string{"#t b2", "#t b1"}
			}
			for list, read := range rest {
				assert.Equal(t, want, read(), "%s with %s", list, audience)
			}
		}
	})
}

func TestBlogCreatedForAPrivateGroupStaysConfined(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.User("ada")
	private, second := ada.CreateGroup("private", true), ada.CreateGroup("second", true)
	public := ada.CreateGroup("public", false)
	confined := ada.PostFor("", "confined", private, second)
	refusal := func(blog, field string, value any) string {
		return ada.Refusal("updateBlog", vars{"blogId": blog, field: value})
	}
	requireConfined := func() {
		for _, audience := range words("EVERYONE FOLLOWERS MUTUALS") {
			require.Equal(t, "INVALID audience", refusal(confined, "audience", audience))
		}
		require.Equal(t, "INVALID groupIds", refusal(confined, "groupIds", []string{public}))
		require.Empty(t, refusal(confined, "audience", "NOBODY"))
		require.False(t, w.Visitor().Opens(confined))
	}
	requireConfined()
	ada.SetGroups(confined, second, private)
	ada.SetGroups(confined, private)
	assert.Equal(t, "INVALID groupIds", refusal(confined, "groupIds", []string{private, second}), "it left that one")
	ada.SetGroups(confined)
	requireConfined()
	ada.ToGroups("deleteGroup", private)
	requireConfined()

	addedLater := ada.PostFor("NOBODY", "added later")
	ada.SetGroups(addedLater, second)
	narrowedLater := ada.PostFor("MUTUALS", "narrowed later", second)
	ada.SetAudience("NOBODY", narrowedLater)
	for _, free := range []string{addedLater, narrowedLater, ada.PostFor("", "in a public group", public)} {
		assert.Empty(t, refusal(free, "groupIds", []string{public, second}))
		assert.Empty(t, refusal(free, "audience", "EVERYONE"))
	}
	w.RequireClean()
}

func TestOnlyABlogForEveryoneCanBePassedOn(t *testing.T) {
	w := harness.RedisWorld(t)
	reader, author := w.Pair()
	author.Follow(reader)
	club := author.CreateGroup("club", false)
	for _, audience := range words("FOLLOWERS MUTUALS NOBODY") {
		blog := author.PostFor(audience, "x", club)
		for _, c := range []*harness.Client{reader, author} {
			assert.Equal(t, "false", c.SeesBlog(blog, "viewerCanRepost"))
			assert.Equal(t, "INVALID blogId", c.Refusal("repostBlog", vars{"blogId": blog}))
			assert.Equal(t, "INVALID quoteOfId", c.Refusal("createBlog", vars{"content": "x", "quoteOfId": blog}))
		}
	}
	assert.Zero(t, w.Count("reposts"))

	blog, stranger := author.PostFor("EVERYONE", "open"), w.User("stranger")
	repost, quote := reader.Repost(blog), reader.Quote(blog, "quote")
	assert.Equal(t, "true", stranger.SeesBlog(repost, "viewerCanRepost"))
	assert.Equal(t, "false", w.Visitor().SeesBlog(blog, "viewerCanRepost"))
	const quoted = "isQuote quoteOf { content }"
	author.SetAudience("FOLLOWERS", blog)
	assert.False(t, stranger.Opens(repost))
	assert.Equal(t, "true ", stranger.SeesBlog(quote, quoted))
	assert.Equal(t, "false", reader.SeesBlog(repost, "viewerCanRepost"))
	author.SetAudience("EVERYONE", blog)
	assert.True(t, stranger.Opens(repost))
	assert.Equal(t, `true {"content":"open"}`, stranger.SeesBlog(quote, quoted))
}

func TestQuoteHasAnAudienceOfItsOwn(t *testing.T) {
	w := harness.RedisWorld(t)
	author, quoter := w.User("author"), w.User("quoter")
	input := vars{"content": "aside", "quoteOfId": author.Post("open"), "audience": "FOLLOWERS"}
	quote := quoter.MustMutate("createBlog", input, "blog { id }").Get("blog.id").Str
	assert.False(t, author.Opens(quote))
	assert.Empty(t, author.Notifications())
	assert.Zero(t, author.Unread())
}

func TestBlogCountLeavesOutBlogsForNobody(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.User("ada")
	blogs := lists.Map(words("EVERYONE FOLLOWERS MUTUALS NOBODY"), func(audience string) string {
		return ada.PostFor(audience, "x")
	})
	for i, step := range []struct {
		act   func()
		count string
	}{
		{func() {}, "3"},
		{func() { ada.PostFor("", "x", ada.CreateGroup("club", false)) }, "3"},
		{func() { ada.SetAudience("NOBODY", blogs[0], blogs[0]) }, "2"},
		{func() { w.Backend().ToBlogs("takeDownBlog", blogs[0], blogs[1]) }, "1"},
		{func() { w.Backend().ToBlogs("approveBlog", blogs[0], blogs[1]) }, "2"},
		{func() { ada.SetAudience("MUTUALS", blogs[3]) }, "3"},
		{func() { ada.ToBlogs("deleteBlog", blogs[0]) }, "3"},
		{func() { ada.ToBlogs("deleteBlog", blogs[3]) }, "2"},
	} {
		step.act()
		for _, c := range []*harness.Client{ada, w.Visitor()} {
			assert.Equal(t, step.count, c.Sees(ada, "blogCount"), "after step %d", i)
		}
		w.RequireClean()
	}
}

func TestBlogListsOnlyTheGroupsThatTheViewerMayRead(t *testing.T) {
	w := harness.RedisWorld(t)
	admin, author, member := w.User("admin"), w.User("author"), w.User("member")
	private, public := admin.CreateGroup("private", true), admin.CreateGroup("public", false)
	w.Backend().SetRole(private, "MEMBER", author, member)
	author.Join(public)
	blog := author.PostFor("EVERYONE", "x", private, public)
	assert.Equal(t, words("private public"), groupsOf(member, blog))
	assert.Equal(t, words("public"), groupsOf(w.Visitor(), blog))

	author.ToGroups("leaveGroup", private)
	admin.SetRole(public, "BANNED", author)
	admin.MustMutate("updateGroup", vars{"groupId": public, "isPrivate": true}, "")
	assert.Equal(t, words("private public"), groupsOf(author, blog), "the author sees them all")
	assert.Empty(t, groupsOf(w.Visitor(), blog))
	assert.Equal(t, words("x"), member.GroupBlogs(private), "a blog stays when its author leaves")
	author.SetGroups(blog, public, private) // Neither is new to the blog, so the author need not be a member.

	admin.ToGroups("deleteGroup", private)
	assert.Equal(t, words("public"), groupsOf(author, blog))
}

func TestOwnActsCanBeUndoneAfterLosingAccess(t *testing.T) {
	w := harness.RedisWorld(t)
	type scene struct {
		author, fan *harness.Client
		blog, group string
	}
	for name, shutOut := range map[string]func(scene){
		"left":      func(s scene) { s.fan.ToGroups("leaveGroup", s.group) },
		"banned":    func(s scene) { s.author.SetRole(s.group, "BANNED", s.fan) },
		"takenOut":  func(s scene) { s.author.TakeOut(s.group, s.blog) },
		"withdrawn": func(s scene) { s.author.SetGroups(s.blog) },
		"deleted":   func(s scene) { s.author.ToGroups("deleteGroup", s.group) },
	} {
		author, fan := w.User(name), w.User(name+"_fan")
		group := author.CreateGroup(name, true)
		w.Backend().SetRole(group, "MEMBER", fan)
		blog := author.PostFor("EVERYONE", "x", group)
		for _, act := range words("likeBlog hideBlog bookmarkBlog repostBlog") {
			fan.ToBlogs(act, blog)
		}
		author.SetAudience("NOBODY", blog)
		comment := fan.Comment(blog, "x")
		fan.ToComments("likeComment", comment)
		shutOut(scene{author, fan, blog, group})
		require.False(t, fan.Opens(blog), name)

		for _, undo := range words("unlikeBlog unhideBlog unbookmarkBlog unrepostBlog") {
			assert.Equal(t, "null", fan.MustMutate(undo, vars{"blogId": blog}, "blog { id }").Get("blog").Raw, name)
			assert.Equal(t, "NOT_FOUND blogId", fan.Refusal(undo, vars{"blogId": blog}), name)
		}
		onComment := vars{"commentId": comment}
		assert.Equal(t, "NOT_FOUND commentId",
			fan.Refusal("updateComment", vars{"commentId": comment, "content": "y"}), name)
		assert.Equal(t, "null", fan.MustMutate("unlikeComment", onComment, "comment { id }").Get("comment").Raw, name)
		assert.Equal(t, "null", fan.MustMutate("deleteComment", onComment, "blog { id }").Get("blog").Raw, name)
		assert.Equal(t, "0 0 0", author.SeesBlog(blog, "likeCount repostCount commentCount"), name)
		assert.Zero(t, w.Count("hides")+w.Count("bookmarks")+w.Count("comment_likes"), name)
	}
	w.RequireClean()
}
