package model_test

import (
	"cmp"
	"maps"
	"slices"

	"fanline/internal/domain/clock"
	"fanline/test/harness"
)

// model is the promise, written as plainly as possible. Users are indexes.
type model struct {
	blogs                  []*modelBlog          // in order of id
	comments               []*modelComment       // in order of id
	entries                map[int][]*modelEntry // each user's notifications, latest first
	reposts                []*modelBlog          // in order of id
	groups                 []*modelGroup
	stamps                 int // how many have been given out
	follows, mutes, blocks pairs
	requests               pairs
	bios                   map[int]string
	private                map[int]bool
	suspendedUntil         map[int]clock.Millis
	time                   clock.Clock
	// pins are each user's, latest first.
	pins       map[int][]*modelBlog
	mutedKinds map[choice]bool
	choices
}

type pairs map[[2]int]bool

type modelBlog struct {
	id, title, content string
	// lead is the start of the content, which has its hashtags and the words that may be muted.
	lead               string
	externalID, tag    string
	author             int
	at                 clock.Millis
	likes, hides       map[int]bool
	deleted, takenDown bool
	bookmarks          map[int]bool
	// since has when each user's like or bookmark was made, by the list's name and the user.
	since map[string]stamp
	// original is set for a repost, whose content is its author's handle.
	original *modelBlog
	quoted   *modelBlog
	answers
	sharing
	// confined is set for a blog that was created for NOBODY in a private group.
	confined bool
}

func newBlog(author int, content string, at clock.Millis) *modelBlog {
	return &modelBlog{
		author: author, content: content, at: at, likes: map[int]bool{}, hides: map[int]bool{},
		bookmarks: map[int]bool{}, since: map[string]stamp{},
		answers: answers{reactions: map[int]string{}, votes: map[int][]int{}, silenced: map[int]bool{}},
		sharing: sharing{audience: "EVERYONE", commenters: "ANYONE"},
	}
}

func newModel(now clock.Clock) *model {
	return &model{
		follows: pairs{}, mutes: pairs{}, blocks: pairs{}, requests: pairs{}, entries: map[int][]*modelEntry{},
		bios: map[int]string{}, private: map[int]bool{}, suspendedUntil: map[int]clock.Millis{}, time: now,
		pins: map[int][]*modelBlog{}, mutedKinds: map[choice]bool{},
		choices: choices{followedTags: map[choice]bool{}, mutedWords: map[choice]bool{}, repostMutes: pairs{}},
	}
}

func (p pairs) add(a, b int)    { p[[2]int{a, b}] = true }
func (p pairs) remove(a, b int) { delete(p, [2]int{a, b}) }

func (m *model) blocked(a, b int) bool { return m.blocks[[2]int{a, b}] || m.blocks[[2]int{b, a}] }

func (m *model) block(a, b int) {
	m.blocks.add(a, b)
	m.unfollow(a, b)
	m.unfollow(b, a)
}

func (m *model) startFollow(a, b int) {
	m.follows.add(a, b)
	m.requests.remove(a, b)
}

func (m *model) unfollow(a, b int) {
	m.follows.remove(a, b)
	m.requests.remove(a, b)
}

func (m *model) suspended(user int) bool { return m.time() < m.suspendedUntil[user] }

func (m *model) admits(owner, viewer int) bool {
	return !m.private[owner] || owner == viewer || m.follows[[2]int{viewer, owner}]
}

func (m *model) mayRead(viewer, author int) bool {
	return !m.blocked(viewer, author) && !m.suspended(author) && m.admits(author, viewer)
}

func (m *model) deleteUser(user int) {
	m.deleteTalkOf(user)
	m.forget(user)
	delete(m.bios, user)
	delete(m.private, user)
	delete(m.suspendedUntil, user)
	for _, p := range []pairs{m.follows, m.mutes, m.blocks, m.requests} {
		maps.DeleteFunc(p, func(pair [2]int, _ bool) bool { return pair[0] == user || pair[1] == user })
	}
	for _, g := range m.groups {
		delete(g.roles, user)
	}
	for _, b := range slices.Concat(m.blogs, m.reposts) {
		b.deleted = b.deleted || b.author == user
		delete(b.likes, user)
		delete(b.hides, user)
		delete(b.bookmarks, user)
		delete(b.votes, user)
		delete(b.silenced, user)
	}
	maps.DeleteFunc(m.mutedKinds, func(c choice, _ bool) bool { return c.user == user })
}

