package store

import (
	"context"
	"fmt"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// A membership belongs to its user, so all of one user's roles are on one shard.

const membershipColumns = "id, user_id, group_id, role, created_at"

func membershipFields(m *domain.Membership) []any {
	return []any{&m.ID, &m.User, &m.Group, (*string)(&m.Role), &m.Since}
}

// Memberships implements CacheableReads.
func (q cacheableQueries) Memberships(ctx context.Context, user ident.UserID) (domain.Memberships, error) {
	ofUser := "SELECT " + membershipColumns + " FROM " + q.db.Index("memberships", "memberships_of_user") +
		" WHERE user_id = ?"
	query := q.db.Union([]string{
		ofUser + " AND role IN ('ADMIN', 'MEMBER', 'REQUESTED')",
		ofUser + " AND role = 'BANNED' LIMIT 1",
	})
	rows, err := database.Select(ctx, q.prepared, membershipFields, query, user, user)
	if err != nil {
		return domain.Memberships{}, fmt.Errorf("reading a user's groups: %w", err)
	}
	chosen := slices.DeleteFunc(rows, func(m domain.Membership) bool { return m.Role == domain.Banned })
	return domain.Memberships{Chosen: chosen, HasBans: len(chosen) < len(rows)}, nil
}

// Roles implements CacheableReads.
func (q cacheableQueries) Roles(
	ctx context.Context, user ident.UserID, groups []ident.GroupID,
) ([]domain.GroupRole, error) {
	found, err := q.MembershipsAmong(ctx, []ident.UserID{user}, groups)
	if err != nil {
		return nil, err
	}
	aligned := lists.Align(groups, found, func(m domain.Membership) ident.GroupID { return m.Group })
	return lists.Map(aligned, func(m domain.Membership) domain.GroupRole { return m.Role }), nil
}

// MembershipsAmong returns every role that one of a few users has in one of the groups.
func (q queries) MembershipsAmong(
	ctx context.Context, users []ident.UserID, groups []ident.GroupID,
) ([]domain.Membership, error) {
	users = sortedNonZero(users)
	if len(users) == 0 {
		return nil, nil
	}
	query := func(list string) string {
		return "SELECT " + membershipColumns + " FROM " + q.db.Index("memberships", "memberships_pair") +
			" WHERE user_id IN " + database.List(users) + " AND group_id IN " + list
	}
	found, err := selectInChunks(ctx, q, membershipFields, query, sortedNonZero(groups))
	if err != nil {
		return nil, fmt.Errorf("reading roles in groups: %w", err)
	}
	return found, nil
}

// GroupReader is a transaction or the node's cache.
type GroupReader interface {
	GroupHeads(ctx context.Context, ids []ident.GroupID) ([]*domain.GroupHead, error)
	Roles(ctx context.Context, user ident.UserID, groups []ident.GroupID) ([]domain.GroupRole, error)
}

// Standings returns those of the groups that exist and are not deleted, each with the viewer's role in it.
// The viewer may be zero.
func Standings(
	ctx context.Context, reader GroupReader, viewer ident.UserID, ids []ident.GroupID,
) (domain.Standings, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	ids = lists.SortedDistinct(ids)
	heads, err := reader.GroupHeads(ctx, ids)
	if err != nil {
		return nil, err
	}
	roles, err := reader.Roles(ctx, viewer, ids)
	if err != nil {
		return nil, err
	}
	standings := make(domain.Standings, len(ids))
	for i, head := range heads {
		if head.Exists() {
			standings[head.ID] = domain.GroupStanding{GroupHead: *head, Role: roles[i]}
		}
	}
	return standings, nil
}

// StandingsOfEach is Standings for a few users at once.
func (tx *Tx) StandingsOfEach(
	ctx context.Context, users []ident.UserID, groups []ident.GroupID,
) ([][]domain.GroupStanding, error) {
	withoutRoles, err := Standings(ctx, tx, anonymous, groups)
	if err != nil {
		return nil, err
	}
	memberships, err := tx.MembershipsAmong(ctx, users, groups)
	if err != nil {
		return nil, err
	}
	byLink := lists.ByKey(memberships, func(m domain.Membership) linkKey { return linkKey{m.User, int64(m.Group)} })
	return lists.Map(users, func(user ident.UserID) []domain.GroupStanding {
		standings := withoutRoles.In(groups)
		for i, standing := range standings {
			standings[i].Role = byLink[linkKey{user, int64(standing.ID)}].Role
		}
		return standings
	}), nil
}
