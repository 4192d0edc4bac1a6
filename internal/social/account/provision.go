package account

import (
	"context"
	"fmt"
	"strings"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/valid"
	"fanline/internal/social/account/jwtauth"
	"fanline/internal/storage/store"
)

// provisionAttempts is how many handles provision tries.
const provisionAttempts = 3

// provision creates the account for an external id that is seen for the first time. A claim that breaks a rule is
// shortened or left out, since the user has no way to correct it.
func (s *Service) provision(ctx context.Context, externalID string, claims jwtauth.Profile) (*domain.User, error) {
	// Deleting a suspended account must not be a way to get a new one.
	barred, err := s.Store.IsBarred(ctx, externalID)
	if err != nil {
		return nil, fmt.Errorf("checking for a suspension: %w", err)
	}
	if barred {
		return nil, fault.ErrSuspended
	}

	handle := s.handleFromClaims(claims, ident.GenerateHandle())
	for range provisionAttempts {
		var u *domain.User
		u, err = s.createExternalUser(ctx, externalID, s.profileFromClaims(handle, claims))
		if err == nil {
			return u, nil
		}
		if !store.IsDuplicate(err) {
			return nil, err
		}
		// Either a concurrent request has created the account, or the handle is taken.
		existing, lookupErr := s.byExternalID(ctx, externalID)
		if lookupErr != nil {
			return nil, lookupErr
		}
		if existing != nil {
			return existing, nil
		}
		handle = ident.GenerateHandle()
	}
	return nil, fmt.Errorf("finding a free handle: %w", err)
}

func (s *Service) createExternalUser(
	ctx context.Context, externalID string, profile domain.Profile,
) (*domain.User, error) {
	var u *domain.User
	err := s.Store.Write(ctx, store.Locks{}, func(tx *store.Tx) error {
		var err error
		u, err = createUser(ctx, tx, store.NewUser{Profile: profile, ExternalID: &externalID})
		return err
	})
	if err != nil {
		return nil, err
	}
	return u, nil
}

// fillBlankProfile copies the profile in a JWT to an account that was created without one, as the service token does.
// That happens at most once for an account. If the database cannot take the write, the user is returned unchanged, and
// a later request tries again.
func (s *Service) fillBlankProfile(ctx context.Context, u *domain.User, claims jwtauth.Profile) (*domain.User, error) {
	if !takesProfileFromJWT(u) {
		return u, nil
	}
	var filled *domain.User
	fillWithHandle := func(ctx context.Context, handle ident.Handle) error {
		return s.Store.Write(ctx, store.Locks{Viewer: u.ID}, func(tx *store.Tx) error {
			filled = tx.User(u.ID)
			return applyClaimedProfile(ctx, tx, filled, s.profileFromClaims(handle, claims))
		})
	}
	written, err := s.Store.TryOptionalWrite(ctx, func(ctx context.Context) error {
		err := fillWithHandle(ctx, s.handleFromClaims(claims, u.Handle))
		if store.IsDuplicate(err) { // The claimed handle is taken, so the user keeps the one they have.
			return fillWithHandle(ctx, u.Handle)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if !written {
		return u, nil
	}
	return filled, nil
}

func takesProfileFromJWT(u *domain.User) bool { return !u.ProfileFromJWTDisabled && u.IsBlank() }

// applyClaimedProfile gives a locked user the claimed profile if theirs is still blank, and keeps later JWTs from doing
// the same.
func applyClaimedProfile(ctx context.Context, tx *store.Tx, u *domain.User, claimed domain.Profile) error {
	// A JWT says nothing about these two.
	claimed.Metadata = u.Metadata
	claimed.IsPrivate = u.IsPrivate
	if takesProfileFromJWT(u) && !claimed.Equal(u.Profile) {
		tx.Emit(domain.UserEvent(domain.UserUpdated, u, u))
		if err := tx.SetProfile(ctx, u, claimed); err != nil {
			return err
		}
	}
	return tx.DisableProfileFromJWT(ctx, u)
}

// toUnderscores replaces the characters that other systems put between the words of a username.
var toUnderscores = strings.NewReplacer(".", "_", "-", "_", " ", "_")

// handleFromClaims returns the claimed username as a handle, or the fallback if it is invalid, reserved or banned.
// An e-mail address is invalid because of its @, so no part of one is ever made public.
func (s *Service) handleFromClaims(claims jwtauth.Profile, fallback ident.Handle) ident.Handle {
	handle, ok := ident.ParseHandle(toUnderscores.Replace(strings.TrimSpace(claims.Username)))
	if !ok || s.isReserved(handle) || s.Banned.In(claims.Username) || s.Banned.In(string(handle)) {
		return fallback
	}
	return handle
}

// profileFromClaims returns a profile with the claimed name and picture, as far as they are allowed.
func (s *Service) profileFromClaims(handle ident.Handle, claims jwtauth.Profile) domain.Profile {
	profile := domain.Profile{Handle: handle, DisplayName: string(handle), OnlyFromJWT: true}
	name := firstRunes(valid.CleanName(claims.Name), valid.MaxDisplayName)
	if !valid.Blank(name) && !s.Banned.In(claims.Name) {
		profile.DisplayName = name
	}
	if valid.ImageURL("picture", claims.Picture) == nil {
		profile.AvatarURL = &claims.Picture
	}
	return profile
}

func firstRunes(text string, n int) string {
	runes := []rune(text)
	return string(runes[:min(len(runes), n)])
}

// createUser adds the account of someone who is signing up or signing in, and emits its event.
func createUser(ctx context.Context, tx *store.Tx, newUser store.NewUser) (*domain.User, error) {
	newUser.CreatedAt = tx.Now
	created, err := tx.CreateUsers(ctx, newUser)
	if err != nil {
		return nil, err
	}
	u := created[0]
	tx.Emit(domain.UserEvent(domain.UserCreated, u, u))
	return u, nil
}