func (m *model) readable(viewer int, b *modelBlog) bool {
	return !b.deleted && !m.blocked(viewer, b.author) && !m.suspended(b.author) &&
		(!b.takenDown || b.author == viewer) && (m.inAudience(viewer, b) || len(b.groupsOpenTo(viewer)) > 0)
}

// newestFirst returns the blogs that belong to a list.
func (m *model) newestFirst(belongs func(*modelBlog) bool) []*modelBlog {
	return latestOf(m.blogs, belongs)
}

// latestOf is newestFirst for any entries, which are in order of id.
func latestOf(entries []*modelBlog, belongs func(*modelBlog) bool) (list []*modelBlog) {
	for _, b := range slices.Backward(entries) {
		if belongs(b) {
			list = append(list, b)
		}
	}
	slices.SortStableFunc(list, func(a, b *modelBlog) int { return cmp.Compare(b.at, a.at) })
	return list
}

func (m *model) shuns(viewer int, b *modelBlog) bool {
	return b.hides[viewer] || m.mutes[[2]int{viewer, b.author}] || m.isMutedByWord(viewer, b)
}

// wanted reports whether a blog may be put before a viewer.
func (m *model) wanted(viewer int, b *modelBlog) bool {
	return m.readable(viewer, b) && !b.takenDown && !m.shuns(viewer, b)
}

// brings reports whether any source of a feed has a blog or a repost.
func (m *model) brings(viewer int, f harness.FeedFilter, b *modelBlog) bool {
	if f.ExcludeOwn && b.author == viewer {
		return false
	}
	if f.GroupID != "" {
		return slices.ContainsFunc(b.groupsOpenTo(viewer), func(g *modelGroup) bool { return g.id == f.GroupID })
	}
	if f.Groups && slices.ContainsFunc(b.groups, func(g *modelGroup) bool { return g.has(viewer) }) {
		return true
	}
	if !m.inAudience(viewer, b) || f.Tag != "" && !b.hasTag(f.Tag) {
		return false
	}
	if f.Tags && len(m.followedTagsOf(viewer, b)) > 0 {
		return true
	}
	return m.isAuthorIn(viewer, f, b.author) && (b.original == nil || f.Reposts && m.passesOn(viewer, b))
}

// isAuthorIn reports whether a feed reads a user's own blogs.
func (m *model) isAuthorIn(viewer int, f harness.FeedFilter, user int) bool {
	if f.ListID != "" {
		return m.isOnList(viewer, f.ListID, user)
	}
	return user == viewer || m.follows[[2]int{viewer, user}] && (!f.Mutuals || m.follows[[2]int{user, viewer}])
}

// passesOn reports whether a repost may bring its original before a viewer.
func (m *model) passesOn(viewer int, repost *modelBlog) bool {
	return !m.repostMutes[[2]int{viewer, repost.author}] &&
		m.wanted(viewer, repost.original) && m.inAudience(viewer, repost.original)
}

func (m *model) feed(viewer int, f harness.FeedFilter) []*modelBlog {
	occurrences := latestOf(slices.Concat(m.blogs, m.reposts), func(b *modelBlog) bool {
		return m.brings(viewer, f, b) && m.wanted(viewer, b)
	})
	var feed []*modelBlog
	for i, b := range occurrences {
		isEcho := b.original != nil && slices.ContainsFunc(occurrences[i+1:], func(earlier *modelBlog) bool {
			return cmp.Or(earlier.original, earlier) == b.original && b.at.Sub(earlier.at) < clock.Day
		})
		if !isEcho {
			feed = append(feed, b)
		}
	}
	return feed
}

func (m *model) tagged(viewer int, tag string) []*modelBlog {
	return m.newestFirst(func(b *modelBlog) bool {
		return b.hasTag(tag) && m.inAudience(viewer, b) && m.wanted(viewer, b)
	})
}

func (m *model) blogsBy(viewer, author int) []*modelBlog {
	return m.newestFirst(func(b *modelBlog) bool { return b.author == author && m.reaches(viewer, b) })
}

func (m *model) blogCount(author int) int {
	return len(m.newestFirst(func(b *modelBlog) bool {
		return b.author == author && !b.deleted && !b.takenDown && b.audience != "NOBODY"
	}))
}

// offset counts the entries of feed[i]'s millisecond down to it.
func offset(feed []*modelBlog, i int) int {
	return i + 1 - slices.IndexFunc(feed, func(b *modelBlog) bool { return b.at == feed[i].at })
}
