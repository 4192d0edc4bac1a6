package blog

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/visibility"
	"fanline/internal/storage/store"
)

// MaxPins is how many blogs a user can pin.
const MaxPins = 5

// SetPinned pins or unpins one of the viewer's own blogs.
func (s *Service) SetPinned(ctx context.Context, viewerID ident.UserID, id ident.BlogID, pinned bool) (*View, error) {
	return s.changeOwn(ctx, store.Locks{Viewer: viewerID, Blog: id}, func(tx *store.Tx, view *View) error {
		if view.IsPinned() == pinned {
			return nil
		}
		// Deleting a blog leaves its pin, which then stands for nothing. The author's lock keeps the others in being.
		others := lists.Without(view.Author.Pins, []ident.BlogID{view.ID})
		heads, err := tx.BlogHeads(ctx, others)
		if err != nil {
			return err
		}
		pins := lists.Where(others, lists.AreSet(heads))
		if pinned {
			pins = slices.Insert(pins, 0, view.ID)
		}
		if len(pins) > MaxPins {
			return fault.On("blogId", fault.LimitReached, "you can pin up to %d blogs; unpin one first", MaxPins)
		}
		return tx.SetPins(ctx, view.Author, pins)
	})
}

// IsPinned reports whether the blog's author has pinned it.
func (v *View) IsPinned() bool { return slices.Contains(v.Author.Pins, v.ID) }

// Pinned returns those of each author's pinned blogs that the viewer, who may be nil, gets on that author's profile.
func (s *Service) Pinned(ctx context.Context, viewer *domain.User, authors []*domain.User) ([][]*View, error) {
	var ids []ident.BlogID
	for _, author := range authors {
		ids = append(ids, author.Pins...)
	}
	views, err := s.Load(ctx, viewer, visibility.OnProfile, ids)
	if err != nil {
		return nil, err
	}
	pinned := make([][]*View, len(authors))
	for i, author := range authors {
		pinned[i], views = lists.NonNil(slices.Clone(views[:len(author.Pins)])), views[len(author.Pins):]
	}
	return pinned, nil
}
