package storage_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

func TestBatchWithVeryManyTagsDropsOnlyTheTopsOfTags(t *testing.T) {
	w := harness.NewWorld(t, testdb.SQLOnly)
	reader := w.User("reader").On(w.AddNode())
	reader.MustMutate("followTag", harness.Vars{"tag": "t0"}, "")
	withTags := harness.Vars{"first": 100, "filter": harness.FeedFilter{Tags: true}}
	assert.Empty(t, reader.Page(withTags).Blogs)

	var given []string
	for i := range 20 {
		given = append(given, fmt.Sprint("t", i))
	}
	var items []harness.Vars
	for i := range 100 {
		name := fmt.Sprint("b", i)
		items = append(items, harness.BlogItem(name, name, "content", "#a #b #c #d #e #f", "tags", given))
	}
	resets := harness.Rise(reader.Metrics.MemoryResets, func() {
		w.Sync("upsertBlogs", "blog { id }", items...)
		assert.Len(t, reader.Page(withTags).Blogs, 100)
	})
	assert.Zero(t, resets)
}
