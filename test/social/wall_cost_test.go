//go:build slow

package social_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// This file checks what it costs to pass over rows, for the node and for the client.

// upsertMany writes count blogs, batchSize at a time, and returns their ids. more is as for harness.BlogItem.
func upsertMany(w *harness.World, author *harness.Client, count, batchSize int, more ...any) (ids []string) {
	for names := range slices.Chunk(harness.Countdown(author.ActAs, count, 1), batchSize) {
		items := lists.Map(names, func(name string) vars { return harness.BlogItem(name, author.ActAs, more...) })
		for _, result := range w.Sync("upsertBlogs", "blog { id }", items...) {
			require.Empty(w.TB, harness.RefusalIn(result))
			ids = append(ids, result.Get("blog.id").Str)
		}
	}
	return ids
}

// cachedBytesAfter returns how much a call leaves in a node's cache, which starts empty.
func cachedBytesAfter(node *harness.Node, call func()) int {
	node.DropCache()
	call()
	node.Memory.Measure()
	return int(testutil.ToFloat64(node.Metrics.MemoryBytes))
}

func TestMutedAuthorOfTheLargestBlogsBreaksNoListAndIsNotLoaded(t *testing.T) {
	w := harness.RedisWorld(t, "--operation-timeout=1m")
	reader, friend, loud := w.User("reader"), w.User("friend"), w.User("loud")
	reader.Follow(friend)
	w.PostMany(friend, "b", 1, 3, time.Second)
	cursor := reader.Page(vars{"last": 1}).Start
	w.Advance(time.Second)
	images := slices.Repeat([]string{"/" + harness.Emoji(2047)}, 4)
	for _, id := range upsertMany(w, loud, 520, 10, "content", harness.Emoji(10_000), "imageUrls", images) {
		friend.Repost(id)
	}
	const withReposts = "filter: {includeReposts: true}"
	countNew := fmt.Sprintf("{ newFeedCount(before: %q, %s) }", cursor, withReposts)
	const aFewBlogs = 1 << 20
	assert.Less(t, cachedBytesAfter(w.Node, func() { assert.EqualValues(t, 100, reader.Must(countNew).Int()) }),
		aFewBlogs, "a count loads no text")
	assert.Less(t, cachedBytesAfter(w.Node, func() { reader.Must("{ rankedFeed(first: 1) { nodes { id } } }") }),
		aFewBlogs, "ranking loads no text of its candidates")

	reader.ToUsers("muteUser", loud)
	scroll := fmt.Sprintf("scroll: {minTime: %q, offset: 1}", w.Clock().Time().Format(time.RFC3339Nano))
	for query, want := range map[string]string{
		"{ feed(first: 2, " + withReposts + ") { nodes { content } } }":                 `["b3","b2"]`,
		"{ feed(first: 2, " + withReposts + ", " + scroll + ") { nodes { content } } }": `["b3","b2"]`,
		"{ hotBlogs(first: 2) { nodes { content } } }":                                  `["b3","b2"]`,
		"{ rankedFeed(first: 2) { nodes { content } } }":                                `["b3","b2"]`,
	} {
		cached := cachedBytesAfter(w.Node, func() {
			answer := reader.Do(query)
			assert.Equal(t, want, answer.Get("data.@values.0.nodes.#.content").Raw, "%s: %s", query, answer.Code())
		})
		assert.Less(t, cached, aFewBlogs, query)
	}
	assert.Equal(t, "2", reader.Do(countNew).Get("data.newFeedCount").Raw)
}

