package feed_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
)

func TestBlogThatManySourcesBringComesOnce(t *testing.T) {
	harness.InEachMode(t, func(_ *testing.T, w *harness.World) {
		w.RunInBackground(w.Node)
		reader, a := w.Pair()
		b := w.User("b")
		reader.Follow(b)
		followTags(reader, "x", "y")
		filter := filterOf(withTags, withReposts)
		live := watchFeed(reader, filter, a)

		blogs := []string{a.Post("followee #x #y"), w.User("stranger").Post("stranger #x #y")}
		w.Advance(time.Second)
		b.ToBlogs("repostBlog", blogs...)
		live.assertGot("stranger #x #y", "followee #x #y")
		assertFeed(reader, filter, "stranger #x #y", "followee #x #y")
		assertFeed(reader, withReposts, "b:stranger #x #y", "followee #x #y")
	})
}

func TestFollowedTagBringsNothingThatTheReaderMayNotGet(t *testing.T) {
	harness.InEachMode(t, func(_ *testing.T, w *harness.World) {
		w.RunInBackground(w.Node)
		reader, open, suspended := w.User("reader"), w.User("open"), w.User("suspended")
		blocking, blocked, muted, private := w.User("blocking"), w.User("blocked"), w.User("muted"), w.User("private")
		blocking.ToUsers("blockUser", reader)
		reader.ToUsers("blockUser", blocked)
		reader.ToUsers("muteUser", muted)
		private.SetPrivate(true)
		followTags(reader, "x")
		upsertRun(w, suspended, "suspended", 4, "tags", words("x"))
		w.Suspend(suspended, 0)
		live := watchFeed(reader, withTags, open)

		for i := 1; i <= 7; i++ {
			postTagged(open, fmt.Sprint("open", i), "x")
			for _, author := range []*harness.Client{blocking, blocked, muted, private} {
				postTagged(author, author.ActAs, "x")
			}
		}
		for _, audience := range words("FOLLOWERS MUTUALS NOBODY") {
			open.PostFor(audience, audience+" #x")
		}
		live.assertGot(harness.Countdown("open", 7, 1)...)
		assertFeed(reader, withTags, harness.Countdown("open", 7, 1)...)
	})
}

func TestUnfollowingATagTakesOnlyWhatNoOtherSourceBrings(t *testing.T) {
	harness.InEachMode(t, func(_ *testing.T, w *harness.World) {
		w.RunInBackground(w.Node)
		reader, author := w.Pair()
		stranger := w.User("stranger")
		group := stranger.CreateGroup("club", false)
		reader.Join(group)
		write := func() {
			postTagged(reader, "own", "x")
			postTagged(author, "followee", "x")
			postTagged(stranger, "onlyx", "x")
			postTagged(stranger, "both", "x", "y")
			postTaggedInGroup(stranger, "grouped", group)
		}
		write()
		followTags(reader, "x", "y")
		filter := filterOf(withTags, withGroups)
		assertFeed(reader, filter, words("grouped both onlyx followee own")...)
		assertFeed(reader, "", words("followee own")...)
		live := watchFeed(reader, filter, author)

		reader.MustMutate("unfollowTag", vars{"tag": "#X"}, "")
		rest := words("grouped both followee own")
		assertFeed(reader, filter, rest...)
		write()
		live.assertGot(rest...)

		followTags(reader, "z")
		postTagged(stranger, "later", "z")
		live.assertGot("later")
	})
}

func TestEditOfATagChangesTheFeedsOfItsFollowers(t *testing.T) {
	harness.InEachMode(t, func(_ *testing.T, w *harness.World) {
		author, followee := w.User("author"), w.User("followee")
		ofX, ofY := w.User("ofx").On(w.AddNode()), w.User("ofy")
		followTags(ofX, "x")
		followTags(ofY, "y")
		followee.Follow(author)
		blog := author.Post("plain")
		for _, step := range []struct {
			edit     vars
			inX, inY []string
		}{
			{edit: vars{"title": "no tag yet"}},
			{edit: vars{"content": "#x"}, inX: words("#x")},
			{edit: vars{"tags": words("y")}, inX: words("#x"), inY: words("#x")},
			{edit: vars{"audience": "NOBODY"}},
			{edit: vars{"audience": "EVERYONE", "content": "plain"}, inY: words("plain")},
			{edit: vars{"tags": []string{}}},
		} {
			step.edit["blogId"] = blog
			author.MustMutate("updateBlog", step.edit, "")
			assertFeed(ofX, withTags, step.inX...)
			assertFeed(ofY, withTags, step.inY...)
			assertFeed(followee, ofTag("x"), step.inX...)
		}
	})
}

func TestFollowedTagsLetNoStaleInboxEntryIn(t *testing.T) {
	harness.InEachMode(t, func(_ *testing.T, w *harness.World) {
		reader, author := w.Pair()
		followTags(reader, "x")
		filter := filterOf(withTags, withReposts)
		assertFeed(reader, filter)
		postTagged(author, "tagged", "x")
		postTagged(author, "other", "y")
		author.Repost(w.User("stranger").Post("foreign"))
		w.Deliver()
		assertFeed(reader, filter, words("author:foreign other tagged")...)

		author.Post("undelivered")
		reader.ToUsers("unfollowUser", author)
		assertFeed(reader, filter, "tagged")
		w.Deliver()
		assertFeed(reader, filter, "tagged")
	})
}

