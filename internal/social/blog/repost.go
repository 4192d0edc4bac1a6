package blog

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/notification/notify"
	"fanline/internal/storage/store"
)

// OriginalID returns the id of a repost's original, and any other id unchanged. It does not check whether the viewer
// may see that blog. For a repost that the viewer may not see it returns zero, since what was reposted is private too.
func (s *Service) OriginalID(
	ctx context.Context, viewer *domain.User, scope visibility.Scope, id ident.BlogID,
) (ident.BlogID, error) {
	if !id.IsRepost() {
		return id, nil
	}
	if scope == visibility.Existing {
		scope = visibility.Readable // Existing allows every repost, so it would reveal the original of a hidden one.
	}
	heads, err := s.judgeWithoutOriginals(ctx, viewer, scope, []ident.BlogID{id})
	if err != nil {
		return 0, err
	}
	repost := heads[0]
	if repost == nil {
		return 0, nil
	}
	return repost.RepostOf, nil
}

// originalIDFor is OriginalID for a viewer who has not been loaded. It loads them only if the id is a repost's.
func (s *Service) originalIDFor(
	ctx context.Context, viewerID ident.UserID, scope visibility.Scope, id ident.BlogID,
) (ident.BlogID, error) {
	if !id.IsRepost() {
		return id, nil
	}
	viewer, err := s.Accounts.ByID(ctx, viewerID)
	if err != nil {
		return 0, err
	}
	return s.OriginalID(ctx, viewer, scope, id)
}

// Repost returns the viewer's repost of a blog, and creates it if there is none.
func (s *Service) Repost(ctx context.Context, viewerID ident.UserID, id ident.BlogID) (*View, error) {
	var view *View
	_, err := s.Change(ctx, viewerID, visibility.Readable, id, func(tx *store.Tx, original *View) error {
		viewer := tx.User(viewerID)
		repost, err := tx.RepostBy(ctx, viewerID, original.ID)
		if err != nil {
			return err
		}
		if repost == nil {
			repost, err = addRepost(ctx, tx, viewer, original)
			if err != nil {
				return err
			}
		}
		view = &View{Blog: repost, Author: viewer, Original: original}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return view, nil
}

// addRepost stores a repost of a locked blog. It notifies the original's author if they may read the repost.
func addRepost(ctx context.Context, tx *store.Tx, reposter *domain.User, original *View) (*domain.Blog, error) {
	if err := checkShareable("blogId", reposter, original, tx.Now); err != nil {
		return nil, err
	}
	repost, err := tx.AddRepost(ctx, reposter.ID, original.ID)
	if err != nil {
		return nil, err
	}
	event := original.Event(domain.BlogReposted, reposter)
	event.Repost = repost.ID
	tx.Emit(event)

	seenByAuthor, err := viewIfReadable(ctx, tx, original.Author, domain.Authored{Blog: repost, Author: reposter})
	if err != nil {
		return nil, err
	}
	if seenByAuthor != nil {
		notify.One(ctx, tx, reposter, original.Author, original.Relations, domain.RepostNotification, original.Topic())
	}
	return repost, nil
}

// Unrepost removes the viewer's repost of a blog. It returns the original, or nil if the viewer may not read it,
// and the id of the removed repost, or zero if there was none.
func (s *Service) Unrepost(ctx context.Context, viewerID ident.UserID, id ident.BlogID) (*View, ident.BlogID, error) {
	var removedID ident.BlogID
	original, err := s.Change(ctx, viewerID, visibility.Existing, id, func(tx *store.Tx, view *View) error {
		viewer := tx.User(viewerID)
		var err error
		removedID, err = removeRepost(ctx, tx, viewer, view)
		if err != nil {
			return err
		}
		if removedID == 0 && !view.IsReadable(viewer, tx.Now) {
			return ErrNotFound
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	return original, removedID, nil
}

// deleteRepost is Delete for the id of a repost.
func (s *Service) deleteRepost(ctx context.Context, viewerID ident.UserID, id ident.BlogID) (*domain.User, error) {
	originalID, err := s.originalOfOwnRepost(ctx, viewerID, id)
	if err != nil {
		return nil, err
	}
	var viewer *domain.User
	_, err = s.Change(ctx, viewerID, visibility.Existing, originalID, func(tx *store.Tx, original *View) error {
		viewer = tx.User(viewerID)
		removedID, err := removeRepost(ctx, tx, viewer, original)
		if err != nil {
			return err
		}
		if removedID != id {
			// Another request has removed this repost. If the viewer has reposted the blog again since,
			// the error rolls back the removal of that newer repost.
			return ErrNotFound
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return viewer, nil
}

// removeRepost removes a user's repost of a locked blog. It returns the repost's id, or zero if there was none.
func removeRepost(ctx context.Context, tx *store.Tx, reposter *domain.User, original *View) (ident.BlogID, error) {
	repost, err := tx.RepostBy(ctx, reposter.ID, original.ID)
	if err != nil {
		return 0, err
	}
	if repost == nil {
		return 0, nil
	}
	tx.Emit(original.Event(domain.BlogUnreposted, reposter))
	if err := tx.RemoveRepost(ctx, repost); err != nil {
		return 0, err
	}
	return repost.ID, nil
}

// originalOfOwnRepost returns the id of the original of one of the viewer's reposts. For someone else's repost it
// fails with errNotAuthor, or with ErrNotFound if the viewer may not read that repost.
func (s *Service) originalOfOwnRepost(
	ctx context.Context, viewerID ident.UserID, id ident.BlogID,
) (ident.BlogID, error) {
	found, err := s.Cached.Blogs(ctx, []ident.BlogID{id})
	if err != nil {
		return 0, err
	}
	repost := found[0].Blog
	if repost != nil && repost.AuthorID == viewerID {
		return repost.RepostOf, nil
	}

	viewer, err := s.Accounts.ByID(ctx, viewerID)
	if err != nil {
		return 0, err
	}
	view, err := s.Get(ctx, viewer, visibility.Readable, id)
	if err != nil {
		return 0, err
	}
	if view == nil {
		return 0, ErrNotFound
	}
	return 0, errNotAuthor
}
