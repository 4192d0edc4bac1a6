package account

import (
	"context"
	"crypto/rand"
	"strings"

	"fanline/ent"
	"fanline/ent/user"
	"fanline/internal/ident"
)

// SetModerator grants or takes the right to moderate, from the user's next operation on.
func (s *Service) SetModerator(ctx context.Context, id ident.UserID, moderator bool) error {
	return s.db.Write(ctx, func(tx *ent.Tx) error {
		return tx.User.Update().Where(user.ID(id), user.Deleted(false)).SetIsModerator(moderator).Exec(ctx)
	})
}

// ResetPassword gives a user a random password, and ends all their sessions.
func (s *Service) ResetPassword(ctx context.Context, id ident.UserID) (string, error) {
	password := strings.ToLower(rand.Text())
	_, err := s.setPassword(ctx, id, password, 0)
	return password, err
}
