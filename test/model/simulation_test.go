package model_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"fanline/test/harness"
)

func TestFeedMatchesTheModel(t *testing.T) { harness.InEachMode(t, checkHistories) }

// readers are nodes in the mode under test that differ in their memory.
type readers struct{ large, tiny, none *harness.Node }

// checkHistories writes on one node and reads on others, which learn of the writes only from the change log.
func checkHistories(t *testing.T, w *harness.World) {
	// 3KB is about eight cache entries, fewer than one page needs.
	usual := readers{large: w.AddNode(), tiny: w.AddNode("--cache-memory=3KB"), none: w.AddNode("--cache-memory=0")}
	w.AddNode("--redis-url=")
	for _, mode := range harness.Modes {
		w.AddNode("--feed-mode=" + mode)
	}
	judge, runs, evicted := w.Moderator("moderator"), 0, 0
	rapid.Check(t, func(t *rapid.T) {
		runs++
		for _, n := range w.Nodes {
			n.T, n.Worker.Batch, n.ErasureBatch = t, 2, 2
		}
		// Runs share the databases, but no users.
		w.SQL("DELETE FROM deliveries")
		w.SQL("UPDATE deployments SET idle_cutoff = 0, epoch = epoch + 1") // Earlier inboxes lack those deliveries.
		w.Now.Store(int64(harness.StartOfTime))
		s := &simulation{
			World:  w,
			model:  newModel(w.Clock),
			writer: w.Node,
			usual:  usual,
			judge:  judge,
			prefix: fmt.Sprintf("r%d_", runs),
		}
		s.prepareSearch(t)
		s.populate(t)
		actions := s.actions()
		// Every history has each action as often as its weight, and then a tail of any length.
		for _, action := range shuffled(t, actions) {
			action(t)
		}
		t.Repeat(map[string]func(*rapid.T){"an action": func(t *rapid.T) { oneOf(t, actions...)(t) }})
		s.unsuspend(t)
		defer s.recordAllReads() // None may be left for the next history.
		for user := range s.people {
			s.checkNotifications(t, user)
			s.checkFeed(t, user, harness.FeedFilter{Reposts: true, Groups: user%2 == 0, Tags: user < 2}, 5)
			s.checkSearchFor(t, user, []string{s.someTag(t)})
		}
		s.checkAllAnswers(t)
		evicted += s.checkUseOfMemory(t)
	})
	require.Positive(t, evicted, "the tiny cache evicted nothing in any history")
	w.T = t
	w.RequireClean("--inbox-size=5")
}

// simulation applies each random action to the server and to the model.
type simulation struct {
	*harness.World
	*model
	writer *harness.Node
	usual  readers
	reader *harness.Node // if set, it takes the reads in place of the usual nodes
	prefix string        // of the run's handles, external ids and tags
	people []*harness.Client
	judge  *harness.Client // a moderator who takes no other part
	// indexes is false in a history whose indexer never runs.
	indexes bool
}

// populate makes the people, some follows of users and tags, and a public, a private and a synced group.
func (s *simulation) populate(t *rapid.T) {
	s.people = s.Users(s.prefix, 4)
	for range 6 {
		s.follow(t)
	}
	for user := range s.people {
		s.setChoice(user, s.followedTags, "followTag", "tag", s.someTag(t))
	}
	s.foundGroup(t, false)
	s.foundGroup(t, true)
	s.syncGroup(t, evenly(t, 2) == 0)
}

// returnAfterDays lets everyone read after the active window, and a worker run before those reads are recorded.
func (s *simulation) returnAfterDays(t *rapid.T) {
	readAll := func() {
		for user := range s.people {
			if !s.suspended(user) {
				s.checkFeed(t, user, s.someFilter(t, user), 7)
			}
		}
	}
	readAll()
	s.writer.Deliver()
	s.Advance(49 * time.Hour)
	readAll()
	for range 3 {
		s.post(t)
	}
	for worked := true; worked; {
		worked = s.writer.DeliverStepAtOnce()
	}
	s.recordAllReads()
	readAll()
}

func (s *simulation) recordAllReads() {
	for _, n := range s.Nodes {
		n.RecordReads()
	}
}

// someone draws a user who can act. The first is never suspended, so there always is one.
func (s *simulation) someone(t *rapid.T) int {
	user := s.anyone(t)
	for s.suspended(user) {
		user--
	}
	return user
}

func (s *simulation) anyone(t *rapid.T) int { return evenly(t, len(s.people)) }

func (s *simulation) client(user int) *harness.Client {
	switch user {
	case moderator:
		return s.judge
	case serviceToken:
		return s.Backend()
	}
	return s.people[user]
}

// as returns a user on the node that takes the writes.
func (s *simulation) as(user int) *harness.Client { return s.client(user).On(s.writer) }

func (s *simulation) someBlog(t *rapid.T) *modelBlog {
	if len(s.blogs) == 0 {
		s.post(t)
	}
	return s.blogs[len(s.blogs)-1-rapid.IntRange(0, len(s.blogs)-1).Draw(t, "age")]
}

func (s *simulation) post(t *rapid.T) { s.postAs(t, s.someone(t), sharing{}) }

