package model_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"fanline/test/harness"
)

// These are the simulation's actions of a backend.

func (s *simulation) someTag(t *rapid.T) string { return fmt.Sprint(s.prefix, "tag", evenly(t, 2)) }

// upsertBlogs sends a few items together. Most are new blogs, often backdated, and the others edit one.
func (s *simulation) upsertBlogs(t *rapid.T) {
	var (
		items []vars
		blogs []*modelBlog
		want  []refusals
	)
	for range 1 + evenly(t, 3) {
		b, change := s.preferUpserted(t), oneOf(t, sharing{}, s.syncedSharing(t), s.syncedSharing(t))
		isNew := b == nil
		if isNew {
			b = s.newSyncedBlog(t)
		}
		content, tag, against := b.content+"u", s.someTag(t), b.refusalsOfUpsert(change)
		item := harness.BlogItem(b.externalID, s.people[b.author].ActAs,
			"content", content, "tags", []string{tag}, "createdAt", b.at.Time())
		items = append(items, change.addTo(item, "groupExternalIds", externalGroupID))
		if blogs, want = append(blogs, b), append(want, against); against != nil {
			continue
		}
		if b.content, b.tag = content, tag; isNew {
			b.shareAtFirst(change)
			s.blogs = append(s.blogs, b)
		} else {
			b.share(change)
		}
	}
	for i, result := range s.writer.Sync("upsertBlogs", "blog { id }", items...) {
		if want[i].allow(t, harness.RefusalIn(result)) {
			blogs[i].id = result.Get("blog.id").Str
		}
	}
}

func (s *simulation) newSyncedBlog(t *rapid.T) *modelBlog {
	name := fmt.Sprint("b", len(s.blogs))
	b := newBlog(s.anyone(t), name, s.Clock().Add(-oneOf(t, 0, time.Millisecond, time.Hour, 100*time.Hour)))
	b.externalID = s.prefix + name
	if len(s.blogs) > 0 && evenly(t, 3) == 0 {
		b.at = min(s.someBlog(t).at, s.Clock()) // It ties with an older blog.
	}
	return b
}

// syncedSharing has only groups that a backend can name.
func (s *simulation) syncedSharing(t *rapid.T) sharing {
	c := s.someSharing(t, (*modelGroup).isSynced)
	c.groups = slices.DeleteFunc(c.groups, func(g *modelGroup) bool { return g.externalID == "" })
	return c
}

// preferUpserted sometimes draws a blog that has an external id, and otherwise returns nil.
func (s *simulation) preferUpserted(t *rapid.T) *modelBlog {
	if len(s.blogs) > 0 {
		if b := s.someBlog(t); b.externalID != "" && evenly(t, 2) == 0 {
			return b
		}
	}
	return nil
}

func (s *simulation) setFollows(t *rapid.T) {
	var (
		items []vars
		want  []string
	)
	for range 1 + evenly(t, 4) {
		a, b := s.twoPeople(t)
		following, refusal := evenly(t, 3) > 0, ""
		switch {
		case !following:
			s.unfollow(a, b)
		case s.blocked(a, b):
			refusal = "BLOCKED followeeExternalId"
		default:
			s.startFollow(a, b)
		}
		items, want = append(items, harness.FollowItem(s.people[a].ActAs, s.people[b].ActAs, following)), append(want,
			refusal)
	}
	require.Equal(t, want, s.writer.Refusals("setFollows", items...))
}

func externalGroupID(g *modelGroup) string { return g.externalID }

func (g *modelGroup) isSynced() bool { return g.externalID != "" && !g.deleted }

// someSyncedGroup is now and then a deleted one.
func (s *simulation) someSyncedGroup(t *rapid.T) *modelGroup {
	named := slices.DeleteFunc(slices.Clone(s.groups), func(g *modelGroup) bool { return g.externalID == "" })
	return mostly(t, named, (*modelGroup).isSynced)
}

// syncGroup creates a group that has no admin, and gives a few people a role in it.
func (s *simulation) syncGroup(t *rapid.T, private bool) {
	g := newGroup(fmt.Sprint("g", len(s.groups)), private)
	g.externalID = s.prefix + g.name
	item := vars{"externalId": g.externalID, "name": g.name, "isPrivate": private}
	g.id, s.groups = s.writer.Sync("upsertGroups", "group { id }", item)[0].Get("group.id").Str, append(s.groups, g)
	s.setMemberships(t, g, s.anyone(t), s.anyone(t), s.anyone(t))
}

// upsertGroup renames a group, and may try to change its privacy.
func (s *simulation) upsertGroup(t *rapid.T) {
	g := s.someSyncedGroup(t)
	name, private := g.name+"u", g.private != (evenly(t, 2) == 0)
	var against refusals
	against.add(g.deleted, "NOT_FOUND externalId")
	against.add(g.private && !private, "INVALID isPrivate")
	s.aroundGroup(t, g, s.anyone(t), func() {
		item := vars{"externalId": g.externalID, "name": name, "isPrivate": private}
		if against.allow(t, s.writer.Refusals("upsertGroups", item)[0]) {
			g.name, g.private = name, private
		}
	})
}

func (s *simulation) syncRoles(t *rapid.T) {
	g, user := s.someSyncedGroup(t), s.anyone(t)
	s.aroundGroup(t, g, user, func() { s.setMemberships(t, g, user, s.anyone(t), s.anyone(t)) })
}

// setMemberships gives each user some role in one call, whose items take effect in order.
func (s *simulation) setMemberships(t *rapid.T, g *modelGroup, users ...int) {
	var (
		items []vars
		want  []refusals
	)
	for _, user := range users {
		role := oneOf(t, "MEMBER", someRole(t), someRole(t))
		against := g.refusalsOfRole(serviceToken, user, role)
		if want = append(want, against); against == nil {
			s.setRole(g, user, role)
		}
		items = append(items,
			vars{"groupExternalId": g.externalID, "userExternalId": s.people[user].ActAs, "role": role})
	}
	for i, refusal := range s.writer.Refusals("setMemberships", items...) {
		want[i].allow(t, refusal)
	}
}

func (s *simulation) checkTag(t *rapid.T) {
	viewer, tag := s.someone(t), s.someTag(t)
	require.Equal(t, contents(s.tagged(viewer, tag)), s.reading(t, viewer).Tagged(tag))
}
