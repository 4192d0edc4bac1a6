package model_test

import (
	"slices"

	"fanline/internal/domain/clock"
)

// This is the model's part about groups and the roles in them.

// These callers are none of the simulation's people. They run every group, and have no role in any.
const (
	moderator    = -2
	serviceToken = -3
)

type modelGroup struct {
	id, externalID, name string
	private, deleted     bool
	roles                map[int]string
	since                map[int]clock.Millis // when each user joined, asked or was banned
	tookOut              map[*modelBlog]bool
}

func newGroup(name string, private bool) *modelGroup {
	return &modelGroup{
		name: name, private: private,
		roles: map[int]string{}, since: map[int]clock.Millis{}, tookOut: map[*modelBlog]bool{},
	}
}

func isMembership(role string) bool { return role == "ADMIN" || role == "MEMBER" }

func (g *modelGroup) has(user int) bool { return !g.deleted && isMembership(g.roles[user]) }

func (g *modelGroup) isRunBy(user int) bool {
	return user == moderator || user == serviceToken || g.roles[user] == "ADMIN"
}

// isOpenTo reports whether a viewer may see the group's blogs and members.
func (g *modelGroup) isOpenTo(viewer int) bool {
	return !g.deleted && (!g.private || g.has(viewer) || g.isRunBy(viewer))
}

// holds reports whether a user has a role. The empty role stands for admins and members together.
func (g *modelGroup) holds(user int, role string) bool {
	return role == "" && g.has(user) || role != "" && !g.deleted && g.roles[user] == role
}

func (g *modelGroup) holders(role string) (users []int) {
	for user := range g.roles {
		if g.holds(user, role) {
			users = append(users, user)
		}
	}
	slices.Sort(users)
	return users
}

// shownHolders is Group.members, in no order.
func (g *modelGroup) shownHolders(viewer int, role string) []int {
	if !g.isOpenTo(viewer) || (role == "REQUESTED" || role == "BANNED") && !g.isRunBy(viewer) {
		return nil
	}
	return g.holders(role)
}

// needs reports whether a user is the last admin of a group that has other members.
func (g *modelGroup) needs(user int) bool {
	return slices.Equal(g.holders("ADMIN"), []int{user}) && len(g.holders("MEMBER")) > 0
}

func (m *model) setRole(g *modelGroup, user int, role string) {
	if old := g.roles[user]; old != role && (!isMembership(old) || !isMembership(role)) {
		g.since[user] = m.time()
	}
	if g.roles[user] = role; role == "NONE" {
		delete(g.roles, user)
	}
}

// refusalsOfRunning returns what stands against any act that needs an admin.
func (g *modelGroup) refusalsOfRunning(caller int) (against refusals) {
	against.add(g.deleted, "NOT_FOUND")
	against.add(!g.deleted && !g.isRunBy(caller), "NOT_ALLOWED")
	return against
}

func (g *modelGroup) refusalsOfRole(caller, user int, role string) refusals {
	against := g.refusalsOfRunning(caller)
	if against == nil {
		hasAsked := g.has(user) || g.roles[user] == "REQUESTED"
		against.add(isMembership(role) && !hasAsked && caller != serviceToken, "NOT_ALLOWED")
		against.add(role != "ADMIN" && g.needs(user), "INVALID")
	}
	return against
}

// groupBlogs is Group.blogs. It differs from the group's feed in that a block hides nothing from an admin.
func (m *model) groupBlogs(viewer int, g *modelGroup) []*modelBlog {
	return m.newestFirst(func(b *modelBlog) bool {
		isLive := !b.deleted && !b.takenDown && !m.suspended(b.author)
		return b.isIn(g) && g.isOpenTo(viewer) && isLive && !m.shuns(viewer, b) &&
			(g.isRunBy(viewer) || !m.blocked(viewer, b.author))
	})
}

func (m *model) liveGroups() []*modelGroup {
	return slices.DeleteFunc(slices.Clone(m.groups), func(g *modelGroup) bool { return g.deleted })
}
