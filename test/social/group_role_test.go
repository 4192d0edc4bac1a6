package social_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
)

func refusalOfRole(by *harness.Client, group, role string, u *harness.Client) string {
	return by.Refusal("setGroupRole", vars{"groupId": group, "userId": u.ID, "role": role})
}

// withRole returns the handles in one list of a group's members, and requires that its totalCount agrees.
func withRole(c *harness.Client, group, role string) []string {
	handles := c.Walk(fmt.Sprintf("group(id: %q) { members(role: %s,", group, role), "handle", 2)
	total := c.Mustf("{ group(id: %q) { members(role: %s) { totalCount } } }", group, role).Get("members.totalCount")
	require.EqualValues(c.T, len(handles), total.Int(), role)
	return handles
}

func TestEveryChangeOfRoleByAnAdmin(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		admin, u := w.User("admin"), w.User("u")
		group := admin.CreateGroup("club", true)
		// Each cell is the outcome for ADMIN, MEMBER, BANNED and NONE in turn: an event, a refusal, or "-" for neither.
		for from, outcomes := range map[string]string{
			"NONE":      "NOT_ALLOWED NOT_ALLOWED - -",
			"BANNED":    "NOT_ALLOWED NOT_ALLOWED - -",
			"REQUESTED": "GROUP_JOINED GROUP_JOINED - -",
			"MEMBER":    "- - GROUP_LEFT GROUP_LEFT",
			"ADMIN":     "- - GROUP_LEFT GROUP_LEFT",
		} {
			for i, to := range words("ADMIN MEMBER BANNED NONE") {
				name, outcome := from+" to "+to, words(outcomes)[i]
				w.Backend().SetRole(group, strings.Replace(from, "REQUESTED", "NONE", 1), u)
				if from == "REQUESTED" {
					u.Join(group)
				}
				var refusal string
				events := w.EventsOf(func() { refusal = refusalOfRole(admin, group, to, u) })

				wantRole, wantRefusal, wantEvents := to, "", []string{}
				if outcome == "NOT_ALLOWED" {
					wantRole, wantRefusal = from, "NOT_ALLOWED userId"
				} else if outcome != "-" {
					wantEvents = []string{outcome + " admin>u"}
				}
				assert.Equal(t, wantRefusal, refusal, name)
				assert.Equal(t, wantEvents, events, name)
				assert.Equal(t, strings.TrimPrefix(wantRole, "NONE"), u.SeesGroup(group, "viewerRole"), name)
				wantCounts := "1 0"
				if wantRole == "ADMIN" || wantRole == "MEMBER" {
					wantCounts = "2 0"
				}
				assert.Equal(t, wantCounts, admin.SeesGroup(group, "memberCount requestCount"), name)
			}
		}
		w.RequireClean()
	})
}

func TestJoiningAndLeavingAGroup(t *testing.T) {
	w := harness.RedisWorld(t)
	admin, u := w.User("admin"), w.User("u")
	open, closed := admin.CreateGroup("open", false), admin.CreateGroup("closed", true)
	do := func(name, group string) string {
		payload := u.MustMutate(name, vars{"groupId": group}, "group { viewerRole memberCount } user { handle }")
		return strings.Join(harness.Texts(payload.Get("[user.handle,group.viewerRole,group.memberCount]")), " ")
	}
	events := w.EventsOf(func() {
		for range 2 {
			assert.Equal(t, "u MEMBER 2", do("joinGroup", open))
			assert.Equal(t, "u REQUESTED 1", do("joinGroup", closed))
		}
		assert.Equal(t, "1", admin.SeesGroup(closed, "requestCount"))
		for range 2 {
			assert.Equal(t, "u  1", do("leaveGroup", open))
			assert.Equal(t, "u  1", do("leaveGroup", closed))
		}
	})
	assert.ElementsMatch(t, []string{"GROUP_JOINED u>u", "GROUP_JOIN_REQUESTED u>u", "GROUP_LEFT u>u"}, events)
	assert.Equal(t, "0", admin.SeesGroup(closed, "requestCount"))

	admin.SetRole(open, "BANNED", u)
	assert.Equal(t, "u BANNED 1", do("leaveGroup", open))
	assert.Equal(t, "NOT_ALLOWED groupId", u.Refusal("joinGroup", vars{"groupId": open}))
	admin.SetRole(open, "NONE", u)
	assert.Equal(t, "u MEMBER 2", do("joinGroup", open))
	admin.Join(open)
	assert.Equal(t, "ADMIN", admin.SeesGroup(open, "viewerRole"), "joining again does not demote")
}

