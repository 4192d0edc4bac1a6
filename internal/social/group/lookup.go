package group

import (
	"context"
	"fmt"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/limits/budget"
)

// ByID returns a group, or nil.
func (s *Service) ByID(ctx context.Context, id ident.GroupID) (*domain.Group, error) {
	groups, err := s.ByIDs(ctx, []ident.GroupID{id})
	if err != nil {
		return nil, err
	}
	return groups[0], nil
}

// ByIDs returns the group for each id, and nil for one that does not exist or is deleted. Anyone may read them.
func (s *Service) ByIDs(ctx context.Context, ids []ident.GroupID) ([]*domain.Group, error) {
	groups := make([]*domain.Group, len(ids))
	if !slices.ContainsFunc(ids, func(id ident.GroupID) bool { return id != 0 }) {
		return groups, nil
	}
	stored, err := s.Cached.Groups(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("loading groups: %w", err)
	}
	size := 0
	for i, g := range stored {
		if g != nil && !g.Deleted {
			groups[i] = g
			size += budget.RowBytes + g.Size()
		}
	}
	if err := budget.Charge(ctx, size); err != nil {
		return nil, err
	}
	return groups, nil
}

// ByExternalID returns a group, or nil.
func (s *Service) ByExternalID(ctx context.Context, externalID string) (*domain.Group, error) {
	ids, err := s.Store.GroupIDsByExternalID(ctx, []string{externalID})
	if err != nil {
		return nil, err
	}
	return s.ByID(ctx, ids[externalID])
}

// Roles returns the role in each group of a user, who may be nil.
func (s *Service) Roles(ctx context.Context, user *domain.User, ids []ident.GroupID) ([]domain.GroupRole, error) {
	return s.Cached.Roles(ctx, user.IDOrZero(), ids)
}
