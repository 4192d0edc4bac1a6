package account

import (
	"cmp"
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/attach"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/valid"
	"fanline/internal/social/notification/notify"
	"fanline/internal/storage/store"
)

// ProfileChange lists the fields to change; nil keeps a value. An empty Bio or Metadata clears it.
type ProfileChange struct {
	Handle      *string
	DisplayName *string
	Avatar      attach.AvatarChange
	Bio         *string
	Metadata    *string
	IsPrivate   *bool
	// ByService says that the service token makes the change, which lets it take a reserved handle.
	ByService bool
}

// UpdateProfile applies the whole change or none of it. If the account is public afterwards, its
// pending follow requests are approved.
func (s *Service) UpdateProfile(ctx context.Context, id ident.UserID, change ProfileChange) (*domain.User, error) {
	var u *domain.User
	err := s.Store.Write(ctx, store.Locks{Viewer: id}, func(tx *store.Tx) error {
		u = tx.User(id)
		profile, err := s.Changed(u.Profile, change)
		if err != nil {
			return err
		}
		if profile.Equal(u.Profile) {
			return nil
		}
		if err := tx.ClaimAvatar(ctx, id, u.AvatarURL, profile.AvatarURL); err != nil {
			return err
		}
		tx.Emit(domain.UserEvent(domain.UserUpdated, u, u))
		return orHandleTaken(tx.SetProfile(ctx, u, profile))
	})
	if err != nil {
		return nil, err
	}
	return s.Store.ApproveWaiting(ctx, u, notify.Approvals)
}

// SetMetadata replaces a user's metadata, for the backend. The actor may be nil.
func (s *Service) SetMetadata(
	ctx context.Context, actor *domain.User, id ident.UserID, metadata string,
) (*domain.User, error) {
	var u *domain.User
	err := s.Store.Write(ctx, store.Locks{User: id}, func(tx *store.Tx) error {
		if u = tx.User(id); u == nil {
			return ErrNotFound
		}
		profile, err := s.Changed(u.Profile, ProfileChange{Metadata: &metadata})
		if err != nil || profile.Equal(u.Profile) {
			return err
		}
		tx.Emit(domain.UserEvent(domain.UserUpdated, actor, u))
		return tx.SetProfile(ctx, u, profile)
	})
	if err != nil {
		return nil, err
	}
	return u, nil
}

// Changed returns what a profile would be after a change, or an error for the first rule that the change breaks.
// It writes nothing.
func (s *Service) Changed(profile domain.Profile, change ProfileChange) (domain.Profile, error) {
	onlyMetadata := ProfileChange{Metadata: change.Metadata, ByService: change.ByService}
	profile.OnlyFromJWT = profile.OnlyFromJWT && change == onlyMetadata
	if change.Handle != nil {
		handle, err := s.checkNewHandle(*change.Handle, profile.Handle, change.ByService)
		if err != nil {
			return domain.Profile{}, err
		}
		profile.Handle = handle
	}
	if change.DisplayName != nil {
		profile.DisplayName = *change.DisplayName
	}
	var err error
	if profile.AvatarURL, err = change.Avatar.Apply(profile.AvatarURL); err != nil {
		return domain.Profile{}, err
	}
	if change.Bio != nil {
		profile.Bio = domain.NilIfEmpty(*change.Bio)
	}
	if change.IsPrivate != nil {
		profile.IsPrivate = *change.IsPrivate
	}
	if change.Metadata != nil {
		profile.Metadata = *change.Metadata
	}
	if err := s.checkTexts(change, profile.Metadata); err != nil {
		return domain.Profile{}, err
	}
	return profile, nil
}

// checkNewHandle parses a handle. It refuses a reserved one, unless the user already has it or the service token gives
// it out.
func (s *Service) checkNewHandle(text string, current ident.Handle, byService bool) (ident.Handle, error) {
	handle, err := parseHandle(text)
	if err != nil {
		return "", err
	}
	if s.isReserved(handle) && !byService && handle.Key() != current.Key() {
		return "", ErrHandleTaken
	}
	return handle, nil
}

// checkTexts returns the first error in the form of a change's texts, or else the first banned term in them.
func (s *Service) checkTexts(change ProfileChange, metadata string) error {
	if change.DisplayName != nil {
		if err := valid.DisplayName("displayName", *change.DisplayName); err != nil {
			return err
		}
	}
	if err := valid.Optional("bio", change.Bio, valid.MaxBio); err != nil {
		return err
	}
	if err := valid.Metadata("metadata", metadata); err != nil {
		return err
	}
	return cmp.Or(
		s.Banned.Check("handle", change.Handle),
		s.Banned.Check("displayName", change.DisplayName),
		s.Banned.Check("bio", change.Bio),
	)
}
