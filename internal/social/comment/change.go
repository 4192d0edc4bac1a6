package comment

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/parts"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/blog"
	"fanline/internal/social/notification/notify"
)

// Update changes the text of the viewer's comment, and notifies the users whom it newly mentions.
func (s *Service) Update(ctx context.Context, viewer *domain.User, id ident.CommentID, content string) (*View, error) {
	return s.Change(ctx, viewer, id, func(locked *Locked) error {
		tx, comment := locked.Tx, locked.Comment
		switch {
		case !locked.IsShown():
			return ErrNotFound
		case comment.AuthorID != viewer.ID:
			return fault.New(fault.Forbidden, "only its author may change a comment")
		case content == comment.Content:
			return nil
		case locked.parentIsBlocked || locked.replyTargetIsBlocked:
			return errBlocked("commentId")
		}
		if err := s.CheckContent(content); err != nil {
			return err
		}
		text, err := tx.BindMentions(ctx, content, parts.Version{Text: comment.Content, Mentions: comment.Mentions})
		if err != nil {
			return err
		}
		mentioned := parts.MarkNewMentions(&text, comment.Mentions)
		locked.notify(ctx, domain.MentionNotification, mentioned...)
		tx.Emit(locked.Event(domain.CommentUpdated))
		return tx.EditComment(ctx, comment, content, text.Mentions)
	})
}

// Deletion is what remains around a deleted comment. A field is nil if the viewer may not read it.
type Deletion struct {
	// Placeholder is set if the comment has replies, and so stays in its thread.
	Placeholder *View
	// Parent is set if the comment was a reply.
	Parent *View
	Blog   *blog.View
}

// Delete deletes the viewer's own comment, or one on their blog, even if they may no longer read it.
func (s *Service) Delete(ctx context.Context, viewer *domain.User, id ident.CommentID) (Deletion, error) {
	var comment *domain.Comment
	_, err := s.Change(ctx, viewer, id, func(locked *Locked) error {
		comment = locked.Comment
		mayDelete := viewer.ID == comment.AuthorID || viewer.ID == comment.BlogAuthorID
		if !mayDelete {
			if !locked.IsShown() {
				return ErrNotFound
			}
			return fault.New(fault.Forbidden, "only its author and the blog's may delete a comment")
		}
		locked.Tx.Emit(locked.Event(domain.CommentDeleted))
		return locked.Tx.DeleteComments(ctx, comment)
	})
	if err != nil {
		return Deletion{}, err
	}

	views, err := s.Load(ctx, viewer, []ident.CommentID{id, comment.ParentID})
	if err != nil {
		return Deletion{}, err
	}
	blogView, err := s.Blogs.Get(ctx, viewer, visibility.Readable, comment.BlogID)
	if err != nil {
		return Deletion{}, err
	}
	return Deletion{Placeholder: views[0], Parent: views[1], Blog: blogView}, nil
}

// SetLiked adds or removes the viewer's like of a comment.
func (s *Service) SetLiked(ctx context.Context, viewer *domain.User, id ident.CommentID, liked bool) (*View, error) {
	return s.Change(ctx, viewer, id, func(locked *Locked) error {
		if liked {
			return locked.like(ctx)
		}
		return locked.unlike(ctx)
	})
}

func (l *Locked) like(ctx context.Context) error {
	if !l.allowsReactions() {
		return ErrNotFound
	}
	if l.Relations.Any(domain.LikesComment) {
		return nil
	}
	l.Relations |= domain.LikesComment
	l.notify(ctx, domain.CommentLikeNotification, l.Author.ID)
	return l.Tx.SetRelation(ctx, domain.LikesComment, l.Viewer.ID, int64(l.Comment.ID), true)
}

// unlike removes the viewer's like, even from a comment that they may no longer read.
func (l *Locked) unlike(ctx context.Context) error {
	if l.Relations.Any(domain.LikesComment) {
		l.Relations &^= domain.LikesComment
		return l.Tx.SetRelation(ctx, domain.LikesComment, l.Viewer.ID, int64(l.Comment.ID), false)
	}
	if !l.IsShown() {
		return ErrNotFound
	}
	return nil
}

// notify tells users of the viewer's action on the comment, if the transaction commits.
func (l *Locked) notify(ctx context.Context, kind domain.NotificationKind, users ...ident.UserID) {
	notify.All(ctx, l.Tx, l.Viewer, l.Blog.CommentTopic(l.Comment), notify.As(kind, users...))
}
