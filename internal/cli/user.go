package cli

import (
	"context"
	"fmt"
	"log/slog"

	"fanline/internal/app"
	"fanline/internal/config"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/social/account"
	"fanline/internal/storage/database"
)

// userCommand groups the commands that act on one user. Some are in takeout.go and suspend.go.
type userCommand struct {
	Promote       promoteCommand   `cmd:"" help:"Make a user a moderator."`
	Demote        demoteCommand    `cmd:"" help:"Make a moderator an ordinary user."`
	ResetPassword resetCommand     `cmd:"" help:"Give a user a random password, print it, and end their sessions."`
	Export        takeoutCommand   `cmd:"" help:"Write all of a user's own data to a ZIP file."`
	Suspend       suspendCommand   `cmd:"" help:"Hide what a user has written, and stop them from acting."`
	Unsuspend     unsuspendCommand `cmd:"" help:"Lift a suspension, also that of a deleted account."`
	ClearProfile  clearCommand     `cmd:"" help:"Remove a user's bio and avatar, and name them by their handle."`
}

type (
	promoteCommand struct{ userArgument }
	demoteCommand  struct{ userArgument }
	resetCommand   struct{ userArgument }
)

// userArgument holds what every command on a user takes.
type userArgument struct {
	config.Storage `embed:""`

	Handle string `arg:"" help:"The user's handle."`
}

// withUser opens the databases, finds the user and calls run.
func (c *userArgument) withUser(ctx context.Context, run func(*account.Service, *domain.User) error) error {
	return withStores(ctx, database.Update, c.Storage, func(s *app.Stores) error {
		deps := account.Deps{Store: s.Store, Cached: s.Store.Uncached(), Now: clock.System}
		accounts := account.New(ctx, deps, slog.Default())
		u, err := accounts.ByHandle(ctx, c.Handle)
		if err != nil {
			return err
		}
		if u == nil {
			return c.notFound()
		}
		return run(accounts, u)
	})
}

func (c *userArgument) notFound() error { return fmt.Errorf("no user has the handle %q", c.Handle) }

func (c *userArgument) setModerator(ctx context.Context, con console, isModerator bool) error {
	return c.withUser(ctx, func(accounts *account.Service, u *domain.User) error {
		if err := accounts.SetModerator(ctx, u.ID, isModerator); err != nil {
			return err
		}
		if isModerator {
			con.printf("@%s is a moderator.\n", u.Handle)
		} else {
			con.printf("@%s is not a moderator.\n", u.Handle)
		}
		return nil
	})
}

func (c *promoteCommand) Run(ctx context.Context, con console) error {
	return c.setModerator(ctx, con, true)
}

func (c *demoteCommand) Run(ctx context.Context, con console) error {
	return c.setModerator(ctx, con, false)
}

func (c *resetCommand) Run(ctx context.Context, con console) error {
	return c.withUser(ctx, func(accounts *account.Service, u *domain.User) error {
		password, err := accounts.GeneratePassword(ctx, u.ID)
		if err != nil {
			return err
		}
		con.printf("%s\n", password)
		return nil
	})
}
