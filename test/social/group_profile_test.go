package social_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

func TestCreatingAndChangingAGroup(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada, elsewhere := w.User("ada"), w.AddNode().Visitor()
		input := vars{"name": "Runners", "description": "We run.", "avatarUrl": "/r.png"}
		created := ada.MustMutate("createGroup", input, "group { id viewerRole memberCount requestCount externalId }")
		id := created.Get("group.id").Str
		assert.Equal(t, `["`+id+`","ADMIN",1,0,null]`, created.Get("group.@values").Raw)
		profile := func() string {
			return elsewhere.Mustf("{ node(id: %q) { ... on Group { name description avatarUrl isPrivate } } }", id).
				Get("@values").Raw
		}
		assert.Equal(t, `["Runners","We run.","/r.png",false]`, profile())

		update := vars{"groupId": id, "name": "Walkers", "avatarUrl": nil, "isPrivate": true}
		assert.Equal(t, []string{"GROUP_UPDATED ada>"}, w.EventsOf(func() {
			ada.MustMutate("updateGroup", update, "")
			ada.MustMutate("updateGroup", update, "")
			ada.MustMutate("updateGroup", vars{"groupId": id, "name": nil, "isPrivate": nil}, "")
		}))
		assert.Equal(t, "INVALID isPrivate",
			ada.Refusal("updateGroup", vars{"groupId": id, "name": "Open", "isPrivate": false}))
		assert.Equal(t, `["Walkers","We run.",null,true]`, profile())
	})
}

func TestBadInputChangesNoGroup(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly, "--banned-terms="+harness.WriteFile(t, "terms.txt", "scam"))
	ada := w.User("ada")
	id := ada.CreateGroup("club", false)
	blog := ada.PostFor("", "post", id)
	events := w.EventsOf(func() {
		for _, c := range []struct{ field, value, code string }{
			{"name", "", "INVALID"},
			{"name", " \u200b", "INVALID"},
			{"name", "two\nlines", "INVALID"},
			{"name", "A SCAM", "BANNED_TERM"},
			{"description", "a scam", "BANNED_TERM"},
			{"avatarUrl", "javascript:alert(1)", "INVALID"},
		} {
			input := vars{"name": "new", "isPrivate": true}
			input[c.field] = c.value
			assert.Equal(t, c.code+" "+c.field, ada.Refusal("createGroup", input), c.value)
			input["groupId"] = id
			assert.Equal(t, c.code+" "+c.field, ada.Refusal("updateGroup", input), c.value)
		}
		assert.Equal(t, "INVALID idempotencyKey", ada.Refusal("createGroup", vars{"name": "x", "idempotencyKey": ""}))
		assert.Equal(t, "INVALID reason", ada.Refusal("reportGroup", vars{"groupId": id, "reason": " "}))
		for _, wrong := range []string{"", "x", ada.ID, "R3JvdXA6OTk5"} { // The last is a group that does not exist.
			requireNoSuchGroup(ada, wrong, blog)
		}
	})
	assert.Empty(t, events)
	assert.Equal(t, "club false", ada.SeesGroup(id, "name isPrivate"))
	assert.Equal(t, 1, w.Count("user_groups"))
	for _, arguments := range []string{"", `(id: "x", externalId: "x")`} {
		assert.Equal(t, "BAD_USER_INPUT", ada.Do("{ group"+arguments+" { id } }").Code())
	}
}

// requireNoSuchGroup tries everything that takes a group's id.
func requireNoSuchGroup(c *harness.Client, id, blog string) {
	for name, rest := range map[string]vars{
		"updateGroup": {"name": "x"}, "deleteGroup": {}, "joinGroup": {}, "leaveGroup": {},
		"reportGroup": {"reason": "x"}, "removeBlogFromGroup": {"blogId": blog},
		"setGroupRole": {"userId": c.ID, "role": "NONE"},
	} {
		input := maps.Clone(rest)
		input["groupId"] = id
		require.Equal(c.T, "NOT_FOUND groupId", c.Refusal(name, input), name)
	}
	require.Equal(c.T, "null", c.SeesGroup(id, "id"))
}

func TestIdempotencyKeyOfAGroup(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, bob := w.User("ada"), w.User("bob")
	create := func(c *harness.Client) string {
		return c.MustMutate("createGroup", vars{"name": "x", "idempotencyKey": "k"}, "group { id }").Get("group.id").Str
	}
	ids := make([]string, 4)
	harness.Parallel(len(ids), func(i int) { ids[i] = create(ada) })
	assert.Equal(t, words(strings.Repeat(ids[0]+" ", 4)), ids)
	assert.Empty(t, w.EventsOf(func() { create(ada) }))
	assert.NotEqual(t, ids[0], create(bob))
	ada.ToGroups("deleteGroup", ids[0])
	assert.NotEqual(t, ids[0], create(ada))
}

