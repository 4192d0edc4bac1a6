// Package choice keeps the choices by which users shape their own feeds: the tags that they follow, the words that they
// mute, and their lists of users. Packages feed and blog apply them.
//
// A choice is private, so nobody is notified of it and it makes no event. Every write locks the user who chooses, which
// keeps the limits exact, and is idempotent except for the creation of a list.
package choice

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/social/account"
	"fanline/internal/social/moderation/banned"
	"fanline/internal/storage/store"
)

// The most that one user may have of each choice.
const (
	MaxFollowedTags = 100
	MaxMutedWords   = 200
	MaxLists        = 50
	// MaxListMembers is for each list.
	MaxListMembers = 1000
)

// Service holds the use cases about a user's choices.
type Service struct {
	Store    *store.Store
	Cached   store.CacheableReads
	Accounts *account.Service
	// Banned applies only to the names of lists. A tag or a muted word names what others have written.
	Banned banned.Terms
}

// change runs apply in a transaction that has locked the viewer, and returns the viewer.
func (s *Service) change(
	ctx context.Context, viewerID ident.UserID, apply func(*store.Tx) error,
) (*domain.User, error) {
	var viewer *domain.User
	err := s.Store.Write(ctx, store.Locks{Viewer: viewerID}, func(tx *store.Tx) error {
		viewer = tx.User(viewerID)
		return apply(tx)
	})
	if err != nil {
		return nil, err
	}
	return viewer, nil
}
