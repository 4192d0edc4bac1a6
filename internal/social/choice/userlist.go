package choice

import (
	"cmp"
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/valid"
	"fanline/internal/limits/budget"
	"fanline/internal/storage/store"
)

// errNoList is also the error for another user's list, so that it does not reveal which lists exist.
var errNoList = fault.On("listId", fault.NotFound, "you have no such list")

// OwnList is a list with its owner, as they are after a change.
type OwnList struct {
	List  domain.UserList
	Owner *domain.User
}

// Lists returns the viewer's lists, most recently created first.
func (s *Service) Lists(ctx context.Context, viewerID ident.UserID) ([]domain.UserList, error) {
	own, err := s.Cached.Lists(ctx, viewerID)
	if err != nil {
		return nil, err
	}
	if err := budget.Charge(ctx, len(own)*budget.RowBytes); err != nil {
		return nil, err
	}
	return own, nil
}

// ListsAmong returns those of the viewer's lists that have one of the ids. The viewer may be nil.
func (s *Service) ListsAmong(ctx context.Context, viewer *domain.User, ids []ident.ListID) ([]domain.UserList, error) {
	if viewer == nil || len(ids) == 0 {
		return nil, nil
	}
	own, err := s.Lists(ctx, viewer.ID)
	if err != nil {
		return nil, err
	}
	isUnwanted := func(list domain.UserList) bool { return !slices.Contains(ids, list.ID) }
	return slices.DeleteFunc(slices.Clone(own), isUnwanted), nil
}

// CreateList stores an empty list. Its name need not be unique.
func (s *Service) CreateList(ctx context.Context, viewerID ident.UserID, name string) (OwnList, error) {
	if err := s.checkName(name); err != nil {
		return OwnList{}, err
	}
	var created domain.UserList
	viewer, err := s.change(ctx, viewerID, func(tx *store.Tx) error {
		own, err := tx.Lists(ctx, viewerID)
		if err != nil {
			return err
		}
		if len(own) >= MaxLists {
			return fault.New(fault.LimitReached, "you can have at most %d lists", MaxLists)
		}
		created, err = tx.CreateList(ctx, viewerID, name)
		return err
	})
	if err != nil {
		return OwnList{}, err
	}
	return OwnList{List: created, Owner: viewer}, nil
}

// RenameList changes the name of one of the viewer's lists.
func (s *Service) RenameList(
	ctx context.Context, viewerID ident.UserID, id ident.ListID, name string,
) (OwnList, error) {
	return s.changeList(ctx, store.Locks{Viewer: viewerID}, id, func(tx *store.Tx, list *domain.UserList) error {
		if list.Name == name {
			return nil
		}
		if err := s.checkName(name); err != nil {
			return err
		}
		return tx.RenameList(ctx, list, name)
	})
}

// DeleteList removes one of the viewer's lists with its members, and returns the viewer.
func (s *Service) DeleteList(ctx context.Context, viewerID ident.UserID, id ident.ListID) (*domain.User, error) {
	locks := store.Locks{Viewer: viewerID}
	deleted, err := s.changeList(ctx, locks, id, func(tx *store.Tx, list *domain.UserList) error {
		return tx.DeleteList(ctx, *list)
	})
	return deleted.Owner, err
}

func (s *Service) checkName(name string) error {
	return cmp.Or(valid.ListName("name", name), s.Banned.Check("name", &name))
}

// changeList runs apply on one of the viewer's lists, in a transaction that holds the locks.
// A list has no lock of its own, since only its owner can change it.
func (s *Service) changeList(
	ctx context.Context, locks store.Locks, id ident.ListID, apply func(*store.Tx, *domain.UserList) error,
) (OwnList, error) {
	var changed OwnList
	err := s.Store.Write(ctx, locks, func(tx *store.Tx) error {
		own, err := tx.Lists(ctx, locks.Viewer)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(own, func(list domain.UserList) bool { return list.ID == id })
		if i < 0 {
			return errNoList
		}
		changed = OwnList{List: own[i], Owner: tx.User(locks.Viewer)}
		return apply(tx, &changed.List)
	})
	if err != nil {
		return OwnList{}, err
	}
	return changed, nil
}