// preferably draws a blog for which undoing something would matter, if there is one.
func (s *simulation) preferably(t *rapid.T, matters func(*modelBlog) bool) *modelBlog {
	if i := slices.IndexFunc(s.blogs, func(b *modelBlog) bool { return !b.deleted && matters(b) }); i >= 0 {
		return s.blogs[i]
	}
	return s.someBlog(t)
}

// twoPeople draws a user who can act, and any other.
func (s *simulation) twoPeople(t *rapid.T) (a, b int) {
	a = s.someone(t)
	return a, (a + 1 + evenly(t, len(s.people)-1)) % len(s.people)
}

// preferPair draws one of some pairs whose member at an index can act, or else any pair of that kind.
func (s *simulation) preferPair(t *rapid.T, among pairs, actor int) (pair [2]int) {
	inOrder := func(x, y [2]int) int { return slices.Compare(x[:], y[:]) }
	for _, pair := range slices.SortedFunc(maps.Keys(among), inOrder) {
		if !s.suspended(pair[actor]) {
			return pair
		}
	}
	pair[actor], pair[1-actor] = s.twoPeople(t)
	return pair
}

func (s *simulation) relate(mutation string, apply func(a, b int)) func(*rapid.T) {
	return func(t *rapid.T) {
		a, b := s.twoPeople(t)
		s.as(a).ToUsers(mutation, s.people[b])
		apply(a, b)
	}
}

// undo prefers a pair for which there is something to undo.
func (s *simulation) undo(mutation string, done pairs) func(*rapid.T) {
	return func(t *rapid.T) {
		pair := s.preferPair(t, done, 0)
		s.as(pair[0]).ToUsers(mutation, s.people[pair[1]])
		delete(done, pair)
	}
}

func (s *simulation) follow(t *rapid.T) {
	a, b := s.twoPeople(t)
	refusal := s.as(a).Refusal("followUser", vars{"userId": s.people[b].ID})
	if s.blocked(a, b) {
		require.Equal(t, "BLOCKED userId", refusal)
		return
	}
	require.Empty(t, refusal)
	switch pair := [2]int{a, b}; {
	case s.follows[pair] || s.requests[pair]:
	case s.private[b]:
		s.requests.add(a, b)
		s.notify(b, a, "FOLLOW_REQUEST", nil, nil)
	default:
		s.startFollow(a, b)
		s.notify(b, a, "FOLLOW", nil, nil)
	}
}

func (s *simulation) unhide(t *rapid.T) {
	b := s.preferably(t, func(b *modelBlog) bool { return len(b.hides) > 0 })
	for _, user := range slices.Sorted(maps.Keys(b.hides)) {
		s.markAs(t, user, "unhideBlog", b, func() { delete(b.hides, user) })
	}
}

func (s *simulation) moderate(t *rapid.T, mutation string, b *modelBlog) {
	require.Equal(t, b.deleted, s.judge.On(s.writer).Refusal(mutation, vars{"blogId": b.id}) != "")
	b.takenDown = mutation == "takeDownBlog"
}

// deleteAccount puts a new user in the place of the old one.
func (s *simulation) deleteAccount(t *rapid.T) {
	user := s.someone(t)
	s.as(user).MustMutate("deleteAccount", vars{}, "")
	s.deleteUser(user)
	s.people[user] = s.writer.User(s.people[user].ActAs)
}

func (s *simulation) markAs(t *rapid.T, user int, mutation string, b *modelBlog, apply func()) {
	if s.isRefused(t, user, mutation, b) {
		return
	}
	refusal := s.as(user).Refusal(mutation, vars{"blogId": b.id})
	undoes := map[string]bool{
		"unlikeBlog":              b.likes[user],
		"unhideBlog":              b.hides[user],
		"unbookmarkBlog":          b.bookmarks[user],
		"unmuteBlogNotifications": b.silenced[user],
	}[mutation]
	if !s.readable(user, b) && (b.deleted || !undoes) {
		require.Equal(t, "NOT_FOUND blogId", refusal)
		return
	}
	require.Empty(t, refusal)
	apply()
}

func (s *simulation) mark(mutation string, apply func(user int, b *modelBlog)) func(*rapid.T) {
	return func(t *rapid.T) {
		user, b := s.someone(t), s.someBlog(t)
		s.markAs(t, user, mutation, b, func() { apply(user, b) })
	}
}

func (s *simulation) deleteBlog(t *rapid.T) {
	b := s.someBlog(t)
	s.markAs(t, b.author, "deleteBlog", b, func() { b.deleted = true })
}

func (s *simulation) editBlog(t *rapid.T) {
	b := s.someBlog(t)
	if s.isRefused(t, b.author, "updateBlog", b) {
		return
	}
	refusal := s.as(b.author).Refusal("updateBlog", vars{"blogId": b.id, "content": b.content + "e"})
	if b.deleted {
		require.Equal(t, "NOT_FOUND blogId", refusal)
		return
	}
	require.Empty(t, refusal)
	b.content += "e"
}

func (s *simulation) editProfile(t *rapid.T) {
	user := s.someone(t)
	s.bios[user] += "x"
	s.as(user).MustMutate("updateProfile", vars{"bio": s.bios[user]}, "")
}
