//go:build integration

package backend_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

var codeBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")

// guide is a folder in which the guide's commands can run. Only their ports and their databases are replaced.
type guide struct {
	t     *testing.T
	world *harness.World
	app   *sql.DB
	dir   string
	// steps has the text under each heading, and first the text above them.
	steps   []string
	prelude string
}

func newGuide(t *testing.T) *guide {
	g := &guide{t: t, dir: t.TempDir(), world: harness.EmptyWorld(t, testdb.SQLOnly)}
	source, err := url.Parse(testdb.MySQL.Database(t))
	require.NoError(t, err)
	dsn := source.User.String() + "@tcp(" + source.Host + ")" + source.Path
	g.app, err = sql.Open("mysql", dsn+"?multiStatements=true&time_zone=%27%2B00:00%27")
	require.NoError(t, err)
	t.Cleanup(func() { _ = g.app.Close() })

	require.NoError(t, os.CopyFS(filepath.Join(g.dir, "examples/reviews"), os.DirFS("../../examples/reviews")))
	program, err := harness.Binary()
	require.NoError(t, err)
	links := map[string]string{"fanline": program, "go.mod": "../../go.mod", "go.sum": "../../go.sum"}
	for name, target := range links {
		target, err := filepath.Abs(target)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(target, filepath.Join(g.dir, name)))
	}
	g.steps = strings.Split(strings.NewReplacer(
		"127.0.0.1:8080", harness.ReserveAddress(t), "127.0.0.1:9000", harness.ReserveAddress(t),
		"sqlite:guide.db", "'"+g.world.DatabaseURL+"'", "root@/reviews_app", "'"+dsn+"'",
		"CREATE DATABASE reviews_app", "DO 0", "reviews_app", source.Path[1:],
	).Replace(harness.ReadText(t, "../../docs/use/guide.md")), "\n## ")

	client, _ := harness.MySQLClients(t)
	secret, _ := source.User.Password()
	g.prelude = fmt.Sprintf(`trap 'kill $(jobs -p); wait' EXIT
		mkdir -p tmp && export TMPDIR=$PWD/tmp # Go ignores a go.mod in the temporary folder itself.
		mysql() { MYSQL_PWD='%s' command %s --no-defaults -h %s -P %s -u %s "$@"; }
		`, secret, client, source.Hostname(), source.Port(), source.User.Username())
	return g
}

// blocks returns the commands of some steps, and the output that those steps show.
func (g *guide) blocks(steps ...string) (script string, shown []string) {
	for _, block := range codeBlock.FindAllStringSubmatch(strings.Join(steps, ""), -1) {
		switch block[1] {
		case "sh":
			script += block[2]
		case "json":
			var compact bytes.Buffer
			require.NoError(g.t, json.Compact(&compact, []byte(block[2])))
			shown = append(shown, compact.String())
		default:
			shown = append(shown, block[2])
		}
	}
	return script, shown
}

// start runs commands in one shell, which stops the programs that it has started when it ends.
func (g *guide) start(script string) *harness.Process {
	shell := harness.Start(g.t, g.dir, "timeout", "300", "bash", "-euo", "pipefail", "-c", g.prelude+script)
	g.t.Cleanup(shell.Terminate)
	return shell
}

func TestTheGuideWorksAsWritten(t *testing.T) {
	t.Parallel()
	g := newGuide(t)
	script, shown := g.blocks(g.steps...)
	status, output := g.start(script + `
		graphql 'mutation { deleteAccount(input: {}) { userErrors { code } } }' | grep FORBIDDEN`).Wait()
	require.Zero(t, status, output)
	for _, answer := range shown {
		assert.Contains(t, output, answer)
	}
	g.requireSameData()
}

// column returns the values of a query on the app's tables.
func (g *guide) column(query string, args ...any) (values []string) {
	rows, err := g.app.Query(query, args...)
	require.NoError(g.t, err)
	defer rows.Close()
	for rows.Next() {
		values = append(values, "")
		require.NoError(g.t, rows.Scan(&values[len(values)-1]))
	}
	require.NoError(g.t, rows.Err())
	return values
}

