package rank

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/visibility"
	"fanline/internal/limits/budget"
	"fanline/internal/social/blog"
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
	for _, it := range ranked.items {
		r.widenedBy |= it.widenedBy
	}
	if r.widenedBy&byGroups != 0 {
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
	viewer    *domain.User
	scope     visibility.Scope
	widenedBy widening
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
	var authors []ident.UserID
	heads := make([]*domain.BlogHead, len(blogs))
	for i, b := range blogs {
		if b != nil {
			heads[i] = new(headOf(b))
			authors = append(authors, heads[i].AuthorID)
		}
	}
	followed, err := r.Follows.RelatedAmong(ctx, r.viewer, domain.Follows, lists.SortedDistinct(authors))
	if err != nil {
		return err
	}
	for i, head := range heads {
		if head != nil && items[i].widenedBy == 0 && items[i].followed && !isAmong(followed, head.AuthorID) {
			blogs[i] = nil
		}
	}
	if r.widenedBy == 0 {
		return nil
	}
	departed, err := r.departedFromWiderRanking(ctx, items, heads)
	lists.NilWhere(blogs, departed)
	return err
}

// departedFromWiderRanking applies what the ranking's wider scope does not: an item from the feed
// must still be in that feed, and any other must be recommendable. A head may be nil.
func (r reader) departedFromWiderRanking(ctx context.Context, items []item, heads []*domain.BlogHead) ([]bool, error) {
	obstacles, err := r.Blogs.Obstacles(ctx, r.viewer, visibility.Recommendable, heads)
	if err != nil {
		return nil, err
	}
	departed := make([]bool, len(heads))
	var fromFeed []int
	for i, head := range heads {
		if head != nil && items[i].widenedBy != 0 {
			fromFeed = append(fromFeed, i)
		} else {
			departed[i] = obstacles[i] != 0
		}
	}
	blogs := lists.Map(fromFeed, func(i int) domain.BlogHead { return *heads[i] })
	held, err := r.Feeds.Holds(ctx, r.viewer, r.widenedBy.filter(), blogs)
	if err != nil {
		return nil, err
	}
	for n, i := range fromFeed {
		departed[i] = !held[n]
	}
	return departed, nil
}
