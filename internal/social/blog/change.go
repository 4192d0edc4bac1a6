package blog

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/notification/notify"
	"fanline/internal/storage/store"
)

// ChangeFunc changes a blog that the transaction has locked. Like the transaction, it may be run more than once.
type ChangeFunc func(tx *store.Tx, view *View) error

// Change runs apply in a transaction that has locked the viewer and the blog. Given a repost, it locks the original.
// It fails with ErrNotFound if the scope does not allow the blog.
//
// Some scopes allow blogs that the viewer may not read. For such a blog, Change runs apply but returns a nil view.
func (s *Service) Change(
	ctx context.Context, viewerID ident.UserID, scope visibility.Scope, id ident.BlogID, apply ChangeFunc,
) (*View, error) {
	return s.changeWithLocks(ctx, store.Locks{Viewer: viewerID, Blog: id}, scope, apply)
}

// changeWithLocks is Change for the viewer and the blog that locks names. It takes any other locks too.
func (s *Service) changeWithLocks(
	ctx context.Context, locks store.Locks, scope visibility.Scope, apply ChangeFunc,
) (*View, error) {
	originalID, err := s.originalIDFor(ctx, locks.Viewer, scope, locks.Blog)
	if err != nil {
		return nil, err
	}
	locks.Blog = originalID
	var readable *View
	err = s.Store.Write(ctx, locks, func(tx *store.Tx) error {
		readable = nil // An earlier attempt may have set it.
		viewer := tx.User(locks.Viewer)
		view, err := LockedView(ctx, tx, viewer, scope, originalID)
		if err != nil {
			return err
		}
		if view.IsReadable(viewer, tx.Now) {
			readable = view
		}
		return apply(tx, view)
	})
	if err != nil {
		return nil, err
	}
	return readable, nil
}

// LockedView returns the view of a blog that the transaction has locked, or ErrNotFound if the scope does not allow
// it. The view's relations include notify.RelationsForOne, so the write can notify the author without another query.
func LockedView(
	ctx context.Context, tx *store.Tx, viewer *domain.User, scope visibility.Scope, id ident.BlogID,
) (*View, error) {
	blog := tx.Blog(id)
	if blog == nil {
		return nil, ErrNotFound
	}
	wanted := viewRelations | notify.RelationsForOne |
		scope.NeedsAtMost(blog.Audience) | visibility.CommentingNeeds(blog.Commenters)
	target := domain.Target{User: blog.AuthorID, Blog: id}
	author, relations, err := tx.UserWithRelations(ctx, viewer.IDOrZero(), wanted, target)
	if err != nil {
		return nil, err
	}
	// The transaction keeps a locked user up to date with its writes, unlike the row that was just read.
	if lockedAuthor := tx.User(blog.AuthorID); lockedAuthor != nil {
		author = lockedAuthor
	}
	standings, err := standingsFor(ctx, tx, viewer, scope, blog.Groups)
	if err != nil {
		return nil, err
	}
	view := &View{Blog: blog, Author: author, Relations: relations, standings: standings.In(blog.Groups)}
	if !scope.Allows(view.facts(viewer, tx.Now)) {
		return nil, ErrNotFound
	}
	return view, nil
}

// changeOwn is Change for writes that only the blog's author may make.
func (s *Service) changeOwn(ctx context.Context, locks store.Locks, apply ChangeFunc) (*View, error) {
	return s.changeWithLocks(ctx, locks, visibility.Readable, func(tx *store.Tx, view *View) error {
		if view.AuthorID != locks.Viewer {
			return errNotAuthor
		}
		return apply(tx, view)
	})
}

// Delete removes the viewer's blog or repost, and returns the viewer with their new counts.
// The blog's entries stay in inboxes, and feeds skip them.
func (s *Service) Delete(ctx context.Context, viewerID ident.UserID, id ident.BlogID) (*domain.User, error) {
	if id.IsRepost() {
		return s.deleteRepost(ctx, viewerID, id)
	}
	deleted, err := s.changeOwn(ctx, store.Locks{Viewer: viewerID, Blog: id}, func(tx *store.Tx, view *View) error {
		tx.Emit(view.Event(domain.BlogDeleted, view.Author))
		return tx.DeleteBlog(ctx, view.Blog)
	})
	if err != nil {
		return nil, err
	}
	return deleted.Author, nil
}
