package social_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/internal/domain/ident"
	"fanline/test/harness"
)

// ownListsOf describes each of a user's lists as "name memberCount totalCount".
func ownListsOf(c *harness.Client) (all []string) {
	const query = "{ viewer { lists { name memberCount members(first: 0) { totalCount } } } }"
	for _, list := range c.Must(query).Get("lists").Array() {
		all = append(all, strings.Join(harness.Texts(list.Get("[name,memberCount,members.totalCount]")), " "))
	}
	return all
}

func TestAListFromCreationToDeletion(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada, u := w.User("ada"), w.Users("u", 5)
		elsewhere := ada.On(w.AddNode())
		assert.Equal(t, "[]", elsewhere.Sees(ada, "lists { id }"))

		var few, wide string
		assert.Empty(t, w.EventsOf(func() {
			few, wide = ada.CreateList("close", u[0]), ada.CreateList("wide", append(u, u[0])...)
		}))
		assert.Empty(t, u[0].Notifications())
		assert.Equal(t, []string{"wide 5 5", "close 1 1"}, ownListsOf(elsewhere))
		assert.Equal(t, words("u5 u4 u3 u2 u1"), elsewhere.ListMembers(wide), "a repeat moves nobody")
		assert.Equal(t, `[[],["close","wide"],["wide"]]`, listsWithEach(elsewhere, ada, u[0], u[1]))

		for range 2 {
			assert.JSONEq(t, `{"userErrors":[],"list":{"memberCount":4,"members":{"nodes":[{"handle":"u4"}]}}}`,
				ada.MustMutate("removeFromList", vars{"listId": wide, "userId": u[4].ID},
					"list { memberCount members(first: 1) { nodes { handle } } }").Raw)
			renamed := ada.MustMutate("updateList", vars{"listId": few, "name": "near"},
				"list { name } viewer { lists { name } }")
			assert.Equal(t, `["near",["wide","near"]]`, renamed.Get("[list.name,viewer.lists.#.name]").Raw)
		}
		assert.Equal(t, []string{"wide 4 4", "near 1 1"}, ownListsOf(elsewhere))

		deleted := ada.MustMutate("deleteList", vars{"listId": wide}, "deletedId viewer { lists { name } }")
		assert.Equal(t, `["`+wide+`",["near"]]`, deleted.Get("[deletedId,viewer.lists.#.name]").Raw)
		assert.Equal(t, "null", elsewhere.Mustf("{ node(id: %q) { id } }", wide).Raw)
		assert.Equal(t, `[["near"],[]]`, listsWithEach(elsewhere, u[0], u[1]))
		assert.Equal(t, 1, w.Count("list_members"), "nothing is left to the erasure")
		assert.Equal(t, "NOT_FOUND listId", ada.Refusal("deleteList", vars{"listId": wide}))
		assert.NotEqual(t, wide, ada.CreateList("near"), "a name may be used twice, but not an id")
		w.RequireClean()
	})
}

// listsWithEach returns, as JSON, the names of the viewer's lists that each user is on, oldest first.
func listsWithEach(viewer *harness.Client, users ...*harness.Client) string {
	var ids []string
	for _, u := range users {
		ids = append(ids, u.ID)
	}
	const query = "query($ids: [ID!]!) { nodes(ids: $ids) { ... on User { viewerLists { name } } } }"
	var each []string
	for _, user := range viewer.Must(query, vars{"ids": ids}).Array() {
		each = append(each, user.Get("viewerLists.@reverse.#.name").Raw)
	}
	return "[" + strings.Join(each, ",") + "]"
}

func TestACursorOfAListOutlivesItsMember(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, u := w.User("ada"), w.Users("u", 4)
	ada.CreateList("first", u[0], u[1])
	list := ada.CreateList("second", u...)
	const pages = "{ viewer { lists { members(first: 2, after: %q) { nodes { handle } pageInfo { endCursor } } } } }"
	cursor := ada.Mustf(pages, "").Get("lists.0.members.pageInfo.endCursor").Str
	ada.ToList("removeFromList", list, u[2])
	ada.ToList("addToList", list, u[2])
	assert.Equal(t, `[["u2","u1"],["u2","u1"]]`, ada.Mustf(pages, cursor).Get("lists.#.members.nodes.#.handle").Raw)
	assert.Equal(t, words("u3 u4 u2 u1"), ada.ListMembers(list))
}

