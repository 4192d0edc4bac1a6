package memory

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
)

func groupKey(id ident.GroupID) key { return key{kind: groupKind, id: int64(id)} }

func groupSize(g *domain.Group) int {
	if g == nil {
		return 0
	}
	const structBytes = 144
	return structBytes + g.Size() + len(g.ExternalID)
}

// Groups implements store.CacheableReads.
func (c *Cache) Groups(ctx context.Context, ids []ident.GroupID) ([]*domain.Group, error) {
	return findOrLoad(c, ids, groupKey, groupSize, func(missing []ident.GroupID) ([]*domain.Group, error) {
		return c.store.Groups(ctx, missing)
	})
}

// GroupHeads implements store.CacheableReads.
func (c *Cache) GroupHeads(ctx context.Context, ids []ident.GroupID) ([]*domain.GroupHead, error) {
	const headBytes = 16
	headOf := func(g *domain.Group) *domain.GroupHead { return &g.GroupHead }
	sizeOf := func(*domain.GroupHead) int { return headBytes }
	return findHeads(c, ids, groupKey, headOf, sizeOf, func(missing []ident.GroupID) ([]*domain.GroupHead, error) {
		return c.store.GroupHeads(ctx, missing)
	})
}

func membershipsKey(user ident.UserID) key { return key{kind: membershipsKind, id: int64(user)} }

func membershipsSize(m domain.Memberships) int {
	const structBytes, bytesPerMembership = 32, 64
	return structBytes + bytesPerMembership*cap(m.Chosen)
}

// Memberships implements store.CacheableReads.
func (c *Cache) Memberships(ctx context.Context, user ident.UserID) (domain.Memberships, error) {
	return findOrLoadOne(c, membershipsKey(user), membershipsSize, func() (domain.Memberships, error) {
		return c.store.Memberships(ctx, user)
	})
}

// Roles implements store.CacheableReads. It asks SQL only if one of the groups may have banned the user.
func (c *Cache) Roles(ctx context.Context, user ident.UserID, groups []ident.GroupID) ([]domain.GroupRole, error) {
	roles := make([]domain.GroupRole, len(groups))
	if user == 0 || len(groups) == 0 {
		return roles, nil
	}
	memberships, err := c.Memberships(ctx, user)
	if err != nil {
		return nil, err
	}
	for i, group := range groups {
		isInGroup := func(m domain.Membership) bool { return m.Group == group }
		if n := slices.IndexFunc(memberships.Chosen, isInGroup); n >= 0 {
			roles[i] = memberships.Chosen[n].Role
		} else if memberships.HasBans {
			return c.store.Roles(ctx, user, groups)
		}
	}
	return roles, nil
}
