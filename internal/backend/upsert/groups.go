package upsert

import (
	"cmp"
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

// Group is a group to create or change.
type Group struct {
	ExternalID string
	group.Edit
}

type groupTask = task[Group, *domain.Group]

var errGroupDeleted = fault.On("externalId", fault.NotFound, "the group with this externalId has been deleted")

// UpsertGroups creates or changes groups. A new group has no members.
// On a server that creates no groups, an item that would create one fails the whole call.
func (s *Service) UpsertGroups(
	ctx context.Context, actor *domain.User, items []Group,
) ([]Result[*domain.Group], error) {
	if !s.Groups.Enabled && len(items) <= MaxItems {
		if err := s.checkNoNewGroup(ctx, items); err != nil {
			return nil, err
		}
	}
	groups := batch[Group, *domain.Group]{
		store: s.Store,
		field: "groups",
		key:   func(g Group) string { return fmt.Sprintf("externalId %q", g.ExternalID) },
		apply: func(tx *store.Tx, tasks []*groupTask) error { return s.applyGroups(ctx, tx, actor, tasks) },
	}
	return groups.run(ctx, items)
}

// checkNoNewGroup needs no lock, since an external id that has a group or a tombstone never becomes new again.
func (s *Service) checkNoNewGroup(ctx context.Context, items []Group) error {
	externalIDs := lists.Map(items, func(g Group) string { return g.ExternalID })
	ids, err := s.Store.GroupIDsByExternalID(ctx, externalIDs)
	if err != nil {
		return err
	}
	wasDeleted, err := s.Store.WasDeleted(ctx, store.Groups, externalIDs)
	if err != nil {
		return err
	}
	isNew := func(id string) bool { return valid.Key("externalId", id) == nil && ids[id] == 0 && !wasDeleted(id) }
	if slices.ContainsFunc(externalIDs, isNew) {
		return group.ErrDisabled
	}
	return nil
}

func (s *Service) applyGroups(ctx context.Context, tx *store.Tx, actor *domain.User, tasks []*groupTask) error {
	externalIDs := lists.Map(tasks, func(t *groupTask) string { return t.item.ExternalID })
	ids, err := lockNamedGroups(ctx, tx, externalIDs)
	if err != nil {
		return err
	}
	wasDeleted, err := tx.WasDeleted(ctx, store.Groups, externalIDs)
	if err != nil {
		return err
	}
	editOrCreate := func(item Group) (*domain.Group, error) {
		if err := valid.Key("externalId", item.ExternalID); err != nil {
			return nil, err
		}
		if stored := tx.Group(ids[item.ExternalID]); stored != nil {
			return stored, s.Groups.EditLocked(ctx, tx, actor, stored, item.Edit)
		}
		if wasDeleted(item.ExternalID) {
			return nil, errGroupDeleted
		}
		return s.Groups.CreateAsBackend(ctx, tx, actor, item.ExternalID, item.Edit)
	}
	// The items do not depend on each other. Creating them in one order keeps two calls from each waiting for an
	// external id that the other has inserted, which nothing would detect on shards.
	byExternalID := func(a, b *groupTask) int { return cmp.Compare(a.item.ExternalID, b.item.ExternalID) }
	for _, t := range slices.SortedFunc(slices.Values(tasks), byExternalID) {
		t.value, err = editOrCreate(t.item)
		if err := t.refuseOrFail(err); err != nil {
			return err
		}
	}
	return nil
}

// lockNamedGroups locks the groups that have the external ids, and returns their ids by their external ids.
func lockNamedGroups(ctx context.Context, tx *store.Tx, externalIDs []string) (map[string]ident.GroupID, error) {
	ids, err := tx.GroupIDsByExternalID(ctx, externalIDs)
	if err != nil {
		return nil, err
	}
	if err := tx.LockGroups(ctx, slices.Collect(maps.Values(ids))...); err != nil {
		return nil, err
	}
	maps.DeleteFunc(ids, func(_ string, id ident.GroupID) bool { return tx.Group(id) == nil })
	return ids, nil
}