func TestPassingOverRowsIsChargedAndAliasesDoNotMultiplyIt(t *testing.T) {
	t.Parallel()
	// Without Redis, the rate limit follows the world's clock, which stands still.
	w := harness.NewWorld(t, testdb.SQLOnly)
	open, closed := w.User("open"), w.User("closed")
	tagged := []any{"tags", words("wall")}
	upsertMany(w, open, 2, 2, tagged...)
	w.Advance(time.Second)
	const wallRows = 2600
	upsertMany(w, closed, wallRows, 100, tagged...)
	closed.SetPrivate(true)
	w.InsertUsers(wallRows)
	w.SQL("UPDATE users SET suspended_until = ? WHERE created_at = 0", w.Clock().Add(time.Hour))
	w.SQL("INSERT INTO user_names (user_id, term, handle_key, suspended_until)" +
		" SELECT id, 'wall', handle_key, suspended_until FROM users WHERE created_at = 0")
	w.User("gz").MustMutate("updateProfile", vars{"displayName": "Wall"}, "")

	for _, list := range []string{
		`taggedBlogs(tag: "wall",`, "hotBlogs(", `searchUsers(prefix: "g",`,
		`searchUsers(prefix: "wall", includeNames: true,`,
	} {
		field := list + " first: 1) { nodes { id } }"
		visitor := w.AddNode("--rate-limits").Visitor()
		answered := 0
		for answered < 100 {
			answer := visitor.Do("{" + field + "}")
			if answer.Code() == "RATE_LIMITED" {
				break
			}
			require.Len(t, answer.Get("data.@values.0.nodes").Array(), 1, answer.Body)
			answered++
		}
		const burst, usesEach = 300, 1 + wallRows/500
		assert.Equal(t, burst/usesEach, answered, list)

		var aliases strings.Builder
		for i := range 45 {
			fmt.Fprintf(&aliases, " a%d: %s", i, field)
		}
		answer := w.Visitor().Do("{" + aliases.String() + ` user(handle: "open") { handle } }`)
		assert.Equal(t, "QUERY_TOO_COMPLEX", answer.Code(), list)
		assert.Len(t, answer.Get("data.@values.#.nodes").Array(), 4, "%s: the first aliases are answered", list)
		assert.Equal(t, "open", answer.Get("data.user.handle").Str, "%s: so are other fields", list)
	}
}

func TestNestedListsAreOneWalkHoweverManyHaveAWall(t *testing.T) {
	w := harness.RedisWorld(t)
	reader, blocking := w.User("reader"), w.User("blocking")
	wall := upsertMany(w, blocking, 12, 12, "content", harness.Emoji(10_000))
	for _, friend := range w.Users("friend", 20) {
		reader.Follow(friend)
		w.PostMany(friend, "b", 1, 10, 0)
		w.Advance(time.Second)
		for _, id := range wall {
			friend.Repost(id)
		}
	}
	blocking.ToUsers("blockUser", reader)

	following := reader.On(nodeWithLowLimit(w)).Must(
		"{ viewer { following { nodes { blogs(first: 10, includeReposts: true) { nodes { content } } } } } }")
	pages := following.Get("following.nodes.#.blogs.nodes.#.content").Array()
	require.Len(t, pages, 20)
	for _, page := range pages {
		assert.Equal(t, harness.Countdown("b", 10, 1), harness.Texts(page))
	}
}

func TestUsersWhoAreLeftOutOfAListAreNotCharged(t *testing.T) {
	w := harness.RedisWorld(t)
	reader, author := w.User("reader"), w.User("author")
	blog := author.Post("reposted")
	repostWithLargeProfile := func(user *harness.Client) {
		w.MustSync("upsertUsers", vars{"externalId": user.ActAs, "metadata": vars{"a": strings.Repeat("x", 8000)}})
		w.Advance(time.Second)
		user.Repost(blog)
	}
	for _, user := range w.Users("nextpage", rowsPerReason) {
		repostWithLargeProfile(user)
	}
	for _, user := range w.Users("shown", wallPageSize+1) {
		w.Advance(time.Second)
		user.Repost(blog)
	}
	s := &wallScene{World: w, reader: reader}
	for _, r := range unreadableBlogs {
		if has("takendown deleted forfollowers formutuals fornobody", r.name) { // These apply to blogs, not users.
			continue
		}
		for _, user := range w.Users(r.name, rowsPerReason) {
			repostWithLargeProfile(user)
			r.apply(s, user, nil)
		}
	}

	page := reader.On(nodeWithLowLimit(w)).Mustf("{ blog(id: %q) { reposters(first: 10) { nodes { handle } } } }", blog)
	assert.Equal(t, harness.Countdown("shown", 11, 2), harness.Texts(page.Get("reposters.nodes.#.handle")))
}
