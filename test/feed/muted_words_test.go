package feed_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
)

func TestMutedWordIsFoundInTitlesHashtagsOriginalsAndQuotes(t *testing.T) {
	harness.InEachMode(t, func(_ *testing.T, w *harness.World) {
		w.RunInBackground(w.Node)
		reader, author := w.Pair()
		list := ofList(newList(reader, author))
		muteWords(reader, "finale")
		live := watchFeed(reader, withReposts, author)

		spoiler := w.User("stranger").Post("the Finale!")
		author.Post("clean")
		create(author, vars{"title": "Finale", "content": "titled"})
		author.Post("#finale")
		author.Quote(spoiler, "quote")
		own := reader.Post("my finale")
		author.Quote(own, "quote of own")
		reader.Quote(spoiler, "own quote")
		w.Advance(time.Second)
		author.Repost(spoiler)
		reader.Repost(spoiler)

		want := []string{"own quote", "quote of own", "my finale", "clean"}
		live.assertGot(want...)
		assertFeed(reader, withReposts, want...)
		assertFeed(reader, filterOf(list, withReposts), "quote of own", "clean")
		assertFeed(reader, ofTag("finale"))

		reader.MustMutate("unmuteWord", vars{"word": "FINALE"}, "")
		assertFeed(reader, withReposts,
			"author:the Finale!", "own quote", "quote of own", "my finale", "quote", "#finale", "titled", "clean")
	})
}

func TestPageIsFullUnderHundredsOfMutedBlogs(t *testing.T) {
	harness.InEachMode(t, func(t *testing.T, w *harness.World) {
		reader, author := w.Pair()
		muteWords(reader, "finale")
		upsertRun(w, author, "b", 25)
		upsertRun(w, author, "muted", 500, "title", "finale")
		assert.Equal(t, harness.Countdown("b", 25, 6), reader.Page(vars{}).Blogs)
		assertFeed(reader, "", harness.Countdown("b", 25, 1)...)
	})
}

func TestMutedWordsMatchWholeWordsInAnyScript(t *testing.T) {
	harness.OnEachBackend(t, func(_ *testing.T, w *harness.World) {
		w.RunInBackground(w.Node)
		reader, author := w.Pair()
		muteWords(reader, "ai", "剧透", "🚨", "season finale")
		live := watchFeed(reader, "", author)
		shown := []string{"said", "j'ai faim", "finale season"}
		for _, content := range slices.Concat(shown, []string{"AI art", "有剧透慎入", "🚨news", "Season, finale"}) {
			author.Post(content)
		}
		slices.Reverse(shown)
		live.assertGot(shown...)
		assertFeed(reader, "", shown...)
	})
}

func TestEditAddsAndRemovesAMutedWord(t *testing.T) {
	harness.OnEachBackend(t, func(_ *testing.T, w *harness.World) {
		reader, author := w.Pair()
		muteWords(reader, "finale")
		blog := author.Post("clean")
		author.Quote(blog, "quote")
		assertFeed(reader, "", "quote", "clean")
		author.MustMutate("updateBlog", vars{"blogId": blog, "content": "finale"}, "")
		assertFeed(reader, "")
		author.MustMutate("updateBlog", vars{"blogId": blog, "content": "mended"}, "")
		assertFeed(reader, "", "quote", "mended")
	})
}

func TestMutedWordsThinOutListsButNotWhatTheReaderAsksFor(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		reader, author := w.Pair()
		group := author.CreateGroup("club", false)
		reader.Join(group)
		followTags(reader, "x")
		var spoiler string
		for _, content := range words("b1 finale b2 finale b3 finale") {
			spoiler = postTaggedInGroup(author, content, group)
		}
		reader.ToBlogs("likeBlog", spoiler)
		reader.ToBlogs("bookmarkBlog", spoiler)
		cursor := reader.Must("{ rankedFeed(first: 1) { pageInfo { endCursor } } }").Get("pageInfo.endCursor").Str
		muteWords(reader, "finale")

		clean := words("b3 b2 b1")
		assert.Equal(t, clean, reader.Hot())
		assert.Equal(t, clean, reader.Tagged("x"))
		assert.Equal(t, clean, reader.GroupBlogs(group))
		assert.Equal(t, clean, reader.GroupFeed(group))
		assertFeed(reader, filterOf(withTags, withGroups), clean...)
		stored := reader.Mustf("{ rankedFeed(after: %q) { nodes { content } } }", cursor)
		assert.ElementsMatch(t, clean, harness.Texts(stored.Get("nodes.#.content")), "a ranking from before the mute")
		assert.ElementsMatch(t, clean, reader.Ranked())

		all := words("finale b3 finale b2 finale b1")
		assert.Equal(t, all, reader.BlogsOf(author))
		assert.True(t, reader.Opens(spoiler))
		assert.Equal(t, words("finale"), reader.Walk("likedBlogs", "content", 2))
		assert.Equal(t, words("finale"), reader.Walk("bookmarkedBlogs", "content", 2))
		quote := reader.Mustf("{ blog(id: %q) { quoteOf { content } } }", author.Quote(spoiler, "quote"))
		assert.Equal(t, "finale", quote.Get("quoteOf.content").Str)
		assert.Equal(t, all, author.Tagged("x"), "the word is muted for one reader")
	})
}

// If such a quote vanished, a reader could learn the words of a blog that they may not read by muting one at a time.
func TestQuoteOfAnUnreadableBlogTellsNothingOfItsWords(t *testing.T) {
	for name, conceal := range map[string]func(w *harness.World, reader, owner *harness.Client, blog string){
		"audience":   func(_ *harness.World, _, owner *harness.Client, id string) { owner.SetAudience("MUTUALS", id) },
		"private":    func(_ *harness.World, _, owner *harness.Client, _ string) { owner.SetPrivate(true) },
		"block":      func(_ *harness.World, c, owner *harness.Client, _ string) { owner.ToUsers("blockUser", c) },
		"suspension": func(w *harness.World, _, owner *harness.Client, _ string) { w.Suspend(owner, 0) },
		"take-down": func(w *harness.World, _, _ *harness.Client, id string) {
			w.Backend().ToBlogs("takeDownBlog", id)
		},
		"deletion": func(_ *harness.World, _, owner *harness.Client, id string) { owner.ToBlogs("deleteBlog", id) },
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.RedisWorld(t)
			reader, author := w.Pair()
			owner := w.User("owner")
			secret := owner.Post("finale")
			quote := author.Quote(secret, "#x")
			muteWords(reader, "finale")
			assertFeed(reader, "")

			conceal(w, reader, owner, secret)
			assertFeed(reader, "", "#x")
			assert.Equal(t, words("#x"), reader.Tagged("x"))
			assert.Equal(t, words("#x"), reader.Hot())
			assert.Equal(t, words("#x"), reader.Ranked())
			assert.Equal(t, "+FOLLOWS_AUTHOR", explain(w, reader, quote, ""))
		})
	}
}
