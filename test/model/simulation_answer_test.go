package model_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/lists"
	"fanline/test/harness"
)

// These are the model's reactions, polls, pins and choices about notifications, and the simulation's actions on them.

// answers are what users have said to one blog.
type answers struct {
	// reactions counts only for those who like it.
	reactions map[int]string
	// pollEnds is zero without a poll. A poll has three options.
	pollEnds       clock.Millis
	allowsMultiple bool
	votes          map[int][]int
	// silenced are the users who want no notifications about it.
	silenced map[int]bool
}

// describeReactions is as Client.Reactions.
func (b *modelBlog) describeReactions(viewer int) string {
	counts, own := map[string]int{}, "/"
	for user := range b.likes {
		if counts[b.reactions[user]]++; user == viewer {
			own += b.reactions[user]
		}
	}
	names := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(names, func(x, y string) int { return cmp.Compare(counts[y], counts[x]) })
	described := lists.Map(names, func(name string) string { return fmt.Sprint(name, ":", counts[name]) })
	return strings.Join(append(described, own), " ")
}

// describePoll is as Client.Poll.
func (b *modelBlog) describePoll(viewer int) (text string) {
	all := lists.Tally(slices.Concat(slices.Collect(maps.Values(b.votes))...))
	for place := range 3 {
		text += fmt.Sprint(all[place]) + map[bool]string{true: "* ",
			false: " "}[slices.Contains(b.votes[viewer], place)]
	}
	return fmt.Sprint(text, "by ", len(b.votes))
}

func (s *simulation) checkAnswers(t *rapid.T, viewer int, b *modelBlog) {
	s.Erase() // Counts are exact only then.
	if s.suspended(viewer) || !s.readable(viewer, b) {
		return
	}
	require.Equal(t, b.describeReactions(viewer), s.reading(t, viewer).Reactions(b.id))
	if b.pollEnds != 0 {
		require.Equal(t, b.describePoll(viewer), s.reading(t, viewer).Poll(b.id))
	}
}

// checkAllAnswers reads every count on the node that writes, and on one that has cached what it could.
func (s *simulation) checkAllAnswers(t *rapid.T) {
	for _, s.reader = range []*harness.Node{s.writer, s.usual.large} {
		for _, b := range s.blogs {
			if len(b.reactions) > 0 || b.pollEnds != 0 {
				s.checkAnswers(t, b.author, b)
			}
		}
	}
}

func (s *simulation) like(t *rapid.T) {
	user, b := s.someone(t), oneOf(t, s.someBlog(t),
		s.preferably(t, func(b *modelBlog) bool { return len(b.likes) > 0 }))
	name := oneOf[any](t, nil, "like", "love", "wow")
	s.around(func() { s.checkAnswers(t, user, b) }, func() {
		var against refusals
		against.add(!s.readable(user, b), "NOT_FOUND blogId")
		if !against.allow(t, s.as(user).Refusal("likeBlog", vars{"blogId": b.id, "reaction": name})) {
			return
		}
		if !b.likes[user] {
			b.reactions[user] = "like"
			s.notify(b.author, user, "LIKE", b, nil)
		}
		if name != nil {
			b.reactions[user] = name.(string)
		}
		s.enlist("likedBlogs", b.likes, user, b)
	})
}

func (s *simulation) postPoll(t *rapid.T) {
	b := newBlog(s.someone(t), fmt.Sprint("b", len(s.blogs)), s.Clock())
	b.pollEnds, b.allowsMultiple = s.Clock().Add(clock.Day), evenly(t, 2) == 0
	s.create(t, b, s.sharingBy(t, b.author), vars{"poll": s.PollInput(b.allowsMultiple)}, nil)
}

func (s *simulation) vote(t *rapid.T) {
	isOpen := func(b *modelBlog) bool { return !b.deleted && s.Clock() < b.pollEnds }
	if !slices.ContainsFunc(s.blogs, isOpen) {
		s.postPoll(t)
	}
	s.someBlog(t)
	b := mostly(t, s.blogs, isOpen)
	for range 3 {
		user := s.someone(t)
		s.around(func() { s.checkAnswers(t, user, b) }, func() { s.voteAs(t, user, b) })
	}
}

