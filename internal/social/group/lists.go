package group

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/visibility"
	"fanline/internal/limits/budget"
	"fanline/internal/social/account"
	"fanline/internal/storage/store"
)

// This file lists memberships, most recent first. Each list takes a role, and NoRole stands for admins and members.

const (
	membersCursor paging.Kind = "members"
	joinedCursor  paging.Kind = "joined"
)

// Page is a page of a list of groups.
type Page = paging.Page[*domain.Group]

func (s *Service) findWithRole(ctx context.Context, list store.RoleList, role domain.GroupRole) paging.FindFunc {
	roles := []domain.GroupRole{role}
	if role == domain.NoRole {
		roles = []domain.GroupRole{domain.Admin, domain.Member}
	}
	return func(queries []paging.Query, n int) ([][]paging.Candidate, error) {
		return s.Store.RoleCandidates(ctx, list, roles, queries, n)
	}
}

// Joined lists the groups in which the viewer has a role.
func (s *Service) Joined(
	ctx context.Context, viewerID ident.UserID, role domain.GroupRole, req paging.Request,
) (Page, error) {
	source := paging.Source[domain.Group]{
		Kind: joinedCursor,
		Find: s.findWithRole(ctx, store.JoinedList, role),
		Load: func(ids []int64) ([]*domain.Group, error) { return s.ByIDs(ctx, lists.As[ident.GroupID](ids)) },
		Judge: func(ids []int64) ([]bool, error) {
			heads, err := s.Cached.GroupHeads(ctx, lists.As[ident.GroupID](ids))
			if err != nil {
				return nil, err
			}
			return lists.Map(heads, (*domain.GroupHead).Exists), nil
		},
		PassOver: budget.PassOverFunc(ctx),
	}
	return source.Page(req, int64(viewerID))
}

// Members returns the requested page of those who have a role in each group. The viewer may be nil.
// A list that they may not see is empty.
func (s *Service) Members(
	ctx context.Context, viewer *domain.User, groups []*domain.Group, role domain.GroupRole, req paging.Request,
) ([]account.List, error) {
	ids := lists.Map(groups, func(g *domain.Group) ident.GroupID { return g.ID })
	standings, err := store.Standings(ctx, s.Cached, viewer.IDOrZero(), ids)
	if err != nil {
		return nil, err
	}
	result := make([]account.List, len(groups))
	var (
		shown  []int // indexes into groups
		owners []account.Owner
	)
	for i, g := range groups {
		result[i].Total = account.Counted(0)
		if standing, exists := standings[g.ID]; exists && visibility.ShowsMembers(viewer, standing, role) {
			shown = append(shown, i)
			owners = append(owners, account.Owner{ID: int64(g.ID), Total: s.total(g, role)})
		}
	}
	found, err := s.Accounts.Listed(ctx, membersCursor, s.findWithRole(ctx, store.MembersList, role), req, owners...)
	if err != nil {
		return nil, err
	}
	for i, list := range found {
		result[shown[i]] = list
	}
	return result, nil
}

// total counts a list of members. It never counts the rows of plain members, who may be very many.
func (s *Service) total(g *domain.Group, role domain.GroupRole) account.Total {
	switch role {
	case domain.NoRole:
		return account.Counted(g.MemberCount)
	case domain.Requested:
		return account.Counted(g.RequestCount)
	case domain.Member:
		countAdmins := s.total(g, domain.Admin)
		return func(ctx context.Context) (int, error) {
			admins, err := countAdmins(ctx)
			return max(g.MemberCount-admins, 0), err
		}
	default:
		return account.CountedOnce(func(ctx context.Context) (int, error) {
			return s.Store.CountWithRole(ctx, g.ID, role)
		})
	}
}
