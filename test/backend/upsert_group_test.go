package backend_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
)

func groupItem(id string, private bool) vars {
	return vars{"externalId": id, "name": id, "isPrivate": private}
}

func roleItem(group, user, role string) vars {
	return vars{"groupExternalId": group, "userExternalId": user, "role": role}
}

func syncedGroup(c *harness.Client, externalID, fields string) gjson.Result {
	return c.Mustf("{ group(externalId: %q) { %s } }", externalID, fields)
}

func groupID(w *harness.World, externalID string) string {
	return syncedGroup(w.Visitor(), externalID, "id").Get("id").Str
}

func TestUpsertGroups(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		whole := vars{
			"externalId": "g", "name": "Club", "description": "d", "avatarUrl": "/a", "isPrivate": false,
			"metadata": vars{"city": 7},
		}
		stored := func() string {
			return syncedGroup(w.Visitor(), "g", "name description avatarUrl metadata isPrivate memberCount").
				Get("@values").Raw
		}
		assert.Equal(t, []string{"GROUP_CREATED >"}, w.EventsOf(func() { w.MustSync("upsertGroups", whole, whole) }))
		assert.Equal(t, `["Club","d","/a",{"city":7},false,0]`, stored())

		assert.Equal(t,
			[]string{
				"", "INVALID isPrivate", "INVALID name", "INVALID isPrivate", "INVALID externalId", "INVALID name",
				"INVALID metadata", "",
			},
			w.Refusals("upsertGroups",
				vars{"externalId": "g", "isPrivate": true, "metadata": nil, "avatarUrl": nil},
				vars{"externalId": "g", "isPrivate": false, "name": "Open"},
				vars{"externalId": "unnamed", "isPrivate": false},
				vars{"externalId": "undecided", "name": "x"},
				groupItem("", false),
				vars{"externalId": "g", "name": " "},
				vars{"externalId": "g", "metadata": vars{"long": harness.Emoji(3000)}},
				groupItem("G", false),
			))
		assert.Equal(t, `["Club","d",null,null,true,0]`, stored())
		assert.Equal(t, 2, w.Count("user_groups"))

		w.Backend().ToGroups("deleteGroup", groupID(w, "g"))
		for range 2 {
			assert.Equal(t, []string{"NOT_FOUND externalId"}, w.Refusals("upsertGroups", whole))
			assert.Equal(t, []string{"NOT_FOUND groupExternalId"},
				w.Refusals("setMemberships", roleItem("g", "u", "ADMIN")))
			assert.Equal(t, "null", syncedGroup(w.Visitor(), "g", "id").Raw)
			w.Erase()
		}
		w.RequireClean()
	})
}

func TestSetMemberships(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		w.MustSync("upsertGroups", groupItem("g", true))
		w.User("asker").Join(groupID(w, "g"))
		w.User("gone").MustMutate("deleteAccount", vars{}, "")
		items := []vars{
			roleItem("g", "ada", "ADMIN"), roleItem("g", "asker", "MEMBER"), roleItem("g", "eve", "BANNED"),
			roleItem("g", "unknown", "NONE"),
		}
		assert.ElementsMatch(t,
			[]string{"USER_CREATED >ada", "USER_CREATED >eve", "GROUP_JOINED >ada", "GROUP_JOINED >asker"},
			w.EventsOf(func() { w.MustSync("setMemberships", items...) }))
		assert.Empty(t, w.EventsOf(func() {
			results := w.Sync("setMemberships", "group { memberCount requestCount } user { externalId }", items...)
			assert.Equal(t, `[{"memberCount":2,"requestCount":0},{"externalId":"ada"}]`,
				results[0].Get("[group,user]").Raw)
			assert.Equal(t, "null", results[3].Get("user").Raw)

			assert.Equal(t,
				[]string{
					"NOT_FOUND groupExternalId", "INVALID groupExternalId", "INVALID userExternalId",
					"NOT_FOUND userExternalId", "INVALID userExternalId",
				},
				w.Refusals("setMemberships",
					roleItem("none", "new", "MEMBER"), roleItem("", "new", "MEMBER"), roleItem("g", "", "MEMBER"),
					roleItem("g", "gone", "MEMBER"), roleItem("g", "ada", "NONE")))
		}))

		// The items take effect in order, so the admin may go once another has been named.
		assert.Equal(t, []string{"INVALID userExternalId", "", "", "INVALID userExternalId", ""},
			w.Refusals("setMemberships",
				roleItem("g", "ada", "MEMBER"), roleItem("g", "eve", "ADMIN"), roleItem("g", "ada", "NONE"),
				roleItem("g", "eve", "NONE"), roleItem("g", "bob", "MEMBER")))
		members := syncedGroup(w.Backend(), "g", "members { totalCount nodes { externalId } }").Get("members")
		assert.Equal(t, `[3,["bob","eve","asker"]]`, members.Get("[totalCount,nodes.#.externalId]").Raw)
		w.RequireClean()
	})
}

func TestSyncOfGroupsHasLimits(t *testing.T) {
	w := harness.RedisWorld(t)
	names := harness.Countdown("g", 101, 1)
	groups := lists.Map(names, func(id string) vars { return groupItem(id, false) })
	roles := lists.Map(names, func(id string) vars { return roleItem(id, "ada", "MEMBER") })
	assert.Equal(t, "INVALID groups", w.Backend().Refusal("upsertGroups", vars{"groups": groups}))
	assert.Equal(t, "INVALID memberships", w.Backend().Refusal("setMemberships", vars{"memberships": roles}))
	w.MustSync("upsertGroups", groups[:100]...)
	w.MustSync("upsertGroups", groups[100])
	w.MustSync("setMemberships", roles[:99]...)
	assert.Equal(t, []string{"", "LIMIT_REACHED userExternalId", "", ""},
		w.Refusals("setMemberships", roles[99], roles[100], roleItem(names[0], "ada", "BANNED"), roles[100]))
	w.RequireClean()
}

