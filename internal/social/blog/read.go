package blog

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/visibility"
)

// Get is Load for one blog.
func (s *Service) Get(
	ctx context.Context, viewer *domain.User, scope visibility.Scope, id ident.BlogID,
) (*View, error) {
	views, err := s.Load(ctx, viewer, scope, []ident.BlogID{id})
	if err != nil {
		return nil, err
	}
	return views[0], nil
}

// ByExternalIDs is Load for the ids that the app's backend gave its blogs.
func (s *Service) ByExternalIDs(ctx context.Context, viewer *domain.User, externalIDs []string) ([]*View, error) {
	idByExternalID, err := s.Store.BlogIDsByImportID(ctx, externalIDs)
	if err != nil {
		return nil, err
	}
	ids := lists.Map(externalIDs, func(externalID string) ident.BlogID { return idByExternalID[externalID] })
	return s.Load(ctx, viewer, visibility.Readable, ids)
}

// HasRelation reports for each blog whether the viewer, who may be nil, has the given relation to it.
func (s *Service) HasRelation(
	ctx context.Context, viewer *domain.User, relation domain.Relations, blogs []*View,
) ([]bool, error) {
	targets := lists.Map(blogs, func(v *View) domain.Target { return domain.Target{Blog: v.ID} })
	relations, err := s.Cached.Relations(ctx, viewer.IDOrZero(), relation, targets)
	if err != nil {
		return nil, err
	}
	return lists.Map(relations, func(found domain.Relations) bool { return found.Any(relation) }), nil
}

// MayRead reports for each author whether the viewer, who may be nil, may read their blogs for everyone.
func (s *Service) MayRead(ctx context.Context, viewer *domain.User, authors []*domain.User) ([]bool, error) {
	return s.AllowsBlogsOf(ctx, viewer, visibility.Readable, authors)
}

// AllowsBlogsOf is MayRead for any scope.
func (s *Service) AllowsBlogsOf(
	ctx context.Context, viewer *domain.User, scope visibility.Scope, authors []*domain.User,
) ([]bool, error) {
	facts, err := s.authorFacts(ctx, viewer, scope, authors)
	if err != nil {
		return nil, err
	}
	return lists.Map(facts, scope.Allows), nil
}

// authorFacts returns, for each author, the facts that decide whether the scope allows their blogs for everyone.
func (s *Service) authorFacts(
	ctx context.Context, viewer *domain.User, scope visibility.Scope, authors []*domain.User,
) ([]visibility.Facts, error) {
	var wanted domain.Relations
	for _, author := range authors {
		wanted |= scope.Needs(author, domain.Everyone) &^ domain.Hides
	}
	targets := lists.Map(authors, func(author *domain.User) domain.Target { return domain.Target{User: author.ID} })
	relations, err := s.Cached.Relations(ctx, viewer.IDOrZero(), wanted, targets)
	if err != nil {
		return nil, err
	}
	facts, now := make([]visibility.Facts, len(authors)), s.Now()
	for i, author := range authors {
		facts[i] = visibility.Facts{Viewer: viewer, Author: author, Relations: relations[i], Now: now}
	}
	return facts, nil
}