// requireRows compares the JSON arrays of a query on the app's tables with the paths of some objects, in any order.
func (g *guide) requireRows(query string, objects []gjson.Result, paths string) {
	encode := func(value any) string {
		text, err := json.Marshal(value)
		require.NoError(g.t, err)
		return string(text)
	}
	want := lists.Map(g.column(query), func(row string) string { return encode(gjson.Parse(row).Value()) })
	require.NotEmpty(g.t, want, query)
	require.ElementsMatch(g.t, want, lists.Map(objects, func(object gjson.Result) string {
		return encode(lists.Map(words(paths), func(path string) any { return object.Get(path).Value() }))
	}), query)
}

const everythingOfAUser = `{ viewer {
	externalId handle displayName bio metadata isPrivate createdAt
	following(first: 100) { nodes { externalId } }
	blogs(first: 100) { nodes { id externalId } }
} }`

const everythingOfABlog = `query($id: ID!) { blog(id: $id) {
	externalId author { externalId } title content metadata tags imageUrls audience groups { externalId } createdAt
	likers(first: 100) { nodes { externalId } }
	comments(first: 30) { nodes { ...C replies(first: 50) { nodes { ...C } } } }
} }
fragment C on Comment { isRemoved externalId author { externalId } content createdAt replyToUser { externalId } }`

// requireSameData requires that Fanline has the rows of the app's tables, and no others.
func (g *guide) requireSameData() {
	node := g.world.AddNode()
	node.Erase()
	var users, follows, blogs, likes, comments []gjson.Result
	within := func(owner, items gjson.Result) []gjson.Result {
		return lists.Map(items.Array(), func(item gjson.Result) gjson.Result {
			return gjson.Parse(`{"owner":` + owner.Get("externalId").Raw + `,` + item.Raw[1:])
		})
	}
	for _, id := range g.column("SELECT id FROM users") {
		user := node.ActingAs(id).Must(everythingOfAUser)
		users, follows = append(users, user), append(follows, within(user, user.Get("following.nodes"))...)
		for _, blogID := range harness.Texts(user.Get("blogs.nodes.#.id")) {
			blog := node.ActingAs(id).Must(everythingOfABlog, vars{"id": blogID})
			blogs, likes = append(blogs, blog), append(likes, within(blog, blog.Get("likers.nodes"))...)
			all := blog.Get("[comments.nodes,comments.nodes.#.replies.nodes|@flatten]|@flatten|#(isRemoved==false)#")
			comments = append(comments, within(blog, all)...)
		}
		joinedAt, err := time.Parse(time.DateTime, g.column("SELECT joined_at FROM users WHERE id = ?", id)[0])
		require.NoError(g.t, err)
		// One who joins after the export is dated by the moment of the sync.
		require.WithinDuration(g.t, joinedAt, user.Get("createdAt").Time(), time.Minute)
	}
	require.Equal(g.t, []int{len(users), len(blogs)}, []int{node.Count("users WHERE NOT deleted"), node.Count("blogs")})

	const writtenAt = `CONCAT(LEFT(DATE_FORMAT(written_at, '%Y-%m-%dT%T.%f'), 23), 'Z')`
	g.requireRows("SELECT JSON_ARRAY(CONCAT(id), username, nick_name, bio, level, is_private IS TRUE) FROM users",
		users, "externalId handle displayName bio metadata.level isPrivate")
	g.requireRows(`SELECT JSON_ARRAY(CONCAT(id), CONCAT(user_id), title, body, stars, CONCAT('shop:', shop_id),
		JSON_EXTRACT(photos, '$[0]'), audience, CONCAT(club_id), `+writtenAt+`) FROM reviews`, blogs,
		"externalId author.externalId title content metadata.stars tags.0 imageUrls.0 audience "+
			"groups.0.externalId createdAt")
	g.requireRows(`SELECT JSON_ARRAY(CONCAT(id), CONCAT(review_id), CONCAT(user_id), body, `+writtenAt+`,
		(SELECT CONCAT(user_id) FROM comments p WHERE p.id = c.parent_id)) FROM comments c`,
		comments, "externalId owner author.externalId content createdAt replyToUser.externalId")
	g.requireRows("SELECT JSON_ARRAY(CONCAT(user_id), CONCAT(follow_user_id)) FROM follows", follows,
		"owner externalId")
	g.requireRows("SELECT JSON_ARRAY(CONCAT(review_id), CONCAT(user_id)) FROM likes", likes, "owner externalId")
	members := node.Backend().Must(`{ group(externalId: "1") { members { nodes { externalId } } } }`)
	g.requireRows("SELECT JSON_ARRAY(CONCAT(user_id)) FROM members", members.Get("members.nodes").Array(), "externalId")
}
