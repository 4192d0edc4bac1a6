//go:build integration

package storage_test

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
	"fanline/internal/storage/store"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// logged is a statement as MySQL ran it.
type logged struct {
	text     string
	examined int
}

// selectsOf returns the queries that the world's nodes send during a call. Their sessions count every one as slow.
func selectsOf(w *harness.World, call func()) []logged {
	// A write starts a catch-up without waiting for it. The two calls of CatchUp keep that one with its write.
	require.NoError(w.TB, w.Tail.CatchUp(w.TB.Context()))
	start, err := database.Column[string](w.TB.Context(), w.DB, "SELECT CAST(NOW(6) AS CHAR)")
	require.NoError(w.TB, err)
	call()
	require.NoError(w.TB, w.Tail.CatchUp(w.TB.Context()))
	// MySQL logs a statement after it has sent the answer, and before the session goes back to sleep.
	harness.Eventually(w.TB, "every statement is logged", func() bool {
		running, err := database.Count(w.TB.Context(), w.DB, "SELECT COUNT(*) AS not_yet_in_slow_log"+
			" FROM information_schema.processlist"+
			" WHERE db = DATABASE() AND command <> 'Sleep' AND id <> CONNECTION_ID()")
		require.NoError(w.TB, err)
		return running == 0
	})
	found, err := database.Select(w.TB.Context(), w.DB, func(l *logged) []any { return []any{&l.text, &l.examined} },
		"SELECT sql_text, rows_examined FROM mysql.slow_log WHERE db = DATABASE() AND start_time > ?"+
			" AND (sql_text LIKE 'SELECT % FROM %' OR sql_text LIKE '(SELECT % FROM %')"+
			" AND sql_text NOT LIKE '%slow_log%' AND sql_text NOT LIKE '%?%'", start[0])
	require.NoError(w.TB, err)
	return found
}

// isCatchUp reports whether a query reads the head of the change log, which requests that arrive together share.
func (l logged) isCatchUp() bool { return strings.Contains(l.text, "prior_token FROM write_log_lanes") }

// explainQuery returns the rows of a query's plan, by column name.
func explainQuery(w *harness.World, query string) (plan []map[string]string) {
	rows, err := w.DB.QueryContext(w.TB.Context(), "EXPLAIN "+query)
	require.NoError(w.TB, err)
	defer rows.Close()
	names, err := rows.Columns()
	require.NoError(w.TB, err)
	for rows.Next() {
		values := lists.Map(names, func(string) any { return new(sql.NullString) })
		require.NoError(w.TB, rows.Scan(values...))
		step := map[string]string{}
		for i, name := range names {
			step[name] = values[i].(*sql.NullString).String
		}
		plan = append(plan, step)
	}
	require.NoError(w.TB, rows.Err())
	return plan
}

// insertReader adds a reader who follows 200 of 1,000 users, who have written 20 blogs each.
func insertReader(w *harness.World) *harness.Client {
	reader := w.SignUp("reader")
	w.InsertUsers(1000)
	w.SQL("INSERT INTO follows (follower_id, followee_id, created_at) SELECT a.id, b.id, 0 FROM users a, users b" +
		" WHERE a.id <> b.id AND (a.id = 1 AND b.id % 5 = 0 OR b.id = 1 AND a.id % 5 = 0 " +
		"OR a.id BETWEEN 2 AND 20 AND b.id > 20)")
	w.SQL("INSERT INTO blogs (author_id, content, created_at, day) " +
		"SELECT a.id, 'text', n.id * 10000 + a.id * 7919 % 10000, 0" +
		" FROM users n, users a WHERE n.id <= 20 AND a.id > 1")
	w.SQL("UPDATE users u SET newest_blog_at = COALESCE((SELECT MAX(created_at) FROM blogs WHERE author_id = u.id), 0)")
	linkTables := []string{
		"likes (user_id, blog_id",
		"hides (user_id, blog_id",
		"mutes (user_id, target_id",
		"blocks (user_id, target_id",
	}
	for _, table := range linkTables {
		w.SQL("INSERT INTO " + table + ", created_at) SELECT follower_id, followee_id, 0 " +
			"FROM follows WHERE follower_id BETWEEN 2 AND 4 AND followee_id > 1")
	}
	w.SQL("INSERT INTO sessions (user_id, token_hash, used_at) SELECT id, handle, 0 FROM users")
	w.SQL("ANALYZE TABLE users, sessions, follows, blogs, likes, hides, mutes, blocks")
	return reader
}

