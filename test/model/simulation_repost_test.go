package model_test

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/lists"
	"fanline/test/harness"
)

// These are the simulation's actions and reads about reposts, quotes and a viewer's own lists.

func (m *model) repostBy(user int, b *modelBlog) *modelBlog {
	for _, r := range m.reposts {
		if r.author == user && r.original == b && !r.deleted {
			return r
		}
	}
	return nil
}

// passingOn returns how reposting or quoting a blog is refused, or "".
func (m *model) passingOn(user int, b *modelBlog, field string) string {
	switch {
	case !m.readable(user, b):
		return "NOT_FOUND " + field
	case b.audience != "EVERYONE", m.private[b.author] && b.author != user:
		return "INVALID " + field
	}
	return ""
}

// passable draws a blog that is mostly for EVERYONE, since no other can be reposted or quoted.
func (s *simulation) passable(t *rapid.T) *modelBlog {
	b := s.someBlog(t)
	for tries := 0; tries < 2 && b.audience != "EVERYONE"; tries++ {
		b = s.someBlog(t)
	}
	return b
}

// repost often takes a blog that has been reposted before, since the rule is about those.
func (s *simulation) repost(t *rapid.T) {
	user, b := s.someone(t), s.passable(t)
	if len(s.reposts) > 0 && evenly(t, 3) > 0 {
		b = s.reposts[len(s.reposts)-1].original
	}
	s.repostAs(t, user, b)
}

// repostMany fills a reader's inbox of reposts past its size, with blogs that are old enough for some to be shown.
func (s *simulation) repostMany(t *rapid.T) {
	reader, withReposts := s.someone(t), harness.FeedFilter{Reposts: true, Groups: evenly(t, 2) == 0}
	for range 4 {
		s.post(t)
	}
	s.Advance(25 * time.Hour)
	s.checkFeed(t, reader, withReposts, 7)
	for range 10 {
		s.repostAs(t, s.someone(t), mostly(t, s.blogs, func(b *modelBlog) bool { return b.audience == "EVERYONE" }))
		s.Advance(time.Millisecond)
	}
	s.checkFeed(t, reader, withReposts, 2)
	s.writer.Deliver()
	s.checkFeed(t, reader, withReposts, rapid.IntRange(1, 4).Draw(t, "size"))
}

// repostFromGroup has a member repost a blog of the group, preferably by an author whom they do not follow.
// Whether the repost is in their feed then depends on the filter, and on how the blog is shared later.
func (s *simulation) repostFromGroup(t *rapid.T) {
	g := s.someGroup(t)
	members := slices.DeleteFunc(g.holders(""), s.suspended)
	if len(members) == 0 || g.deleted {
		return
	}
	author := mostly(t, members, func(user int) bool { return !s.private[user] })
	reader := mostly(t, members, func(user int) bool { return user != author && !s.follows[[2]int{user, author}] })
	s.postAs(t, author, sharing{audience: "EVERYONE", groups: []*modelGroup{g}})
	b := s.blogs[len(s.blogs)-1]
	s.Advance(oneOf(t, 0, time.Hour, 25*time.Hour))
	s.repostAs(t, reader, b)
	s.around(func() {
		s.checkTop(t, reader, harness.FeedFilter{Reposts: true, Groups: true})
		s.checkTop(t, reader, harness.FeedFilter{Reposts: true})
	}, func() { s.changeSharing(t, b, s.sharingBy(t, author)) })
}

func (s *simulation) repostAs(t *rapid.T, user int, b *modelBlog) {
	payload := s.as(user).Must(harness.Mutation("repostBlog", "repost { id }"), vars{"input": vars{"blogId": b.id}})
	if earlier := s.repostBy(user, b); earlier != nil && s.readable(user, b) {
		require.Equal(t, earlier.id, payload.Get("repost.id").Str)
		return
	}
	if require.Equal(t, s.passingOn(user, b, "blogId"), harness.RefusalIn(payload)); harness.RefusalIn(payload) != "" {
		return
	}
	r := newBlog(user, s.people[user].ActAs, s.Clock())
	r.id, r.original, s.reposts = payload.Get("repost.id").Str, b, append(s.reposts, r)
	if s.mayRead(b.author, user) {
		s.notify(b.author, user, "REPOST", b, nil)
	}
}

