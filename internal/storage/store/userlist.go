package store

import (
	"context"
	"fmt"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/paging"
	"fanline/internal/storage/database"
)

// Lists implements CacheableReads.
func (q cacheableQueries) Lists(ctx context.Context, owner ident.UserID) ([]domain.UserList, error) {
	const query = "SELECT id, user_id, name FROM user_lists WHERE user_id = ? ORDER BY created_at DESC, id DESC"
	fields := func(l *domain.UserList) []any { return []any{&l.ID, &l.Owner, &l.Name} }
	found, err := database.Select(ctx, q.prepared, fields, query, owner)
	if err != nil {
		return nil, fmt.Errorf("reading a user's lists: %w", err)
	}
	return found, nil
}

// ListMembers implements CacheableReads.
func (q cacheableQueries) ListMembers(ctx context.Context, lists []domain.UserList) ([][]paging.Candidate, error) {
	sources := make([]listSource, len(lists))
	for i, list := range lists {
		sources[i] = listSource{
			itemColumn: "member_id",
			from:       q.db.Index(listMembersTable.Name, "list_members_pair"),
			where:      fmt.Sprintf("user_id = %d AND list_id = %d", list.Owner, list.ID),
		}
	}
	const newestFirst, all = false, 1 << 30
	members, err := q.candidatesOfEach(ctx, sources, newestFirst, all)
	if err != nil {
		return nil, fmt.Errorf("reading the members of lists: %w", err)
	}
	return members, nil
}

// ListedByEach returns, for each of a few users, the ids of those who are on any of their lists.
func (q queries) ListedByEach(ctx context.Context, owners []ident.UserID) (map[ident.UserID][]int64, error) {
	query := "SELECT user_id, member_id FROM list_members WHERE user_id IN " + database.List(owners)
	fields := func(l *Link) []any { return []any{&l.From, &l.To} }
	links, err := database.Select(database.Streamed(ctx), q.conn, fields, query)
	if err != nil {
		return nil, fmt.Errorf("reading the lists of several users: %w", err)
	}
	listed := map[ident.UserID][]int64{}
	for _, link := range links {
		listed[link.From] = append(listed[link.From], link.To)
	}
	return listed, nil
}
