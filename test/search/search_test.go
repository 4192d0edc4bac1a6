package search_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/social/search"
	"fanline/test/harness"
)

func TestWordsAreFoundInAnyScript(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.User("ada")
	const (
		hotPot, cat, phone = "我想吃火锅了", "ねこさんです", "用iPhone拍的"
		shanghai, sunrise  = "去上海玩", "海上日出"
		english            = "we are in LA with c++ and lib@78"
		cafe, thai, siren  = "Ann's CAFÉ is #open, @bob", "กินข้าวกัน", "🚨news 스포일러"
	)
	for _, content := range []string{hotPot, cat, phone, shanghai, sunrise, english, cafe, thai, siren} {
		ada.Post(content)
	}
	ada.MustMutate("createBlog", vars{"title": "the season", "content": "finale", "tags": words("unsearched")}, "")
	beforeAndAfterIndexing(w, func() {
		for query, want := range map[string][]string{
			"火锅": {hotPot}, "锅": {hotPot}, "ねこ": {cat}, "iphone": {phone}, "ＩＰＨＯＮＥ拍": {phone},
			"上海": {shanghai}, "海": {sunrise, shanghai}, "上 海": {sunrise, shanghai}, "吃锅": nil,
			"we are": {english}, "LA": {english}, "c++": {english}, "lib@78": {english}, "are we": {english},
			`"we are"`: {english}, `"are we"`: nil, "“are we”": nil, `"are we`: {english}, `la "in la" c`: {english},
			"we were": nil, "wit": nil,
			"ann cafe": {cafe}, "#OPEN": {cafe}, "open": {cafe}, "@bob": {cafe}, "bob's": {cafe},
			"ข้าว": {thai}, "ขาว": nil, "🚨": {siren}, "스포": {siren},
			"season finale": {"finale"}, `"season finale"`: nil, "unsearched": nil,
			`"`: nil, `""`: nil, "%": nil, "-": nil, "": nil, "\x00": nil, `' OR 1=1 --`: nil, "-la": {english},
		} {
			assert.Equal(t, want, w.Visitor().Search(query), query)
		}
	})
}

func TestSearchLeavesOutWhatTheViewerDoesNotGet(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		reader, authors, other := w.User("reader"), w.Users("author", 8), w.AddNode()
		var ids []string
		for i, author := range authors {
			ids = append(ids, author.Post(fmt.Sprint("shared ", i)))
		}
		w.IndexWords()
		newest := reader.Post("shared by the reader")
		all := reader.On(other).SearchPages(vars{"query": "shared", "first": 1})
		require.Len(t, all, 9)
		oldCursor := all[0].Get("pageInfo.endCursor").Str

		reader.ToBlogs("deleteBlog", newest)
		authors[7].ToBlogs("deleteBlog", ids[7])
		authors[6].MustMutate("updateBlog", vars{"blogId": ids[6], "content": "reworded"}, "")
		w.Backend().ToBlogs("takeDownBlog", ids[5])
		authors[4].SetPrivate(true)
		w.Suspend(authors[3], 0)
		reader.ToUsers("muteUser", authors[2])
		reader.ToUsers("blockUser", authors[1])
		beforeAndAfterIndexing(w, func() {
			for _, n := range w.Nodes {
				for _, after := range []string{"", oldCursor} {
					pages := reader.On(n).SearchPages(vars{"query": "shared", "first": 1, "after": after})
					assert.Equal(t, []string{"shared 0"}, harness.ContentsOf(pages...))
					assert.Len(t, pages, 1)
				}
				assert.Equal(t, words("reworded"), reader.On(n).Search("reworded"))
			}
		})
		reader.MuteWords("0")
		reader.ToBlogs("hideBlog", ids[6])
		assert.Empty(t, slices.Concat(reader.Search("shared"), reader.Search("reworded")))
	})
}

