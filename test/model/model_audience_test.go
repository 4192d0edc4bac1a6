package model_test

import (
	"cmp"
	"slices"
)

// This is the model's part about whom a blog is shared with, and who may comment on it.

// sharing is what an author chooses for a blog. In a change, an empty string or a nil list keeps the old value.
type sharing struct {
	audience, commenters string
	groups               []*modelGroup
}

// share applies a change that was not refused.
func (b *modelBlog) share(change sharing) {
	b.audience, b.commenters = cmp.Or(change.audience, b.audience), cmp.Or(change.commenters, b.commenters)
	if change.groups != nil {
		b.groups = nil
	}
	for _, g := range change.groups {
		if !b.isIn(g) && !g.tookOut[b] {
			b.groups = append(b.groups, g)
		}
	}
}

// shareAtFirst applies what a blog is created with.
func (b *modelBlog) shareAtFirst(choice sharing) {
	if len(choice.groups) > 0 {
		b.audience = "NOBODY"
	}
	b.share(choice)
	b.confined = b.audience == "NOBODY" && slices.ContainsFunc(b.groups, func(g *modelGroup) bool { return g.private })
}

func (b *modelBlog) isIn(g *modelGroup) bool { return !g.deleted && slices.Contains(b.groups, g) }

// refusalsOf returns what stands against the author's change to a blog, which may be a new one.
func (b *modelBlog) refusalsOf(change sharing) (against refusals) {
	against.add(b.deleted, "NOT_FOUND blogId")
	against.add(b.isWidenedBy(change), "INVALID audience")
	for _, g := range change.groups {
		against.add(g.deleted, "NOT_FOUND groupIds")
		against.add(!b.isIn(g) && (!g.has(b.author) || g.tookOut[b]), "NOT_ALLOWED groupIds")
		against.add(!b.isIn(g) && b.confined, "INVALID groupIds")
	}
	return against
}

// refusalsOfUpsert is refusalsOf for a backend, which needs no membership and skips groups that took the blog out.
func (b *modelBlog) refusalsOfUpsert(change sharing) (against refusals) {
	against.add(b.deleted, "NOT_FOUND externalId")
	against.add(b.isWidenedBy(change), "INVALID audience")
	for _, g := range change.groups {
		against.add(g.deleted, "NOT_FOUND groupExternalIds")
		against.add(!b.isIn(g) && !g.tookOut[b] && b.confined, "INVALID groupExternalIds")
	}
	return against
}

// isWidenedBy reports whether a change would give a confined blog an audience.
func (b *modelBlog) isWidenedBy(change sharing) bool {
	return b.confined && cmp.Or(change.audience, b.audience) != "NOBODY"
}

func (m *model) inAudience(viewer int, b *modelBlog) bool {
	follows, isFollowed := m.follows[[2]int{viewer, b.author}], m.follows[[2]int{b.author, viewer}]
	return viewer == b.author ||
		b.audience == "EVERYONE" && m.admits(b.author, viewer) ||
		b.audience == "FOLLOWERS" && follows ||
		b.audience == "MUTUALS" && follows && isFollowed
}

// groupsOpenTo returns those of a blog's groups through which a viewer may read it.
func (b *modelBlog) groupsOpenTo(viewer int) []*modelGroup {
	return slices.DeleteFunc(slices.Clone(b.groups), func(g *modelGroup) bool { return !g.isOpenTo(viewer) })
}

// shownGroups is Blog.groups.
func (b *modelBlog) shownGroups(viewer int) []*modelGroup {
	if viewer != b.author {
		return b.groupsOpenTo(viewer)
	}
	return slices.DeleteFunc(slices.Clone(b.groups), func(g *modelGroup) bool { return g.deleted })
}

// reaches reports whether a viewer may read a blog through its author, as a profile and a repost require.
func (m *model) reaches(viewer int, b *modelBlog) bool {
	return m.readable(viewer, b) && m.inAudience(viewer, b)
}

// mayComment speaks of a blog that the user may read.
func (m *model) mayComment(user int, b *modelBlog) bool {
	chosen := b.commenters == "ANYONE" ||
		b.commenters == "FOLLOWERS" && m.follows[[2]int{user, b.author}] ||
		b.commenters == "FOLLOWED" && m.follows[[2]int{b.author, user}]
	welcome := m.inAudience(user, b) ||
		slices.ContainsFunc(b.groupsOpenTo(user), func(g *modelGroup) bool { return g.roles[user] != "BANNED" })
	return user == b.author || chosen && welcome
}
