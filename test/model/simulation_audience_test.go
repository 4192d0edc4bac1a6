package model_test

import (
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
)

// These are the simulation's actions and reads about whom a blog is shared with.

var audiences = words("EVERYONE FOLLOWERS MUTUALS NOBODY")

// addTo puts the choices that were made into a mutation's input.
func (c sharing) addTo(input vars, groupsField string, nameOf func(*modelGroup) string) vars {
	if c.audience != "" {
		input["audience"] = c.audience
	}
	if c.commenters != "" {
		input["whoCanComment"] = c.commenters
	}
	if c.groups != nil {
		input[groupsField] = append([]string{}, lists.Map(c.groups, nameOf)...)
	}
	return input
}

func groupID(g *modelGroup) string { return g.id }

// someSharing leaves out some of the choices. Its groups may repeat, and are mostly those that suit.
func (s *simulation) someSharing(t *rapid.T, suits func(*modelGroup) bool) (c sharing) {
	c.audience = oneOf(t, "", "", "EVERYONE", "EVERYONE", "FOLLOWERS", "MUTUALS", "MUTUALS", "NOBODY")
	c.commenters = oneOf(t, "", "", "", "", "ANYONE", "FOLLOWERS", "FOLLOWED", "NOBODY")
	if evenly(t, 3) > 0 {
		c.groups = []*modelGroup{}
		for range oneOf(t, 0, 1, 1, 1, 2, 3) {
			if g := mostly(t, s.groups, suits); suits(g) || evenly(t, 3) == 0 {
				c.groups = append(c.groups, g)
			}
		}
	}
	return c
}

// sharingBy draws an author's choices.
func (s *simulation) sharingBy(t *rapid.T, author int) sharing {
	return s.someSharing(t, func(g *modelGroup) bool { return g.has(author) })
}

// create runs createBlog, and adds the blog to the model unless that is refused.
func (s *simulation) create(t *rapid.T, b *modelBlog, choice sharing, input vars, against refusals) bool {
	s.retext(t, b)
	input["title"], input["content"] = b.title, b.content
	payload := s.as(b.author).Must(harness.Mutation("createBlog", "blog { id }"),
		vars{"input": choice.addTo(input, "groupIds", groupID)})
	if !slices.Concat(against, b.refusalsOf(choice)).allow(t, harness.RefusalIn(payload)) {
		return false
	}
	b.shareAtFirst(choice)
	b.id, s.blogs = payload.Get("blog.id").Str, append(s.blogs, b)
	return true
}

func (s *simulation) postAs(t *rapid.T, author int, choice sharing) {
	named, start := s.mention(t)
	b := newBlog(author, fmt.Sprint(start, "b", len(s.blogs)), s.Clock())
	if s.create(t, b, choice, vars{}, nil) {
		s.notify(named, b.author, "MENTION", b, nil)
	}
}

// share is post with an audience, groups or a choice of commenters.
func (s *simulation) share(t *rapid.T) {
	author := s.someone(t)
	s.postAs(t, author, s.sharingBy(t, author))
}

// shareMany fills one millisecond with blogs for different readers, and ends pages inside it.
func (s *simulation) shareMany(t *rapid.T) {
	for range 5 {
		s.share(t)
	}
	viewer := s.someone(t)
	s.checkFeed(t, viewer, s.someFilter(t, viewer), 2)
}

func (s *simulation) changeSharing(t *rapid.T, b *modelBlog, change sharing) {
	if s.isRefused(t, b.author, "updateBlog", b) {
		return
	}
	refusal := s.as(b.author).Refusal("updateBlog", change.addTo(vars{"blogId": b.id}, "groupIds", groupID))
	if b.refusalsOf(change).allow(t, refusal) {
		b.share(change)
	}
}

// reshare changes some of a blog's choices, between reads that could leave stale entries in a cache.
func (s *simulation) reshare(t *rapid.T) {
	b, viewer := s.someBlog(t), s.someone(t)
	f := s.someFilter(t, viewer)
	s.around(func() { s.checkTop(t, viewer, f); s.checkBlogAs(t, viewer, b) }, func() {
		s.changeSharing(t, b, s.sharingBy(t, b.author))
	})
}

// widenConfined tries to give more readers to a blog that was made for a private group.
func (s *simulation) widenConfined(t *rapid.T) {
	s.someBlog(t) // There has to be one.
	b := mostly(t, s.blogs, func(b *modelBlog) bool { return b.confined && !b.deleted })
	s.changeSharing(t, b, sharing{audience: oneOf(t, audiences...)})
	s.changeSharing(t, b, sharing{groups: []*modelGroup{s.someGroup(t)}})
}

// crossNobody moves a blog to or from NOBODY, which decides whether inboxes hold it. A follower reads before and after.
// Deliveries may be pending at the change and at the read.
func (s *simulation) crossNobody(t *rapid.T) {
	pair := s.preferPair(t, s.follows, 0)
	follower, author := pair[0], pair[1]
	if s.suspended(author) {
		return
	}
	deliverOften := func() {
		if evenly(t, 3) > 0 {
			s.writer.Deliver()
		}
	}
	s.checkTop(t, follower, harness.FeedFilter{})
	s.postAs(t, author, sharing{audience: oneOf(t, "NOBODY", "NOBODY", "EVERYONE")})
	b := s.blogs[len(s.blogs)-1]
	for range 1 + evenly(t, 2) {
		deliverOften()
		next := "NOBODY"
		if b.audience == "NOBODY" {
			next = oneOf(t, audiences[:3]...)
		}
		s.changeSharing(t, b, sharing{audience: next})
		deliverOften()
		s.checkTop(t, follower, harness.FeedFilter{})
	}
}

// checkSharing reads what a viewer is told of a blog that they may read.
func (s *simulation) checkSharing(t *rapid.T, viewer int, b *modelBlog) {
	got := s.reading(t, viewer).Mustf("{ blog(id: %q) { "+
		"audience whoCanComment viewerCanComment viewerCanRepost groups { name } quoteOf { id } } }", b.id)
	require.Equal(t,
		fmt.Sprintln(b.audience, b.commenters, s.mayComment(viewer, b), s.passingOn(viewer, b, "") == "",
			lists.Map(b.shownGroups(viewer), func(g *modelGroup) string { return g.name })),
		fmt.Sprintln(got.Get("audience"), got.Get("whoCanComment"), got.Get("viewerCanComment"),
			got.Get("viewerCanRepost"), harness.Texts(got.Get("groups.#.name"))))
	require.Equal(t, b.quoted != nil && s.readable(viewer, b.quoted), got.Get("quoteOf").IsObject())
}