func (s *simulation) voteAs(t *rapid.T, user int, b *modelBlog) {
	places := oneOf(t, nil, []int{0}, []int{1}, []int{2, 2}, []int{2, 0})
	withdraws := places == nil && b.votes[user] != nil && !b.deleted
	var against refusals
	against.add(!s.readable(user, b) && !withdraws, "NOT_FOUND blogId")
	against.add(s.Clock() >= b.pollEnds, "INVALID blogId")
	against.add(len(lists.Distinct(places)) > 1 && !b.allowsMultiple, "INVALID options")
	if !against.allow(t, s.as(user).Vote(b.id, places...)) {
		return
	}
	if b.votes[user] = lists.Distinct(places); places == nil {
		delete(b.votes, user)
	}
}

// togglePin pins or unpins several blogs of one author, so that the limit is reached.
func (s *simulation) togglePin(t *rapid.T) {
	author, viewer := s.someone(t), s.someone(t)
	check := func() {
		shown := slices.DeleteFunc(slices.Clone(s.pins[author]),
			func(b *modelBlog) bool { return !s.reaches(viewer, b) })
		require.Equal(t, contents(shown), s.reading(t, viewer).PinsOf(s.people[author]))
	}
	s.around(check, func() {
		own := s.newestFirst(func(b *modelBlog) bool { return b.author == author && !b.deleted })
		for _, b := range lists.FirstN(shuffled(t, own), 6) {
			others := slices.DeleteFunc(slices.Clone(s.pins[author]),
				func(p *modelBlog) bool { return p.deleted || p == b })
			isPinned := slices.Contains(s.pins[author], b)
			var against refusals
			against.add(!isPinned && len(others) == 5, "LIMIT_REACHED blogId")
			switch {
			case evenly(t, 5) == 0:
				s.as(author).ToBlogs("unpinBlog", b.id)
				s.pins[author] = others
			case against.allow(t, s.as(author).Refusal("pinBlog", vars{"blogId": b.id})) && !isPinned:
				s.pins[author] = slices.Insert(others, 0, b)
			}
		}
	})
}

func someKinds(t *rapid.T) []string {
	return words(oneOf(t, "LIKE REPOST COMMENT_LIKE", "COMMENT", "REPLY MENTION", "REPLY COMMENT QUOTE",
		"FOLLOW FOLLOW_REQUEST FOLLOW_APPROVED"))
}

func (s *simulation) toggleKind(t *rapid.T) {
	user := s.someone(t)
	for _, kind := range someKinds(t) {
		c := choice{user, kind}
		s.mutedKinds[c] = !s.mutedKinds[c]
		name := map[bool]string{true: "muteNotificationKind", false: "unmuteNotificationKind"}[s.mutedKinds[c]]
		s.as(user).ToKinds(name, kind)
	}
}

func (s *simulation) toggleSilence(t *rapid.T) {
	b := s.someBlog(t)
	user := oneOf(t, b.author, s.someone(t))
	name := map[bool]string{false: "muteBlogNotifications", true: "unmuteBlogNotifications"}[b.silenced[user]]
	s.markAs(t, user, name, b, func() { b.silenced[user] = !b.silenced[user] })
}

func (s *simulation) checkOwnComments(t *rapid.T) {
	user := s.someone(t)
	own := slices.DeleteFunc(slices.Clone(s.comments), func(c *modelComment) bool {
		return c.author != user || c.deleted || c.blog.deleted
	})
	slices.SortStableFunc(own, func(a, b *modelComment) int { return cmp.Compare(a.at, b.at) })
	var want, got []string
	for _, c := range slices.Backward(own) {
		want = append(want, fmt.Sprint(c.content, c.takenDown, s.readable(user, c.blog)))
	}
	for _, edge := range s.reading(t, user).WalkEdges("ownComments", "content isTakenDown blog { id }") {
		c := edge.Get("node")
		got = append(got, fmt.Sprint(c.Get("content").Str, c.Get("isTakenDown").Bool(), c.Get("blog").IsObject()))
	}
	require.Equal(t, want, got)
}