func TestParallelSyncsOfGroupsStoreEachItemOnce(t *testing.T) {
	w := harness.RedisWorld(t)
	w.AddNode()
	w.MustSync("upsertUsers", vars{"externalId": "ada"}, vars{"externalId": "bob"})
	harness.Parallel(4, func(i int) {
		groups := []vars{groupItem("a", false), groupItem("b", false)}
		roles := []vars{roleItem("a", "ada", "ADMIN"), roleItem("b", "bob", "ADMIN"), roleItem("b", "ada", "MEMBER")}
		if i >= 2 {
			slices.Reverse(groups)
			slices.Reverse(roles)
		}
		w.Nodes[i%2].MustSync("upsertGroups", groups...)
		w.Nodes[i%2].MustSync("setMemberships", roles...)
	})
	events, _ := w.EventsAfter("", 100, "GROUP_CREATED", "GROUP_JOINED")
	assert.Equal(t, []int{2, 3, 5}, []int{w.Count("user_groups"), w.Count("memberships"), len(events)})
	w.RequireClean()
}

func TestUpsertBlogsWithAudiencesAndGroups(t *testing.T) {
	w := harness.RedisWorld(t)
	w.MustSync("upsertGroups", groupItem("open", false), groupItem("other", false), groupItem("closed", true))
	ada := w.User("ada")
	sharing := func(id string) string {
		blog := gjson.Parse(ada.Synced(id, "audience whoCanComment groups { name }"))
		return fmt.Sprint(blog.Get("audience"), blog.Get("whoCanComment"), harness.Texts(blog.Get("groups.#.name")))
	}
	const groups = "groupExternalIds"
	items := []vars{
		harness.BlogItem("plain", "ada"),
		harness.BlogItem("friends", "ada", "audience", "MUTUALS", "whoCanComment", "FOLLOWED"),
		harness.BlogItem("posted", "ada", groups, words("other open other")),
		harness.BlogItem("confined", "ada", groups, words("closed")),
	}
	w.MustSync("upsertBlogs", items...)
	assert.Empty(t, w.EventsOf(func() {
		w.MustSync("upsertBlogs", items...)
		w.MustSync("upsertBlogs", harness.BlogItem("friends", "ada"), harness.BlogItem("posted", "ada"))
		assert.Equal(t,
			[]string{"NOT_FOUND " + groups, "INVALID " + groups, "INVALID audience", "INVALID " + groups},
			w.Refusals("upsertBlogs",
				harness.BlogItem("new", "bob", groups, words("open none")),
				harness.BlogItem("plain", "ada", groups, words("1 2 3 4 5 6")),
				harness.BlogItem("confined", "ada", "audience", "FOLLOWERS", "content", "edited"),
				harness.BlogItem("confined", "ada", groups, words("closed open"))))
	}))
	assert.Equal(t,
		[]string{"EVERYONE ANYONE []", "MUTUALS FOLLOWED []", "NOBODY ANYONE [other open]", "NOBODY ANYONE [closed]"},
		lists.Map(words("plain friends posted confined"), sharing))
	assert.Equal(t, words("posted"), w.Visitor().GroupBlogs(groupID(w, "open")))

	w.Backend().TakeOut(groupID(w, "open"), gjson.Get(ada.Synced("posted", "id"), "id").Str)
	assert.Empty(t, w.EventsOf(func() { w.MustSync("upsertBlogs", items[2]) }), "the group that took it out is skipped")
	assert.Equal(t, []string{"BLOG_UPDATED >ada posted"}, w.EventsOf(func() {
		w.MustSync("upsertBlogs", harness.BlogItem("posted", "ada", groups, []string{}, "audience", "FOLLOWERS"))
	}))
	assert.Equal(t, "FOLLOWERS ANYONE []", sharing("posted"))
	assert.Equal(t, `{"editedAt":null}`, ada.Synced("posted", "editedAt"))
	w.RequireClean()
}

func TestEventsOfOneGroupComeInOrder(t *testing.T) {
	w := harness.RedisWorld(t)
	users := w.Users("u", 3)
	_, cursor := w.EventsAfter("", 100)
	w.MustSync("upsertGroups", groupItem("g", false))
	id := groupID(w, "g")
	for _, u := range slices.Backward(users) {
		w.Advance(-time.Second) // Only a shared lane can keep the order now.
		u.Join(id)
	}
	users[1].ToGroups("leaveGroup", id)
	users[0].MustMutate("reportGroup", vars{"groupId": id, "reason": "x"}, "")
	page := func() gjson.Result {
		return w.Backend().Mustf(`{ events(after: %q) { events {
			type actor { externalId } user { externalId } group { nodeId externalId node { id } } } } }`, cursor)
	}
	assert.Equal(t, id, page().Get("events.0.group.node.id").Str)
	w.Backend().ToGroups("deleteGroup", id)

	events := page().Get("events").Array()
	assert.Equal(t,
		[]string{
			"GROUP_CREATED >", "GROUP_JOINED u3>u3", "GROUP_JOINED u2>u2", "GROUP_JOINED u1>u1", "GROUP_LEFT u2>u2",
			"REPORT_CREATED u1>", "GROUP_DELETED >",
		},
		lists.Map(events, harness.DescribeEvent))
	for _, e := range events {
		assert.Equal(t, `["`+id+`","g",null]`, e.Get("group.@values").Raw)
	}
}
