package rank

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"fanline/ent"
	"fanline/internal/blog"
	"fanline/internal/clock"
	"fanline/internal/database"
	"fanline/internal/follow"
	"fanline/internal/ident"
	"fanline/internal/paging"
)

// These bound the cost of a ranking.
const (
	fromFeed      = 500
	likesPerGuide = 10
	likedWithin   = 7 * clock.Day
	// With fewer candidates than this, hot blogs join them.
	few = 100
	// history is how many of the viewer's latest likes, and of their hides, count.
	history = 500
)

// gather returns the viewer's candidates with their signals.
func (s *Service) gather(ctx context.Context, viewer *ent.User) ([]Candidate, error) {
	followeeLikes, err := s.followeeLikes(ctx, viewer.ID)
	if err != nil {
		return nil, err
	}
	blogs, err := s.sources(ctx, viewer, slices.Collect(maps.Keys(followeeLikes)))
	if err != nil {
		return nil, err
	}
	authors := slices.Compact(slices.Sorted(slices.Values(database.Pluck(blogs, func(b blog.Summary) ident.UserID { return b.Author }))))
	followed, err := s.Follows.Followed(ctx, viewer, authors)
	if err != nil {
		return nil, err
	}
	mutual, err := s.Follows.Fans(ctx, viewer, followed)
	if err != nil {
		return nil, err
	}
	liked, err := s.byAuthor(ctx, viewer.ID, "likes")
	if err != nil {
		return nil, err
	}
	hidden, err := s.byAuthor(ctx, viewer.ID, "hides")
	now := s.Now()
	return database.Pluck(blogs, func(b blog.Summary) Candidate {
		return Candidate{
			Blog: b.ID, Author: b.Author, Age: now.Sub(b.CreatedAt), Likes: b.LikeCount,
			FolloweeLikes: followeeLikes[b.ID], AuthorLikes: liked[b.Author], AuthorHides: hidden[b.Author],
			Followed: slices.Contains(followed, b.Author), Mutual: slices.Contains(mutual, b.Author),
		}
	}), err
}

// sources returns each blog by others once, from the feed, the liked and the hot.
func (s *Service) sources(ctx context.Context, viewer *ent.User, liked []ident.BlogID) ([]blog.Summary, error) {
	newest, err := s.Feeds.ByOthers(ctx, viewer, fromFeed)
	if err != nil {
		return nil, err
	}
	all := database.Index(newest, func(b blog.Summary) ident.BlogID { return b.ID })
	recent := s.Now().Add(-likedWithin)
	add := func(ids []ident.BlogID) error {
		found, err := s.Blogs.Summaries(ctx, viewer, blog.Recommendable, ids)
		for _, b := range found {
			if b.Author != viewer.ID && b.CreatedAt >= recent {
				all[b.ID] = b
			}
		}
		return err
	}
	if err := add(liked); err != nil {
		return nil, err
	}
	if len(all) < few {
		hot, err := s.Blogs.Hot(ctx, viewer, paging.Request{First: new(few)})
		if err != nil {
			return nil, err
		}
		if err := add(database.Pluck(hot.Items, func(v *blog.View) ident.BlogID { return v.ID })); err != nil {
			return nil, err
		}
	}
	return slices.Collect(maps.Values(all)), nil
}

// followeeLikes counts the latest likes of the viewer's guides, by blog.
func (s *Service) followeeLikes(ctx context.Context, viewer ident.UserID) (map[ident.BlogID]int, error) {
	guides, err := s.Follows.Guides(ctx, viewer)
	if len(guides) == 0 {
		return nil, err
	}
	since := s.Now().Add(-likedWithin)
	ids, err := database.Column[ident.BlogID](ctx, s.DB, database.Union(database.Pluck(guides, func(g follow.Guide) string {
		return fmt.Sprintf("SELECT blog_id FROM %s WHERE user_id = %d AND created_at >= %d ORDER BY created_at DESC LIMIT %d",
			s.DB.Index("likes", "likes_history"), g.ID, since, likesPerGuide)
	})))
	return tally(ids), err
}

// byAuthor counts the viewer's latest rows in likes or hides, by the blog's author.
func (s *Service) byAuthor(ctx context.Context, viewer ident.UserID, table string) (map[ident.UserID]int, error) {
	authors, err := database.Column[ident.UserID](ctx, s.DB, "SELECT b.author_id FROM "+table+" l"+s.DB.Join()+
		"blogs b ON b.id = l.blog_id WHERE l.user_id = ? ORDER BY l.created_at DESC LIMIT ?", viewer, history)
	return tally(authors), err
}

func tally[T comparable](items []T) map[T]int {
	counts := map[T]int{}
	for _, item := range items {
		counts[item]++
	}
	return counts
}