func TestChoicesAreTheirOwnersAlone(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, member, moderator := w.User("ada"), w.User("member"), w.Moderator("mod")
	ada.FollowTags("run")
	ada.MuteWords("finale")
	list := ada.CreateList("mine", member, ada)
	own := member.CreateList("theirs")
	ada.Post("reported")
	member.ReportUser(ada, "x")

	const choices = "followedTags mutedWords lists { name } viewerLists { name }"
	const hidden = `{"followedTags":null,"mutedWords":null,"lists":null,"viewerLists":[]}`
	assert.JSONEq(t, `{"followedTags":["run"],"mutedWords":["finale"],"lists":[{"name":"mine"}],
		"viewerLists":[{"name":"mine"}]}`, ada.Mustf("{ user(id: %q) { %s } }", ada.ID, choices).Raw)
	for name, c := range map[string]*harness.Client{
		"a member": member, "a moderator": moderator, "a visitor": w.Visitor(), "the service token": w.Backend(),
	} {
		assert.JSONEq(t, hidden, c.Mustf("{ user(id: %q) { %s } }", ada.ID, choices).Raw, name)
		assert.Equal(t, "null", c.Mustf("{ node(id: %q) { id } }", list).Raw, name)
	}
	for _, staff := range []*harness.Client{moderator, w.Backend()} {
		assert.JSONEq(t, hidden,
			staff.Mustf("{ reports(kinds: [USER]) { nodes { user { %s } } } }", choices).Get("nodes.0.user").Raw)
	}
	assert.Equal(t, `[null,{"name":"mine"},{"name":"mine"}]`,
		ada.Mustf("{ nodes(ids: [%q, %q, %[2]q]) { ... on UserList { name } } }", own, list).Raw)

	for _, id := range []string{list, ident.ListID(999).Global(), member.ID, "x", ""} {
		for name, input := range map[string]vars{
			"updateList": {"name": "taken"}, "deleteList": {},
			"addToList": {"userId": moderator.ID}, "removeFromList": {"userId": member.ID},
		} {
			input["listId"] = id
			assert.Equal(t, "NOT_FOUND listId", member.Refusal(name, input), name)
			assert.Equal(t, "NOT_FOUND listId", moderator.Refusal(name, input), name)
		}
	}
	assert.Equal(t, []string{"mine 2 2"}, ownListsOf(ada))
}

func TestAnyoneWhoExistsCanBeOnAList(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada, u := w.User("ada"), w.Users("u", 6)
		u[0].SetPrivate(true)
		u[1].ToUsers("blockUser", ada)
		w.Suspend(u[2], 0)
		list := ada.CreateList("all", append(u, ada)...)
		ada.ToUsers("blockUser", u[3])
		assert.Equal(t, words("ada u6 u5 u4 u3 u2 u1"), ada.ListMembers(list))

		for _, leaver := range u[4:] {
			leaver.MustMutate("deleteAccount", vars{}, "")
		}
		ada.ToList("removeFromList", list, u[4])
		assert.Equal(t, 6, w.Count("list_members"))
		for range 2 {
			assert.Equal(t, []string{"all 5 5"}, ownListsOf(ada))
			assert.Equal(t, words("ada u4 u3 u2 u1"), ada.ListMembers(list))
			assert.Equal(t, "NOT_FOUND userId", ada.Refusal("addToList", vars{"listId": list, "userId": u[5].ID}))
			w.Erase()
		}
		assert.Equal(t, 5, w.Count("list_members"))
		ada.ToList("removeFromList", list, u[5])
		for _, name := range words("addToList removeFromList") {
			assert.Equal(t, "NOT_FOUND userId", ada.Refusal(name, vars{"listId": list, "userId": "x"}), name)
		}
		w.RequireClean()
	})
}

func TestNamesOfLists(t *testing.T) {
	ada := harness.RedisWorld(t).User("ada")
	list := ada.CreateList(harness.Emoji(100))
	for _, name := range []string{"", " ", "\u200b", "two\nlines", "\u202eright to left", harness.Emoji(101)} {
		assert.Equal(t, "INVALID name", ada.Refusal("createList", vars{"name": name}), name)
		assert.Equal(t, "INVALID name", ada.Refusal("updateList", vars{"listId": list, "name": name}), name)
	}
	assert.Equal(t, []string{harness.Emoji(100) + " 0 0"}, ownListsOf(ada))
}

func TestLimitOnLists(t *testing.T) {
	ada := harness.RedisWorld(t).User("ada")
	first := ada.CreateList("first")
	for i := range 46 {
		ada.CreateList(fmt.Sprint(i))
	}
	harness.Parallel(8, func(int) { ada.Refusal("createList", vars{"name": "racing"}) })
	assert.Len(t, ownListsOf(ada), 50)
	assert.Equal(t, "LIMIT_REACHED", ada.Refusal("createList", vars{"name": "more"}))
	ada.MustMutate("deleteList", vars{"listId": first}, "")
	ada.CreateList("more")
}

func TestLimitOnTheMembersOfAList(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, u := w.User("ada"), w.Users("u", 2)
	list := ada.CreateList("full")
	w.InsertUsers(999)
	w.SQL("INSERT INTO list_members (user_id, list_id, member_id, created_at) "+
		"SELECT ?, ?, id, 0 FROM users WHERE created_at = 0", ident.ParseUser(ada.ID), ident.ParseList(list))
	ada.ToList("addToList", list, u[0], u[0])
	assert.Equal(t, "LIMIT_REACHED userId", ada.Refusal("addToList", vars{"listId": list, "userId": u[1].ID}))
	ada.CreateList("other", u[1])

	u[0].MustMutate("deleteAccount", vars{}, "")
	ada.ToList("addToList", list, u[1])
	assert.Equal(t, []string{"other 1 1", "full 1000 1000"}, ownListsOf(ada), "a deleted member takes no room")

	assert.Zero(t, harness.Rise(w.Metrics.MemoryResets, func() {
		ada.MustMutate("deleteList", vars{"listId": list}, "")
	}), "the change log can name all the members")
	assert.Equal(t, 1, w.Count("list_members"))
}
