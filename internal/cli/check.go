package cli

import (
	"context"
	"fmt"

	"fanline/internal/app"
	"fanline/internal/cli/check"
	"fanline/internal/config"
	"fanline/internal/storage/database"
	"fanline/internal/storage/redis/inbox"
)

type checkCommand struct {
	config.Storage `embed:""`
	config.Media   `embed:""`
	config.Feed    `embed:""`

	Repair bool `help:"Mend the differences."`
}

func (c *checkCommand) Run(ctx context.Context, con console) error {
	access := database.Read
	if c.Repair {
		access = database.Update
	}
	fileStore, err := app.OpenFiles(c.Media, c.Storage)
	if err != nil {
		return err
	}
	return withStores(ctx, access, c.Storage, func(s *app.Stores) error {
		uncached := s.Store.Uncached()
		checker := check.Checker{
			Store:   s.Store,
			Monitor: s.RedisMonitor,
			Sets:    s.FollowSets(uncached, c.Feed),
			Inboxes: inbox.New(s.InboxDeps(uncached, c.Feed)),
			Files:   fileStore,
			Repair:  c.Repair,
			Report:  func(line string) { con.printf("%s\n", line) },
		}
		found, err := checker.Run(ctx)
		if err != nil {
			return err
		}
		switch {
		case found == 0:
			con.printf("No differences.\n")
		case checker.MissingFiles > 0:
			return fmt.Errorf("differences found: %d; --repair mends them, except for the %d missing files, "+
				"which only a backup of the media store has", found, checker.MissingFiles)
		case c.Repair:
			con.printf("Differences mended: %d.\n", found)
		default:
			return fmt.Errorf("differences found: %d; --repair mends them", found)
		}
		return nil
	})
}
