package search_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/clock"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

const trendsQuery = "{ trendingTags { tag authorCount } }"

// trends lets the last ranking grow too old, and returns the next as words such as "go:3".
func trends(w *harness.World) (ranked []string) {
	w.Advance(5 * time.Minute)
	for _, tag := range w.Visitor().Must(trendsQuery).Array() {
		ranked = append(ranked, strings.Join(harness.Texts(tag.Get("@values")), ":"))
	}
	return ranked
}

func postAll(authors []*harness.Client, content string) (ids []string) {
	for _, author := range authors {
		ids = append(ids, author.Post(content))
	}
	return ids
}

func TestTrendsRankHashtagsByTheirRise(t *testing.T) {
	w := harness.RedisWorld(t)
	users := w.Users("u", 5)
	postAll(users, "#forgotten")
	for day := range 7 {
		w.Advance(clock.Day)
		postAll(users[:4], "#steady")
		if day == 3 {
			postAll(users, "#weekly")
		}
	}
	w.Advance(clock.Day)
	postAll(users, "#steady")
	postAll(users[:3], "#Forgotten #weekly #火锅 #few")
	postAll(users[:4], "#NEW and #new again")
	postAll(users[:2], "#pair")
	for range 5 {
		users[0].MustMutate("createBlog", vars{"content": "#spam #few", "tags": words("given")}, "")
	}
	want := words("new:4 few:3 forgotten:3 火锅:3 weekly:3 steady:5")
	assert.Equal(t, want, trends(w))
	assert.Len(t, w.Visitor().Must("{ trendingTags(first: 2) { tag } }").Array(), 2)
	assert.Equal(t, "BAD_USER_INPUT", w.Visitor().Do("{ trendingTags(first: 101) { tag } }").Code())

	restored := harness.NewWorld(t, testdb.SQLOnly)
	restored.MustImport(w.Export())
	restored.Now.Store(w.Now.Load())
	restored.IndexHashtags()
	assert.Equal(t, want, trends(restored))

	w.Advance(clock.Day)
	assert.Empty(t, trends(w))
	w.Advance(7 * clock.Day)
	_, err := w.Store.SweepHashtagUses(t.Context())
	require.NoError(t, err)
	assert.Zero(t, w.Count("hashtag_uses"))
}

func TestTrendsCountOnlyWhatAVisitorMayRead(t *testing.T) {
	w := harness.RedisWorld(t)
	users := w.Users("u", 11)
	ids := postAll(users, "#tag")
	users[0].PostFor("", "#tag", users[0].CreateGroup("square", false))
	assert.Equal(t, words("tag:11"), trends(w))

	users[0].ToBlogs("deleteBlog", ids[0])
	users[1].MustMutate("updateBlog", vars{"blogId": ids[1], "content": "tag", "tags": words("tag")}, "")
	users[2].SetAudience("FOLLOWERS", ids[2])
	users[3].SetAudience("NOBODY", ids[3])
	w.Backend().ToBlogs("takeDownBlog", ids[4])
	users[5].SetPrivate(true)
	w.Suspend(users[6], time.Hour)
	users[7].MustMutate("deleteAccount", vars{}, "")
	assert.Equal(t, words("tag:3"), trends(w))

	users[1].MustMutate("updateBlog", vars{"blogId": ids[1], "content": "#tag"}, "")
	users[2].SetAudience("EVERYONE", ids[2])
	w.Backend().ToBlogs("approveBlog", ids[4])
	users[5].SetPrivate(false)
	w.Advance(time.Hour)
	assert.Equal(t, words("tag:8"), trends(w))
}

func TestTrendsAreComputedOnlyWhileTheyAreRead(t *testing.T) {
	w := harness.RedisWorld(t)
	postAll(w.Users("u", 3), "#tag")
	refresh := func() int {
		w.Advance(4 * time.Minute)
		return w.StatementsBesidesCatchUps(func() { require.NoError(t, w.Services.Trends.Refresh(t.Context())) })
	}
	read := func() int { return w.StatementsBesidesCatchUps(func() { w.Visitor().Must(trendsQuery) }) }
	assert.Zero(t, refresh())
	assert.Positive(t, read())
	assert.Positive(t, refresh())
	w.Advance(2 * time.Minute)
	assert.Zero(t, read(), "the job has kept it fresh")
	assert.Positive(t, refresh())
	assert.Zero(t, refresh(), "nobody has read the last one")
}
