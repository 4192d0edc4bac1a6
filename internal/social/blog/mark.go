package blog

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/visibility"
	"fanline/internal/storage/store"
)

// Mark adds or removes a relation that only the viewer can see, such as a hide or a bookmark. It emits no event.
func (s *Service) Mark(
	ctx context.Context, viewerID ident.UserID, id ident.BlogID, relation domain.Relations, marked bool,
) (*View, error) {
	return s.Change(ctx, viewerID, visibility.Existing, id, func(tx *store.Tx, view *View) error {
		_, err := setRelation(ctx, tx, tx.User(viewerID), view, relation, marked)
		return err
	})
}

// setRelation adds or removes one of the viewer's relations to a locked blog, and reports whether that changed it.
// On a blog that the viewer may not read, all that they can do is remove a relation that they have.
func setRelation(
	ctx context.Context, tx *store.Tx, viewer *domain.User, view *View, relation domain.Relations, wanted bool,
) (changed bool, err error) {
	isLoaded := viewRelations.Any(relation)
	if !isLoaded {
		found, err := tx.Relations(ctx, viewer.ID, relation, []domain.Target{{Blog: view.ID}})
		if err != nil {
			return false, err
		}
		view.Relations |= found[0]
	}

	exists := view.Relations.Any(relation)
	isRemoval := exists && !wanted
	if !isRemoval && !view.IsReadable(viewer, tx.Now) {
		return false, ErrNotFound
	}
	if exists == wanted {
		return false, nil
	}
	if err := tx.SetRelation(ctx, relation, viewer.ID, int64(view.ID), wanted); err != nil {
		return false, err
	}
	if wanted {
		view.Relations |= relation
	} else {
		view.Relations &^= relation
	}
	return true, nil
}
