package backend_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

func TestReadsCanNeedAToken(t *testing.T) {
	w := harness.RedisWorld(t, "--public-reads=false")
	ada := w.SignUp("ada")
	for _, field := range []string{
		`node(id: "x") { id }`, "nodes(ids: []) { id }", `user(handle: "ada") { id }`, `blog(id: "x") { id }`,
		`searchUsers(prefix: "") { __typename }`, `group(id: "x") { id }`, `searchGroups(prefix: "") { __typename }`,
		`commonFollows(userId: "x") { __typename }`, "hotBlogs { __typename }", `taggedBlogs(tag: "x") { __typename }`,
		`searchBlogs(query: "x") { __typename }`, "trendingTags { tag }",
		"usersByExternalId(externalIds: []) { id }", "blogsByExternalId(externalIds: []) { id }",
	} {
		assert.Equal(t, "UNAUTHENTICATED", w.Visitor().Do("{"+field+"}").Code(), field)
		assert.Empty(t, ada.Do("{"+field+"}").Code(), field)
		assert.Empty(t, w.Backend().Do("{"+field+"}").Code(), field)
	}
	w.Visitor().Must("{ viewer { id } __typename __schema { queryType { name } } }")
	assert.NotEmpty(t, harness.LogIn(w.Visitor(), "ada", harness.Password).Token)
}

func TestMutationsCanBeKeptForTheBackend(t *testing.T) {
	w := harness.RedisWorld(t, "--backend-only=createBlog, signUp",
		"--jwt-secret="+harness.JWTSecret, "--password-auth")
	ada := w.Bearer(w.JWT(vars{"sub": "ada"}))
	const post = `mutation { again: createBlog(input: {content: "x"}) { __typename } }`
	assert.Equal(t, "FORBIDDEN", ada.Do(post).Code())
	credentials := vars{"handle": "bob", "password": harness.Password}
	assert.Equal(t, "FORBIDDEN", w.Visitor().Do(harness.Mutation("signUp", ""), vars{"input": credentials}).Code())
	ada.ToBlogs("likeBlog", w.ActingAs("ada").Post("through the backend"))
	w.Backend().MustMutate("signUp", vars{"handle": "bob", "password": harness.Password}, "")
}

func TestWrongSettingsOfABackendAreNamed(t *testing.T) {
	t.Parallel()
	w := harness.EmptyWorld(t, testdb.SQLOnly)
	const url = "--webhook-url=http://127.0.0.1:1/"
	for want, flags := range map[string][]string{
		`FANLINE_BACKEND_ONLY names "createblog"`:  {"--backend-only=createblog"},
		`FANLINE_BACKEND_ONLY names "__typename"`:  {"--backend-only=__typename"},
		"FANLINE_EVENT_RETENTION":                  {"--event-retention=0s"},
		"FANLINE_WEBHOOK_URL":                      {"--webhook-url=127.0.0.1:1", "--webhook-secret=" + webhookSecret},
		"FANLINE_WEBHOOK_SECRET must be whsec_":    {url},
		"the base64 of at least 24 bytes":          {url, "--webhook-secret=whsec_c2hvcnQ="},
		`FANLINE_WEBHOOK_EVENTS names "BLOG_MADE"`: {"--webhook-events=BLOG_LIKED,BLOG_MADE"},
	} {
		status, output := w.Command(append([]string{"serve", "--listen=127.0.0.1:0"}, flags...)...)
		assert.NotZero(t, status)
		assert.Contains(t, output, want)
	}
}

func TestLookUpsByExternalID(t *testing.T) {
	w := harness.RedisWorld(t, "--jwt-secret="+harness.JWTSecret)
	w.MustSync("upsertBlogs", harness.BlogItem("1", "ada"), harness.BlogItem("2", "bob"))
	ada, open := w.Bearer(w.JWT(vars{"sub": "ada"})), w.AddNode("--public-external-ids")
	w.ActingAs("bob").ToUsers("blockUser", w.User("ada"))
	users := func(c *harness.Client) string {
		return c.Must(`{ usersByExternalId(externalIds: ["bob", "", "ADA", "ada", "bob"]) { x: externalId } }`).Raw
	}
	const all = `[{"x":"bob"},null,null,{"x":"ada"},{"x":"bob"}]`
	assert.Equal(t, "[null,null,null,null,null]", users(w.Visitor()))
	assert.Equal(t, `[null,null,null,{"x":"ada"},null]`, users(ada))
	assert.Equal(t, all, users(w.Backend()))
	assert.Equal(t, all, users(open.Visitor()))
	assert.Equal(t, "bob", open.Visitor().Must(`{ user(externalId: "bob") { externalId } }`).Get("externalId").Str)
	assert.Equal(t, `[null,null,{"content":"1"}]`,
		ada.Must(`{ blogsByExternalId(externalIds: ["2", "3", "1"]) { content } }`).Raw)
	for _, field := range words("usersByExternalId blogsByExternalId") {
		query := "query($ids: [String!]!) { " + field + "(externalIds: $ids) { id } }"
		assert.Len(t, ada.Must(query, vars{"ids": harness.Countdown("", 100, 1)}).Array(), 100)
		assert.Equal(t, "BAD_USER_INPUT", ada.Do(query, vars{"ids": harness.Countdown("", 101, 1)}).Code())
	}
}