func TestWhoMayManageAGroup(t *testing.T) {
	w := harness.RedisWorld(t)
	admin, member, stranger, mod := w.User("admin"), w.User("member"), w.User("stranger"), w.Moderator("mod")
	for name, c := range map[string]struct {
		client *harness.Client
		want   string
	}{
		"admin": {admin, ""}, "moderator": {mod, ""}, "backend": {w.Backend(), ""},
		"member": {member, "NOT_ALLOWED groupId"}, "stranger": {stranger, "NOT_ALLOWED groupId"},
	} {
		group := admin.CreateGroup("club", true)
		w.Backend().SetRole(group, "MEMBER", member)
		blog := member.PostFor("", "post", group)
		stranger.Join(group)

		count, requesters := "", []string(nil)
		if c.want == "" {
			count, requesters = "1", words("stranger")
			assert.Equal(t, words("post"), c.client.GroupBlogs(group), name)
			assert.Equal(t, words("member admin"), c.client.Members(group), name)
		}
		assert.Equal(t, count, c.client.SeesGroup(group, "requestCount"), name)
		assert.Equal(t, requesters, withRole(c.client, group, "REQUESTED"), name)
		assert.Equal(t, c.want, refusalOfRole(c.client, group, "MEMBER", stranger), name)
		assert.Equal(t, c.want, c.client.Refusal("updateGroup", vars{"groupId": group, "name": "new"}), name)
		assert.Equal(t, c.want, c.client.Refusal("removeBlogFromGroup", vars{"groupId": group, "blogId": blog}), name)
		assert.Equal(t, c.want, c.client.Refusal("deleteGroup", vars{"groupId": group}), name)
		if c.want != "" {
			assert.Equal(t, "club 2", admin.SeesGroup(group, "name memberCount"), name)
			assert.Equal(t, words("post"), admin.GroupBlogs(group), name)
		}
	}
}

func TestOnlyTheServiceTokenAddsSomeoneWhoHasNotAsked(t *testing.T) {
	w := harness.RedisWorld(t)
	admin, mod, u := w.SignUp("admin"), w.Moderator("mod"), w.User("u")
	group := admin.CreateGroup("club", false)
	assert.Equal(t, "NOT_ALLOWED userId", refusalOfRole(admin, group, "MEMBER", u))
	assert.Equal(t, "NOT_ALLOWED userId", refusalOfRole(mod, group, "ADMIN", u))
	assert.Equal(t, "NOT_ALLOWED groupId", refusalOfRole(w.ActingAs("u"), group, "MEMBER", u),
		"acting as a user, it has that user's rights")
	assert.Empty(t, refusalOfRole(w.Backend(), group, "ADMIN", u))
	assert.Equal(t, "NOT_ALLOWED userId", refusalOfRole(w.ActingAs("u"), group, "MEMBER", mod))
	assert.Equal(t, "NOT_FOUND userId", refusalOfRole(admin, group, "BANNED", &harness.Client{ID: group}))
}

func TestGroupKeepsItsLastAdminWhileItHasMembers(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		admin, second, member, asker := w.User("admin"), w.User("second"), w.User("member"), w.User("asker")
		group := admin.CreateGroup("club", true)
		w.Backend().SetRole(group, "ADMIN", second)
		w.Backend().SetRole(group, "MEMBER", member)
		asker.Join(group)
		second.MustMutate("deleteAccount", vars{}, "")
		w.Suspend(member, 0)

		assert.Equal(t, "INVALID groupId", admin.Refusal("leaveGroup", vars{"groupId": group}))
		for _, role := range words("MEMBER BANNED NONE") {
			assert.Equal(t, "INVALID userId", refusalOfRole(admin, group, role, admin))
			assert.Equal(t, "INVALID userId", refusalOfRole(w.Backend(), group, role, admin))
		}
		member.MustMutate("deleteAccount", vars{}, "")
		admin.ToGroups("leaveGroup", group)
		w.Erase()
		assert.Equal(t, "0 1", w.Backend().SeesGroup(group, "memberCount requestCount"))
		w.Moderator("mod").SetRole(group, "ADMIN", asker)
		assert.Equal(t, "ADMIN 1 0", asker.SeesGroup(group, "viewerRole memberCount requestCount"))
		w.RequireClean()
	})
}

