package choice

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/account"
	"fanline/internal/storage/store"
)

// A deleted user's rows stay on lists until the erasure removes them. So a list stores no count, and whatever counts or
// shows its members leaves those users out.

const listMembersCursor paging.Kind = "listed"

// AddToList puts a user on one of the viewer's lists. Neither a block nor a private account prevents that.
func (s *Service) AddToList(
	ctx context.Context, viewerID ident.UserID, id ident.ListID, userID ident.UserID,
) (OwnList, error) {
	// The user is locked so that they cannot be deleted meanwhile, in which case the erasure could miss the new row.
	locks := store.Locks{Viewer: viewerID, User: userID}
	return s.changeList(ctx, locks, id, func(tx *store.Tx, list *domain.UserList) error {
		if tx.User(userID) == nil {
			return account.ErrNotFound
		}
		rosters, err := tx.ListMembers(ctx, []domain.UserList{*list})
		if err != nil {
			return err
		}
		if slices.Contains(usersOn(rosters[0]), userID) {
			return nil
		}
		if err := checkRoom(ctx, tx, rosters[0]); err != nil {
			return err
		}
		return tx.AddToList(ctx, *list, userID)
	})
}

func checkRoom(ctx context.Context, tx *store.Tx, roster []paging.Candidate) error {
	if len(roster) < MaxListMembers {
		return nil
	}
	counts, err := countMembers(ctx, tx.UserHeads, [][]paging.Candidate{roster})
	if err != nil {
		return err
	}
	if counts[0] >= MaxListMembers {
		return fault.On("userId", fault.LimitReached, "a list can have at most %d members", MaxListMembers)
	}
	return nil
}

// RemoveFromList undoes AddToList. The user need not exist any more.
func (s *Service) RemoveFromList(
	ctx context.Context, viewerID ident.UserID, id ident.ListID, userID ident.UserID,
) (OwnList, error) {
	return s.changeList(ctx, store.Locks{Viewer: viewerID}, id, func(tx *store.Tx, list *domain.UserList) error {
		if userID == 0 {
			return account.ErrNotFound
		}
		return tx.RemoveFromList(ctx, *list, userID)
	})
}

// MemberCounts returns how many members each of the viewer's lists has.
func (s *Service) MemberCounts(ctx context.Context, own []domain.UserList) ([]int, error) {
	rosters, err := s.Cached.ListMembers(ctx, own)
	if err != nil {
		return nil, err
	}
	return countMembers(ctx, s.Cached.UserHeads, rosters)
}

func countMembers(ctx context.Context, readHeads account.ReadFunc, rosters [][]paging.Candidate) ([]int, error) {
	ids := lists.SortedDistinct(usersOn(slices.Concat(rosters...)))
	heads, err := readHeads(ctx, ids)
	if err != nil {
		return nil, err
	}
	existing := lists.Where(ids, lists.Map(heads, visibility.Visible))
	counts := make([]int, len(rosters))
	for i, roster := range rosters {
		for _, member := range roster {
			if _, exists := slices.BinarySearch(existing, ident.UserID(member.ID)); exists {
				counts[i]++
			}
		}
	}
	return counts, nil
}

func usersOn(roster []paging.Candidate) []ident.UserID {
	return lists.Map(roster, func(member paging.Candidate) ident.UserID { return ident.UserID(member.ID) })
}

// Members returns the requested page of each of the viewer's lists, most recently added first.
// total counts one of them, which lets the caller count them all at once.
func (s *Service) Members(
	ctx context.Context, own []domain.UserList, req paging.Request, total func(domain.UserList) account.Total,
) ([]account.List, error) {
	rosters, err := s.Cached.ListMembers(ctx, own)
	if err != nil {
		return nil, err
	}
	owners := make([]account.Owner, len(own))
	for i, list := range own {
		owners[i] = account.Owner{ID: int64(i), Total: total(list)}
	}
	find := func(queries []paging.Query, n int) ([][]paging.Candidate, error) {
		return lists.Map(queries, func(q paging.Query) []paging.Candidate {
			return slices.Clone(lists.FirstN(membersAfter(rosters[q.Owner], q.After), n))
		}), nil
	}
	return s.Accounts.Listed(ctx, listMembersCursor, find, req, owners...)
}

// membersAfter returns the part of a roster that follows a sort key, which is nil for the start.
func membersAfter(roster []paging.Candidate, after []int64) []paging.Candidate {
	if after == nil {
		return roster
	}
	i, found := slices.BinarySearchFunc(roster, paging.Candidate{Keys: [2]int64(after)}, paging.Descending)
	if found {
		i++
	}
	return roster[i:]
}

// ListsWith returns, for each user, those of the viewer's lists that they are on, in the order of Lists.
func (s *Service) ListsWith(
	ctx context.Context, viewerID ident.UserID, users []ident.UserID,
) ([][]domain.UserList, error) {
	own, err := s.Lists(ctx, viewerID)
	if err != nil {
		return nil, err
	}
	listIDs, err := s.Store.ListsWith(ctx, own, users)
	if err != nil {
		return nil, err
	}
	return lists.Map(users, func(user ident.UserID) []domain.UserList {
		isOn := func(list domain.UserList) bool { return slices.Contains(listIDs[user], list.ID) }
		return lists.Where(own, lists.Map(own, isOn))
	}), nil
}
