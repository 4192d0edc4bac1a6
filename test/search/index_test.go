package search_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

func TestBlogsAreFoundHoweverTheyArrived(t *testing.T) {
	w := harness.RedisWorld(t)
	w.User("ada").Post("word posted")
	w.MustSync("upsertBlogs", harness.BlogItem("1", "ada", "content", "word first upserted"))
	w.IndexWords()
	w.MustSync("upsertBlogs", harness.BlogItem("1", "ada", "content", "word upserted"))
	w.MustImport("--blogs", harness.WriteFile(t, "blogs.csv",
		"id,user_id,content,created_at\n2,ada,word imported,2020-01-01T00:00:00Z\n"))
	check := func(w *harness.World) {
		beforeAndAfterIndexing(w, func() {
			assert.Equal(t, []string{"word upserted", "word posted", "word imported"}, w.Visitor().Search("word"))
			assert.Empty(t, w.Visitor().Search("first"))
		})
	}
	check(w)
	w.RequireClean()
	restored := harness.NewWorld(t, testdb.SQLOnly)
	restored.MustImport(w.Export())
	check(restored)
}

func TestSearchSaysWhileItIsIncomplete(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.User("ada")
	w.Services.Search.Bounds.Waiting = 3
	ids := w.PostMany(ada, "word ", 1, 10, 0)
	state := func() string {
		require.NoError(t, w.MeasureSearchBacklog(t.Context()))
		page := ada.Must(harness.SearchQuery, vars{"query": "word"})
		return fmt.Sprintln(page.Get("isComplete"), page.Get("edges.#"), testutil.ToFloat64(w.Metrics.SearchBacklog))
	}
	assert.Equal(t, "false 4 10\n", state())
	w.IndexStep(2)
	ada.MustMutate("updateBlog", vars{"blogId": ids[9], "content": "word edited"}, "")
	ada.Post("new")
	assert.Equal(t, []string{"word edited", "new"}, append(ada.Search("edited"), ada.Search("new")...),
		"the latest writes do not wait for the older blogs")
	w.IndexStep(7)
	assert.Equal(t, "true 10 3\n", state())
	w.IndexWords()
	assert.Equal(t, "true 10 0\n", state())
}

// longText has about as many terms as a blog can have.
func longText(seed int) string {
	var text strings.Builder
	for i := range 6000 {
		text.WriteRune(rune('一' + (seed+i)%20_000))
	}
	return text.String()
}

func TestWordsLeaveTheIndexWithTheirBlog(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, bob := w.User("ada"), w.User("bob")
	edited, deleted := ada.Post("one two"), ada.Post("three")
	bob.Post(longText(0))
	bob.Post(longText(7))
	assert.True(t, w.IndexStep(10), "a step takes a bounded number of terms")
	assert.Equal(t, 1, w.Count("indexed_blogs"))
	w.IndexWords()
	assert.Len(t, ada.Search("丈三"), 2)

	ada.MustMutate("updateBlog", vars{"blogId": edited, "content": "two four"}, "")
	ada.ToBlogs("deleteBlog", deleted)
	bob.MustMutate("deleteAccount", vars{}, "")
	w.IndexWords()
	w.Erase()
	assert.Equal(t, []int{1, 3}, []int{w.Count("indexed_blogs"), w.Count("search_terms")}, "two words and an author")
	w.RequireClean()
}

func TestIndexersAndEditorsAtOnce(t *testing.T) {
	w := harness.RedisWorld(t)
	authors, nodes := w.Users("author", 3), []*harness.Node{w.Node, w.AddNode()}
	harness.Parallel(len(authors)+len(nodes), func(i int) {
		if i >= len(authors) {
			for range 40 {
				nodes[i-len(authors)].IndexStep(2)
			}
			return
		}
		id := authors[i].Post("steady")
		for edit := range 15 {
			content := fmt.Sprintf("steady a%de%d", i, edit)
			authors[i].MustMutate("updateBlog", vars{"blogId": id, "content": content}, "")
			assert.Equal(t, []string{content}, authors[i].On(nodes[1]).Search(content))
		}
	})
	w.IndexWords()
	assert.Equal(t, 3*len(authors), w.Count("search_terms"))
	w.RequireClean()
}

func TestCheckComparesTheIndexWithTheBlogs(t *testing.T) {
	for name, damage := range map[string]string{
		"a text changed by hand": "UPDATE blogs SET content = 'one three' WHERE content = 'one two'",
		"missing terms":          "DELETE FROM search_terms",
		"a missing listing":      "DELETE FROM indexed_blogs",
		"a stray term":           "INSERT INTO search_terms (term, created_at, blog_id, lane) VALUES (7, 0, 999, 1)",
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.RedisWorld(t)
			ada := w.User("ada")
			ada.Post("one two")
			w.IndexWords()
			ada.Post("waiting")
			w.RequireClean()
			w.SQL(damage)
			status, output := w.Command("check")
			assert.NotZero(t, status)
			assert.Contains(t, output, "the search index")

			status, output = w.Command("check", "--repair")
			require.Zero(t, status, output)
			beforeAndAfterIndexing(w, func() {
				assert.Len(t, ada.Search("one"), 1)
				w.RequireClean()
			})
			assert.Equal(t, 5, w.Count("search_terms"))
		})
	}
}

func TestRedatedBlogIsFoundOnceAtItsNewPlace(t *testing.T) {
	w := harness.RedisWorld(t)
	w.MustSync("upsertBlogs", harness.BlogItem("1", "ada", "content", "word future"))
	w.SQL("UPDATE blogs SET created_at = ?", w.Clock().Add(1000*time.Hour))
	w.IndexWords()
	w.Command("check", "--repair")
	w.Advance(time.Second)
	w.User("ada").Post("word now")
	beforeAndAfterIndexing(w, func() {
		assert.Equal(t, []string{"word now", "word future"}, w.Visitor().Search("word"))
	})
	w.RequireClean()
}
