package account

import (
	"cmp"
	"context"

	"fanline/ent"
	"fanline/internal/database"
	"fanline/internal/ident"
	"fanline/internal/valid"
)

// ProfileChange lists the fields to change; nil keeps a value. An empty
// AvatarURL or Bio clears it.
type ProfileChange struct {
	Handle, DisplayName, AvatarURL, Bio *string
}

// UpdateProfile applies the whole change or none of it.
func (s *Service) UpdateProfile(ctx context.Context, id ident.UserID, change ProfileChange) (u *ent.User, err error) {
	err = s.db.Write(ctx, func(tx *ent.Tx) (err error) {
		if _, err := database.LockViewer(ctx, tx, id); err != nil {
			return err
		}
		update := tx.User.UpdateOneID(id)
		if err := change.apply(update); err != nil {
			return err
		}
		err = cmp.Or(s.banned.Check("handle", change.Handle), s.banned.Check("displayName", change.DisplayName), s.banned.Check("bio", change.Bio))
		if err != nil {
			return err
		}
		u, err = update.Save(ctx)
		return orHandleTaken(err)
	})
	return u, err
}

func (c ProfileChange) apply(update *ent.UserUpdateOne) error {
	if c.Handle != nil {
		handle, err := parseHandle(*c.Handle)
		if err != nil {
			return err
		}
		update.SetHandle(string(handle)).SetHandleKey(handle.Key())
	}
	if c.DisplayName != nil {
		if err := valid.Required("displayName", *c.DisplayName, valid.MaxDisplayName); err != nil {
			return err
		}
		update.SetDisplayName(*c.DisplayName)
	}
	switch {
	case c.AvatarURL == nil:
	case *c.AvatarURL == "":
		update.ClearAvatarURL()
	default:
		if err := valid.ImageURL("avatarUrl", *c.AvatarURL); err != nil {
			return err
		}
		update.SetAvatarURL(*c.AvatarURL)
	}
	if c.Bio != nil && *c.Bio == "" {
		update.ClearBio()
	} else {
		update.SetNillableBio(c.Bio)
	}
	return valid.Optional("bio", c.Bio, valid.MaxBio)
}
