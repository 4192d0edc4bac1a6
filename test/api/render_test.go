package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"
	"pgregory.net/rapid"

	"fanline/graph/engine"
	executable "fanline/graph/generated"
	"fanline/test/harness"
)

// selector draws random selections from the schema.
type selector struct {
	*rapid.T
	schema    *ast.Schema
	arguments map[string]string // by field
	fragments []string
}

func (s *selector) oneIn(n int) bool { return rapid.IntRange(1, n).Draw(s.T, "die") == n }

func (s *selector) selection(of *ast.Definition, depth int) string {
	var parts []string
	for range rapid.IntRange(1, 5).Draw(s.T, "width") {
		directives := []string{"", "", "", "", " @skip(if: $yes)", " @include(if: $yes)", " @include(if: false)"}
		directive := rapid.SampledFrom(directives).Draw(s.T, "directive")
		if depth > 0 && s.oneIn(5) {
			parts = append(parts, s.fragment(of, directive, depth))
			continue
		}
		fields := slices.DeleteFunc(slices.Clone(of.Fields), func(f *ast.FieldDefinition) bool {
			if f.Name == "lists" { // It costs as 50 items, and takes no page size. viewerLists leads to the same type.
				return true
			}
			return strings.HasPrefix(f.Name, "__") || depth == 0 && !s.schema.Types[f.Type.Name()].IsLeafType()
		})
		typename := &ast.FieldDefinition{Name: "__typename", Type: ast.NamedType("String", nil)}
		field := rapid.SampledFrom(append(fields, typename)).Draw(s.T, "field")
		part := field.Name + s.arguments[field.Name] + directive
		if s.oneIn(4) {
			part = field.Name + "Again: " + part
		}
		if inner := s.schema.Types[field.Type.Name()]; !inner.IsLeafType() {
			part += s.selection(inner, depth-1)
		}
		parts = append(parts, part)
	}
	return " { " + strings.Join(parts, " ") + " }"
}

func (s *selector) fragment(of *ast.Definition, directive string, depth int) string {
	on := rapid.SampledFrom(slices.Concat(s.schema.GetPossibleTypes(of), s.schema.GetImplements(of))).Draw(s.T, "on")
	body := s.selection(on, depth-1)
	if s.oneIn(2) {
		return "... on " + on.Name + directive + body
	}
	name := fmt.Sprint("F", len(s.fragments))
	s.fragments = append(s.fragments, "fragment "+name+" on "+on.Name+body)
	return "..." + name + directive
}

// nestedLists are selections on a user that put lists under each item of a page.
var nestedLists = []string{
	"blogs(first: 2) { edges { cursor node { content viewerHasLiked author { handle } } } " +
		"pageInfo { hasNextPage endCursor } }",
	"followers(first: 2) { totalCount edges { cursor node { handle isMutual } } pageInfo { hasNextPage endCursor } }",
	"following(first: 2) { nodes { handle blogs(first: 2) { nodes { content } } } }",
	"blogs(first: 2) { nodes { likers(first: 2) { nodes { handle viewerIsFollowing } } } }",
	"blogs(first: 9, includeReposts: true) { nodes { content repostOf { content } quoteOf { content } " +
		"comments(first: 2) { nodes { parts { text } } } } }",
}

