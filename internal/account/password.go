package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"fanline/ent"
	"fanline/ent/session"
	"fanline/ent/user"
	"fanline/internal/clock"
	"fanline/internal/database"
	"fanline/internal/fault"
	"fanline/internal/ident"
	"fanline/internal/valid"
)

const (
	sessionPrefix = "fls_"
	// sessionGrain spares most requests the write that extends their session.
	sessionGrain = 10 * time.Minute
	// A session may outlast its 30 days by the grain, but never falls short of them.
	sessionLife = 30*clock.Day + sessionGrain
)

var (
	errPasswordsOff = fault.New(fault.Forbidden, "this server does not use passwords; sign in through the app's own login")
	errNoSession    = fault.New(fault.Invalid, "this request is not signed in with a password")
)

// Login is a new session.
type Login struct {
	Caller
	Token string
}

// SignUp creates an account and its first session.
func (s *Service) SignUp(ctx context.Context, handleText, password string, displayName *string) (Login, error) {
	if !s.auth.UsesPasswords() {
		return Login{}, errPasswordsOff
	}
	handle, err := parseHandle(handleText)
	if err != nil {
		return Login{}, err
	}
	name := string(handle)
	if displayName != nil && !valid.Blank(*displayName) {
		name = *displayName
	}
	if err := valid.Text("displayName", name, valid.MaxDisplayName); err != nil {
		return Login{}, err
	}
	if err := cmp.Or(s.banned.Check("handle", &handleText), s.banned.Check("displayName", &name)); err != nil {
		return Login{}, err
	}
	hash, err := s.passwords.hash(ctx, "password", password)
	if err != nil {
		return Login{}, err
	}
	var login Login
	err = s.db.Write(ctx, func(tx *ent.Tx) error {
		created, err := s.newUser(tx, handle, name).SetPasswordHash(hash).Save(ctx)
		if err != nil {
			return orHandleTaken(err)
		}
		login, err = s.startSession(ctx, tx, created)
		return err
	})
	return login, err
}

// LogIn starts a session. It does not tell an unknown handle from a wrong password.
func (s *Service) LogIn(ctx context.Context, handle, password string) (Login, error) {
	if !s.auth.UsesPasswords() {
		return Login{}, errPasswordsOff
	}
	wrong := fault.New(fault.WrongCredentials, "the handle or the password is wrong")
	var found *ent.User
	var err error
	if parsed, ok := ident.ParseHandle(handle); ok {
		found, err = database.OrNil(s.db.User.Query().Where(user.HandleKey(parsed.Key())).Only(ctx))
	}
	if err != nil {
		return Login{}, err
	}
	var hash *string
	if found != nil {
		hash = found.PasswordHash
	}
	if ok, err := s.passwords.matches(ctx, password, hash); err != nil {
		return Login{}, err
	} else if !ok {
		return Login{}, wrong
	}
	var login Login
	err = s.db.Write(ctx, func(tx *ent.Tx) error {
		// A password that changed during the check must not open a session.
		locked, err := tx.User.Query().Where(user.ID(found.ID), user.PasswordHash(*hash), database.ForUpdate).Only(ctx)
		if ent.IsNotFound(err) {
			return wrong
		} else if err != nil {
			return err
		}
		login, err = s.startSession(ctx, tx, locked)
		return err
	})
	return login, err
}

func (s *Service) startSession(ctx context.Context, tx *ent.Tx, u *ent.User) (Login, error) {
	token := sessionPrefix + rand.Text()
	row, err := tx.Session.Create().SetUserID(u.ID).SetTokenHash(digest(token)).SetUsedAt(s.now()).Save(ctx)
	if err != nil {
		return Login{}, err
	}
	return Login{Caller{User: u, session: row.ID}, token}, nil
}

// LogOut ends the caller's session.
func (s *Service) LogOut(ctx context.Context, caller Caller) error {
	if caller.session == 0 {
		return errNoSession
	}
	return s.db.Write(ctx, func(tx *ent.Tx) error {
		_, err := tx.Session.Delete().Where(session.ID(caller.session)).Exec(ctx)
		return err
	})
}

// ChangePassword sets a new password and ends the caller's other sessions.
func (s *Service) ChangePassword(ctx context.Context, caller Caller, current, next string) (*ent.User, error) {
	if caller.session == 0 {
		return nil, errNoSession
	}
	if err := s.confirmPassword(ctx, caller.User.ID, "currentPassword", current); err != nil {
		return nil, err
	}
	return s.setPassword(ctx, caller.User.ID, next, caller.session)
}

// confirmPassword passes for the right password, and for an account that has none.
func (s *Service) confirmPassword(ctx context.Context, id ident.UserID, field, password string) error {
	u, err := database.OrNil(s.db.User.Query().Where(user.ID(id), user.Deleted(false)).Only(ctx))
	if err != nil || u == nil || u.PasswordHash == nil {
		return err
	}
	ok, err := s.passwords.matches(ctx, password, u.PasswordHash)
	if err == nil && !ok {
		return fault.On(field, fault.WrongCredentials, "the password is wrong")
	}
	return err
}

func (s *Service) setPassword(ctx context.Context, id ident.UserID, password string, keepSession int64) (u *ent.User, err error) {
	hash, err := s.passwords.hash(ctx, "newPassword", password)
	if err != nil {
		return nil, err
	}
	err = s.db.Write(ctx, func(tx *ent.Tx) (err error) {
		if u, err = database.LockViewer(ctx, tx, id); err != nil {
			return err
		}
		if _, err := tx.Session.Delete().Where(session.UserID(id), session.IDNEQ(keepSession)).Exec(ctx); err != nil {
			return err
		}
		return tx.User.Update().Where(user.ID(id)).SetPasswordHash(hash).Exec(ctx)
	})
	return u, err
}

// SweepSessions deletes some expired sessions, and reports whether it found any.
func (s *Service) SweepSessions(ctx context.Context) (bool, error) {
	return s.db.Sweep(ctx, session.Table, session.FieldUsedAt, s.now().Add(-sessionLife))
}
