package model_test

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"fanline/test/harness"
)

// These are the simulation's actions on groups.

// someGroup is now and then a deleted one.
func (s *simulation) someGroup(t *rapid.T) *modelGroup {
	return mostly(t, s.groups, func(g *modelGroup) bool { return !g.deleted })
}

// someCaller draws who tries to run a group. Most often that is one of its admins.
func (s *simulation) someCaller(t *rapid.T, g *modelGroup) int {
	admins := slices.DeleteFunc(g.holders("ADMIN"), s.suspended)
	if len(admins) > 0 && evenly(t, 2) == 0 {
		return oneOf(t, admins...)
	}
	return oneOf(t, moderator, serviceToken, s.someone(t))
}

// foundGroup creates a group, which most people ask to join.
func (s *simulation) foundGroup(t *rapid.T, private bool) {
	founder, g := s.someone(t), newGroup(fmt.Sprint("g", len(s.groups)), private)
	input := vars{"name": g.name, "isPrivate": private}
	g.id = s.as(founder).MustMutate("createGroup", input, "group { id }").Get("group.id").Str
	s.groups = append(s.groups, g)
	s.setRole(g, founder, "ADMIN")
	for range 3 {
		user := s.someone(t)
		if s.joinAs(t, g, user); g.roles[user] == "REQUESTED" && evenly(t, 3) > 0 {
			s.setRoleAs(t, g, founder, user, "MEMBER")
		}
	}
}

// replaceGroup tries to delete a group, and then makes another.
// Groups stay so few that each has several members and blogs.
func (s *simulation) replaceGroup(t *rapid.T) {
	g := oneOf(t, s.liveGroups()...)
	caller := s.someCaller(t, g)
	s.aroundGroup(t, g, s.anyone(t), func() {
		if g.refusalsOfRunning(caller).allow(t, s.as(caller).Refusal("deleteGroup", vars{"groupId": g.id})) {
			g.deleted = true
		}
	})
	switch private := evenly(t, 3) == 0; {
	case !g.deleted:
	case g.externalID != "":
		s.syncGroup(t, private)
	default:
		s.foundGroup(t, private)
	}
}

func (s *simulation) toggleGroupPrivacy(t *rapid.T) {
	g := s.someGroup(t)
	caller := s.someCaller(t, g)
	against := g.refusalsOfRunning(caller)
	against.add(against == nil && g.private, "INVALID isPrivate")
	s.aroundGroup(t, g, s.anyone(t), func() {
		if against.allow(t, s.as(caller).Refusal("updateGroup", vars{"groupId": g.id, "isPrivate": !g.private})) {
			g.private = true
		}
	})
}

func (s *simulation) join(t *rapid.T) {
	g, user := s.someGroup(t), s.someone(t)
	s.aroundGroup(t, g, user, func() { s.joinAs(t, g, user) })
}

func (s *simulation) joinAs(t *rapid.T, g *modelGroup, user int) {
	var against refusals
	against.add(g.deleted, "NOT_FOUND groupId")
	against.add(g.holds(user, "BANNED"), "NOT_ALLOWED groupId")
	if against.allow(t, s.as(user).Refusal("joinGroup", vars{"groupId": g.id})) && g.roles[user] == "" {
		s.setRole(g, user, map[bool]string{false: "MEMBER", true: "REQUESTED"}[g.private])
	}
}

func (s *simulation) leave(t *rapid.T) {
	g, user := s.someGroup(t), s.someone(t)
	var against refusals
	against.add(g.deleted, "NOT_FOUND groupId")
	against.add(g.needs(user), "INVALID groupId")
	s.aroundGroup(t, g, user, func() {
		if against.allow(t, s.as(user).Refusal("leaveGroup", vars{"groupId": g.id})) && g.roles[user] != "BANNED" {
			s.setRole(g, user, "NONE")
		}
	})
}

func someRole(t *rapid.T) string { return oneOf(t, "ADMIN", "MEMBER", "MEMBER", "BANNED", "NONE") }

// changeRoles gives one user a few roles in a row, so that a short history has many of the transitions.
func (s *simulation) changeRoles(t *rapid.T) {
	g, user := s.someGroup(t), s.anyone(t)
	s.aroundGroup(t, g, user, func() {
		for range 1 + evenly(t, 4) {
			if g.roles[user] == "" && !s.suspended(user) && evenly(t, 2) == 0 {
				s.joinAs(t, g, user)
			}
			s.setRoleAs(t, g, s.someCaller(t, g), user, someRole(t))
		}
	})
}

func (s *simulation) setRoleAs(t *rapid.T, g *modelGroup, caller, user int, role string) {
	refusal := s.as(caller).Refusal("setGroupRole", vars{"groupId": g.id, "userId": s.people[user].ID, "role": role})
	if g.refusalsOfRole(caller, user, role).allow(t, refusal) {
		s.setRole(g, user, role)
	}
}

// removeFromGroup tries to take a blog out of a group. Its author often tries to put it back.
func (s *simulation) removeFromGroup(t *rapid.T) {
	s.someBlog(t) // There has to be one.
	b := mostly(t, s.blogs, func(b *modelBlog) bool { return len(b.shownGroups(b.author)) > 0 })
	g := mostly(t, s.groups, func(g *modelGroup) bool { return b.isIn(g) || g.tookOut[b] })
	caller := s.someCaller(t, g)
	against := g.refusalsOfRunning(caller)
	against.add(against == nil && (b.deleted || !b.isIn(g) && !g.tookOut[b]), "NOT_FOUND blogId")
	s.aroundGroup(t, g, s.anyone(t), func() {
		if against.allow(t, s.as(caller).Refusal("removeBlogFromGroup", vars{"groupId": g.id, "blogId": b.id})) {
			g.tookOut[b] = true
			b.groups = slices.DeleteFunc(b.groups, func(other *modelGroup) bool { return other == g })
		}
		if evenly(t, 2) == 0 {
			s.changeSharing(t, b, sharing{groups: append(b.shownGroups(b.author), g)})
		}
	})
}

// aroundGroup makes a change between two reads of what it may change for a user.
func (s *simulation) aroundGroup(t *rapid.T, g *modelGroup, user int, change func()) {
	f := oneOf(t, harness.FeedFilter{Groups: true}, harness.FeedFilter{GroupID: g.id})
	s.around(func() {
		if !s.suspended(user) {
			s.checkTop(t, user, f)
			s.checkRole(t, user, g)
		}
	}, change)
}
