package group

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/valid"
	"fanline/internal/storage/store"
)

// MaxCreated is the most groups that one user may have created, not counting deleted ones.
const MaxCreated = 50

// ErrDisabled refuses a new group on a server that does not have the feature.
var ErrDisabled = fault.New(fault.Forbidden, "this server creates no groups; add groups to FANLINE_FEATURES")

// Create stores a group, whose first admin is its creator.
// If they have used the idempotency key before, it returns the earlier group instead.
func (s *Service) Create(
	ctx context.Context, creatorID ident.UserID, edit Edit, idempotencyKey *string,
) (*domain.Group, error) {
	row, err := s.newRow(edit)
	if err != nil {
		return nil, err
	}
	if idempotencyKey != nil {
		if err := valid.Key("idempotencyKey", *idempotencyKey); err != nil {
			return nil, err
		}
	}
	row.CreatorID, row.IdempotencyKey = creatorID, idempotencyKey

	var g *domain.Group
	err = s.Store.Write(ctx, store.Locks{Viewer: creatorID}, func(tx *store.Tx) error {
		var err error
		g, err = createOnce(ctx, tx, tx.User(creatorID), row)
		return err
	})
	if err != nil {
		return nil, err
	}
	return g, nil
}

func createOnce(ctx context.Context, tx *store.Tx, creator *domain.User, row store.NewGroup) (*domain.Group, error) {
	created, err := tx.GroupsCreatedBy(ctx, creator.ID)
	if err != nil {
		return nil, err
	}
	for _, earlier := range created {
		if row.IdempotencyKey != nil && earlier.IdempotencyKey == *row.IdempotencyKey {
			if err := tx.LockGroups(ctx, earlier.ID); err != nil {
				return nil, err
			}
			if g := tx.Group(earlier.ID); g != nil {
				return g, nil
			}
			// It has just been deleted, which frees the key.
		}
	}
	if len(created) >= MaxCreated {
		return nil, fault.New(fault.LimitReached, "a user can create at most %d groups", MaxCreated)
	}
	g, err := insert(ctx, tx, creator, row)
	if err != nil {
		return nil, err
	}
	change := RoleChange{Pair: Pair{Group: g, User: creator}, Actor: creator, To: domain.Admin}
	if err := change.Apply(ctx, tx); err != nil {
		return nil, err
	}
	return g, nil
}

// CreateAsBackend stores a group that has an external id and no members. The actor may be nil.
func (s *Service) CreateAsBackend(
	ctx context.Context, tx *store.Tx, actor *domain.User, externalID string, edit Edit,
) (*domain.Group, error) {
	row, err := s.newRow(edit)
	if err != nil {
		return nil, err
	}
	row.ExternalID = externalID
	return insert(ctx, tx, actor, row)
}

// newRow returns the group that an edit describes, or an error for the first rule that it breaks.
func (s *Service) newRow(edit Edit) (store.NewGroup, error) {
	switch {
	case !s.Enabled:
		return store.NewGroup{}, ErrDisabled
	case edit.Name == nil:
		return store.NewGroup{}, fault.On("name", fault.Invalid, "a new group needs a name")
	case edit.IsPrivate == nil:
		return store.NewGroup{}, fault.On("isPrivate", fault.Invalid, "a new group needs isPrivate")
	}
	profile, err := s.edited(domain.GroupProfile{}, edit)
	if err != nil {
		return store.NewGroup{}, err
	}
	return store.NewGroup{GroupProfile: profile, IsPrivate: *edit.IsPrivate}, nil
}

func insert(ctx context.Context, tx *store.Tx, actor *domain.User, row store.NewGroup) (*domain.Group, error) {
	if err := tx.ClaimAvatar(ctx, actor.IDOrZero(), nil, row.AvatarURL); err != nil {
		return nil, err
	}
	g, err := tx.CreateGroup(ctx, row)
	if err != nil {
		return nil, err
	}
	tx.Emit(domain.GroupEvent(domain.GroupCreated, actor, g))
	return g, nil
}
