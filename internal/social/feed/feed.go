// Package feed reads home feeds. docs/develop/feeds.md explains why each read is exact.
//
// A feed is a merge of sources (source.go), such as the followees' blogs and their reposts (followees.go),
// or the blogs of groups (groups.go). filter.go chooses among them.
//
// A read has two stages, both in read.go. First it merges candidates from the sources. They may include entries
// that have left the feed, but never lack one that belongs. Then it judges the candidates (judge.go) until the
// page is full, and loads those that pass. page.go turns a request into such a read, and the result into a page.
package feed

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/visibility"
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

// ByOthers returns the newest n blogs of the plain feed that are not the viewer's own.
func (s *Service) ByOthers(ctx context.Context, viewer *domain.User, n int) ([]domain.BlogHead, error) {
	outboxes, err := s.newReader(viewer, Filter{}).followeeBlogs().shownOutboxes(ctx)
	if err != nil {
		return nil, err
	}
	outboxes = slices.DeleteFunc(outboxes, func(o domain.Outbox) bool { return o.Author() == viewer.ID })
	var found []domain.BlogHead
	span := domain.Everything
	for {
		candidates, err := s.Puller.Pull(ctx, outboxes, span, n)
		if err != nil {
			return nil, err
		}
		allowed, err := s.Blogs.Heads(ctx, viewer, visibility.InFeed, domain.BlogIDs(candidates))
		if err != nil {
			return nil, err
		}
		if err := budget.PassOver(ctx, len(candidates)-len(allowed)); err != nil {
			return nil, err
		}
		found = append(found, allowed...)
		if len(found) >= n || len(candidates) < n {
			return lists.FirstN(found, n), nil
		}
		span = span.Past(last(candidates))
	}
}
