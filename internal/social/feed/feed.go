// Package feed reads home feeds. docs/develop/feeds.md explains why each read is exact.
//
// A feed is a merge of sources (source.go), which filter.go chooses: the blogs and reposts of some authors
// (authors.go), who are the followees or a list's members, and the blogs of groups and of tags.
//
// A read has two stages, both in read.go. First it merges candidates from the sources. They may include entries
// that have left the feed, but never lack one that belongs. Then it judges the candidates (judge.go) until the
// page is full, and loads those that pass. page.go turns a request into such a read, and the result into a page.
// explain.go reports the reasons behind the verdict on one blog.
package feed

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/limits/budget"
	"fanline/internal/social/blog"
	"fanline/internal/storage/outbox"
	"fanline/internal/storage/redis/inbox"
	"fanline/internal/storage/store"
)

// Service reads feeds. Its methods take a viewer whose row was read for the
// current operation, since the version in that row decides which inbox is current.
type Service struct {
	Store   *store.Store
	Cached  store.CacheableReads
	Inboxes *inbox.Inboxes
	Puller  outbox.Puller
	Blogs   *blog.Service
	Now     clock.Clock
}

// MaxNewCount is where CountNew stops counting.
const MaxNewCount = 100

// CountNew counts the feed's entries that are newer than a cursor, up to MaxNewCount.
func (s *Service) CountNew(ctx context.Context, viewer *domain.User, filter Filter, cursor string) (int, error) {
	if err := filter.Check(); err != nil {
		return 0, err
	}
	floor, err := parseCursor(cursor, domain.BelowAll)
	if err != nil {
		return 0, err
	}
	entries, err := s.newReader(viewer, filter).find(ctx, domain.Everything.Until(floor), MaxNewCount, MaxNewCount)
	if err != nil {
		return 0, err
	}
	return len(entries), nil
}

// EdgeOf returns the edge of a blog in its author's plain feed.
func (s *Service) EdgeOf(ctx context.Context, v *blog.View) (Edge, error) {
	return s.newReader(v.Author, Filter{}).edgeOf(ctx, v)
}

// Added returns the edge of a new blog or repost, or nil if the viewer's feed does not hold it.
func (s *Service) Added(ctx context.Context, viewer *domain.User, filter Filter, id ident.BlogID) (*Edge, error) {
	r := s.newReader(viewer, filter)
	views, err := s.Blogs.Load(ctx, viewer, r.scope, []ident.BlogID{id})
	if err != nil {
		return nil, err
	}
	view := views[0]
	if view == nil {
		return nil, nil
	}
	brought, err := r.brings(ctx, []domain.BlogHead{view.BlogHead})
	if err != nil || !brought[0] {
		return nil, err
	}
	if err := applyFeedRules(ctx, r, []domain.Entry{view.Entry()}, views, (*blog.View).Head); err != nil {
		return nil, err
	}
	if views[0] == nil {
		return nil, nil
	}
	edge, err := r.edgeOf(ctx, view)
	if err != nil {
		return nil, err
	}
	return &edge, nil
}

// ByOthers returns the newest n blogs of a feed that are not the viewer's own. The filter must not include reposts.
func (s *Service) ByOthers(ctx context.Context, viewer *domain.User, filter Filter, n int) ([]domain.BlogHead, error) {
	filter.ExcludeOwn = true
	r := s.newReader(viewer, filter)
	var found []domain.BlogHead
	span := domain.Everything
	for {
		// A pull has no stale entries, so only the scope has to judge them.
		candidates, err := r.pull(ctx, span, n)
		if err != nil {
			return nil, err
		}
		allowed, err := s.Blogs.Heads(ctx, viewer, r.scope, domain.BlogIDs(candidates.entries))
		if err != nil {
			return nil, err
		}
		allowed = slices.DeleteFunc(allowed, func(b domain.BlogHead) bool { return r.excludedAsOwn(b) != 0 })
		if err := budget.PassOver(ctx, len(candidates.entries)-len(allowed)); err != nil {
			return nil, err
		}
		found = append(found, allowed...)
		if len(found) >= n || !candidates.more {
			return lists.FirstN(found, n), nil
		}
		span = span.Past(last(candidates.entries))
	}
}

// Holds reports for each blog or repost whether the viewer's feed holds it.
func (s *Service) Holds(
	ctx context.Context, viewer *domain.User, filter Filter, blogs []domain.BlogHead,
) ([]bool, error) {
	return s.newReader(viewer, filter).holds(ctx, blogs)
}

func (r *reader) holds(ctx context.Context, blogs []domain.BlogHead) ([]bool, error) {
	brought, err := r.brings(ctx, blogs)
	if err != nil {
		return nil, err
	}
	held, err := r.judge(ctx, lists.Map(lists.Where(blogs, brought), domain.BlogHead.Entry))
	if err != nil {
		return nil, err
	}
	return lists.Map(blogs, func(b domain.BlogHead) bool { return slices.Contains(held, b.Entry()) }), nil
}
