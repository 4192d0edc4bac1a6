package store

import (
	"context"
	"fmt"

	"fanline/ent"
	"fanline/ent/group"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

const (
	// groupHeadColumns selects a domain.GroupHead, and groupColumns a whole group.
	groupHeadColumns = "id, is_private, deleted"
	groupColumns     = groupHeadColumns +
		", name, description, avatar_url, metadata, external_id, created_at, member_count, request_count"
)

func groupHeadFields(g *domain.GroupHead) []any { return []any{&g.ID, &g.IsPrivate, &g.Deleted} }

func groupFields(g *domain.Group) []any {
	return append(groupHeadFields(&g.GroupHead),
		&g.Name, &g.Description, &g.AvatarURL, (*textOrEmpty)(&g.Metadata), (*textOrEmpty)(&g.ExternalID),
		&g.CreatedAt, &g.MemberCount, &g.RequestCount)
}

func idOfGroup(g *domain.Group) ident.GroupID { return g.ID }

// Groups implements CacheableReads.
func (q cacheableQueries) Groups(ctx context.Context, ids []ident.GroupID) ([]*domain.Group, error) {
	rows, err := selectByIDs(ctx, q.queries, groupFields, q.groupsByID(groupColumns), sortedNonZero(ids))
	if err != nil {
		return nil, fmt.Errorf("reading groups: %w", err)
	}
	return lists.Align(ids, copyEach(rows), idOfGroup), nil
}

// GroupHeads implements CacheableReads.
func (q cacheableQueries) GroupHeads(ctx context.Context, ids []ident.GroupID) ([]*domain.GroupHead, error) {
	rows, err := selectByIDs(ctx, q.queries, groupHeadFields, q.groupsByID(groupHeadColumns), sortedNonZero(ids))
	if err != nil {
		return nil, fmt.Errorf("reading the heads of groups: %w", err)
	}
	return lists.Align(ids, copyEach(rows), func(g *domain.GroupHead) ident.GroupID { return g.ID }), nil
}

func (q queries) groupsByID(columns string) listQuery {
	return func(list string) string {
		return "SELECT " + columns + " FROM " + q.db.ByID(groupsTable.Name) + " WHERE id IN " + list
	}
}

// GroupIDsByExternalID maps each of the external ids that has a group to that group's id.
func (q queries) GroupIDsByExternalID(ctx context.Context, externalIDs []string) (map[string]ident.GroupID, error) {
	return lookUpIDs[ident.GroupID](ctx, q, uniqueColumn{table: groupsTable.Name, name: "external_id"}, externalIDs)
}

// CreatedGroup is a group that a user has created, and that is not deleted.
type CreatedGroup struct {
	ID             ident.GroupID
	IdempotencyKey string // or empty
}

// GroupsCreatedBy returns the groups that a locked user has created.
func (tx *Tx) GroupsCreatedBy(ctx context.Context, creator ident.UserID) ([]CreatedGroup, error) {
	// The write that last held the user's lock may still be committing its group on another shard.
	if err := tx.RequireShardCommits(ctx); err != nil {
		return nil, err
	}
	fields := func(g *CreatedGroup) []any { return []any{&g.ID, (*textOrEmpty)(&g.IdempotencyKey)} }
	const query = "SELECT id, idempotency_key FROM user_groups WHERE creator_id = ?"
	created, err := database.Select(ctx, tx.conn, fields, query, creator)
	if err != nil {
		return nil, fmt.Errorf("reading the groups that a user has created: %w", err)
	}
	return created, nil
}

// NewGroup is a group to create.
type NewGroup struct {
	domain.GroupProfile
	IsPrivate bool
	// CreatorID is zero for a group that the backend creates, and ExternalID is empty for any other.
	CreatorID      ident.UserID
	ExternalID     string
	IdempotencyKey *string
}

// CreateGroup adds a group without members, which then counts as locked.
// If the external id is taken, its error satisfies IsDuplicate.
func (tx *Tx) CreateGroup(ctx context.Context, n NewGroup) (*domain.Group, error) {
	if !tx.hasReached(groupsStage) {
		if err := tx.LockGroups(ctx); err != nil {
			return nil, err
		}
	}
	inserted, err := tx.ent.Group.Create().
		SetCreatorID(n.CreatorID).
		SetName(n.Name).
		SetNillableDescription(n.Description).
		SetNillableAvatarURL(n.AvatarURL).
		SetNillableMetadata(domain.NilIfEmpty(n.Metadata)).
		SetIsPrivate(n.IsPrivate).
		SetCreatedAt(tx.Now).
		SetNillableIdempotencyKey(n.IdempotencyKey).
		SetNillableExternalID(domain.NilIfEmpty(n.ExternalID)).
		Save(ctx)
	if err != nil {
		return nil, fmt.Errorf("creating a group: %w", err)
	}
	g := &domain.Group{
		GroupHead:    domain.GroupHead{ID: inserted.ID, IsPrivate: n.IsPrivate},
		GroupProfile: n.GroupProfile, ExternalID: n.ExternalID, CreatedAt: tx.Now,
	}
	tx.groups[g.ID] = g
	tx.changed(Groups, groupOwner(g.ID), int64(g.ID))
	if err := tx.moveAvatar(ctx, domain.Target{Group: g.ID}, nil, g.AvatarURL); err != nil {
		return nil, err
	}
	if err := tx.addGroupNames(ctx, g); err != nil {
		return nil, err
	}
	return g, nil
}

// updateGroup starts a change to a locked group, and logs it.
func (tx *Tx) updateGroup(g *domain.Group) *ent.GroupUpdate {
	tx.changed(Groups, groupOwner(g.ID), int64(g.ID))
	return tx.ent.Group.Update().Where(group.ID(g.ID))
}

// EditGroup changes a locked group's profile, and whether it is private.
func (tx *Tx) EditGroup(ctx context.Context, g *domain.Group, p domain.GroupProfile, isPrivate bool) error {
	if err := tx.moveAvatar(ctx, domain.Target{Group: g.ID}, g.AvatarURL, p.AvatarURL); err != nil {
		return err
	}
	isRenamed := p.Name != g.Name
	g.GroupProfile, g.IsPrivate = p, isPrivate
	update := tx.updateGroup(g).
		SetName(p.Name).
		SetIsPrivate(isPrivate).
		SetNillableDescription(p.Description).
		SetNillableAvatarURL(p.AvatarURL).
		SetNillableMetadata(domain.NilIfEmpty(p.Metadata))
	if p.Description == nil {
		update.ClearDescription()
	}
	if p.AvatarURL == nil {
		update.ClearAvatarURL()
	}
	if p.Metadata == "" {
		update.ClearMetadata()
	}
	if err := update.Exec(ctx); err != nil {
		return fmt.Errorf("changing a group: %w", err)
	}
	if !isRenamed {
		return nil
	}
	if err := tx.removeGroupNames(ctx, g.ID); err != nil {
		return err
	}
	return tx.addGroupNames(ctx, g)
}

// DeleteGroup wipes a locked group, and leaves its memberships and its entries to the erasure.
func (tx *Tx) DeleteGroup(ctx context.Context, g *domain.Group) error {
	if err := tx.recordDeletions(ctx, Groups, []string{g.ExternalID}, tx.Now); err != nil {
		return err
	}
	if err := tx.removeGroupNames(ctx, g.ID); err != nil {
		return err
	}
	if err := tx.moveAvatar(ctx, domain.Target{Group: g.ID}, g.AvatarURL, nil); err != nil {
		return err
	}
	g.Deleted, g.GroupProfile, g.ExternalID = true, domain.GroupProfile{}, ""
	err := tx.updateGroup(g).
		SetDeleted(true).SetErasing(true).
		SetName("").ClearDescription().ClearAvatarURL().ClearMetadata().
		SetCreatorID(0).ClearIdempotencyKey().ClearExternalID().
		Exec(ctx)
	if err != nil {
		return fmt.Errorf("deleting a group: %w", err)
	}
	return nil
}
