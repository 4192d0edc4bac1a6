package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"

	"fanline/internal/app"
	"fanline/internal/config"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
	"fanline/internal/social/comment"
	"fanline/internal/social/notification"
	"fanline/internal/social/takeout"
	"fanline/internal/storage/database"
)

type takeoutCommand struct {
	userArgument
	config.Media `embed:""`

	File string `arg:"" help:"The ZIP file to create."`
}

func (c *takeoutCommand) Run(ctx context.Context, con console) error {
	fileStore, err := app.OpenFiles(c.Media, c.Storage)
	if err != nil {
		return err
	}
	return withStores(ctx, database.Read, c.Storage, func(s *app.Stores) error {
		uncached, now := s.Store.Uncached(), clock.Clock(clock.System)
		accounts := account.New(ctx, account.Deps{Store: s.Store, Cached: uncached, Now: now}, slog.Default())
		u, err := accounts.ByHandle(ctx, c.Handle)
		if err != nil {
			return err
		}
		if u == nil {
			return c.notFound()
		}
		blogs := &blog.Service{Store: s.Store, Cached: uncached, Accounts: accounts, Now: now}
		mailboxes := &notification.Service{
			Store: s.Store, Cached: uncached, Accounts: accounts, Blogs: blogs, Now: now,
			Comments: &comment.Service{Store: s.Store, Cached: uncached, Blogs: blogs, Now: now},
		}
		exports := &takeout.Service{Store: s.Store, Cached: uncached, Mailboxes: mailboxes, Files: fileStore, Now: now}
		if err := c.write(ctx, exports, u); err != nil {
			return err
		}
		con.printf("Wrote the data of @%s to %s.\n", u.Handle, c.File)
		return nil
	})
}

// write creates a file that only its owner can read, and removes it again after a failure.
func (c *takeoutCommand) write(ctx context.Context, exports *takeout.Service, u *domain.User) error {
	file, err := os.OpenFile(c.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(exports.Write(ctx, u, file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(c.File))
	}
	return nil
}
