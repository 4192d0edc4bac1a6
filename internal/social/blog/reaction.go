package blog

import (
	"context"
	"slices"
	"strings"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/notification/notify"
	"fanline/internal/storage/store"
)

// ParseReaction returns the reaction with a name, if it may be given. It returns nil for nil.
func (s *Service) ParseReaction(name *string) (*domain.Reaction, error) {
	if name == nil {
		return nil, nil
	}
	if !slices.Contains(s.Reactions, *name) {
		return nil, fault.On("reaction", fault.Invalid, "reaction must be one of %s", strings.Join(s.Reactions, ", "))
	}
	return new(domain.ReactionNamed(*name)), nil
}

// Like gives a blog the viewer's reaction. Without a name, it adds a plain like unless they have a reaction.
func (s *Service) Like(ctx context.Context, viewerID ident.UserID, id ident.BlogID, name *string) (*View, error) {
	reaction, err := s.ParseReaction(name)
	if err != nil {
		return nil, err
	}
	return s.Change(ctx, viewerID, visibility.Readable, id, func(tx *store.Tx, view *View) error {
		viewer := tx.User(viewerID)
		isNew, err := SetReaction(ctx, tx, viewerID, view, reaction)
		if isNew {
			tx.Emit(view.Event(domain.BlogLiked, viewer))
			notify.One(ctx, tx, viewer, view.Author, view.Relations, domain.LikeNotification, view.Topic())
		}
		return err
	})
}

// SetReaction stores what Like does, for a locked user's view of a locked blog. It reports whether the like is new.
func SetReaction(
	ctx context.Context, tx *store.Tx, user ident.UserID, view *View, reaction *domain.Reaction,
) (isNew bool, err error) {
	var given string
	if reaction != nil {
		given = string(*reaction)
	}
	if !view.Relations.Any(domain.Likes) {
		view.Relations |= domain.Likes
		return true, tx.AddAnswer(ctx, domain.Likes, user, view.ID, given)
	}
	if reaction == nil {
		return false, nil
	}
	current, err := tx.Answers(ctx, user, domain.Likes, []ident.BlogID{view.ID})
	if err != nil || current[0] == given {
		return false, err
	}
	return false, tx.ChangeAnswer(ctx, domain.Likes, user, view.ID, current[0], given)
}

// Unlike removes the viewer's like of a blog, whatever its name.
func (s *Service) Unlike(ctx context.Context, viewerID ident.UserID, id ident.BlogID) (*View, error) {
	return s.Change(ctx, viewerID, visibility.Existing, id, func(tx *store.Tx, view *View) error {
		changed, err := setRelation(ctx, tx, tx.User(viewerID), view, domain.Likes, false)
		if changed {
			tx.Emit(view.Event(domain.BlogUnliked, tx.User(viewerID)))
		}
		return err
	})
}

// ReactionsOf returns the viewer's reaction to each blog. It is empty for a plain like, and for none.
func (s *Service) ReactionsOf(ctx context.Context, viewer *domain.User, blogs []*View) ([]domain.Reaction, error) {
	mayHaveName := func(v *View) bool { return len(v.NamedLikes) > 0 && v.Relations.Any(domain.Likes) }
	return answersOf[domain.Reaction](ctx, s, viewer, domain.Likes, blogs, mayHaveName)
}

// answersOf returns the value of the viewer's like or vote for each blog. It reads only those that may have one.
func answersOf[Value ~string](
	ctx context.Context, s *Service, viewer *domain.User, relation domain.Relations,
	blogs []*View, mayHave func(*View) bool,
) ([]Value, error) {
	values, asked := make([]Value, len(blogs)), lists.Where(blogs, lists.Map(blogs, mayHave))
	if viewer.IDOrZero() == 0 || len(asked) == 0 {
		return values, nil
	}
	found, err := s.Cached.Answers(ctx, viewer.ID, relation,
		lists.Map(asked, func(v *View) ident.BlogID { return v.ID }))
	if err != nil {
		return nil, err
	}
	for i, view := range blogs {
		if mayHave(view) {
			values[i], found = Value(found[0]), found[1:]
		}
	}
	return values, nil
}
