package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
)

func TestTextLimits(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.User("ada")
	blog, group := ada.Post("first"), ada.CreateGroup("club", false)
	path := func(n int) string { return "/" + harness.Emoji(n-1) }
	letters := func(n int) string { return strings.Repeat("h", n) }
	images := func(n int) any { return slices.Repeat([]string{path(2048)}, n) }
	text := func(of func(int) string) func(int) any { return func(n int) any { return of(n) } }

	for _, c := range []struct {
		mutation, field string
		limit           int
		value           func(int) any
		rest            vars
		readBack        string
	}{
		{"signUp", "handle", 32, text(letters), vars{"password": harness.Password}, "user"},
		{"signUp", "password", 128, text(harness.Emoji), vars{"handle": "long"}, ""},
		{
			"signUp",
			"displayName",
			64,
			text(harness.Emoji),
			vars{"handle": "named", "password": harness.Password},
			"user",
		},
		{"updateProfile", "displayName", 64, text(harness.Emoji), vars{}, "user"},
		{"updateProfile", "bio", 500, text(harness.Emoji), vars{}, "user"},
		{"updateProfile", "avatarUrl", 2048, text(path), vars{}, "user"},
		{"createBlog", "title", 255, text(harness.Emoji), vars{"content": "x"}, "blog"},
		{"createBlog", "content", 10_000, text(harness.Emoji), vars{}, "blog"},
		{"createBlog", "imageUrls", 9, images, vars{"content": "x"}, "blog"},
		{"createBlog", "imageUrls", 2048, func(n int) any { return []string{path(n)} }, vars{"content": "x"}, "blog"},
		{"createBlog", "idempotencyKey", 255, text(letters), vars{"content": "x"}, ""},
		{"reportBlog", "reason", 1000, text(harness.Emoji), vars{"blogId": blog}, ""},
		{"updateBlog", "title", 255, text(harness.Emoji), vars{"blogId": blog}, "blog"},
		{"updateBlog", "content", 10_000, text(harness.Emoji), vars{"blogId": blog}, "blog"},
		{"updateBlog", "imageUrls", 9, images, vars{"blogId": blog}, "blog"},
		{"createGroup", "name", 100, text(harness.Emoji), vars{}, "group"},
		{"createGroup", "description", 2000, text(harness.Emoji), vars{"name": "x"}, "group"},
		{"createGroup", "avatarUrl", 2048, text(path), vars{"name": "x"}, "group"},
		{"createGroup", "idempotencyKey", 255, text(letters), vars{"name": "x"}, ""},
		{"updateGroup", "name", 100, text(harness.Emoji), vars{"groupId": group}, "group"},
		{"updateGroup", "description", 2000, text(harness.Emoji), vars{"groupId": group}, "group"},
		{"updateGroup", "avatarUrl", 2048, text(path), vars{"groupId": group}, "group"},
		{"createList", "name", 100, text(harness.Emoji), vars{}, ""},
		{"updateList", "name", 100, text(harness.Emoji), vars{"listId": ada.CreateList("list")}, ""},
		{"followTag", "tag", 100, text(harness.Emoji), vars{}, ""},
		{"muteWord", "word", 100, text(harness.Emoji), vars{}, ""},
		{"reportGroup", "reason", 1000, text(harness.Emoji), vars{"groupId": group}, ""},
	} {
		name := c.mutation + " " + c.field
		c.rest[c.field] = c.value(c.limit + 1)
		assert.Equal(t, "INVALID "+c.field, ada.Refusal(c.mutation, c.rest), name)

		c.rest[c.field] = c.value(c.limit)
		if c.readBack == "" {
			ada.MustMutate(c.mutation, c.rest, "")
			continue
		}
		id := ada.MustMutate(c.mutation, c.rest, c.readBack+" { id }").Get(c.readBack + ".id").Str
		stored := ada.Mustf("{ %s(id: %q) { %s } }", c.readBack, id, c.field).Get(c.field)
		assert.Equal(t, fmt.Sprint(c.rest[c.field]), fmt.Sprint(stored.Value()), name)
	}

	assert.Equal(t, "INVALID password", ada.Refusal("signUp", vars{"handle": "short", "password": harness.Emoji(7)}))
	assert.Empty(t, ada.Refusal("signUp", vars{"handle": "short", "password": harness.Emoji(8)}))
	for _, handle := range []string{"", "@", "two words", "é", "a\nb"} {
		assert.Equal(t, "INVALID handle",
			ada.Refusal("signUp", vars{"handle": handle, "password": harness.Password}), handle)
	}
}

func TestImageURLs(t *testing.T) {
	ada := harness.RedisWorld(t).User("ada")
	for _, url := range []string{"https://example.com/a.png?w=1", "http://example.com", "/uploads/a b.png"} {
		assert.Empty(t, ada.Refusal("createBlog", vars{"content": "", "imageUrls": []string{url}}), url)
	}
	badURLs := []string{
		"",
		"a.png",
		"//example.com/a",
		`/\example.com`,
		"/\t/example.com",
		"javascript:alert(1)",
		"data:image/png,x",
		"https://",
	}
	for _, url := range badURLs {
		assert.Equal(t, "INVALID imageUrls",
			ada.Refusal("createBlog", vars{"content": "x", "imageUrls": []string{url}}), url)
	}
	assert.Equal(t, "INVALID content", ada.Refusal("createBlog", vars{"content": " \n"}))
}

