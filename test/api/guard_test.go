package api_test

import (
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

func aliased(n int, field string) string {
	return strings.Join(harness.Countdown("a", n, 1), ": "+field+" ") + ": " + field
}

// nested is a query of the given depth.
func nested(depth int) string {
	pairs, leaf := (depth-2)/2, "id"
	if depth%2 == 1 {
		leaf = "followers(first: 1) { totalCount }"
	}
	opening := strings.Repeat("followers(first: 1) { nodes { ", pairs)
	return "{ viewer { " + opening + leaf + strings.Repeat(" } }", pairs) + " } }"
}

// requestLimits holds a request at each limit and one past it.
var requestLimits = func() (limits []struct{ name, at, past string }) {
	add := func(name, at, past string) { limits = append(limits, struct{ name, at, past string }{name, at, past}) }
	const small = "{ viewer { id } }"
	padded := func(size int) string {
		return harness.Encode(small) + strings.Repeat(" ", size-len(harness.Encode(small)))
	}
	add("limit of 1 MiB", padded(1<<20), padded(1<<20+1))
	add("limit is 1 to 20", batch(slices.Repeat([]string{small}, 20)...), batch(slices.Repeat([]string{small}, 21)...))

	tokens := func(n int) string { return harness.Encode(strings.Repeat("#\n", n-6) + small) }
	add("limit of 15000 tokens", tokens(15_000), tokens(15_001))

	add("depth limit of 15", harness.Encode(nested(15)), harness.Encode(nested(16)))
	inFragments := func(depth int) string {
		return harness.Encode("{ ...F } fragment F on Query { ... on Query " + nested(depth) + " }")
	}
	add("depth limit of 15", inFragments(15), inFragments(16))

	repeated := func(n int) string { return harness.Encode("{ viewer { " + strings.Repeat("id ", n-1) + "} }") }
	add("limit of 2000 selections", repeated(2000), repeated(2001))
	bomb := "{ ...F0 } fragment F40 on Query { __typename }"
	for i := range 40 {
		bomb += fmt.Sprintf(" fragment F%d on Query { ...F%d ...F%[2]d }", i, i+1)
	}
	add("limit of 2000 selections", harness.Encode(small), harness.Encode(bomb))
	add("limit of 2000 selections", harness.Encode(small), harness.Encode("{ ...F } fragment F on Query { ...F }"))

	const (
		costLimit = "cost limit of 50000"
		page      = "feed(first: 100) { edges { cursor node { id content author { id handle } " +
			"likers(first: 5) { nodes { id handle } } } } }"
		cubic = "query($n: Int = 100) { feed(first: 1, last: $n) { nodes { likers(first: $n) { ...L } } } } " +
			"fragment L on UserConnection { nodes { followers(first: $n) { nodes { id } } } }"
	)
	add(costLimit, harness.Encode("{"+page+"}"), harness.Encode(cubic))
	add(costLimit, harness.Encode(cubic, vars{"n": 5}), harness.Encode(cubic, vars{"n": 100}))
	add(costLimit, harness.Encode("{"+aliased(12, page)+"}"), harness.Encode("{"+aliased(13, page)+"}"))
	add(costLimit, batch(slices.Repeat([]string{"{" + page + "}"}, 12)...),
		batch(slices.Repeat([]string{"{" + page + "}"}, 13)...))
	add(costLimit, harness.Encode("{"+aliased(500, "__typename")+"}"),
		harness.Encode("{"+aliased(501, "__typename")+"}"))
	add(costLimit, harness.Encode(introspection.Query),
		harness.Encode("{"+aliased(200, "__schema { types { fields { name description } } }")+"}"))
	return limits
}()

func TestRequestLimits(t *testing.T) {
	w := harness.RedisWorld(t, "--operation-timeout=1m")
	ada := w.User("ada")
	for i, limit := range requestLimits {
		r := ada.HTTP("POST", "/graphql", limit.at)
		assert.Equal(t, 200, r.Status, "%d: %s", i, limit.name)
		assert.NotContains(t, r.Body, `"errors":`, "%d: %s", i, limit.name)
		assert.Zero(t, harness.Rise(w.Metrics.SQLStatements, func() { r = ada.HTTP("POST", "/graphql", limit.past) }),
			"no work is done")
		assert.Contains(t, r.Body, limit.name, i)
	}
}

func BenchmarkRequestLimits(b *testing.B) {
	visitor := harness.NewWorld(b, testdb.SQLOnly).Visitor()
	for _, limit := range requestLimits {
		b.Run(limit.name, func(b *testing.B) {
			for b.Loop() {
				require.Contains(b, visitor.HTTP("POST", "/graphql", limit.past).Body, limit.name)
			}
		})
	}
}

func TestSlowClientsAreCutOff(t *testing.T) {
	t.Parallel()
	_, n := harness.StartFanline(t, t.TempDir(), "--client-timeout=200ms")
	const headers = "POST /graphql HTTP/1.1\r\nHost: test\r\nContent-Type: application/json\r\nContent-Length: 100\r\n"
	for sent, want := range map[string]string{headers: "", headers + "\r\n{": "HTTP/1.1 408"} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(n.URL, "http://"))
		require.NoError(t, err)
		require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
		_, err = io.WriteString(conn, sent)
		require.NoError(t, err)
		answer, err := io.ReadAll(conn)
		require.NoError(t, err, "the server closes the connection")
		assert.True(t, strings.HasPrefix(string(answer), want), string(answer))
		require.NoError(t, conn.Close())
	}
}