func TestRenderingMatchesTheExecutor(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.Populate()
	blog := ada.Post("<b>\"quoted\"</b> \\ \t \u2028 \x7f 😀")
	ada.ToBlogs("likeBlog", blog,
		ada.Must(`{ user(handle: "u1") { blogs(first: 1) { nodes { id } } } }`).Get("blogs.nodes.0.id").Str)
	group := ada.CreateGroup("club", true)
	ada.PostFor("EVERYONE", "in a group", group)
	plain := ada.On(w.AddExecutorOnlyNode())
	same := func(query string, variables ...vars) harness.Reply {
		want := plain.Do(query, variables...)
		require.Equal(t, want.Body, ada.Do(query, variables...).Body, query)
		return want
	}
	for _, query := range []string{
		harness.EveryType,
		introspection.Query,
		`{ __schema { queryType { name } types { name kind fields { name type { ofType { name } } } } }
			__type(name: "Blog") { name } }`,
		`{ user(handle: "nobody") { id } feed(first: 0) { minTime edges { cursor } pageInfo { endCursor } } }`,
		`mutation { createBlog(input: {content: ""}) {
			blog { id } feedEdge { cursor } userErrors { code field message } } }`,
		`mutation { followUser(input: {userId: "` + ada.Must(`{ user(handle: "u1") { id } }`).Get("id").Str + `"}) {
			user { viewerIsFollowing isMutual } viewer { followingCount } userErrors { code } } }`,
	} {
		assert.NotContains(t, same(query).Body, `"errors"`)
	}
	for _, list := range nestedLists {
		answer := same(`{ searchUsers(prefix: "", first: 9) { nodes { list: ` + list + ` } } }`)
		require.NotContains(t, answer.Body, `"errors"`)
		assert.Regexp(t, `"list":.*"(content|handle)":.*"list":.*"(content|handle)":`,
			answer.Body, "several users have items in the list")
	}
	assert.Equal(t, "BAD_USER_INPUT",
		same(`{ blog(id: "`+blog+`") { id author { handle blogs(after: "x") { nodes { id } } } } }`).Code())

	schema := executable.NewExecutableSchema(executable.Config{}).Schema()
	arguments := map[string]string{
		"comments": "(first: 2)", "replies": "(first: 2)", "reposters": "(first: 2)",
		"followers": "(first: 2)", "following": "(first: 2)", "mutualFollows": "(first: 2)",
		"knownFollowers": "(first: 2)",
		"blogs":          "(first: 2)", "likers": "(first: 2)", "members": "(first: 2)",
	}
	roots := []string{
		"viewer", `user(handle: "u1")`, `node(id: "` + blog + `")`,
		`nodes(ids: ["` + ada.ID + `", "x", "` + blog + `"])`, `blog(id: "` + blog + `")`,
		"feed(first: 9)", "hotBlogs(first: 9)", "hiddenBlogs(first: 9)", `searchUsers(prefix: "", first: 9)`,
		"reports(first: 9)", `node(id: "` + ada.CreateList("list", ada) + `")`, "repostMutedUsers(first: 9)",
		`group(id: "` + group + `")`, `searchGroups(prefix: "", first: 9)`, "joinedGroups(first: 9)", "settings",
		`searchBlogs(query: "group", first: 9)`,
	}
	queries := rapid.Custom(func(t *rapid.T) string {
		s := &selector{T: t, schema: schema, arguments: arguments}
		query := "query($yes: Boolean!) { __typename @skip(if: $yes) "
		for i := range 3 {
			root := rapid.SampledFrom(roots).Draw(t, "root")
			name, _, _ := strings.Cut(root, "(")
			query += fmt.Sprintf("r%d: %s%s ", i, root,
				s.selection(schema.Types[schema.Query.Fields.ForName(name).Type.Name()], 3))
		}
		return query + "} " + strings.Join(s.fragments, " ")
	})
	for seed := range 200 {
		query := queries.Example(seed)
		require.NotContains(t, same(query, vars{"yes": seed%2 == 0}).Body, `"errors"`, query)
	}

	// Only the renderer limits the size of an answer, which shows that the two nodes did not both use the same one.
	long := ada.Post(harness.Emoji(10_000))
	oversized := fmt.Sprintf("{ blog(id: %q) { %s } }", long, aliased(engine.MaxResponseBytes/40_000+1, "content"))
	assert.Equal(t, "QUERY_TOO_COMPLEX", ada.Do(oversized).Code(), "one node used the renderer")
	assert.Empty(t, plain.Do(oversized).Code(), "the other used the executor")
}

func TestNestedListsTakeAsManyStatementsOnAnyPage(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		reader, users := w.User("reader"), w.Users("u", 20)
		for i, u := range users {
			next := users[(i+1)%len(users)]
			u.Follow(next)
			blog := w.PostMany(u, "b", 1, 1, time.Second)[0]
			next.ToBlogs("likeBlog", blog)
			next.Comment(blog, "x")
		}
		for _, n := range []*harness.Node{w.Node, w.AddNode("--cache-memory=0")} {
			for _, list := range nestedLists {
				statements := func(size int) int {
					read := func() {
						n.DropCache() // Cache entries would hide a statement for each item.
						page := reader.On(n).Mustf(`{ searchUsers(prefix: "u", first: %d) { nodes { list: %s } } }`,
							size, list)
						require.Len(t, page.Get("nodes").Array(), size)
						require.NotContains(t, page.Raw, "[]")
					}
					read() // This builds what Redis keeps.
					return harness.Rise(n.Metrics.SQLStatements, read)
				}
				assert.Equal(t, statements(4), statements(16), list)
			}
		}
	})
}

func TestFieldsOfGroupsTakeAsManyStatementsOnAnyPage(t *testing.T) {
	w := harness.RedisWorld(t)
	reader := w.User("reader")
	for _, u := range w.Users("u", 20) {
		group := u.CreateGroup("club", false)
		reader.Join(group)
		u.PostFor("", "post", group)
	}
	for _, n := range []*harness.Node{w.Node, w.AddNode("--cache-memory=0")} {
		statements := func(size int) int {
			return harness.Rise(n.Metrics.SQLStatements, func() {
				n.DropCache()
				page := reader.On(n).Mustf(`{ joinedGroups(first: %d) { nodes { viewerRole requestCount
					members(first: 2) { totalCount nodes { handle } }
					blogs(first: 2) { nodes { groups { name viewerRole } } } } } }`, size)
				require.Len(t, page.Get("nodes").Array(), size)
				require.NotContains(t, page.Raw, "[]")
			})
		}
		statements(1) // The first request also catches up with the writes.
		assert.Equal(t, statements(4), statements(16))
	}
}

func TestFieldsOfListsTakeAsManyStatementsForAnyNumber(t *testing.T) {
	w := harness.RedisWorld(t)
	users := w.Users("u", 16)
	few, many := w.User("few"), w.User("many")
	for i, u := range users {
		many.CreateList("list", u)
		if i < 4 {
			few.CreateList("list", u)
		}
	}
	for _, n := range []*harness.Node{w.Node, w.AddNode("--cache-memory=0")} {
		statements := func(owner *harness.Client, size int) int {
			return n.StatementsBesidesCatchUps(func() {
				n.DropCache()
				own := owner.On(n).Must(`{ viewer { lists { memberCount members(first: 2) { totalCount
					nodes { viewerIsMutingReposts viewerLists { memberCount } } } } } }`)
				require.Len(t, own.Get("lists.#.members.nodes.0.viewerLists.0").Array(), size)
			})
		}
		assert.Equal(t, statements(few, 4), statements(many, 16))
	}
}
