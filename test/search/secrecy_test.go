package search_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/social/search"
	"fanline/test/harness"
)

// The same blogs have one text and then another. Whatever the viewer asks, they get the same bytes both times.
func TestAnswersTellNothingOfTheWordsOfUnreadableBlogs(t *testing.T) {
	w := harness.RedisWorld(t)
	viewer, friend := w.User("viewer"), w.User("friend")
	viewer.MuteWords("spoiler")
	private, blocker, suspended, narrow := w.User("private"), w.User("blocker"), w.User("suspended"), w.User("narrow")
	club := narrow.CreateGroup("club", true)
	secrets := map[string]*harness.Client{}
	for i := range 8 {
		w.Advance(time.Millisecond)
		friend.Post(fmt.Sprint("apple pie ", i))
		for _, author := range []*harness.Client{private, blocker, suspended} {
			secrets[author.Post("x")] = author
		}
		secrets[narrow.PostFor([]string{"FOLLOWERS", "MUTUALS", "NOBODY"}[i%3], "x")] = narrow
		secrets[narrow.PostFor("", "x", club)] = narrow
		quoted := narrow.Post("x")
		friend.Quote(quoted, "pie apple")
		w.Backend().ToBlogs("takeDownBlog", quoted)
		secrets[quoted] = narrow
	}
	w.IndexWords()
	private.SetPrivate(true)
	blocker.ToUsers("blockUser", viewer)
	w.Services.Search.Bounds.Texts = 5 // A phrase now gives short pages, which must be the same too.

	transcript := func(text string) (answers []string) {
		w.Backend().ToUsers("unsuspendUser", suspended)
		for id, author := range secrets {
			author.MustMutate("updateBlog", vars{"blogId": id, "content": text}, "")
		}
		w.Suspend(suspended, 0)
		beforeAndAfterIndexing(w, func() {
			for _, query := range []string{"apple", "pie apple", `"apple pie"`, "secret", "秘密", "apple secret"} {
				for _, args := range []vars{{"first": 0}, {"first": 1}, {"first": 8}, {"authorId": narrow.ID}} {
					args["query"] = query
					if args["first"] == 0 {
						answers = append(answers, viewer.Do(harness.SearchQuery, args).Body)
						continue
					}
					for _, page := range viewer.SearchPages(args) {
						answers = append(answers, page.Raw)
					}
				}
			}
			// A list that counted the rows which it passed over would refuse these aliases.
			var aliases strings.Builder
			for i := range 20 {
				fmt.Fprintf(&aliases, ` a%d: searchBlogs(query: "secret") { pageInfo { hasNextPage endCursor } }`, i)
			}
			answers = append(answers, viewer.Do("{"+aliases.String()+"}").Body)
		})
		return answers
	}
	without := transcript("nothing of note")
	require.Contains(t, strings.Join(without, ""), "apple pie 7")
	assert.Equal(t, without, transcript("secret apple pie 是秘密 spoiler"))
	assert.NotEmpty(t, private.Search("secret"), "the words are there for those who may read them")
}

// An unreadable match leaves the first batch one short, so that the large blogs behind it are loaded in vain.
func TestLimitsTellNothingOfAnUnreadableMatch(t *testing.T) {
	w := harness.RedisWorld(t)
	viewer := w.User("viewer")
	for i := range 127 {
		w.Advance(time.Millisecond)
		if i < 101 {
			viewer.Post("apple pie " + strings.Repeat("😀", 9000))
		} else {
			viewer.Post("apple pie")
		}
	}
	w.Advance(time.Millisecond)
	w.User("other").PostFor("NOBODY", "apple pie")
	w.IndexWords()
	var aliases strings.Builder
	for i := range 23 {
		fmt.Fprintf(&aliases, ` a%d: searchBlogs(query: "apple pie", first: 25) { pageInfo { hasNextPage } }`, i)
	}
	assert.NotContains(t, viewer.Do("{"+aliases.String()+"}").Body, "errors")
}

// Past the bound on rows a page is cut short, so a viewer learns that very many blogs have a word.
// They must not learn which, nor exactly how many.
func TestCursorThatRestsOnAnUnreadableBlogTellsNothingOfIt(t *testing.T) {
	w := harness.RedisWorld(t)
	viewer, private := w.User("viewer"), w.User("private")
	private.SetPrivate(true)
	viewer.Post("one two")
	w.PostMany(private, "one two ", 1, 12, time.Millisecond)
	w.IndexWords()
	ordinary := viewer.Must(harness.SearchQuery, vars{"query": "one"}).Get("pageInfo.endCursor").Str

	w.Services.Search.Bounds = search.Bounds{Rows: 4, Texts: 100, Waiting: 100}
	cursorsOf := func(query string) map[string]bool {
		cursors := map[string]bool{}
		for range 40 {
			page := viewer.Must(harness.SearchQuery, vars{"query": query})
			require.Empty(t, harness.ContentsOf(page))
			cursors[page.Get("pageInfo.endCursor").Str] = true
		}
		return cursors
	}
	ones, twos := cursorsOf("one"), cursorsOf("two")
	assert.Greater(t, len(ones), 1, "the bound varies, so one more blog does not show")
	for cursor := range ones {
		assert.Regexp(t, fmt.Sprintf(`^[\w-]{%d}$`, len(ordinary)), cursor)
		assert.False(t, twos[cursor], "the cursors of two queries do not show that one blog has both words")
	}
	assert.Equal(t, []string{"one two"}, viewer.Search("one"))
}