// connections names every connection, with %s where its paging arguments go.
var connections = []string{
	"feed(%s) { PAGE }",
	`searchUsers(prefix: "", %s) { PAGE }`,
	`commonFollows(userId: "$user", %s) { PAGE }`,
	"viewer { followers(%s) { PAGE } }",
	"viewer { following(%s) { PAGE } }",
	"viewer { mutualFollows(%s) { PAGE } }",
	"viewer { knownFollowers(%s) { PAGE } }",
	"viewer { blogs(%s) { PAGE } }",
	`blog(id: "$blog") { likers(%s) { PAGE } }`,
	`blog(id: "$blog") { likers(order: OLDEST_FIRST, %s) { PAGE } }`,
	`taggedBlogs(tag: "t", %s) { PAGE }`,
	`searchBlogs(query: "y", %s) { PAGE }`,
	"rankedFeed(%s) { PAGE }",
	"hotBlogs(%s) { PAGE }",
	"suggestedUsers(%s) { PAGE }",
	"mutedUsers(%s) { PAGE }",
	"repostMutedUsers(%s) { PAGE }",
	"viewer { lists { members(%s) { PAGE } } }",
	"blockedUsers(%s) { PAGE }",
	"hiddenBlogs(%s) { PAGE }",
	"reports(%s) { PAGE }",
	"reports(settled: true, %s) { PAGE }",
	"followRequests(%s) { PAGE }",
	"suspendedUsers(%s) { PAGE }",
	`blog(id: "$blog") { comments(%s) { PAGE } }`,
	`blog(id: "$blog") { comments(first: 1) { nodes { replies(%s) { PAGE } } } }`,
	`blog(id: "$blog") { reposters(%s) { PAGE } }`,
	"notifications(%s) { PAGE }",
	"likedBlogs(%s) { PAGE }",
	"bookmarkedBlogs(%s) { PAGE }",
	"ownComments(%s) { PAGE }",
	"joinedGroups(%s) { PAGE }",
	`searchGroups(prefix: "", %s) { PAGE }`,
	`group(id: "$group") { members(%s) { PAGE } }`,
	`group(id: "$group") { blogs(%s) { PAGE } }`,
}

func TestEveryListChecksItsArguments(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, bob, others := w.Moderator("ada"), w.User("bob"), w.Users("u", 3)
	ada.Follow(bob)
	bob.Follow(ada)
	bob.MustMutate("createBlog", vars{"content": "y", "tags": words("t")}, "")
	ada.ToUsers("muteUser", others[0])
	ada.ToUsers("muteReposts", others[0])
	ada.CreateList("list", bob)
	ada.ToUsers("blockUser", others[1])
	ada.ToBlogs("hideBlog", bob.Post("z"))
	ada.Report(bob.Post("w"), "spam")
	blog := ada.Post("x")
	ada.ToBlogs("likeBlog", blog)
	bob.Comment(blog, "reply", ada.Comment(blog, "top"))
	ada.ToBlogs("repostBlog", blog)
	ada.ToBlogs("bookmarkBlog", blog)
	bob.Report(blog, "resolved")
	ada.ToBlogs("approveBlog", blog)
	ada.SetPrivate(true)
	others[2].Follow(ada)
	w.Suspend(w.User("suspended"), 0)
	group := ada.CreateGroup("club", false)
	ada.PostFor("", "in a group", group)

	fill := strings.NewReplacer("$user", ada.ID, "$blog", blog, "$group", group,
		"PAGE", "edges { cursor } pageInfo { hasNextPage }")
	ask := func(list, args string) harness.Reply {
		return ada.Do("{" + fill.Replace(fmt.Sprintf(list, args)) + "}")
	}
	cursors := map[string]string{}
	for _, list := range connections {
		cursors[list] = ask(list, `first: 100, after: ""`).Get("@dig:cursor|0").Str
		assert.NotEmpty(t, cursors[list], list)
		assert.Contains(t, ask(list, "first: 0").Body, `{"edges":[],"pageInfo":{"hasNextPage":true}}`, list)
		for _, args := range []string{"first: 101", "first: -1", "first: 99999999999999999999", `after: "nonsense"`} {
			assert.Contains(t, []string{"BAD_USER_INPUT", "GRAPHQL_VALIDATION_FAILED"},
				ask(list, args).Code(), "%s with %s", list, args)
		}
		assert.Equal(t, "BAD_USER_INPUT", ask(list, "first: 101").Code(), list)
	}
	for _, list := range connections {
		for source, cursor := range cursors {
			r := ask(list, fmt.Sprintf("after: %q", cursor))
			if source == list {
				assert.Empty(t, r.Code(), list)
				assert.NotContains(t, r.Body, cursor, list)
			} else {
				assert.Equal(t, "BAD_USER_INPUT", r.Code(), "%s with a cursor from %s", list, source)
			}
		}
	}
}

func TestFollowLimit(t *testing.T) {
	w := harness.RedisWorld(t, "--max-follows=2")
	ada, others := w.User("ada"), w.Users("u", 3)
	ada.Follow(others[0], others[1], others[1])
	assert.Equal(t, "LIMIT_REACHED userId", ada.Refusal("followUser", vars{"userId": others[2].ID}))
	ada.ToUsers("unfollowUser", others[0])
	ada.Follow(others[2])
}

func TestListsThatAreHiddenCheckTheirArgumentsToo(t *testing.T) {
	w := harness.RedisWorld(t)
	group := w.User("ada").CreateGroup("club", true)
	for _, list := range []string{"members(first: 101)", "blogs(first: 101)", `members(after: "x")`} {
		query := fmt.Sprintf("{ group(id: %q) { %s { __typename } } }", group, list)
		assert.Equal(t, "BAD_USER_INPUT", w.Visitor().Do(query).Code(), list)
	}
}
