//go:build integration

package storage_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"fanline/internal/domain/ident"
	"fanline/internal/domain/paging"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// Each list here has 1,000 to 20,000 rows, and its page has 20.
func TestLongListsReadOnlyTheirPage(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.WithRedis)
	reader := insertReader(w)
	for _, statement := range []string{
		"INSERT INTO comments (id, host_id, blog_id, parent_id, reply_to_id, author_id, content, created_at)" +
			" SELECT id, 2, 1, IF(id % 2 = 0, 1, 0), IF(id % 2 = 0, 1, 0), author_id, 'text', id FROM blogs",
		"UPDATE comments SET reply_count = 10000 WHERE id = 1",
		"INSERT INTO comment_likes (user_id, comment_id, created_at) SELECT 1 + id % 2, id, id FROM comments",
		"INSERT INTO likes (user_id, blog_id, created_at) SELECT 1, id, id FROM blogs",
		"INSERT INTO bookmarks (user_id, blog_id, created_at) SELECT 1, id, id FROM blogs",
		// Everybody has reposted one blog, and one followee has reposted all.
		"INSERT INTO reposts (user_id, blog_id, created_at) SELECT id, 1, 100000000 + id FROM users WHERE id <> 5",
		"INSERT INTO reposts (user_id, blog_id, created_at) SELECT 5, id, 200000000 + id FROM blogs",
		"UPDATE blogs SET repost_count = IF(id = 1, 1001, 2), comment_count = IF(id = 1, 20000, 0)",
		"UPDATE users u SET repost_count = 1, " +
			"newest_repost_at = (SELECT MAX(created_at) FROM reposts WHERE user_id = u.id)",
		// Each of the reader's 1,000 followers has an entry of their own, and is in the newest one too.
		fmt.Sprintf("INSERT INTO notifications "+
			"(id, user_id, kind, group_key, blog_id, comment_id, position, updated_at)"+
			" SELECT id, 1, 'FOLLOW', id, 0, 0, id, %d FROM blogs", w.Clock()),
		"INSERT INTO notification_actors (user_id, notification_id, actor_id, position) " +
			"SELECT 1, id, 5 + id % 200 * 5, id FROM notifications WHERE id < 20000",
		"INSERT INTO notification_actors (user_id, notification_id, actor_id, position) " +
			"SELECT 1, 20000, id, 20000 + id FROM users WHERE id > 1",
		"INSERT INTO mailboxes (id, user_id, last_position) VALUES (1, 1, 30000)",
		"INSERT INTO likes (user_id, blog_id, created_at, reaction) SELECT id, 1, id, IF(id % 30, '', 'wow')" +
			" FROM users WHERE id > 1",
		`UPDATE blogs SET like_count = 1001, reaction_tally = '{"wow":33}' WHERE id = 1`,
		"UPDATE comments SET author_id = 1 WHERE id % 7 = 0",
		"ANALYZE TABLE comments, comment_likes, likes, bookmarks, reposts, notifications, notification_actors",
		"SET GLOBAL log_output = 'TABLE', GLOBAL slow_query_log = ON",
	} {
		w.SQL(statement)
	}
	reader.Page(vars{"filter": harness.FeedFilter{Reposts: true}}) // This builds both inboxes.
	w.DatabaseURL += "?long_query_time=0"
	blog, halfway := ident.BlogID(1).Global(), func(kind paging.Kind) string { return kind.Cursor(10000, 10000) }
	// A node with memory also loads the reader's 200 follows. It tries to load their bookmarks and
	// their likes of blogs and of comments too, and gives up on each after 1,001 rows.
	for memory, relations := range map[string]allowance{"0": {}, "64MB": {2, 200 + 3*1001}} {
		w.Node = w.AddNode("--cache-memory=" + memory)
		for query, allowed := range map[string]allowance{
			fmt.Sprintf("blog(id: %q) { comments { nodes { id } } }", blog): {9, 200},

			fmt.Sprintf("blog(id: %q) { comments(order: NEWEST_FIRST, after: %q) { nodes { id } } }",
				blog, halfway("comments")): {9, 200},
			fmt.Sprintf("node(id: %q) { ... on Comment { replies { nodes { id } } } }",
				ident.CommentID(1).Global()): {12, 200},

			fmt.Sprintf("blog(id: %q) { reposters { nodes { id } } }", blog):                  {8, 200},
			fmt.Sprintf("likedBlogs(after: %q) { nodes { id } }", halfway("liked")):           {6, 200},
			fmt.Sprintf("bookmarkedBlogs(after: %q) { nodes { id } }", halfway("bookmarked")): {6, 200},
			fmt.Sprintf(`blog(id: %q) { likers(reaction: "wow") { nodes { id } } }`, blog):    {8, 200},
			"ownComments { nodes { id: commentId } }":                                         {12, 200},
			"notifications(kinds: [FOLLOW]) { nodes { id } }":                                 {15, 1700},
			"notifications { nodes { id } }":                                                  {15, 1700},
			"feed(filter: {includeReposts: true}) { nodes { id } }":                           {12, 1000},
			"feed(filter: {mutualsOnly: true}) { nodes { id } }":                              {10, 1000},
			`user(handle: "g997") { blogs(includeReposts: true) { nodes { id } } }`:           {10, 300},
		} {
			w.DropCache()
			allowed = allowance{allowed.queries + relations.queries, allowed.rows + relations.rows}
			checkQueries(w, query+", with a memory of "+memory, allowed, func() {
				require.Regexp(t, `"nodes":\[(\{"id":"\w+"\},?){20}\]`, reader.On(w.Node).Do("{"+query+"}").Body, query)
			})
		}
	}
}