func TestListsOfMembersAndOfJoinedGroups(t *testing.T) {
	w := harness.RedisWorld(t)
	admin, users := w.User("admin"), w.Users("u", 6)
	group := admin.CreateGroup("club", true)
	for _, u := range users {
		u.Join(group)
	}
	assert.Equal(t, words("u6 u5 u4 u3 u2 u1"), withRole(admin, group, "REQUESTED"))
	admin.SetRole(group, "MEMBER", users[3], users[0], users[2], users[1])
	w.Advance(time.Second)
	admin.SetRole(group, "ADMIN", users[0])
	admin.SetRole(group, "BANNED", users[4])

	assert.Equal(t, words("u2 u3 u1 u4 admin"), withRole(users[1], group, "null"), "by approval, not by promotion")
	assert.Equal(t, words("u1 admin"), withRole(users[1], group, "ADMIN"))
	assert.Equal(t, words("u2 u3 u4"), withRole(users[1], group, "MEMBER"))
	assert.Equal(t, words("u5"), withRole(admin, group, "BANNED"))
	assert.Empty(t, withRole(users[1], group, "BANNED"))
	for _, outsider := range []*harness.Client{users[4], users[5], w.Visitor()} {
		assert.Empty(t, withRole(outsider, group, "null"))
		assert.Empty(t, withRole(outsider, group, "ADMIN"))
		assert.Equal(t, "club 5", outsider.SeesGroup(group, "name memberCount"))
	}

	u := users[4]
	joined := func(role string) []string { return u.Walk("joinedGroups(role: "+role+",", "name", 2) }
	ids := lists.Map(words("a b c d e"), func(name string) string { return admin.CreateGroup(name, name == "e") })
	u.Join(ids[1], ids[0])
	u.CreateGroup("own", false)
	u.Join(ids[2:]...)
	admin.ToGroups("deleteGroup", ids[2])
	assert.Equal(t, words("d own a b"), joined("null"))
	assert.Equal(t, words("own"), joined("ADMIN"))
	assert.Equal(t, words("d a b"), joined("MEMBER"))
	assert.Equal(t, words("e"), joined("REQUESTED"))
	assert.Equal(t, words("club"), joined("BANNED"))
}

func TestLimitsOnAUsersGroups(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, bob := w.User("ada"), w.User("bob")
	var own, others []string
	for range 50 {
		own, others = append(own, ada.CreateGroup("own", false)), append(others, bob.CreateGroup("other", true))
	}
	create := func() string { return ada.Refusal("createGroup", vars{"name": "more"}) }
	assert.Equal(t, "LIMIT_REACHED", create())
	ada.Join(others...)

	last := w.User("eve").CreateGroup("last", false)
	assert.Equal(t, "LIMIT_REACHED groupId", ada.Refusal("joinGroup", vars{"groupId": last}))
	assert.Equal(t, "LIMIT_REACHED userId", refusalOfRole(w.Backend(), last, "MEMBER", ada))
	bob.SetRole(others[0], "MEMBER", ada) // The request counted already.

	ada.ToGroups("deleteGroup", own[0]) // It frees a place before the erasure has run.
	ada.Join(last)
	assert.Equal(t, "LIMIT_REACHED", create(), "the creator would be in too many")
	assert.Equal(t, 100, w.Count("user_groups WHERE NOT deleted"))
	bob.SetRole(others[0], "BANNED", ada)
	assert.Empty(t, create())
	w.RequireClean()
}