func TestDeletedGroupIsGoneAtOnceAndErasedLater(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		admin, users := w.User("admin"), w.Users("u", 5)
		small, large := admin.CreateGroup("small", false), admin.CreateGroup("large", false)
		kept := admin.CreateGroup("kept", false)
		blog := admin.PostFor("", "both", large, kept)
		for _, u := range users {
			u.Join(large)
			u.PostFor("", "post", large)
		}
		admin.SetRole(large, "BANNED", users[0])
		admin.MustMutate("updateGroup", vars{"groupId": large, "description": "secret", "avatarUrl": "/a"}, "")

		changes := func(id string) int { return len(w.ChangesLogged(func() { admin.ToGroups("deleteGroup", id) })) }
		assert.Equal(t, changes(small), changes(large))
		assert.Equal(t, 8, w.Count("memberships"), "the request left them to the erasure")
		for range 2 {
			requireNoSuchGroup(admin, large, blog)
			assert.Equal(t, "null", admin.Mustf("{ node(id: %q) { id } }", large).Raw)
			assert.Equal(t, words("kept"), admin.Walk("joinedGroups", "name", 1))
			assert.Equal(t, words("kept"), admin.Walk(`searchGroups(prefix: "",`, "name", 1))
			assert.Equal(t, `[{"name":"kept"}]`,
				admin.Mustf("{ blog(id: %q) { groups { name } } }", blog).Get("groups").Raw)
			w.RequireClean()
			w.ErasureBatch = 2
			w.Erase()
		}
		assert.Equal(t, []int{1, 1, 6}, []int{w.Count("memberships"), w.Count("group_entries"), w.Count("blogs")})
		assert.Equal(t, 2, w.Count("user_groups WHERE deleted AND NOT erasing"+
			" AND name = '' AND description IS NULL AND avatar_url IS NULL AND creator_id = 0"))
	})
}

func TestRemovingABlogFromAGroup(t *testing.T) {
	w := harness.RedisWorld(t)
	admin, author := w.User("admin"), w.User("author")
	group, other := admin.CreateGroup("club", false), admin.CreateGroup("other", false)
	author.Join(group, other)
	blog, elsewhere := author.PostFor("", "post", group, other), author.PostFor("", "elsewhere", other)
	for _, id := range []string{elsewhere, "x", admin.Repost(author.Post("public"))} {
		assert.Equal(t, "NOT_FOUND blogId", admin.Refusal("removeBlogFromGroup", vars{"groupId": group, "blogId": id}))
	}
	author.ToUsers("blockUser", admin)
	assert.Equal(t, []string{"BLOG_UPDATED admin>author"}, w.EventsOf(func() { admin.TakeOut(group, blog, blog) }))
	assert.Empty(t, author.GroupBlogs(group))
	assert.Equal(t, words("elsewhere post"), author.GroupBlogs(other))
	assert.Equal(t, "NOT_ALLOWED groupIds",
		author.Refusal("updateBlog", vars{"blogId": blog, "groupIds": words(group)}))
	w.RequireClean()
}

func TestNewGroupsNeedTheirFeature(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, bob := w.User("ada"), w.User("bob")
	group := ada.CreateGroup("club", false)
	w.MustSync("upsertGroups", vars{"externalId": "old", "name": "old", "isPrivate": false})
	const settings = "{ settings { hasGroups } }"
	assert.True(t, w.Visitor().Must(settings).Get("hasGroups").Bool())

	off := w.AddNode("--features=", "--public-reads=false")
	assert.Equal(t, `{"hasGroups":false}`, off.Visitor().Must(settings).Raw)
	rename := vars{"externalId": "old", "name": "renamed"}
	items := []vars{rename, rename, {"externalId": "new", "name": "new", "isPrivate": false}}
	for _, refused := range []harness.Reply{
		ada.On(off).Do(harness.Mutation("createGroup", ""), vars{"input": vars{"name": "x"}}),
		off.Backend().Do(harness.Mutation("upsertGroups", ""), vars{"input": vars{"groups": items}}),
	} {
		assert.Equal(t, "FORBIDDEN", refused.Code())
		assert.Contains(t, refused.Body, "FANLINE_FEATURES")
	}
	assert.Equal(t, words("club old"), ada.On(off).Walk(`searchGroups(prefix: "",`, "name", 5))

	off.MustSync("upsertGroups", rename)
	bob.On(off).Join(group)
	bob.On(off).PostFor("", "post", group)
	assert.Equal(t, words("post"), ada.On(off).GroupBlogs(group))
}
