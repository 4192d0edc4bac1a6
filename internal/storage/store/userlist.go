package store

import (
	"context"
	"fmt"

	"fanline/ent/userlist"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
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
func (q cacheableQueries) ListMembers(ctx context.Context, own []domain.UserList) ([][]paging.Candidate, error) {
	sources := make([]listSource, len(own))
	for i, list := range own {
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

// ListsWith maps each of the users to those of one owner's lists that they are on. It reads no other members.
func (q queries) ListsWith(
	ctx context.Context, own []domain.UserList, users []ident.UserID,
) (map[ident.UserID][]ident.ListID, error) {
	if len(own) == 0 {
		return nil, nil
	}
	type entry struct {
		member ident.UserID
		list   ident.ListID
	}
	fields := func(e *entry) []any { return []any{&e.member, &e.list} }
	listIDs := lists.Map(own, func(list domain.UserList) ident.ListID { return list.ID })
	query := func(members string) string {
		return fmt.Sprintf("SELECT member_id, list_id FROM %s WHERE user_id = %d AND list_id IN %s AND member_id IN %s",
			q.db.Index(listMembersTable.Name, "list_members_pair"), own[0].Owner, database.List(listIDs), members)
	}
	entries, err := selectInChunks(ctx, q, fields, query, users)
	if err != nil {
		return nil, fmt.Errorf("reading which lists some users are on: %w", err)
	}
	byMember := map[ident.UserID][]ident.ListID{}
	for _, e := range entries {
		byMember[e.member] = append(byMember[e.member], e.list)
	}
	return byMember, nil
}

// CreateList gives a locked user an empty list.
func (tx *Tx) CreateList(ctx context.Context, owner ident.UserID, name string) (domain.UserList, error) {
	inserted, err := tx.ent.UserList.Create().SetUserID(owner).SetName(name).SetCreatedAt(tx.Now).Save(ctx)
	if err != nil {
		return domain.UserList{}, fmt.Errorf("creating a list: %w", err)
	}
	list := domain.UserList{ID: inserted.ID, Owner: owner, Name: name}
	return list, tx.added(ctx, listsTable, rowOfList(list))
}

func rowOfList(list domain.UserList) row { return row{id: int64(list.ID), owner: list.Owner} }

// RenameList changes the name of a locked user's list.
func (tx *Tx) RenameList(ctx context.Context, list *domain.UserList, name string) error {
	list.Name = name
	tx.changed(Lists, list.Owner, int64(list.ID))
	err := tx.ent.UserList.Update().Where(userlist.ID(list.ID), userlist.UserID(list.Owner)).SetName(name).Exec(ctx)
	if err != nil {
		return fmt.Errorf("renaming a list: %w", err)
	}
	return nil
}

// DeleteList removes a locked user's list. It has few enough members to remove them too, without the erasure.
func (tx *Tx) DeleteList(ctx context.Context, list domain.UserList) error {
	if err := tx.removeWhere(ctx, listMembersTable, "user_id = ? AND list_id = ?", list.Owner, list.ID); err != nil {
		return err
	}
	tx.changed(ListRosters, list.Owner, int64(list.ID)) // Nodes also cache that a list is empty.
	return tx.remove(ctx, listsTable, rowOfList(list))
}

// AddToList puts a locked user on a locked user's list. The caller must have checked that they are not on it.
func (tx *Tx) AddToList(ctx context.Context, list domain.UserList, member ident.UserID) error {
	inserted, err := tx.ent.ListMember.Create().
		SetUserID(list.Owner).SetListID(list.ID).SetMemberID(member).SetCreatedAt(tx.Now).
		Save(ctx)
	if err != nil {
		return fmt.Errorf("adding to a list: %w", err)
	}
	tx.changed(ListedUsers, list.Owner, int64(member))
	return tx.added(ctx, listMembersTable, row{id: inserted.ID, owner: list.Owner, target: int64(list.ID)})
}

// RemoveFromList takes a user off a locked user's list, if they are on it.
func (tx *Tx) RemoveFromList(ctx context.Context, list domain.UserList, member ident.UserID) error {
	const where = "user_id = ? AND list_id = ? AND member_id = ?"
	return tx.removeWhere(ctx, listMembersTable, where, list.Owner, list.ID, member)
}