// allowance is the most queries that a call may send, and the most rows that they may examine together.
type allowance struct{ queries, rows int }

// checkQueries holds a call to an allowance, and each of its queries to reading a range of an index.
func checkQueries(w *harness.World, name string, allowed allowance, call func()) {
	var used allowance
	for _, query := range selectsOf(w, call) {
		if query.isCatchUp() {
			assert.LessOrEqual(w.TB, query.examined, store.Lanes+1,
				"%s: a catch-up reads the lanes and the deployment", name)
			continue
		}
		used.queries++
		used.rows += query.examined
		for _, step := range explainQuery(w, query.text) {
			where := fmt.Sprintf("%s: %v in %s", name, step, query.text)
			// The deployment is one row, every waiting delivery matters, and a reader follows few tags.
			if !slices.Contains(words("p d deployments deliveries followed_tags"), step["table"]) {
				assert.NotContains(w.TB, []string{"ALL", "index"}, step["type"], where)
				assert.NotRegexp(w.TB, "filesort|temporary", step["Extra"], where)
			}
		}
	}
	w.TB.Logf("%s: %d queries examine %d rows", name, used.queries, used.rows)
	assert.NotZero(w.TB, used.queries, name)
	assert.LessOrEqual(w.TB, used.queries, allowed.queries, name)
	assert.LessOrEqual(w.TB, used.rows, allowed.rows, name)
}

func TestHotQueriesReadOnlyWhatTheyNeed(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.WithRedis)
	reader := insertReader(w)
	w.SQL("SET GLOBAL log_output = 'TABLE', GLOBAL slow_query_log = ON")
	w.DatabaseURL += "?long_query_time=0"
	deep := reader.Page(vars{"first": 100, "after": reader.Page(vars{"first": 100}).End}).End
	unliked := harness.Texts(reader.Must("{ feed(first: 2) { nodes { id } } }").Get("nodes.#.id"))

	cases := []struct {
		name string
		// A node that has memory also loads what it will keep: the reader's relations and the tops of outboxes.
		noMemory, emptyMemory allowance
		call                  func()
	}{
		{"a page from the inbox", allowance{3, 150}, allowance{5, 400}, func() { reader.Page(vars{}) }},
		{"a page with no inbox", allowance{8, 1500}, allowance{8, 5000}, func() {
			w.FlushRedis()
			reader.Page(vars{})
		}},
		{"a page past the inbox", allowance{10, 1500}, allowance{10, 5000}, func() {
			reader.Page(vars{"after": deep})
		}},
		{"a page upwards", allowance{10, 1500}, allowance{10, 5000}, func() {
			reader.Page(vars{"last": 20, "before": deep})
		}},
		{"a profile", allowance{6, 100}, allowance{6, 300}, func() {
			reader.Must(`{ user(handle: "g7") { blogs(first: 10) { nodes { viewerHasLiked } } } }`)
		}},
		{"a list of followers", allowance{3, 100}, allowance{3, 100}, func() {
			reader.Must("{ viewer { followers { nodes { handle } } } }")
		}},
		{"a like", allowance{7, 20}, allowance{7, 20}, func() {
			reader.ToBlogs("likeBlog", unliked[0])
			unliked = unliked[1:]
		}},
		{"a post and its delivery", allowance{15, 300}, allowance{15, 300}, func() {
			reader.Post("new")
			w.DeliverStep()
		}},
	}
	w.Node = w.AddNode("--cache-memory=0")
	reader = reader.On(w.Node)
	for _, c := range cases {
		checkQueries(w, c.name+", without memory", c.noMemory, c.call)
	}
	w.Node = w.AddNode()
	reader = reader.On(w.Node)
	for _, c := range cases {
		w.DropCache()
		checkQueries(w, c.name+", with empty memory", c.emptyMemory, c.call)
	}
}
