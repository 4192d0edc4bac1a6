//go:build integration

package storage_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// copyNewestBlog adds 20,000 copies of the blog that was stored last. createdAt is an expression of n.id, which
// counts from 1.
func copyNewestBlog(w *harness.World, createdAt string) {
	w.SQL("INSERT INTO blogs (author_id, content, audience, unlisted, confined, group_ids, day, created_at)" +
		" SELECT b.author_id, b.content, b.audience, b.unlisted, b.confined, b.group_ids, b.day, " + createdAt +
		" FROM (SELECT * FROM blogs ORDER BY id DESC LIMIT 1) b, (SELECT id FROM blogs ORDER BY id LIMIT 20000) n")
	w.SQL("ANALYZE TABLE blogs")
}

// logQueries makes MySQL log the queries of the nodes that are added from now on.
func logQueries(w *harness.World) {
	w.SQL("SET GLOBAL log_output = 'TABLE', GLOBAL slow_query_log = ON")
	w.DatabaseURL += "?long_query_time=0"
}

// readFullPage returns a call that reads a list, and requires that it gets 20 blogs.
func readFullPage(c *harness.Client, query string) func() {
	return func() { require.Regexp(c.T, `"nodes":\[(\{"id":"\w+"\},?){20}\]`, c.Do("{"+query+"}").Body, query) }
}

func TestBlogsForNobodyAreNotReadForAFollower(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.WithRedis)
	reader := insertReader(w)
	followee := w.ActingAs("g997")
	followee.Post("newest")
	followee.PostFor("NOBODY", "diary")
	w.Deliver()
	logQueries(w)
	nodes := map[string]*harness.Node{"no memory": w.AddNode("--cache-memory=0"), "empty memory": w.AddNode()}

	eachRead := func(do func(name string, read func())) {
		for memory, node := range nodes {
			for _, query := range []string{
				"feed { nodes { id } }",
				"feed(last: 20) { nodes { id } }",
				"feed(filter: {mutualsOnly: true, includeReposts: true}) { nodes { id } }",
				`user(handle: "g997") { blogs { nodes { id } } }`,
				`user(handle: "g997") { blogs(includeReposts: true) { nodes { id } } }`,
			} {
				w.Node = node
				w.FlushRedis()
				w.DropCache()
				do(query+", with "+memory, readFullPage(reader.On(node), query))
			}
		}
	}
	eachRead(func(_ string, read func()) { read() }) // The first read also records the reader's visit.
	withOne := map[string]allowance{}
	eachRead(func(name string, read func()) {
		var used allowance
		for _, query := range selectsOf(w, read) {
			if !query.isCatchUp() {
				used = allowance{used.queries + 1, used.rows + query.examined}
			}
		}
		withOne[name] = used
	})

	// Half of them are newer than all other blogs, and half are older.
	copyNewestBlog(w, "IF(n.id % 2 = 0, b.created_at + n.id, n.id DIV 4)")
	w.SQL("UPDATE users SET unlisted_count = unlisted_count + 20000 WHERE handle = 'g997'")
	eachRead(func(name string, read func()) { checkQueries(w, name, withOne[name], read) })
}

// The group has 20,000 blogs and 1,001 members.
func TestListsOfALargeGroupReadOnlyTheirPage(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.WithRedis)
	reader := insertReader(w)
	admin := w.User("admin")
	group := admin.CreateGroup("club", true)
	w.Backend().SetRole(group, "MEMBER", reader)
	admin.PostFor("NOBODY", "news", group)
	copyNewestBlog(w, "b.created_at - n.id")
	for _, statement := range []string{
		"INSERT INTO group_entries (group_id, blog_id, created_at) SELECT e.group_id, b.id, b.created_at" +
			" FROM group_entries e, blogs b WHERE b.id > e.blog_id",
		"INSERT INTO memberships (user_id, group_id, role, created_at) SELECT u.id, m.group_id, m.role, u.id" +
			" FROM memberships m, users u WHERE m.user_id = 1 AND u.created_at = 0",
		"ANALYZE TABLE group_entries, memberships",
	} {
		w.SQL(statement)
	}
	deep := reader.Page(vars{"last": 100, "filter": vars{"groupId": group}}).Start
	reader.Page(vars{}) // This builds the inbox.
	logQueries(w)

	// A node with memory also loads what it will keep: the reader's relations and the top of the group's list.
	for memory, kept := range map[string]allowance{"0": {}, "64MB": {3, 500}} {
		w.Node = w.AddNode("--cache-memory=" + memory)
		for query, allowed := range map[string]allowance{
			fmt.Sprintf("group(id: %q) { blogs { nodes { id } } }", group):                      {9, 200},
			fmt.Sprintf("group(id: %q) { members { nodes { id } } }", group):                    {9, 200},
			fmt.Sprintf("feed(filter: {groupId: %q}) { nodes { id } }", group):                  {9, 200},
			fmt.Sprintf("feed(filter: {groupId: %q}, last: 20) { nodes { id } }", group):        {9, 200},
			fmt.Sprintf("feed(filter: {groupId: %q}, after: %q) { nodes { id } }", group, deep): {9, 200},
			"feed(filter: {includeGroups: true}) { nodes { id } }":                              {10, 300},
		} {
			w.DropCache()
			allowed = allowance{allowed.queries + kept.queries, allowed.rows + kept.rows}
			checkQueries(w, query+", with a memory of "+memory, allowed, readFullPage(reader.On(w.Node), query))
		}
	}
}

func TestReaderInNoGroupSendsNoStatementAboutGroups(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.WithRedis)
	reader, author := w.Pair()
	group := author.CreateGroup("club", false)
	reader.Join(group)
	reader.ToGroups("leaveGroup", group)
	for range 21 {
		author.PostFor("EVERYONE", "#shared", group)
		author.PostFor("FOLLOWERS", "in no group")
		author.PostFor("NOBODY", "only in the group", group)
	}
	w.Deliver()
	logQueries(w)
	for _, memory := range words("0 64MB") {
		w.Node = w.AddNode("--cache-memory=" + memory)
		for _, query := range []string{
			"feed { nodes { id } }",
			"feed(filter: {includeGroups: true}) { nodes { id } }",
			"rankedFeed { nodes { id } }",
			`taggedBlogs(tag: "shared") { nodes { id } }`,
			`user(handle: "author") { blogs { nodes { id } } }`,
		} {
			w.DropCache()
			sent := selectsOf(w, readFullPage(reader.On(w.Node), query))
			require.NotEmpty(t, sent)
			for _, statement := range sent {
				assert.NotRegexp(t, "user_groups|memberships|group_entries", statement.text,
					"%s, with a memory of %s", query, memory)
			}
		}
	}
}
