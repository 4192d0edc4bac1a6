package model_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
)

// These are the simulation's actions and reads about comments and notifications.

// mention draws whom a text names, which is mostly nobody, and returns the start of that text.
func (s *simulation) mention(t *rapid.T) (int, string) {
	if evenly(t, 3) > 0 {
		return nobody, ""
	}
	user := s.anyone(t)
	return user, "@" + s.people[user].ActAs + " "
}

// someComment may return nil.
func (s *simulation) someComment(t *rapid.T) *modelComment {
	if len(s.comments) == 0 {
		return nil
	}
	return s.comments[len(s.comments)-1-rapid.IntRange(0, len(s.comments)-1).Draw(t, "age")]
}

func (s *simulation) comment(t *rapid.T) {
	c := &modelComment{
		author: s.someone(t), blog: s.someBlog(t), at: s.Clock(), likes: map[int]bool{}, told: map[int]bool{},
	}
	c.names, c.content = s.mention(t)
	c.handle, c.content, c.told[c.names] = c.names, fmt.Sprint(c.content, "c", len(s.comments)), true
	input := vars{"content": c.content}
	if answered := s.someComment(t); answered != nil && evenly(t, 2) == 0 {
		c.blog, c.answers, c.parent = answered.blog, answered, cmp.Or(answered.parent, answered)
		input["replyToId"] = answered.id
	}
	for tries := 0; tries < 2 && !s.readable(c.author, c.blog); tries++ {
		c.author = s.someone(t)
	}
	var against refusals
	switch input["blogId"] = c.blog.id; {
	case !s.readable(c.author, c.blog):
		against = refusals{"NOT_FOUND blogId"}
	case c.answers != nil && !s.isOpen(c.author, c.answers):
		against = refusals{"NOT_FOUND replyToId"}
	case s.isBlockedFrom(c.author, c.parent):
		against = refusals{"BLOCKED replyToId"}
	}
	against.add(s.readable(c.author, c.blog) && !s.mayComment(c.author, c.blog), "NOT_ALLOWED blogId")
	payload := s.as(c.author).Must(harness.Mutation("createComment", "comment { id }"), vars{"input": input})
	if !against.allow(t, harness.RefusalIn(payload)) {
		return
	}
	c.id, s.comments = payload.Get("comment.id").Str, append(s.comments, c)
	if c.answers != nil {
		s.notify(c.answers.author, c.author, "REPLY", c.blog, c)
	}
	s.notify(c.blog.author, c.author, "COMMENT", c.blog, c)
	s.notify(c.names, c.author, "MENTION", c.blog, c)
}

// onComment makes an action of something that needs a comment.
func (s *simulation) onComment(act func(*rapid.T, *modelComment)) func(*rapid.T) {
	return func(t *rapid.T) {
		if c := s.someComment(t); c != nil {
			act(t, c)
		}
	}
}

// tries runs a mutation on a comment, requires that it succeeds just if it should, and reports whether it did.
func (s *simulation) tries(t *rapid.T, as *harness.Client, name string, c *modelComment, should bool, more vars) bool {
	more["commentId"] = c.id
	require.Equal(t, map[bool]string{false: "NOT_FOUND commentId"}[should], as.Refusal(name, more))
	return should
}

func (s *simulation) editComment(t *rapid.T, c *modelComment) {
	handle, start := s.mention(t)
	content := fmt.Sprint(start, "e", len(c.content), c.id)
	edit := vars{"commentId": c.id, "content": content}
	crossesBlock := s.isBlockedFrom(c.author, c.parent) || s.isBlockedFrom(c.author, c.answers)
	if crossesBlock && s.shows(c.author, c) && content != c.content {
		require.Equal(t, "BLOCKED commentId", s.as(c.author).Refusal("updateComment", edit))
		return
	}
	if s.suspended(c.author) || !s.tries(t, s.as(c.author), "updateComment", c, s.shows(c.author, c), edit) {
		return
	}
	if c.content = content; handle != c.handle {
		c.handle, c.names = handle, handle
	}
	if !c.told[c.names] {
		c.told[c.names] = true
		s.notify(c.names, c.author, "MENTION", c.blog, c)
	}
}

func (s *simulation) deleteComment(t *rapid.T, c *modelComment) {
	user := []int{c.author, c.blog.author}[evenly(t, 2)]
	if !s.suspended(user) && s.tries(t, s.as(user), "deleteComment", c, !c.deleted && !c.blog.deleted, vars{}) {
		c.deleted = true
	}
}

