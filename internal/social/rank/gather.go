package rank

import (
	"context"
	"maps"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/blog"
	"fanline/internal/social/feed"
)

// These bound the cost of a ranking.
const (
	// maxFromFeed is how many of the newest blogs in the viewer's feed are candidates.
	maxFromFeed = 500
	// likesPerFollowee is how many of each recent followee's latest likes are read.
	likesPerFollowee = 10
	// recentPeriod is the greatest age of such a like, and of a candidate from outside the feed.
	recentPeriod = 7 * clock.Day
	// If there are fewer than minCandidates, that many hot blogs are added.
	minCandidates = 100
	// historySize is how many of the viewer's latest likes, and of their latest hides, are counted.
	historySize = 500
)

// gather returns the blogs to rank for the viewer, each with the inputs of its score.
func (s *Service) gather(ctx context.Context, viewer *domain.User, filter feed.Filter) ([]Candidate, error) {
	candidates, err := s.candidates(ctx, viewer, filter)
	if err != nil {
		return nil, err
	}
	authors := lists.Map(candidates, func(c Candidate) domain.Target { return domain.Target{User: c.Author} })
	relations, err := s.Cached.Relations(ctx, viewer.ID, domain.Follows, authors)
	if err != nil {
		return nil, err
	}
	followed := make([]ident.UserID, 0, len(candidates))
	for i := range candidates {
		if c := &candidates[i]; relations[i].Any(domain.Follows) {
			c.Followed = true
			followed = append(followed, c.Author)
		}
	}
	mutuals, err := s.Follows.RelatedAmong(ctx, viewer, domain.FollowedBy, lists.SortedDistinct(followed))
	if err != nil {
		return nil, err
	}
	likesByAuthor, err := s.historyByAuthor(ctx, viewer.ID, domain.Likes)
	if err != nil {
		return nil, err
	}
	hidesByAuthor, err := s.historyByAuthor(ctx, viewer.ID, domain.Hides)
	if err != nil {
		return nil, err
	}
	for i := range candidates {
		c := &candidates[i]
		c.AuthorLikes, c.AuthorHides = likesByAuthor[c.Author], hidesByAuthor[c.Author]
		c.Mutual = c.Followed && isAmong(mutuals, c.Author)
	}
	return candidates, nil
}

func isAmong(sorted []ident.UserID, id ident.UserID) bool {
	_, found := slices.BinarySearch(sorted, id)
	return found
}

// candidates returns the newest blogs of the viewer's feed and those that their followees liked, and also hot blogs if
// that gives too few. It returns each blog once, and none of the viewer's own. It sets nothing that is about an author.
func (s *Service) candidates(ctx context.Context, viewer *domain.User, filter feed.Filter) ([]Candidate, error) {
	followeeLikes, err := s.followeeLikesByBlog(ctx, viewer.ID)
	if err != nil {
		return nil, err
	}
	fromFeed, err := s.Feeds.ByOthers(ctx, viewer, filter, maxFromFeed)
	if err != nil {
		return nil, err
	}
	now := s.Now()
	candidates := make([]Candidate, 0, len(fromFeed)+len(followeeLikes))
	add := func(b domain.BlogHead) {
		candidates = append(candidates, Candidate{
			Blog: b.ID, Author: b.AuthorID, Age: now.Sub(b.CreatedAt),
			Likes: b.LikeCount, FolloweeLikes: followeeLikes[b.ID],
		})
	}
	isRecentByOther := func(b domain.BlogHead) bool {
		return b.AuthorID != viewer.ID && b.CreatedAt >= now.Add(-recentPeriod)
	}

	// A like counts only on a blog whose audience admits the viewer, which is not so for all that a group brings.
	likedIDs := slices.AppendSeq(make([]ident.BlogID, 0, len(followeeLikes)), maps.Keys(followeeLikes))
	liked, err := s.Blogs.Heads(ctx, viewer, visibility.Recommendable, likedIDs)
	if err != nil {
		return nil, err
	}
	likedOutside := make(map[ident.BlogID]bool, len(liked))
	for _, b := range liked {
		likedOutside[b.ID] = true
	}
	for _, b := range fromFeed {
		if !likedOutside[b.ID] {
			delete(followeeLikes, b.ID)
		}
		add(b)
		candidates[len(candidates)-1].widenedBy = wideningOf(filter)
		delete(likedOutside, b.ID) // What remains is the second source.
	}
	for _, b := range liked {
		if likedOutside[b.ID] && isRecentByOther(b) {
			add(b)
		}
	}
	if len(candidates) >= minCandidates {
		return candidates, nil
	}

	hot, err := s.Blogs.HotHeads(ctx, viewer, blog.Week, minCandidates)
	if err != nil {
		return nil, err
	}
	for _, head := range hot {
		isSame := func(c Candidate) bool { return c.Blog == head.ID }
		if isRecentByOther(head.BlogHead) && !slices.ContainsFunc(candidates, isSame) {
			add(head.BlogHead)
		}
	}
	return candidates, nil
}

// followeeLikesByBlog counts the latest likes of the users whom the viewer followed most recently.
func (s *Service) followeeLikesByBlog(ctx context.Context, viewer ident.UserID) (map[ident.BlogID]int, error) {
	followees, err := s.Follows.RecentFollowees(ctx, viewer)
	if err != nil {
		return nil, err
	}
	ids := lists.Map(followees, func(u *domain.User) ident.UserID { return u.ID })
	likesOfEach, err := s.Cached.NewestLinks(ctx, domain.Likes, ids, likesPerFollowee)
	if err != nil {
		return nil, err
	}
	since := s.Now().Add(-recentPeriod)
	counts := make(map[ident.BlogID]int, len(ids)*likesPerFollowee)
	for _, likes := range likesOfEach {
		for _, like := range likes {
			if likedAt := clock.Millis(like.Keys[0]); likedAt >= since {
				counts[ident.BlogID(like.ID)]++
			}
		}
	}
	return counts, nil
}

// historyByAuthor counts the viewer's latest likes, or their latest hides.
func (s *Service) historyByAuthor(
	ctx context.Context, viewer ident.UserID, relation domain.Relations,
) (map[ident.UserID]int, error) {
	found, err := s.Cached.NewestLinks(ctx, relation, []ident.UserID{viewer}, historySize)
	if err != nil {
		return nil, err
	}
	blogs := lists.Map(found[0], func(link paging.Candidate) ident.BlogID { return ident.BlogID(link.ID) })
	heads, err := s.Cached.BlogHeads(ctx, blogs)
	if err != nil {
		return nil, err
	}
	return lists.Tally(lists.Map(lists.NonNil(heads), func(b *domain.BlogHead) ident.UserID { return b.AuthorID })), nil
}
