package group

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/account"
	"fanline/internal/storage/store"
)

// This file has the ways in which users and admins change a role.

// Join makes the viewer a member of a public group, or asks to join a private one.
func (s *Service) Join(ctx context.Context, viewerID ident.UserID, id ident.GroupID) (Pair, error) {
	return s.changeOwnRole(ctx, viewerID, id, func(g *domain.Group, role domain.GroupRole) (domain.GroupRole, error) {
		switch {
		case role == domain.Banned:
			return role, fault.On("groupId", fault.NotAllowed, "you are banned from this group")
		case role != domain.NoRole:
			return role, nil
		case g.IsPrivate:
			return domain.Requested, nil
		default:
			return domain.Member, nil
		}
	})
}

// Leave ends the viewer's membership, or withdraws their request. A ban stays, and so do their blogs.
func (s *Service) Leave(ctx context.Context, viewerID ident.UserID, id ident.GroupID) (Pair, error) {
	return s.changeOwnRole(ctx, viewerID, id, func(_ *domain.Group, role domain.GroupRole) (domain.GroupRole, error) {
		if role == domain.Banned {
			return role, nil
		}
		return domain.NoRole, nil
	})
}

// changeOwnRole gives the viewer the role that next returns for their present one.
func (s *Service) changeOwnRole(
	ctx context.Context, viewerID ident.UserID, id ident.GroupID,
	next func(*domain.Group, domain.GroupRole) (domain.GroupRole, error),
) (Pair, error) {
	var pair Pair
	_, err := s.Change(ctx, store.Locks{Viewer: viewerID}, id, func(tx *store.Tx, g *domain.Group) error {
		pair = Pair{Group: g, User: tx.User(viewerID)}
		from, err := roleOf(ctx, tx, viewerID, id)
		if err != nil {
			return err
		}
		to, err := next(g, from)
		if err != nil {
			return err
		}
		return RoleChange{Pair: pair, From: from, To: to, Actor: pair.User, Field: "groupId"}.Apply(ctx, tx)
	})
	if err != nil {
		return Pair{}, err
	}
	return pair, nil
}

// SetRole approves or rejects a request, promotes, demotes, removes, bans, or lifts a ban.
// Only the backend can add someone who has not asked.
func (s *Service) SetRole(
	ctx context.Context, manager *domain.User, id ident.GroupID, userID ident.UserID, role domain.GroupRole,
) (Pair, error) {
	var pair Pair
	_, err := s.manage(ctx, manager, store.Locks{User: userID}, id, func(m managed) error {
		pair = Pair{Group: m.group, User: m.tx.User(userID)}
		if pair.User == nil {
			return account.ErrNotFound
		}
		from, err := roleOf(ctx, m.tx, userID, id)
		if err != nil {
			return err
		}
		if role.IsMember() && !countsAsJoined(from) && manager != visibility.Backend {
			return fault.On("userId", fault.NotAllowed, "this user has not asked to join the group")
		}
		return RoleChange{Pair: pair, From: from, To: role, Actor: m.manager, Field: "userId"}.Apply(ctx, m.tx)
	})
	if err != nil {
		return Pair{}, err
	}
	return pair, nil
}
