package moderation

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/valid"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/blog"
	"fanline/internal/social/comment"
	"fanline/internal/storage/store"
)

// Verdict is what a moderator decides about a blog or a comment.
type Verdict struct {
	TakenDown bool
	// Reason is for the author. If it is nil, a repeated take-down keeps the earlier one.
	Reason *string
}

func (v Verdict) check() error { return valid.Optional("reason", v.Reason, valid.MaxReason) }

// reasonAfter returns the reason that stands after the verdict.
func (v Verdict) reasonAfter(earlier string) string {
	switch {
	case v.TakenDown && v.Reason == nil:
		return earlier
	case v.TakenDown && !valid.Blank(*v.Reason):
		return *v.Reason
	}
	return ""
}

// SetTakenDown takes a blog down or restores it, and resolves its reports. Given a repost, it acts on the original.
func (s *Service) SetTakenDown(
	ctx context.Context, moderator *domain.User, id ident.BlogID, verdict Verdict,
) (*blog.View, error) {
	if err := verdict.check(); err != nil {
		return nil, err
	}
	// The author must be locked before the blog, so the blog is first read without a lock. Its author never changes.
	unlocked, err := s.Blogs.Get(ctx, moderator, visibility.Moderated, id)
	if err != nil {
		return nil, err
	}
	if unlocked == nil {
		return nil, blog.ErrNotFound
	}
	if unlocked.Original != nil {
		unlocked = unlocked.Original
	}
	target := domain.Target{User: unlocked.AuthorID, Blog: unlocked.ID}
	outcome, eventType := domain.Dismissed, domain.BlogRestored
	if verdict.TakenDown {
		outcome, eventType = domain.TakenDown, domain.BlogTakenDown
	}

	var view *blog.View
	err = s.Store.Write(ctx, store.Locks{User: target.User, Blog: target.Blog}, func(tx *store.Tx) error {
		var err error
		view, err = blog.LockedView(ctx, tx, moderator, visibility.Moderated, target.Blog)
		if err != nil {
			return err
		}
		if err := tx.ResolveReports(ctx, target, outcome, moderator.ID); err != nil {
			return err
		}
		if err := tx.SetTakeDownReason(ctx, view.Blog, verdict.reasonAfter(view.TakeDownReason)); err != nil {
			return err
		}
		if view.TakenDown == verdict.TakenDown {
			return nil
		}
		tx.Emit(view.Event(eventType, moderator))
		return tx.SetTakenDown(ctx, view.Blog, verdict.TakenDown)
	})
	if err != nil {
		return nil, err
	}
	return view, nil
}

// SetCommentTakenDown takes a comment down or restores it, and resolves its reports.
func (s *Service) SetCommentTakenDown(
	ctx context.Context, moderator *domain.User, id ident.CommentID, verdict Verdict,
) (*comment.View, error) {
	if err := verdict.check(); err != nil {
		return nil, err
	}
	outcome, eventType := domain.Dismissed, domain.CommentRestored
	if verdict.TakenDown {
		outcome, eventType = domain.TakenDown, domain.CommentTakenDown
	}
	return s.Comments.Change(ctx, moderator, id, func(locked *comment.Locked) error {
		tx, c := locked.Tx, locked.Comment
		target := domain.Target{User: c.AuthorID, Blog: c.BlogID, Comment: c.ID}
		if err := tx.ResolveReports(ctx, target, outcome, moderator.ID); err != nil {
			return err
		}
		if err := tx.SetCommentTakeDownReason(ctx, c, verdict.reasonAfter(c.TakeDownReason)); err != nil {
			return err
		}
		if c.TakenDown == verdict.TakenDown {
			return nil
		}
		tx.Emit(locked.Event(eventType))
		return tx.SetCommentTakenDown(ctx, c, verdict.TakenDown)
	})
}
