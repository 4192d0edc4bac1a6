package cli

import (
	"context"
	"fmt"
	"log/slog"

	"fanline/internal/app"
	"fanline/internal/config"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
	"fanline/internal/social/feed"
	"fanline/internal/storage/database"
)

// explainCommand is the query explainFeed. It needs no running server, and writes nothing.
type explainCommand struct {
	config.Storage `embed:""`

	User string `required:"" placeholder:"HANDLE" help:"The reader's handle."`
	Blog string `required:"" placeholder:"ID" help:"The id of a blog or a repost, as the API gives it."`

	IncludeReposts bool    `group:"filter" help:"Add reposts."`
	IncludeGroups  bool    `group:"filter" help:"Add the reader's groups."`
	IncludeTags    bool    `group:"filter" help:"Add the tags that the reader follows."`
	MutualsOnly    bool    `group:"filter" help:"Narrow the followees to those who follow back."`
	ExcludeOwn     bool    `group:"filter" help:"Leave out the reader's own blogs and reposts."`
	ListID         *string `group:"filter" placeholder:"ID" help:"Read one of the reader's lists."`
	GroupID        *string `group:"filter" placeholder:"ID" help:"Read one group."`
	Tag            *string `group:"filter" help:"Keep only the blogs with this tag."`
}

func (c *explainCommand) Run(ctx context.Context, con console) error {
	return withStores(ctx, database.Read, c.Storage, func(s *app.Stores) error {
		uncached, now := s.Store.Uncached(), clock.Clock(clock.System)
		accounts := account.New(ctx, account.Deps{Store: s.Store, Cached: uncached, Now: now}, slog.Default())
		reader, err := accounts.ByHandle(ctx, c.User)
		if err != nil {
			return err
		}
		if reader == nil {
			return fmt.Errorf("no user has the handle %q", c.User)
		}
		blogs := &blog.Service{Store: s.Store, Cached: uncached, Accounts: accounts, Now: now}
		feeds := &feed.Service{Store: s.Store, Cached: uncached, Blogs: blogs, Now: now}
		explanation, err := feeds.Explain(ctx, reader, c.filter(), ident.ParseBlog(c.Blog))
		if err != nil {
			return err
		}
		if explanation == nil {
			return fmt.Errorf("no blog has the id %q", c.Blog)
		}
		printExplanation(con, reader.Handle, explanation)
		return nil
	})
}

func (c *explainCommand) filter() feed.Filter {
	filter := feed.Filter{
		IncludeReposts: c.IncludeReposts, IncludeGroups: c.IncludeGroups, IncludeTags: c.IncludeTags,
		MutualsOnly: c.MutualsOnly, ExcludeOwn: c.ExcludeOwn, Tag: c.Tag,
	}
	if c.ListID != nil {
		filter.List = new(ident.ParseList(*c.ListID))
	}
	if c.GroupID != nil {
		filter.Group = new(ident.ParseGroup(*c.GroupID))
	}
	return filter
}

func printExplanation(con console, reader ident.Handle, explanation *feed.Explanation) {
	if explanation.IsInFeed {
		con.printf("The blog is in the feed of %s.\n", reader)
	} else {
		con.printf("The blog is not in the feed of %s.\n", reader)
	}
	for _, reason := range explanation.Reasons {
		side := "for"
		if reason.IsAgainst {
			side = "against"
		}
		con.printf("  %-7s  %s: %s\n", side, reason.Code, reason.Message)
	}
}
