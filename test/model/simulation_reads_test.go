package model_test

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
)

// These are the simulation's reads. Each compares an answer with the model.

// reading returns a user on a node other than the writer. It favours the large memory, where a stale cache entry would
// last.
func (s *simulation) reading(t *rapid.T, user int) *harness.Client {
	if s.reader != nil {
		return s.client(user).On(s.reader)
	}
	u := s.usual
	nodes := []*harness.Node{u.large, u.large, u.large, u.tiny, u.tiny, u.none}
	return s.client(user).On(nodes[evenly(t, len(nodes))])
}

// around reads before and after a change, on one node with a large memory. The first read fills its cache.
func (s *simulation) around(read, change func()) {
	defer func(reader *harness.Node) { s.reader = reader }(s.reader)
	s.reader = cmp.Or(s.reader, s.usual.large)
	read()
	change()
	read()
}

func (s *simulation) someFilter(t *rapid.T, viewer int) harness.FeedFilter {
	f := harness.FeedFilter{Reposts: evenly(t, 2) == 0, Mutuals: evenly(t, 4) == 0, ExcludeOwn: evenly(t, 6) == 0}
	switch evenly(t, 10) {
	case 0:
		return harness.FeedFilter{GroupID: s.someGroup(t).id, ExcludeOwn: f.ExcludeOwn}
	case 1:
		f.ListID, f.Mutuals = s.someListOf(t, viewer).id, false
	default:
		f.Groups, f.Tags = evenly(t, 5) < 2, evenly(t, 3) == 0
	}
	if evenly(t, 10) == 0 {
		f.Tag, f.Reposts, f.Groups, f.Tags = s.someTag(t), false, false, false
	}
	return f
}

// contents names entries as entryIn does.
func contents(blogs []*modelBlog) (all []string) {
	for _, b := range blogs {
		if all = append(all, b.content); b.original != nil {
			all[len(all)-1] += ":" + b.original.content
		}
	}
	return all
}

// checkFeed reads a whole feed, and some explanations of it.
func (s *simulation) checkFeed(t *rapid.T, viewer int, f harness.FeedFilter, size int) {
	s.checkExplanations(t, viewer, f)
	s.walkDown(t, viewer, f, size)
}

// walkDown chooses between the cursor and scroll for each page.
func (s *simulation) walkDown(t *rapid.T, viewer int, f harness.FeedFilter, size int) {
	want, args := s.feed(viewer, f), vars{"first": size}
	for from := 0; ; from += size {
		args["filter"] = f
		p, to := s.reading(t, viewer).Page(args), min(from+size, len(want))
		require.Equal(t, contents(want[from:to]), p.Blogs)
		require.Equal(t, to < len(want), p.HasNext)
		if to > from {
			require.Equal(t, offset(want, to-1), p.Offset)
		}
		if !p.HasNext {
			return
		}
		if args = (vars{"first": size, "after": p.End}); rapid.Bool().Draw(t, "scroll") {
			args = vars{"first": size, "scroll": vars{"minTime": p.MinTime, "offset": p.Offset}}
		}
	}
}

// checkTop reads only the first page, which is short enough to come from an inbox.
func (s *simulation) checkTop(t *rapid.T, viewer int, f harness.FeedFilter) {
	want := s.feed(viewer, f)
	require.Equal(t, contents(want[:min(4, len(want))]), s.reading(t, viewer).Page(vars{"first": 4, "filter": f}).Blogs)
}

func (s *simulation) walkUp(t *rapid.T) {
	viewer, size := s.someone(t), rapid.IntRange(1, 7).Draw(t, "size")
	f := s.someFilter(t, viewer)
	want, before := s.feed(viewer, f), ""
	for to := len(want); to > 0; to -= size {
		p := s.reading(t, viewer).Page(vars{"last": size, "before": before, "filter": f})
		require.Equal(t, contents(want[max(0, to-size):to]), p.Blogs)
		require.Equal(t, to > size, p.HasPrevious)
		require.Equal(t, offset(want, to-1), p.Offset)
		before = p.Start
		const countQuery = "query($before: String!, $filter: FeedFilter) { " +
			"newFeedCount(before: $before, filter: $filter) }"
		count := s.reading(t, viewer).Must(countQuery,
			vars{"before": before, "filter": f})
		require.EqualValues(t, min(100, max(0, to-size)), count.Int())
	}
}

