// Package comment creates, changes and reads the comments on blogs, with their replies and their likes.
//
// Comments have two levels: a blog has top-level comments, and each of those has replies. Each such list is a thread.
// A comment that is deleted, or hidden from the viewer, appears as a placeholder for as long as it has replies.
// docs/use/comments.md has the rules.
package comment

import (
	"context"
	"errors"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/parts"
	"fanline/internal/domain/text/valid"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/blog"
	"fanline/internal/social/moderation/banned"
	"fanline/internal/social/notification/notify"
	"fanline/internal/storage/store"
)

// Service holds the use cases about comments.
type Service struct {
	Store  *store.Store
	Cached store.CacheableReads
	Blogs  *blog.Service
	Banned banned.Terms
	Now    clock.Clock
}

// Draft is a comment to create.
type Draft struct {
	Blog    ident.BlogID
	Content string
	// ReplyTo is the comment or reply that it answers, or nil.
	ReplyTo        *ident.CommentID
	IdempotencyKey *string
}

var errNoReplyTarget = fault.On("replyToId", fault.NotFound, "that blog has no such comment")

// CheckContent returns an error for the first rule that a comment's text breaks.
func (s *Service) CheckContent(content string) error {
	if err := valid.Required("content", content, valid.MaxComment); err != nil {
		return err
	}
	return s.Banned.Check("content", &content)
}

// Create stores a comment. If the viewer has used the idempotency key before,
// it returns the earlier comment instead, or nil if they may no longer read that.
func (s *Service) Create(ctx context.Context, viewer *domain.User, draft Draft) (*View, error) {
	if err := s.CheckContent(draft.Content); err != nil {
		return nil, err
	}
	if draft.IdempotencyKey != nil {
		if err := valid.Key("idempotencyKey", *draft.IdempotencyKey); err != nil {
			return nil, err
		}
	}
	// A missing reply target is not an error yet, because a retry must return its earlier comment even if the target
	// has been deleted since.
	var replyTarget *domain.Comment
	var err error
	if draft.ReplyTo != nil {
		replyTarget, err = s.readUnlocked(ctx, *draft.ReplyTo)
		if err != nil {
			return nil, err
		}
	}
	draft.Blog, err = s.Blogs.OriginalID(ctx, viewer, visibility.Readable, draft.Blog)
	if err != nil {
		return nil, err
	}

	var created *View
	var earlierID ident.CommentID
	err = s.Store.Write(ctx, store.Locks{Viewer: viewer.ID, Blog: draft.Blog}, func(tx *store.Tx) error {
		var err error
		if draft.IdempotencyKey != nil {
			earlierID, err = tx.CommentByIdempotencyKey(ctx, viewer.ID, *draft.IdempotencyKey)
			if err != nil {
				return err
			}
			if earlierID != 0 {
				return nil
			}
		}
		created, err = create(ctx, tx, tx.User(viewer.ID), draft, replyTarget)
		return err
	})
	if err != nil {
		return nil, err
	}
	if earlierID != 0 {
		return s.get(ctx, viewer, earlierID)
	}
	return created, nil
}

// create stores a draft on a locked blog. replyTarget is the comment that draft.ReplyTo names, if that exists.
func create(
	ctx context.Context, tx *store.Tx, author *domain.User, draft Draft, replyTarget *domain.Comment,
) (*View, error) {
	blogView, err := blog.LockedView(ctx, tx, author, visibility.Readable, draft.Blog)
	if err != nil {
		return nil, err
	}
	if err := blogView.CheckCommenter(author, tx.Now); err != nil {
		return nil, err
	}
	row := store.NewComment{
		Blog:           blogView.Blog,
		AuthorID:       author.ID,
		Content:        draft.Content,
		CreatedAt:      tx.Now,
		IdempotencyKey: draft.IdempotencyKey,
	}
	if draft.ReplyTo != nil {
		row.ReplyTo, err = lockReplyTarget(ctx, tx, author, blogView, replyTarget)
		if err != nil {
			return nil, err
		}
	}
	text, err := tx.BindMentions(ctx, draft.Content, parts.Version{})
	if err != nil {
		return nil, err
	}
	mentioned := parts.MarkNewMentions(&text, domain.Mentions{})
	row.Mentions = text.Mentions

	created, err := tx.CreateComments(ctx, row)
	if err != nil {
		return nil, err
	}
	comment := created[0]
	tx.Emit(domain.CommentEvent(domain.CommentCreated, author, author, blogView.Blog, comment))
	topic := blogView.CommentTopic(comment)
	if row.ReplyTo == nil && len(mentioned) == 0 {
		notify.Author(ctx, tx, author, blogView.Relations, domain.CommentNotification, topic)
	} else {
		notify.All(ctx, tx, author, topic, recipientsOf(row, mentioned))
	}
	return &View{Comment: comment, Blog: blogView, Author: author}, nil
}

// lockReplyTarget locks the comment that a reply answers. It fails if that is nil or the viewer may not reply to it.
func lockReplyTarget(
	ctx context.Context, tx *store.Tx, viewer *domain.User, blogView *blog.View, target *domain.Comment,
) (*domain.Comment, error) {
	if target == nil {
		return nil, errNoReplyTarget
	}
	locked, err := lock(ctx, tx, viewer, blogView, target)
	if errors.Is(err, ErrNotFound) {
		return nil, errNoReplyTarget
	}
	if err != nil {
		return nil, err
	}
	if !locked.allowsReactions() {
		return nil, errNoReplyTarget
	}
	if locked.parentIsBlocked {
		return nil, errBlocked("replyToId")
	}
	return locked.Comment, nil
}

// recipientsOf returns whom a new comment notifies. A user who is listed twice gets the kind that comes first.
func recipientsOf(comment store.NewComment, mentioned []ident.UserID) []notify.Recipient {
	var recipients []notify.Recipient
	if comment.ReplyTo != nil {
		recipients = notify.As(domain.ReplyNotification, comment.ReplyTo.AuthorID)
	}
	recipients = append(recipients, notify.Recipient{User: comment.Blog.AuthorID, Kind: domain.CommentNotification})
	return append(recipients, notify.As(domain.MentionNotification, mentioned...)...)
}
