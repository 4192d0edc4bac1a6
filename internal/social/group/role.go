package group

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/store"
)

// This file has the rules that hold for a change of role, whoever makes it.

// MaxJoined is the most groups that one user may be in or have asked to join.
const MaxJoined = 100

// Pair is a group and a user whose role in it was set.
type Pair struct {
	Group *domain.Group
	User  *domain.User
}

// RoleChange is a change to a locked user's role in a locked group.
type RoleChange struct {
	Pair
	From, To domain.GroupRole
	Actor    *domain.User // may be nil
	// Field is the input field that a refusal names.
	Field string
}

// Apply stores the change and emits its event, unless the user has that role already. A refusal writes nothing.
func (c RoleChange) Apply(ctx context.Context, tx *store.Tx) error {
	if c.From == c.To {
		return nil
	}
	if c.From == domain.Admin {
		if err := c.checkNotLastAdmin(ctx, tx); err != nil {
			return err
		}
	}
	if countsAsJoined(c.To) && !countsAsJoined(c.From) {
		if err := c.checkRoom(ctx, tx); err != nil {
			return err
		}
	}
	if event := c.eventType(); event != "" {
		tx.Emit(domain.MemberEvent(event, c.Actor, c.User, c.Group))
	}
	return tx.SetRole(ctx, c.User.ID, c.Group.ID, c.From, c.To)
}

func countsAsJoined(role domain.GroupRole) bool { return role.IsMember() || role == domain.Requested }

// eventType returns "" for a change that makes no event.
func (c RoleChange) eventType() domain.EventType {
	switch {
	case c.To.IsMember() && !c.From.IsMember():
		return domain.GroupJoined
	case c.From.IsMember() && !c.To.IsMember():
		return domain.GroupLeft
	case c.To == domain.Requested:
		return domain.GroupJoinRequested
	default:
		return ""
	}
}

// checkNotLastAdmin refuses to leave other members without an admin.
func (c RoleChange) checkNotLastAdmin(ctx context.Context, tx *store.Tx) error {
	hasOtherAdmin, err := tx.HasOtherWithRole(ctx, c.Group.ID, domain.Admin, c.User.ID)
	if err != nil {
		return err
	}
	if hasOtherAdmin {
		return nil
	}
	hasMembers, err := tx.HasOtherWithRole(ctx, c.Group.ID, domain.Member, c.User.ID)
	if err != nil {
		return err
	}
	if hasMembers {
		return fault.On(c.Field, fault.Invalid,
			"a group that has other members cannot lose its last admin; make one of them an admin first")
	}
	return nil
}

// checkRoom refuses one more group for a user who is at the limit.
func (c RoleChange) checkRoom(ctx context.Context, tx *store.Tx) error {
	if c.User.MembershipCount < MaxJoined {
		return nil
	}
	// That count includes deleted groups until the erasure has run.
	memberships, err := tx.Memberships(ctx, c.User.ID)
	if err != nil {
		return err
	}
	ids := lists.Map(memberships.Chosen, func(m domain.Membership) ident.GroupID { return m.Group })
	heads, err := tx.GroupHeads(ctx, ids)
	if err != nil {
		return err
	}
	if lists.Tally(lists.Map(heads, (*domain.GroupHead).Exists))[true] >= MaxJoined {
		return fault.On(c.Field, fault.LimitReached, "a user can be in at most %d groups, requests included", MaxJoined)
	}
	return nil
}
