package group

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/visibility"
	"fanline/internal/storage/store"
)

// errNotInGroup is also the error for a blog that does not exist, so that it reveals nothing about other blogs.
var errNotInGroup = fault.On("blogId", fault.NotFound, "the group has no such blog")

// RemoveBlog takes a blog out of a group, so that its author cannot put it back, and returns the group.
func (s *Service) RemoveBlog(
	ctx context.Context, manager *domain.User, id ident.GroupID, blogID ident.BlogID,
) (*domain.Group, error) {
	return s.manage(ctx, manager, store.Locks{Blog: blogID}, id, func(m managed) error {
		b := m.tx.Blog(blogID)
		if b == nil {
			return errNotInGroup
		}
		authors, err := m.tx.Users(ctx, []ident.UserID{b.AuthorID})
		if err != nil {
			return err
		}
		if !visibility.Visible(authors[0]) {
			return errNotInGroup
		}
		if slices.Contains(b.Groups, id) {
			m.tx.Emit(domain.BlogEvent(domain.BlogUpdated, m.manager, authors[0], b))
			return m.tx.RemoveFromGroup(ctx, b, id)
		}
		removedBefore, err := m.tx.GroupsThatRemoved(ctx, blogID, []ident.GroupID{id})
		if err != nil {
			return err
		}
		if len(removedBefore) == 0 {
			return errNotInGroup
		}
		return nil
	})
}