// attempt is a signUp that is refused before it costs a password hash.
const attempt = `signUp(input: {handle: "", password: ""}) { __typename }`

func countLimited(c *harness.Client, query string, headers ...string) int {
	return strings.Count(c.HTTP("POST", "/graphql", harness.Encode(query), headers...).Body, "RATE_LIMITED")
}

func TestRateLimitsAreSharedThroughRedis(t *testing.T) {
	w := harness.RedisWorld(t, "--rate-limits")
	other := w.AddNode().Visitor()
	assert.Zero(t, countLimited(w.Visitor(), "mutation {"+aliased(6, attempt)+"}"))
	assert.Equal(t, 2, countLimited(other, "mutation {"+aliased(6, attempt)+"}"))
	assert.InDelta(t, 40, other.Do("mutation {"+attempt+"}").Get("errors.0.extensions.retryAfterSeconds").Int(), 20)
	assert.Zero(t, countLimited(w.Bearer(harness.ServiceToken), "mutation {"+attempt+"}"))
}

func TestRateLimitsHoldWithoutRedis(t *testing.T) {
	t.Parallel()
	for _, redis := range []string{"", "redis://" + harness.ReserveAddress(t)} {
		w := harness.NewWorld(t, testdb.SQLOnly, "--rate-limits",
			"--redis-url="+redis, "--jwt-secret="+harness.JWTSecret, "--password-auth")
		w.Running.Store(true)
		ada, bob := w.Bearer(w.JWT(vars{"sub": "ada"})), w.Bearer(w.JWT(vars{"sub": "bob"}))
		for field, burst := range map[string]int{
			attempt: 10,
			`logIn(input: {handle: "", password: ""}) { __typename }`: 10,
			`createBlog(input: {content: ""}) { __typename }`:         20,
			`createGroup(input: {name: ""}) { __typename }`:           10,
			`joinGroup(input: {groupId: ""}) { __typename }`:          60,
			`updateGroup(input: {groupId: ""}) { __typename }`:        100,
			`followTag(input: {tag: ""}) { __typename }`:              200,
			`createList(input: {name: ""}) { __typename }`:            200,
			`followUser(input: {userId: ""}) { __typename }`:          100,
		} {
			assert.Equal(t, 1, countLimited(ada, "mutation {"+aliased(burst+1, field)+"}"), field)
			byAddress := strings.Count(field, "password")
			assert.Equal(t, byAddress, countLimited(bob, "mutation {"+field+"}"), field)
		}
		w.Advance(time.Minute)
		assert.Equal(t, 1, countLimited(ada, "mutation {"+aliased(2, attempt)+"}"), "one more each minute")

		twenty := batch(slices.Repeat([]string{"{ viewer { id } }"}, 20)...)
		for range 15 {
			require.NotContains(t, w.Visitor().HTTP("POST", "/graphql", twenty).Body, "RATE_LIMITED")
		}
		assert.Equal(t, "RATE_LIMITED", w.Bearer("bad").ViewerCode())
		assert.Empty(t, ada.ViewerCode())
	}
}

func TestRateLimitsBelieveOnlyTrustedProxies(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly, "--rate-limits")
	proxied := w.AddNode("--trusted-proxies=127.0.0.0/8,192.0.2.9").Visitor()
	from := func(c *harness.Client, forwarded string) int {
		return countLimited(c, "mutation {"+aliased(10, attempt)+"}", "X-Forwarded-For", forwarded)
	}
	assert.Zero(t, from(w.Visitor(), "192.0.2.1"))
	assert.Equal(t, 10, from(w.Visitor(), "192.0.2.2"))

	assert.Zero(t, from(proxied, "192.0.2.1"))
	assert.Zero(t, from(proxied, "192.0.2.2"))
	assert.Equal(t, 10, from(proxied, "192.0.2.3, 192.0.2.1, 192.0.2.9"), "what the client put in front does not count")
	assert.Zero(t, from(proxied, "2001:db8::1"))
	assert.Equal(t, 10, from(proxied, "2001:db8::2"), "one /64 is one client")
}
