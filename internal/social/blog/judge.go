package blog

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/reason"
	"fanline/internal/domain/visibility"
)

// Head is a View without any text.
type Head struct {
	domain.BlogHead
	// Original is the head of the reposted blog if this one is a repost, and otherwise zero.
	Original domain.BlogHead
}

// Head returns the head of the view.
func (v *View) Head() Head {
	if v.Original == nil {
		return Head{BlogHead: v.BlogHead}
	}
	return Head{BlogHead: v.BlogHead, Original: v.Original.BlogHead}
}

// Judge is Load without any text: it returns nil for the same ids, and charges the request no bytes.
func (s *Service) Judge(
	ctx context.Context, viewer *domain.User, scope visibility.Scope, ids []ident.BlogID,
) ([]*Head, error) {
	allowed, originals, err := s.judgeWithOriginals(ctx, viewer, scope, ids)
	if err != nil {
		return nil, err
	}
	heads := make([]*Head, len(allowed))
	values := make([]Head, len(allowed))
	for i, head := range allowed {
		if head == nil {
			continue
		}
		values[i].BlogHead = *head
		if head.RepostOf != 0 {
			values[i].Original = *originals[head.RepostOf]
		}
		heads[i] = &values[i]
	}
	return heads, nil
}

// Heads is Judge for callers that want only the allowed blogs. They stay in the order of the ids.
func (s *Service) Heads(
	ctx context.Context, viewer *domain.User, scope visibility.Scope, ids []ident.BlogID,
) ([]domain.BlogHead, error) {
	allowed, _, err := s.judgeWithOriginals(ctx, viewer, scope, ids)
	if err != nil {
		return nil, err
	}
	heads := make([]domain.BlogHead, 0, len(allowed))
	for _, head := range allowed {
		if head != nil {
			heads = append(heads, *head)
		}
	}
	return heads, nil
}

// judgeWithOriginals returns the head for each id, or nil where Judge does, and the originals of the allowed reposts.
func (s *Service) judgeWithOriginals(
	ctx context.Context, viewer *domain.User, scope visibility.Scope, ids []ident.BlogID,
) ([]*domain.BlogHead, map[ident.BlogID]*domain.BlogHead, error) {
	allowed, err := s.judgeWithoutOriginals(ctx, viewer, scope, ids)
	if err != nil {
		return nil, nil, err
	}
	var originalIDs []ident.BlogID
	for _, head := range allowed {
		if head != nil && head.RepostOf != 0 {
			originalIDs = append(originalIDs, head.RepostOf)
		}
	}
	if len(originalIDs) == 0 {
		return allowed, nil, nil
	}
	originals, err := s.judgeWithoutOriginals(ctx, viewer, scope.OfOriginal(), originalIDs)
	if err != nil {
		return nil, nil, err
	}
	originalByID := lists.ByKey(lists.NonNil(originals), func(b *domain.BlogHead) ident.BlogID { return b.ID })
	for i, head := range allowed {
		if head != nil && head.RepostOf != 0 && originalByID[head.RepostOf] == nil {
			allowed[i] = nil
		}
	}
	return allowed, originalByID, nil
}

// judgeWithoutOriginals is Judge, except that it does not check the originals of reposts.
func (s *Service) judgeWithoutOriginals(
	ctx context.Context, viewer *domain.User, scope visibility.Scope, ids []ident.BlogID,
) ([]*domain.BlogHead, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	heads, err := s.Cached.BlogHeads(ctx, ids)
	if err != nil {
		return nil, err
	}
	err = s.visitFacts(ctx, viewer, scope, heads, func(i int, facts visibility.Facts) {
		if !scope.Allows(facts) {
			heads[i] = nil
		}
	})
	if err != nil {
		return nil, err
	}
	if !honoursMutedWords(viewer, scope) {
		return heads, nil
	}
	muted, err := s.MutedAmong(ctx, viewer, heads)
	if err != nil {
		return nil, err
	}
	return lists.NilWhere(heads, muted), nil
}

// Obstacles returns every reason for which the single scope of a list leaves each blog out. It looks neither at
// their text, nor at the originals of reposts. A head may be nil.
func (s *Service) Obstacles(
	ctx context.Context, viewer *domain.User, scope visibility.Scope, heads []*domain.BlogHead,
) ([]reason.Set, error) {
	found := slices.Repeat([]reason.Set{reason.Deleted}, len(heads))
	err := s.visitFacts(ctx, viewer, scope, heads, func(i int, facts visibility.Facts) {
		found[i] = scope.Obstacles(facts)
	})
	return found, err
}

// visitFacts calls visit with the index of each head that is not nil, and with what the scope needs to know of it.
func (s *Service) visitFacts(
	ctx context.Context, viewer *domain.User, scope visibility.Scope, heads []*domain.BlogHead,
	visit func(int, visibility.Facts),
) error {
	indexes := make([]int, 0, len(heads)) // of the blogs that exist
	for i, head := range heads {
		if head != nil {
			indexes = append(indexes, i)
		}
	}
	authors, err := s.Cached.UserHeads(ctx, lists.Map(indexes, func(i int) ident.UserID { return heads[i].AuthorID }))
	if err != nil {
		return err
	}
	var (
		wanted   domain.Relations
		groupIDs []ident.GroupID
	)
	targets := make([]domain.Target, len(indexes))
	for n, i := range indexes {
		wanted |= scope.Needs(authors[n], heads[i].Audience)
		targets[n] = domain.Target{User: heads[i].AuthorID, Blog: heads[i].ID}
		groupIDs = append(groupIDs, heads[i].Groups...)
	}
	relations, err := s.Cached.Relations(ctx, viewer.IDOrZero(), wanted, targets)
	if err != nil {
		return err
	}
	standings, err := standingsFor(ctx, s.Cached, viewer, scope, groupIDs)
	if err != nil {
		return err
	}

	now := s.Now()
	for n, i := range indexes {
		visit(i, visibility.Facts{
			Viewer: viewer, Author: authors[n], Blog: *heads[i], Relations: relations[n],
			Groups: standings.In(heads[i].Groups), Now: now,
		})
	}
	return nil
}
