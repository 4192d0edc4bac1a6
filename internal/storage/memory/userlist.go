package memory

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/paging"
)

func listsKey(owner ident.UserID) key { return key{kind: listsKind, id: int64(owner)} }

func listsSize(lists []domain.UserList) int {
	size := sliceHeader + (2*idBytes+stringHeader)*cap(lists)
	for _, list := range lists {
		size += len(list.Name)
	}
	return size
}

// Lists implements store.CacheableReads.
func (c *Cache) Lists(ctx context.Context, owner ident.UserID) ([]domain.UserList, error) {
	return findOrLoadOne(c, listsKey(owner), listsSize, func() ([]domain.UserList, error) {
		return c.store.Lists(ctx, owner)
	})
}

func listMembersKey(id ident.ListID) key { return key{kind: listMembersKind, id: int64(id)} }

// ListMembers implements store.CacheableReads.
func (c *Cache) ListMembers(ctx context.Context, lists []domain.UserList) ([][]paging.Candidate, error) {
	keyOf := func(list domain.UserList) key { return listMembersKey(list.ID) }
	return findOrLoad(c, lists, keyOf, candidatesSize, func(missing []domain.UserList) ([][]paging.Candidate, error) {
		return c.store.ListMembers(ctx, missing)
	})
}
