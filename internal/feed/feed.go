// Package feed reads home feeds. docs/feeds.md explains why each read is exact.
//
// A read has two stages. Candidates come from the inbox or from a pull; they may
// include blogs that no longer belong, but never lack one that does. Then SQL
// loads the candidates that belong in the feed now, until the page is full.
package feed

import (
	"context"
	"slices"

	"golang.org/x/sync/semaphore"

	"fanline/ent"
	"fanline/internal/blog"
	"fanline/internal/cache"
	"fanline/internal/clock"
	"fanline/internal/config"
	"fanline/internal/database"
	"fanline/internal/ident"
	"fanline/internal/metrics"
)

// Deps are what the service works with.
type Deps struct {
	DB       *database.DB
	Cache    *cache.Cache // nil without Redis
	Blogs    *blog.Service
	Settings config.Feed
	Now      clock.Clock
	Metrics  *metrics.Metrics
}

// Service reads feeds. Its methods take a viewer who was read from SQL for the
// current operation, since the versions in that row decide which inbox to believe.
type Service struct {
	Deps
	pulls *semaphore.Weighted
}

// New returns the service.
func New(d Deps) *Service {
	return &Service{d, semaphore.NewWeighted(int64(max(1, d.DB.Connections()/2)))}
}

const maxRefill = 900

// read returns the first n blogs of a span, fewer only if it has no more.
func (s *Service) read(ctx context.Context, viewer *ent.User, in span, n int) ([]*blog.View, error) {
	w, err := s.window(ctx, viewer)
	if err != nil {
		return nil, err
	}
	var views []*blog.View
	for want := n; ; want = min(2*want, maxRefill) {
		entries, more, err := s.candidates(ctx, viewer.ID, w, in, want, n-len(views))
		if err != nil {
			return nil, err
		}
		loaded, err := s.Blogs.Load(ctx, viewer, blog.InFeed, blogsOf(entries))
		if err != nil {
			return nil, err
		}
		if views = append(views, loaded...); len(views) >= n || !more {
			return views[:min(n, len(views))], nil
		}
		in = in.past(entries[len(entries)-1])
	}
}

// ByOthers returns the feed's newest n blogs that are not the viewer's own.
func (s *Service) ByOthers(ctx context.Context, viewer *ent.User, n int) (found []blog.Summary, _ error) {
	in := span{ceiling: top, floor: bottom, othersOnly: true}
	for {
		entries, err := s.pull(ctx, viewer.ID, in, n)
		if err != nil {
			return nil, err
		}
		kept, err := s.Blogs.Summaries(ctx, viewer, blog.InFeed, blogsOf(entries))
		if found = append(found, kept...); len(found) >= n || len(entries) < n || err != nil {
			return found[:min(n, len(found))], err
		}
		in = in.past(entries[n-1])
	}
}

func blogsOf(entries []entry) []ident.BlogID {
	return database.Pluck(entries, func(e entry) ident.BlogID { return e.Blog })
}

// candidates returns up to want of a span's first candidates, and whether more
// may follow. It stays within the window if that has as many as are needed.
func (s *Service) candidates(ctx context.Context, viewer ident.UserID, w window, in span, want, needed int) ([]entry, bool, error) {
	covered := w.covers(in.floor)
	var entries []entry
	if covered || !in.upwards {
		for _, e := range w.entries {
			if in.holds(e) {
				entries = append(entries, e)
			}
		}
	}
	if in.upwards {
		slices.Reverse(entries)
	}
	if covered || len(entries) >= needed {
		return entries[:min(want, len(entries))], !covered || len(entries) > want, nil
	}
	if len(entries) > 0 {
		in = in.past(entries[len(entries)-1])
	}
	rest, err := s.pull(ctx, viewer, in, want-len(entries))
	entries = append(entries, rest...)
	return entries, len(entries) == want, err
}

// tied returns the feed's blogs of one millisecond that stand above a position, newest first.
func (s *Service) tied(ctx context.Context, viewer *ent.User, above entry) ([]ident.BlogID, error) {
	joins, where := blog.InFeed.SQL(s.DB, viewer)
	return database.Column[ident.BlogID](ctx, s.DB,
		"SELECT b.id FROM (SELECT followee_id AS id FROM follows WHERE follower_id = ? UNION ALL SELECT ?) a"+
			s.DB.Join()+s.DB.Index("blogs b", "blogs_outbox")+" ON b.author_id = a.id AND b.created_at = ? AND b.id > ?"+
			s.DB.Join()+"users u ON u.id = b.author_id"+joins+" WHERE "+where+" ORDER BY b.id DESC",
		viewer.ID, viewer.ID, above.At, above.Blog)
}