func TestTagFilterKeepsTheAuthorsBlogsThatHaveIt(t *testing.T) {
	harness.InEachMode(t, func(_ *testing.T, w *harness.World) {
		w.RunInBackground(w.Node)
		reader, author := w.Pair()
		mutual, stranger := w.User("mutual"), w.User("stranger")
		reader.Follow(mutual)
		mutual.Follow(reader)
		followTags(reader, "x")
		live := watchFeed(reader, ofTag("#X"), author)
		for _, c := range []*harness.Client{reader, author, mutual, stranger} {
			postTagged(c, c.ActAs+"1", "x")
			postTagged(c, "other", "y")
			c.Post(c.ActAs + "2 #X")
			c.PostFor("NOBODY", "unlisted #x")
		}
		want := []string{"mutual2 #X", "mutual1", "author2 #X", "author1", "reader2 #X", "reader1"}
		live.assertGot(want...)
		assertFeed(reader, ofTag("x"), want...)
		assertFeed(reader, filterOf(ofTag("x"), "mutualsOnly: true"), want[0], want[1], want[4], want[5])
		assertFeed(reader, filterOf(ofTag("x"), ofList(newList(reader, stranger))), "stranger2 #X", "stranger1")
		for _, noSuchTag := range []string{"z", "", "#", "' OR 1 --"} {
			assertFeed(reader, ofTag(noSuchTag))
		}
	})
}

func TestTagFilterPagesThroughManyAuthorsInOneMillisecond(t *testing.T) {
	harness.OnEachBackend(t, func(_ *testing.T, w *harness.World) {
		reader, authors := w.User("reader"), w.Users("author", 9)
		reader.Follow(authors...)
		for i := range 27 {
			if i == 20 {
				w.Advance(time.Millisecond)
			}
			postTagged(authors[i*i%7+i%3], fmt.Sprint("b", i), "x")
		}
		assertFeed(reader, ofTag("x"), harness.Countdown("b", 26, 0)...)
	})
}

func TestEdgesNameTheFollowedTags(t *testing.T) {
	w := harness.RedisWorld(t)
	w.RunInBackground(w.Node)
	reader, author := w.Pair()
	followTags(reader, "#Go", "rust", "zig")
	live := reader.SubscribeTo("subscription { feedBlogAdded { followedTags } }", "sse")
	author.Post("#ZIG #c #go #zig")
	assert.Equal(t, words("zig go"), harness.Texts(live.Edge().Get("followedTags")))
	postTagged(author, "explicit", "Rust", "c")
	author.Post("none #c")
	reader.PostFor("NOBODY", "unlisted #go")
	foreign := w.User("stranger").Post("foreign #go")
	w.Advance(25 * time.Hour)
	author.Repost(foreign)

	tagsUnder := func(c *harness.Client, filter string) string {
		return c.Mustf("{ feed(filter: {%s}) { edges { followedTags } } }", filter).Get("edges.#.followedTags").Raw
	}
	assert.JSONEq(t, `[[], ["go"], [], [], ["rust"], ["zig", "go"]]`,
		tagsUnder(reader, filterOf(withTags, withReposts)))
	assert.JSONEq(t, `[[], [], ["rust"], ["zig", "go"]]`, tagsUnder(reader, ""))
	assert.JSONEq(t, `[[], [], []]`, tagsUnder(author, ""))
}

func TestRankedFeedDrawsOnGroupsAndTagsWhileTheReaderHasThem(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		reader, author := w.Pair()
		stranger := w.User("stranger")
		group := stranger.CreateGroup("club", false)
		reader.Join(group)
		followTags(reader, "x")
		stranger.PostFor("NOBODY", "grouped", group)
		postTagged(stranger, "tagged", "x")
		postTagged(author, "followee", "x")
		postTagged(reader, "own", "x")
		w.Advance(8 * 24 * time.Hour) // Older blogs are not ranked for being hot.
		author.Post("top")

		both := filterOf(withGroups, withTags)
		ranked := func(args string) []string { return reader.Walk("rankedFeed("+args+",", "content", 2) }
		assert.ElementsMatch(t, words("top followee"), reader.Ranked())
		assert.ElementsMatch(t, words("top followee grouped"), ranked(withGroups))
		assert.ElementsMatch(t, words("top followee tagged"), ranked(withTags))
		assert.ElementsMatch(t, words("top followee grouped tagged"), ranked(both))

		first := reader.Mustf("{ rankedFeed(first: 1, %s) { nodes { content } pageInfo { endCursor } } }", both)
		require.Equal(t, "top", first.Get("nodes.0.content").Str)
		rest := func() []string {
			page := reader.Mustf("{ rankedFeed(after: %q, %s) { nodes { content } } }",
				first.Get("pageInfo.endCursor").Str, both)
			return harness.Texts(page.Get("nodes.#.content"))
		}
		assert.ElementsMatch(t, words("followee grouped tagged"), rest())
		reader.ToGroups("leaveGroup", group)
		assert.ElementsMatch(t, words("followee tagged"), rest())
		reader.ToUsers("unfollowUser", author)
		assert.ElementsMatch(t, words("followee tagged"), rest(), "the tag still brings the former followee's blog")
		reader.MustMutate("unfollowTag", vars{"tag": "x"}, "")
		assert.Empty(t, rest())
	})
}
