package upsert

import (
	"context"
	"errors"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/valid"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/comment"
	"fanline/internal/storage/store"
)

// Each of these deletions works whatever the author's state, and bars an external id that has not arrived yet.
// It returns, for each external id, the global id of what it has deleted, or nil.

// DeleteUsers deletes accounts.
func (s *Service) DeleteUsers(ctx context.Context, actor *domain.User, externalIDs []string) ([]*string, error) {
	return deleteEach(ctx, s.Store, store.Users, externalIDs, func(id ident.UserID) (existed bool, err error) {
		err = s.Store.Write(ctx, store.Locks{User: id}, func(tx *store.Tx) error {
			u := tx.User(id)
			if existed = u != nil; !existed {
				return nil
			}
			if err := tx.RecordDeletion(ctx, *u.ExternalID, tx.Now); err != nil {
				return err
			}
			tx.Emit(domain.UserEvent(domain.UserDeleted, actor, u))
			return tx.DeleteUser(ctx, u)
		})
		return existed, err
	})
}

// DeleteBlogs deletes blogs.
func (s *Service) DeleteBlogs(ctx context.Context, actor *domain.User, externalIDs []string) ([]*string, error) {
	return deleteEach(ctx, s.Store, store.Blogs, externalIDs, func(id ident.BlogID) (existed bool, err error) {
		// The author must be locked before the blog, and never changes.
		heads, err := s.Blogs.Cached.BlogHeads(ctx, []ident.BlogID{id})
		if err != nil || heads[0] == nil {
			return false, err
		}
		err = s.Store.Write(ctx, store.Locks{User: heads[0].AuthorID, Blog: id}, func(tx *store.Tx) error {
			b, author := tx.Blog(id), tx.User(heads[0].AuthorID)
			if existed = b != nil && author != nil; !existed {
				return nil
			}
			tx.Emit(domain.BlogEvent(domain.BlogDeleted, actor, author, b))
			return tx.DeleteBlog(ctx, b)
		})
		return existed, err
	})
}

// DeleteComments deletes comments. One that has replies leaves a placeholder.
func (s *Service) DeleteComments(ctx context.Context, actor *domain.User, externalIDs []string) ([]*string, error) {
	return deleteEach(ctx, s.Store, store.Comments, externalIDs, func(id ident.CommentID) (bool, error) {
		_, err := s.Comments.Change(ctx, visibility.Backend, id, func(l *comment.Locked) error {
			l.Tx.Emit(domain.CommentEvent(domain.CommentDeleted, actor, l.Author, l.Blog.Blog, l.Comment))
			return l.Tx.DeleteComments(ctx, l.Comment)
		})
		if errors.Is(err, comment.ErrNotFound) {
			return false, nil
		}
		return true, err
	})
}

type objectID interface {
	~int64
	Global() string
}

// deleteEach calls remove for each external id that has a row, and bars the others.
func deleteEach[ID objectID](
	ctx context.Context, s *store.Store, kind store.Kind, externalIDs []string, remove func(ID) (bool, error),
) ([]*string, error) {
	const field = "externalIds"
	if err := checkCount(field, len(externalIDs)); err != nil {
		return nil, err
	}
	for _, externalID := range externalIDs {
		if err := valid.Key(field, externalID); err != nil {
			return nil, err
		}
	}
	found, err := s.Bar(ctx, kind, externalIDs)
	if err != nil {
		return nil, err
	}
	deleted := make([]*string, len(externalIDs))
	for i, externalID := range externalIDs {
		id := ID(found[externalID])
		if id == 0 {
			continue
		}
		existed, err := remove(id)
		if err != nil {
			return nil, err
		}
		if existed {
			deleted[i] = new(id.Global())
		}
	}
	return deleted, nil
}
