package upsert

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/valid"
	"fanline/internal/social/group"
	"fanline/internal/storage/store"
)

// Membership is a role to set, between two external ids.
type Membership struct {
	Group, User string
	Role        domain.GroupRole
}

type membershipTask = task[Membership, group.Pair]

// memberField is the input field in which an item names its user.
const memberField = "userExternalId"

// SetMemberships sets roles in groups, for which nobody need have asked. Giving a role creates a user who is unknown.
// Taking one away does not, and leaves them nil in the result.
func (s *Service) SetMemberships(
	ctx context.Context, actor *domain.User, items []Membership,
) ([]Result[group.Pair], error) {
	memberships := batch[Membership, group.Pair]{
		store: s.Store,
		field: "memberships",
		key:   func(m Membership) string { return fmt.Sprintf("group %q, user %q", m.Group, m.User) },
		apply: func(tx *store.Tx, tasks []*membershipTask) error { return applyMemberships(ctx, tx, actor, tasks) },
	}
	return memberships.run(ctx, items)
}

func applyMemberships(ctx context.Context, tx *store.Tx, actor *domain.User, tasks []*membershipTask) error {
	users, err := lockNamedUsers(ctx, tx, lists.Map(tasks, func(t *membershipTask) string { return t.item.User }))
	if err != nil {
		return err
	}
	groups, err := lockNamedGroups(ctx, tx, lists.Map(tasks, func(t *membershipTask) string { return t.item.Group }))
	if err != nil {
		return err
	}
	roles, err := rolesAmong(ctx, tx, users, groups)
	if err != nil {
		return err
	}
	// No rule of roles refuses a new user, so none is created for an item that is refused later.
	for _, t := range tasks {
		if err := t.refuseOrFail(checkAndQueueUser(t.item, users, groups)); err != nil {
			return err
		}
	}
	if err := users.createQueued(ctx, actor); err != nil {
		return err
	}

	for _, t := range tasks {
		t.value = group.Pair{Group: tx.Group(groups[t.item.Group]), User: users.existing[t.item.User]}
		if t.refusal != nil || t.value.User == nil {
			continue
		}
		from := roles[membershipKey{t.value.User.ID, t.value.Group.ID}].Role
		change := group.RoleChange{Pair: t.value, From: from, To: t.item.Role, Actor: actor, Field: memberField}
		if err := t.refuseOrFail(change.Apply(ctx, tx)); err != nil {
			return err
		}
	}
	return nil
}

func checkAndQueueUser(item Membership, users *namedUsers, groups map[string]ident.GroupID) error {
	if err := valid.Key("groupExternalId", item.Group); err != nil {
		return err
	}
	if err := users.check(memberField, item.User); err != nil {
		return err
	}
	if groups[item.Group] == 0 {
		return fault.On("groupExternalId", fault.NotFound, "no group has this groupExternalId")
	}
	if item.Role != domain.NoRole {
		users.queueIfMissing(item.User, domain.BlankProfile())
	}
	return nil
}

type membershipKey struct {
	user  ident.UserID
	group ident.GroupID
}

// rolesAmong returns the memberships that the existing users have in the groups.
func rolesAmong(
	ctx context.Context, tx *store.Tx, users *namedUsers, groups map[string]ident.GroupID,
) (map[membershipKey]domain.Membership, error) {
	userIDs := lists.Map(slices.Collect(maps.Values(users.existing)), (*domain.User).IDOrZero)
	found, err := tx.MembershipsAmong(ctx, userIDs, slices.Collect(maps.Values(groups)))
	if err != nil {
		return nil, err
	}
	return lists.ByKey(found, func(m domain.Membership) membershipKey { return membershipKey{m.User, m.Group} }), nil
}
