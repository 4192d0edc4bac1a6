package social_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
)

func TestMaxContentBindsOnlyTextThatGrows(t *testing.T) {
	w := harness.RedisWorld(t, "--max-content=5")
	author := w.User("author")
	assert.EqualValues(t, 5, author.Must("{ settings { maxContentLength } }").Get("maxContentLength").Int())
	author.Post(harness.Emoji(5))
	assert.Equal(t, "INVALID content", author.Refusal("createBlog", vars{"content": "123456"}))
	assert.Equal(t, []string{"INVALID content"}, w.Refusals("upsertBlogs", harness.BlogItem("123456", "author")))

	w.MustImport("--blogs", harness.WriteFile(t, "blogs.csv", "id,user_id,content\nold,author,12345678\n"))
	old := author.Must(`{ blogsByExternalId(externalIds: ["old"]) { id } }`).Get("0.id").Str
	for _, step := range [][2]string{{"abcdefgh", ""}, {"abcdefghi", "INVALID content"}, {"abcdefg", ""}} {
		assert.Equal(t, step[1], author.Refusal("updateBlog", vars{"blogId": old, "content": step[0]}))
	}
	assert.Equal(t, []string{""}, w.Refusals("upsertBlogs", harness.BlogItem("old", "author", "content", "ABCDEFG")))
}