func TestServiceTokenModeratesButOtherwiseReadsAsAVisitor(t *testing.T) {
	w := harness.RedisWorld(t)
	id := w.Sync("upsertBlogs", "blog { id }", harness.BlogItem("1", "ada"))[0].Get("blog.id").Str
	ada, backend := w.User("ada"), w.Backend()
	assert.Equal(t, []string{"BLOG_TAKEN_DOWN >ada 1"}, w.EventsOf(func() { backend.ToBlogs("takeDownBlog", id) }))
	ada.Report(id, "appeal")

	answer := backend.Do(fmt.Sprintf(`{
		before: blog(id: %[1]q) { id }
		reports { nodes { blog { author { blogs { nodes { content } } } } } }
		user(handle: "ada") { blogs { nodes { content } } }
		events(types: [REPORT_CREATED]) { events { blog { node { __typename } } report { node { __typename } } } }
		node(id: %[1]q) { id } blogsByExternalId(externalIds: ["1"]) { id }
	}`, id))
	assert.JSONEq(t, `{"data":{"before":null,
		"reports":{"nodes":[{"blog":{"author":{"blogs":{"nodes":[{"content":"1"}]}}}}]},
		"user":{"blogs":{"nodes":[]}},
		"events":{"events":[{"blog":{"node":{"__typename":"Blog"}},"report":{"node":{"__typename":"Report"}}}]},
		"node":null,"blogsByExternalId":[null]}}`, answer.Body)
	assert.Equal(t, "FORBIDDEN", ada.Do("{ reports { __typename } }").Code(),
		"acting as a user, it has that user's rights")
	edit := harness.BlogItem("1", "ada", "content", "edited")
	assert.True(t, w.Sync("upsertBlogs", "blog { isTakenDown }", edit)[0].Get("blog.isTakenDown").Bool())
}

func TestActingAsAUserByID(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.SignUp("ada")
	ask := func(c *harness.Client, id string) harness.Reply {
		return c.HTTP(http.MethodPost, "/graphql", harness.Encode("{ viewer { handle } }"), "Fanline-Act-As-Id", id)
	}
	assert.Equal(t, "ada", ask(w.Backend(), ada.ID).Get("data.viewer.handle").Str)
	for name, refused := range map[string]harness.Reply{
		"an unknown id": ask(w.Backend(), "1"), "a user's token": ask(ada, ada.ID),
		"no token": ask(w.Visitor(), ada.ID), "both headers": ask(w.ActingAs("x"), ada.ID),
	} {
		assert.Equal(t, "UNAUTHENTICATED", refused.Code(), name)
	}
	ada.MustMutate("deleteAccount", vars{"password": harness.Password}, "")
	assert.Equal(t, "UNAUTHENTICATED", ask(w.Backend(), ada.ID).Code())
}

func TestBackendResetsAPassword(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.SignUp("ada")
	reset := func(id, password string) string {
		return w.Backend().Refusal("resetPassword", vars{"userId": id, "newPassword": password})
	}
	assert.Equal(t, "INVALID newPassword", reset(ada.ID, "short"))
	assert.Equal(t, "NOT_FOUND userId", reset("x", "long enough"))
	require.Empty(t, ada.ViewerCode())
	assert.Empty(t, reset(ada.ID, "long enough"))
	assert.Equal(t, "UNAUTHENTICATED", ada.ViewerCode())
	assert.Equal(t, "WRONG_CREDENTIALS",
		w.Visitor().Refusal("logIn", vars{"handle": "ada", "password": harness.Password}))
	harness.LogIn(w.Visitor(), "ada", "long enough").MustMutate("deleteAccount", vars{"password": "long enough"}, "")
	assert.Equal(t, "NOT_FOUND userId", reset(ada.ID, "long enough"))
}
