package account

import (
	"context"
	"fmt"

	"fanline/ent"
	"fanline/ent/session"
	"fanline/ent/tombstone"
	"fanline/ent/user"
	"fanline/internal/database"
)

// Delete ends the caller's account. It wipes the profile and frees the handle at
// once; package erase removes the user's other rows.
func (s *Service) Delete(ctx context.Context, caller Caller, password string) error {
	id := caller.User.ID
	if !caller.Service {
		if err := s.confirmPassword(ctx, id, "password", password); err != nil {
			return err
		}
	}
	return s.db.Write(ctx, func(tx *ent.Tx) error {
		u, err := database.LockViewer(ctx, tx, id)
		if err != nil {
			return err
		}
		if u.ExternalID != nil {
			if err := s.bury(ctx, tx, SubjectHash(*u.ExternalID)); err != nil {
				return err
			}
		}
		if _, err := tx.Session.Delete().Where(session.UserID(id)).Exec(ctx); err != nil {
			return err
		}
		// "~" sorts after every handle, so no search finds the key.
		return tx.User.Update().Where(user.ID(id)).SetDeleted(true).SetHandle("").SetHandleKey(fmt.Sprint("~", id)).
			SetDisplayName("").ClearAvatarURL().ClearBio().ClearExternalID().ClearPasswordHash().SetIsModerator(false).Exec(ctx)
	})
}

// SubjectHash is how a tombstone names the external id of a deleted account.
func SubjectHash(externalID string) string { return digest(externalID) }

func (s *Service) bury(ctx context.Context, tx *ent.Tx, subjectHash string) error {
	if _, err := tx.Tombstone.Delete().Where(tombstone.SubjectHash(subjectHash)).Exec(ctx); err != nil {
		return err
	}
	return tx.Tombstone.Create().SetSubjectHash(subjectHash).SetDeletedAt(s.now()).Exec(ctx)
}