func (s *simulation) judgeComment(t *rapid.T, c *modelComment) {
	name := map[bool]string{false: "takeDownComment", true: "approveComment"}[c.takenDown]
	if s.tries(t, s.judge.On(s.writer), name, c, !c.deleted && !c.blog.deleted, vars{}) {
		c.takenDown = !c.takenDown
	}
}

func (s *simulation) toggleCommentLike(t *rapid.T, c *modelComment) {
	user := s.someone(t)
	switch {
	case !c.likes[user] && s.tries(t, s.as(user), "likeComment", c, s.isOpen(user, c), vars{}):
		c.likes[user] = true
		s.notify(c.author, user, "COMMENT_LIKE", c.blog, c)
	case c.likes[user] && s.tries(t, s.as(user), "unlikeComment", c, !c.deleted && !c.blog.deleted, vars{}):
		delete(c.likes, user)
	}
}

func (s *simulation) checkComments(t *rapid.T, on *modelComment) {
	s.Erase() // Counts are exact only then.
	viewer, b := s.someone(t), on.blog
	if !s.readable(viewer, b) {
		require.Equal(t, "null", s.reading(t, viewer).SeesComment(on.id, "id"))
		return
	}
	require.Equal(t, fmt.Sprint(s.countComments(func(c *modelComment) bool { return c.blog == b })),
		s.reading(t, viewer).SeesBlog(b.id, "commentCount"))
	ids := func(list []*modelComment) []string {
		return append([]string(nil), lists.Map(list, func(c *modelComment) string { return c.id })...)
	}
	top := s.thread(viewer, b, nil)
	newestFirst := ids(top)
	slices.Reverse(newestFirst)
	require.Equal(t, ids(top), s.reading(t, viewer).Walk(fmt.Sprintf("blog(id: %q) { comments", b.id), "id", 2))
	require.Equal(t, newestFirst,
		s.reading(t, viewer).Walk(fmt.Sprintf("blog(id: %q) { comments(order: NEWEST_FIRST,", b.id), "id", 2))
	for _, parent := range top {
		replies := s.thread(viewer, b, parent)
		require.Equal(t, ids(replies),
			s.reading(t, viewer).Walk(fmt.Sprintf("node(id: %q) { ... on Comment { replies", parent.id), "id", 2))
		for _, c := range append(replies, parent) {
			const fields = "content replyCount likeCount viewerHasLiked replyToUser { handle }"
			require.Equal(t, s.describeComment(viewer, c), s.reading(t, viewer).SeesComment(c.id, fields))
		}
	}
}

func (s *simulation) describeComment(viewer int, c *modelComment) string {
	if !s.shows(viewer, c) {
		return fmt.Sprintf(" %d 0 false ", s.replyCount(c))
	}
	answered := ""
	if c.answers != nil && s.shows(viewer, c.answers) {
		answered = fmt.Sprintf(`{"handle":%q}`, s.people[c.answers.author].ActAs)
	}
	return fmt.Sprintf("%s %d %d %t %s", c.content, s.replyCount(c), len(c.likes), c.likes[viewer], answered)
}

func (s *simulation) checkNotifications(t *rapid.T, user int) {
	tab := someKinds(t)
	var (
		want                []string
		unread, unreadOfTab int
	)
	for _, e := range s.notifications(user) {
		n := harness.Notification{
			Kind:   e.kind,
			Read:   e.read,
			Actors: lists.Map(s.shownActors(user, e), func(i int) string { return s.people[i].ActAs }),
		}
		if e.blog != nil {
			n.About = e.blog.content
		}
		if e.comment != nil {
			n.About = e.comment.content
		}
		if want = append(want, n.String()); !e.read {
			unread++
		}
		if !e.read && slices.Contains(tab, e.kind) {
			unreadOfTab++
		}
	}
	require.Equal(t, want, s.reading(t, user).Notifications())
	require.Equal(t, min(unread, 100), s.reading(t, user).Unread())
	require.Equal(t, min(unreadOfTab, 100), s.reading(t, user).UnreadOf(strings.Join(tab, " ")))
}

func (s *simulation) markRead(t *rapid.T) {
	user := s.someone(t)
	list, cursors := s.notifications(user), s.reading(t, user).WalkEdges("notifications", "id")
	if require.Len(t, cursors, len(list)); len(list) == 0 {
		return
	}
	i := evenly(t, len(list))
	kinds := oneOf(t, nil, someKinds(t), []string{list[i].kind})
	s.as(user).MustMutate("markNotificationsRead", vars{"upTo": cursors[i].Get("cursor").Str, "kinds": kinds}, "")
	for _, e := range s.entries[user][slices.Index(s.entries[user], list[i]):] {
		e.read = e.read || kinds == nil || slices.Contains(kinds, e.kind)
	}
	s.checkNotifications(t, user)
}
