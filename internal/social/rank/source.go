package rank

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/visibility"
	"fanline/internal/limits/budget"
	"fanline/internal/social/blog"
	"fanline/internal/social/feed"
)

// source returns the list of a ranking's items that the viewer should still be shown.
// To package paging, the id of an item is its index in the ranking.
func (s *Service) source(ctx context.Context, viewer *domain.User, ranked ranking) paging.Source[Edge] {
	indexes := make([]int64, len(ranked.items))
	for i := range indexes {
		indexes[i] = int64(i)
	}
	itemsAt := func(indexes []int64) []item {
		return lists.Map(indexes, func(i int64) item { return ranked.items[i] })
	}
	r := reader{Service: s, viewer: viewer, scope: visibility.Recommendable}
	if slices.ContainsFunc(ranked.items, func(it item) bool { return it.fromWiderFeed }) {
		r.scope |= visibility.InJoinedGroup
	}
	return paging.Source[Edge]{
		Kind:     cursorKind,
		Find:     paging.FindInSlice(ranked.id, indexes),
		Load:     func(indexes []int64) ([]*Edge, error) { return r.load(ctx, itemsAt(indexes)) },
		Judge:    func(indexes []int64) ([]bool, error) { return r.judge(ctx, itemsAt(indexes)) },
		PassOver: budget.PassOverFunc(ctx),
	}
}

// reader reads the items of a viewer's ranking.
type reader struct {
	*Service
	viewer *domain.User
	scope  visibility.Scope
}

func blogOf(it item) ident.BlogID { return it.blog }

func (r reader) load(ctx context.Context, items []item) ([]*Edge, error) {
	filter := func(views []*blog.View) error {
		return dropDeparted(ctx, r, items, views, func(v *blog.View) domain.BlogHead { return v.BlogHead })
	}
	views, err := r.Blogs.LoadFiltered(ctx, r.viewer, r.scope, lists.Map(items, blogOf), filter)
	if err != nil {
		return nil, err
	}
	edges := make([]*Edge, len(views))
	for i, v := range views {
		if v != nil {
			edges[i] = &Edge{Blog: v, Reasons: items[i].reasons.names()}
		}
	}
	return edges, nil
}

func (r reader) judge(ctx context.Context, items []item) ([]bool, error) {
	heads, err := r.Blogs.Judge(ctx, r.viewer, r.scope, lists.Map(items, blogOf))
	if err != nil {
		return nil, err
	}
	headOf := func(h *blog.Head) domain.BlogHead { return h.BlogHead }
	if err := dropDeparted(ctx, r, items, heads, headOf); err != nil {
		return nil, err
	}
	return lists.AreSet(heads), nil
}

// dropDeparted replaces with nil each item's blog that has left the source from which it was ranked.
func dropDeparted[T any](
	ctx context.Context, r reader, items []item, blogs []*T, headOf func(*T) domain.BlogHead,
) error {
	var (
		authors   []ident.UserID
		fromWider []domain.BlogHead
	)
	for i, b := range blogs {
		switch {
		case b == nil:
		case items[i].fromWiderFeed:
			fromWider = append(fromWider, headOf(b))
		default:
			authors = append(authors, headOf(b).AuthorID)
		}
	}
	followed, err := r.Follows.RelatedAmong(ctx, r.viewer, domain.Follows, lists.SortedDistinct(authors))
	if err != nil {
		return err
	}
	held, err := r.Feeds.Holds(ctx, r.viewer, feed.Filter{IncludeGroups: true, IncludeTags: true}, fromWider)
	if err != nil {
		return err
	}
	for i, b := range blogs {
		if b == nil {
			continue
		}
		stays := !items[i].followed || isAmong(followed, headOf(b).AuthorID)
		if items[i].fromWiderFeed {
			stays, held = held[0], held[1:]
		}
		if !stays {
			blogs[i] = nil
		}
	}
	return nil
}
