package store

import (
	"context"
	"fmt"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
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
