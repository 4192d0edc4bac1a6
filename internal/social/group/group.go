// Package group creates, changes and finds groups, and keeps each user's role in them.
// Package blog puts blogs into groups and reads them.
//
// Every write locks the group, through Service.Change. Where a use case takes a manager, that is the user who acts,
// or visibility.Backend for the service token. The use case checks that they may do what an admin may.
package group

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/account"
	"fanline/internal/social/moderation/banned"
	"fanline/internal/storage/store"
)

// Service holds the use cases about groups.
type Service struct {
	Store    *store.Store
	Cached   store.CacheableReads
	Accounts *account.Service
	Banned   banned.Terms
	// Enabled allows new groups. Those that exist work either way.
	Enabled bool
}

var (
	errNotFound = fault.On("groupId", fault.NotFound, "there is no such group")
	errNotAdmin = fault.On("groupId", fault.NotAllowed, "only the group's admins may do this")
)

// Change runs apply in a transaction that has locked a group, along with what locks names, and returns the group.
// Like the transaction, apply may be run more than once.
func (s *Service) Change(
	ctx context.Context, locks store.Locks, id ident.GroupID, apply func(*store.Tx, *domain.Group) error,
) (*domain.Group, error) {
	locks.Groups = []ident.GroupID{id}
	var g *domain.Group
	err := s.Store.Write(ctx, locks, func(tx *store.Tx) error {
		g = tx.Group(id)
		if g == nil {
			return errNotFound
		}
		return apply(tx, g)
	})
	if err != nil {
		return nil, err
	}
	return g, nil
}

// managed is a locked group, with someone who may manage it.
type managed struct {
	tx    *store.Tx
	group *domain.Group
	// manager is locked, unless it is visibility.Backend.
	manager *domain.User
	// isAdmin is false for a moderator who steps in from outside.
	isAdmin bool
}

// manage is Change for what only admins and moderators may do. It locks the manager too.
func (s *Service) manage(
	ctx context.Context, manager *domain.User, locks store.Locks, id ident.GroupID, apply func(managed) error,
) (*domain.Group, error) {
	locks.Viewer = manager.ID
	return s.Change(ctx, locks, id, func(tx *store.Tx, g *domain.Group) error {
		current := manager
		if locked := tx.User(manager.ID); locked != nil {
			current = locked
		}
		role, err := roleOf(ctx, tx, manager.ID, id)
		if err != nil {
			return err
		}
		if !visibility.ManagesGroup(current, role) {
			return errNotAdmin
		}
		return apply(managed{tx: tx, group: g, manager: current, isAdmin: role == domain.Admin})
	})
}

// resolveReports resolves the open reports on the group, unless its own admin acts.
func (m managed) resolveReports(ctx context.Context, outcome domain.Outcome) error {
	if m.isAdmin {
		return nil
	}
	return m.tx.ResolveReports(ctx, domain.Target{Group: m.group.ID}, outcome, m.manager.ID)
}

func roleOf(ctx context.Context, tx *store.Tx, user ident.UserID, id ident.GroupID) (domain.GroupRole, error) {
	roles, err := tx.Roles(ctx, user, []ident.GroupID{id})
	if err != nil {
		return domain.NoRole, err
	}
	return roles[0], nil
}