func (s *simulation) unrepost(t *rapid.T) {
	if len(s.reposts) == 0 {
		return
	}
	r := s.reposts[evenly(t, len(s.reposts))]
	if r.deleted || r.original.deleted || s.suspended(r.author) {
		return
	}
	if r.deleted = true; evenly(t, 2) == 0 {
		s.as(r.author).ToBlogs("deleteBlog", r.id)
	} else {
		require.Equal(t, r.id,
			s.as(r.author).MustMutate("unrepostBlog", vars{"blogId": r.original.id}, "deletedId").Get("deletedId").Str)
	}
}

func (s *simulation) quote(t *rapid.T) {
	quoted := s.passable(t)
	b := newBlog(s.someone(t), fmt.Sprint("q", len(s.blogs)), s.Clock())
	refusal, against := s.passingOn(b.author, quoted, "quoteOfId"), refusals{}
	against.add(refusal != "", refusal)
	if s.create(t, b, oneOf(t, sharing{}, s.sharingBy(t, b.author)), vars{"quoteOfId": quoted.id}, against) {
		b.quoted = quoted
		s.notify(quoted.author, b.author, "QUOTE", b, nil)
	}
}

// checkReposts reads a repost, its original's list of reposters, and its author's profile.
func (s *simulation) checkReposts(t *rapid.T) {
	if len(s.reposts) == 0 {
		return
	}
	s.Erase() // Counts are exact only then.
	viewer, r := s.someone(t), s.reposts[evenly(t, len(s.reposts))]
	b := r.original
	shown := func(e *modelBlog) bool {
		return s.reaches(viewer, e) && (e.original == nil || s.reaches(viewer, e.original))
	}
	require.Equal(t, shown(r), s.reading(t, viewer).Opens(r.id))
	profile := latestOf(slices.Concat(s.blogs, s.reposts), func(e *modelBlog) bool {
		return e.author == r.author && shown(e)
	})
	require.Equal(t, append([]string(nil), lists.Map(profile, func(e *modelBlog) string { return e.id })...),
		s.reading(t, viewer).Walk(
			fmt.Sprintf("user(id: %q) { blogs(includeReposts: true,", s.people[r.author].ID), "id", 3))
	if !s.readable(viewer, b) {
		return
	}
	all := latestOf(s.reposts, func(e *modelBlog) bool { return e.original == b && !e.deleted })
	require.Equal(t, fmt.Sprint(len(all), s.repostBy(viewer, b) != nil),
		s.reading(t, viewer).SeesBlog(b.id, "repostCount viewerHasReposted"))
	var reposters []string
	for _, e := range all {
		if shown(e) {
			reposters = append(reposters, e.content)
		}
	}
	require.Equal(t, reposters, s.reading(t, viewer).Walk(fmt.Sprintf("blog(id: %q) { reposters", b.id), "handle", 2))
}

// stamp orders likes and bookmarks.
type stamp struct {
	at     clock.Millis
	number int
}

// enlist puts a blog in one of a user's own lists, unless it is there.
func (m *model) enlist(list string, members map[int]bool, user int, b *modelBlog) {
	if !members[user] {
		m.stamps++
		members[user], b.since[fmt.Sprint(list, user)] = true, stamp{m.time(), m.stamps}
	}
}

func (s *simulation) checkOwnLists(t *rapid.T) {
	viewer := s.someone(t)
	for _, list := range words("likedBlogs bookmarkedBlogs") {
		want := s.newestFirst(func(b *modelBlog) bool {
			listed := map[string]bool{"likedBlogs": b.likes[viewer], "bookmarkedBlogs": b.bookmarks[viewer]}
			return s.readable(viewer, b) && listed[list]
		})
		slices.SortFunc(want, func(a, b *modelBlog) int {
			x, y := a.since[fmt.Sprint(list, viewer)], b.since[fmt.Sprint(list, viewer)]
			return cmp.Or(cmp.Compare(y.at, x.at), cmp.Compare(y.number, x.number))
		})
		require.Equal(t, contents(want), s.reading(t, viewer).Walk(list, "content", 2))
	}
}
