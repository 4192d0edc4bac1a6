package choice

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/tags"
	"fanline/internal/domain/text/valid"
	"fanline/internal/limits/budget"
	"fanline/internal/storage/store"
)

var errNoTag = fault.On("tag", fault.Invalid,
	"a tag is 1 to %d characters with no white space or control character", valid.MaxTag)

// FollowedTags returns the compared forms of the tags that the viewer follows, most recent first.
func (s *Service) FollowedTags(ctx context.Context, viewerID ident.UserID) ([]string, error) {
	followed, err := s.Cached.FollowedTags(ctx, viewerID)
	if err != nil {
		return nil, err
	}
	return charged(ctx, lists.Map(followed, func(t domain.FollowedTag) string { return t.Tag }))
}

// charged counts texts towards the request's limit on bytes, and returns them.
func charged(ctx context.Context, texts []string) ([]string, error) {
	size := 0
	for _, text := range texts {
		size += len(text)
	}
	if err := budget.Charge(ctx, size); err != nil {
		return nil, err
	}
	return texts, nil
}

// FollowTag makes the viewer follow a tag, and returns the viewer.
func (s *Service) FollowTag(ctx context.Context, viewerID ident.UserID, given string) (*domain.User, error) {
	tag, isTag := tags.Parse(given)
	if !isTag {
		return nil, errNoTag
	}
	return s.change(ctx, viewerID, func(tx *store.Tx) error {
		followed, err := tx.FollowedTags(ctx, viewerID)
		switch {
		case err != nil:
			return err
		case indexOfTag(followed, tag) >= 0:
			return nil
		case len(followed) >= MaxFollowedTags:
			return fault.On("tag", fault.LimitReached, "you can follow at most %d tags", MaxFollowedTags)
		}
		return tx.FollowTag(ctx, viewerID, tag)
	})
}

// UnfollowTag undoes FollowTag. It takes any spelling, and also whatever FollowedTags returns: folding can make a tag
// longer than a tag may be, or leave a # in front of it.
func (s *Service) UnfollowTag(ctx context.Context, viewerID ident.UserID, given string) (*domain.User, error) {
	tag, isTag := tags.Parse(given)
	return s.change(ctx, viewerID, func(tx *store.Tx) error {
		followed, err := tx.FollowedTags(ctx, viewerID)
		if err != nil {
			return err
		}
		for _, form := range []string{given, tag} {
			if i := indexOfTag(followed, form); i >= 0 {
				return tx.UnfollowTag(ctx, viewerID, followed[i])
			}
		}
		if !isTag {
			return errNoTag
		}
		return nil
	})
}

func indexOfTag(followed []domain.FollowedTag, tag string) int {
	return slices.IndexFunc(followed, func(t domain.FollowedTag) bool { return t.Tag == tag })
}
