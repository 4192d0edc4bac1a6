//go:build integration

package storage_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/text/tags"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// indexReads is what MySQL's handler counters say of some queries.
type indexReads struct{ seeks, steps int }

// replay runs queries again on a connection of their own, whose counters no other test moves.
func replay(w *harness.World, queries []logged) indexReads {
	ctx := w.TB.Context()
	conn, err := w.DB.Unwrap().Conn(ctx)
	require.NoError(w.TB, err)
	defer conn.Close()
	counter := func(name string) (value int) {
		row := conn.QueryRowContext(ctx, "SHOW SESSION STATUS LIKE 'Handler_read_"+name+"'")
		require.NoError(w.TB, row.Scan(new(string), &value))
		return value
	}
	read := func() indexReads {
		return indexReads{counter("key") + counter("first") + counter("last"), counter("next") + counter("prev")}
	}
	before := read()
	for _, query := range queries {
		_, err := conn.ExecContext(ctx, query.text)
		require.NoError(w.TB, err)
	}
	after := read()
	return indexReads{after.seeks - before.seeks, after.steps - before.steps}
}

// Half of 20,000 blogs have the tag "common". One in 200 has "rare", and all of those are by followees.
func TestFeedsOfTagsReadAPageAndSeekEachSourceOnce(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.WithRedis)
	reader := insertReader(w)
	for tag, blogs := range map[string]string{
		"common": "CRC32(id) % 2 = 0",
		"rare":   "author_id % 50 = 0 AND created_at DIV 10000 % 4 = 0",
	} {
		w.SQL("INSERT INTO blog_tags (author_id, blog_id, tag_hash, created_at)"+
			" SELECT author_id, id, ?, created_at FROM blogs WHERE "+blogs, tags.Hash(tag))
	}
	w.SQL("ANALYZE TABLE blog_tags")
	w.SQL("SET GLOBAL log_output = 'TABLE', GLOBAL slow_query_log = ON")
	reader.MustMutate("followTag", vars{"tag": "common"}, "")
	middle := reader.Page(vars{"scroll": vars{"minTime": "1970-01-01T00:01:45Z"}}).Start
	w.DatabaseURL += "?long_query_time=0"
	w.Node = w.AddNode("--cache-memory=0")
	reader = reader.On(w.Node)

	const page, authors = 21, 201 // A page looks one entry ahead, and the reader is one of the authors.
	for _, c := range []struct {
		filter vars
		// allowed is for blog_tags. An author whose first entry is on the page is read again, in up to three ranges.
		allowed indexReads
	}{
		{vars{"includeTags": true}, indexReads{seeks: 2, steps: page}},
		{vars{"tag": "common"}, indexReads{seeks: authors + 4*page, steps: 3 * page}},
		{vars{"tag": "rare"}, indexReads{seeks: authors + 4*page, steps: 3 * page}},
	} {
		for place, args := range map[string]vars{
			"newest": {}, "downwards": {"after": middle},
			"upwards": {"last": 20, "before": middle}, "oldest": {"last": 20},
		} {
			name := fmt.Sprint(c.filter, " ", place)
			args["filter"] = c.filter
			read := func() { require.Len(t, reader.Page(args).Blogs, 20, name) }
			checkQueries(w, name, allowance{queries: 16, rows: 1500}, read)

			var ofTags []logged
			for _, query := range selectsOf(w, read) {
				if strings.Contains(query.text, "blog_tags") {
					ofTags = append(ofTags, query)
				}
			}
			used := replay(w, ofTags)
			t.Logf("%s: %+v in blog_tags", name, used)
			assert.NotZero(t, used.seeks, name)
			assert.LessOrEqual(t, used.seeks, c.allowed.seeks, name)
			assert.LessOrEqual(t, used.steps, c.allowed.steps, name)
		}
	}
}

func TestReaderWithoutTagsListsOrMutesSendsNoStatementAboutThem(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.WithRedis)
	reader, author := w.Pair()
	author.Repost(w.User("stranger").Post("#x"))
	author.Quote(author.Post("#x"), "#y")
	w.SQL("SET GLOBAL log_output = 'TABLE', GLOBAL slow_query_log = ON")
	w.DatabaseURL += "?long_query_time=0"
	visit := func() (statements string) {
		for _, query := range selectsOf(w, func() {
			reader.On(w.Node).Must(`{
				feed(filter: {includeReposts: true, includeTags: true}) { edges { followedTags node { content } } }
				newFeedCount(before: "", filter: {includeReposts: true, includeTags: true})
				rankedFeed(includeTags: true) { nodes { content } }
				hotBlogs { nodes { content } }
			}`)
		}) {
			statements += query.text + "\n"
		}
		return statements
	}
	for _, flags := range [][]string{{"--cache-memory=0"}, nil} {
		w.Node = w.AddNode(flags...)
		statements := visit()
		require.Contains(t, statements, "FROM blogs")
		assert.NotRegexp(t, "followed_tags|blog_tags|muted_words|user_lists|list_members|repost_mutes", statements)
	}

	reader.MustMutate("followTag", vars{"tag": "x"}, "")
	reader.MustMutate("muteWord", vars{"word": "finale"}, "")
	reader.ToUsers("muteReposts", author)
	statements := visit()
	for _, table := range words("followed_tags blog_tags muted_words repost_mutes") {
		assert.Contains(t, statements, table, "the log shows such statements when there are any")
	}
}