func TestSearchFindsPrivateBlogsForThoseWhoMayReadThem(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, follower, member, stranger := w.User("ada"), w.User("follower"), w.User("member"), w.User("stranger")
	follower.Follow(ada)
	ada.SetPrivate(true)
	club := ada.CreateGroup("club", true)
	w.Backend().SetRole(club, "MEMBER", member, stranger)
	ada.Post("word private")
	ada.PostFor("NOBODY", "word note")
	ada.PostFor("", "word club", club)
	ada.SetRole(club, "NONE", stranger)
	beforeAndAfterIndexing(w, func() {
		assert.Equal(t, []string{"word club", "word note", "word private"}, ada.Search("word"))
		assert.Equal(t, []string{"word private"}, follower.Search("word"))
		assert.Equal(t, []string{"word club"}, member.Search("word"))
		assert.Empty(t, slices.Concat(stranger.Search("word"), w.Visitor().Search("word")))
	})
}

func TestSearchOfOneAuthor(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, bob := w.User("ada"), w.User("bob")
	ada.Post("word by ada")
	w.PostMany(bob, "word ", 1, 40, 0)
	ada.Repost(bob.Post("word last"))
	beforeAndAfterIndexing(w, func() {
		by := func(author string) []string {
			return harness.ContentsOf(bob.SearchPages(vars{"query": "word", "authorId": author, "first": 2})...)
		}
		assert.Equal(t, []string{"word by ada"}, by(ada.ID))
		assert.Len(t, by(bob.ID), 41)
		assert.Empty(t, by("nonsense"))
	})
}

func TestPagesAreCutShortAndGoOn(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.User("ada")
	ada.Post("red fox first")
	for i := range 30 { // The words are common, and meet only in the wrong order.
		w.Advance(time.Duration(i%2) * time.Millisecond)
		ada.Post([]string{"red", "fox", "fox red"}[i%3])
	}
	ada.Post("red fox last")
	for name, bounds := range map[string]search.Bounds{
		"rows":  {Rows: 2, Texts: 100, Waiting: 100},
		"texts": {Rows: 100, Texts: 3, Waiting: 100},
	} {
		w.Services.Search.Bounds = bounds
		w.IndexWords()
		pages := ada.SearchPages(vars{"query": `"red fox"`, "first": 5})
		assert.Equal(t, []string{"red fox last", "red fox first"}, harness.ContentsOf(pages...), name)
		require.Greater(t, len(pages), 3, name)
		assert.Empty(t, harness.ContentsOf(pages[1]), name)
	}
}

func TestSearchChecksItsArguments(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.User("ada")
	long := strings.Repeat("山川草木", 50)
	ada.Post(long)
	w.IndexWords()
	code := func(args vars) string { return ada.Do(harness.SearchQuery, args).Code() }
	assert.Equal(t, []string{long}, ada.Search(long))
	assert.Equal(t, "BAD_USER_INPUT", code(vars{"query": long + "x"}))
	assert.Empty(t, code(vars{"query": strings.Repeat("a ", 10)}))
	assert.Equal(t, "BAD_USER_INPUT", code(vars{"query": strings.Repeat("a ", 11)}))

	cursor := ada.Must(harness.SearchQuery, vars{"query": "山"}).Get("pageInfo.endCursor").Str
	for i := range cursor {
		changed := []byte(cursor)
		changed[i] = map[bool]byte{true: 'B', false: 'A'}[cursor[i] == 'A']
		assert.Equal(t, "BAD_USER_INPUT", code(vars{"query": "山", "after": string(changed)}), i)
	}
	assert.Equal(t, "BAD_USER_INPUT", code(vars{"query": "山", "after": cursor[:20]}))
}

func TestSearchIsOffUnlessItIsTurnedOn(t *testing.T) {
	w := harness.RedisWorld(t, "--features=")
	w.User("ada").Post("early word")
	refused := w.Visitor().Do(harness.SearchQuery, vars{"query": "word"})
	assert.Equal(t, "FORBIDDEN", refused.Code())
	assert.Contains(t, refused.Body, "FANLINE_FEATURES")
	assert.NotContains(t, w.JobNames(), "index words")
	assert.False(t, w.Visitor().Must("{ settings { hasSearch } }").Get("hasSearch").Bool())

	later := w.AddNode("--features=search")
	assert.True(t, later.Visitor().Must("{ settings { hasSearch } }").Get("hasSearch").Bool())
	w.RunInBackground(later)
	harness.Eventually(t, "the blog is indexed", func() bool { return w.Count("blogs WHERE NOT searchable") == 0 })
	assert.Equal(t, []string{"early word"}, later.Visitor().Search("word"))
}