func (s *simulation) checkProfile(t *rapid.T) {
	s.Erase() // Counts are exact only then.
	viewer, other := s.someone(t), s.anyone(t)
	var (
		followers                  int
		common, listed, requesters []string
	)
	for i, person := range s.people {
		if s.follows[[2]int{i, other}] {
			followers++
		}
		if s.follows[[2]int{i, other}] && s.admits(other, viewer) {
			listed = append(listed, person.ActAs)
		}
		if s.requests[[2]int{i, viewer}] {
			requesters = append(requesters, person.ActAs)
		}
		if s.follows[[2]int{viewer, i}] && s.follows[[2]int{other, i}] && s.admits(other, viewer) {
			common = append(common, person.ActAs)
		}
	}
	pair, bio := [2]int{viewer, other}, s.bios[other]
	if s.suspended(other) {
		bio = ""
	}
	require.Equal(t, fmt.Sprint(s.private[other], s.suspended(other), s.requests[pair], s.mayRead(viewer, other)),
		s.reading(t, viewer).Sees(s.people[other], "isPrivate isSuspended viewerHasRequestedFollow viewerCanReadBlogs"))
	require.ElementsMatch(t, listed, s.reading(t, viewer).List(s.people[other], "followers"))
	require.ElementsMatch(t, requesters, s.reading(t, viewer).Requesters())
	flags := fmt.Sprint(s.follows[pair], s.follows[[2]int{other, viewer}],
		s.mutes[pair], s.blocks[pair], followers, s.blogCount(other))
	require.Equal(t, flags+" "+bio,
		s.reading(t, viewer).Sees(s.people[other],
			"viewerIsFollowing isFollowingViewer viewerIsMuting viewerIsBlocking followerCount blogCount bio"))
	require.ElementsMatch(t, common, s.reading(t, viewer).CommonWith(s.people[other]))

	require.Equal(t, contents(s.blogsBy(viewer, other)), s.reading(t, viewer).BlogsOf(s.people[other]))

	feed := s.feed(viewer, harness.FeedFilter{})
	want := lists.Map(feed[:min(100, len(feed))], func(b *modelBlog) string {
		return fmt.Sprintf("[%d,%t]", len(b.likes), b.likes[viewer])
	})
	const query = "{ feed(first: 100) { nodes { likeCount viewerHasLiked } } }"
	likes := s.reading(t, viewer).Must(query).Get("nodes.#.@values")
	require.Equal(t, "["+strings.Join(want, ",")+"]", likes.Raw)
}

func (s *simulation) checkBlogAs(t *rapid.T, viewer int, b *modelBlog) {
	want := "null"
	if s.readable(viewer, b) {
		want = fmt.Sprintf("%s %t %t", b.content, b.likes[viewer], b.hides[viewer])
		s.checkSharing(t, viewer, b)
	}
	require.Equal(t, want, s.reading(t, viewer).SeesBlog(b.id, "content viewerHasLiked viewerHasHidden"))
}

// checkUseOfMemory reads every feed on each of the usual nodes until nothing is left to record
// or rebuild, and then once more. A cache entry that is missing in that last round must have been evicted.
// It returns how many the tiny cache had evicted, which may be none if the history has left the feeds nearly empty.
func (s *simulation) checkUseOfMemory(t *rapid.T) (evicted int) {
	readAll := func() {
		for viewer := range s.people {
			s.walkDown(t, viewer, harness.FeedFilter{}, 100)
		}
	}
	lastRoundOn := func(n *harness.Node) (hits, misses int) {
		s.reader = n
		readAll()
		hits = harness.Rise(n.Metrics.MemoryHits, func() { misses = harness.Rise(n.Metrics.MemoryMisses, readAll) })
		return hits, misses
	}
	hits, misses := lastRoundOn(s.usual.none)
	require.Zero(t, hits+misses)
	_, evicted = lastRoundOn(s.usual.tiny)
	hits, misses = lastRoundOn(s.usual.large)
	require.Positive(t, hits)
	require.Zero(t, misses)
	return evicted
}
