// Package check finds where derived data differs from the rows in SQL that it is derived from. That covers columns
// such as counters, the search index, the media store, and the follow sets and inboxes in Redis. It also finds blogs
// that are dated in the future. It can repair all of these but a missing file, and is safe to run beside servers.
package check

import (
	"context"
	"fmt"

	"fanline/internal/cli/importer"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/files"
	"fanline/internal/storage/redis/followset"
	"fanline/internal/storage/redis/inbox"
	"fanline/internal/storage/redis/trust"
	"fanline/internal/storage/store"
)

// batchSize is how many rows one query checks.
const batchSize = 1000

// Checker runs one check.
type Checker struct {
	Store   *store.Store
	Monitor *trust.Monitor // nil without Redis
	Sets    *followset.Sets
	Inboxes *inbox.Inboxes
	Files   files.Store // nil without a media store
	Repair  bool
	// Report is called with a description of each difference.
	Report func(string)

	// MissingFiles counts the differences that Run has found and cannot repair.
	MissingFiles int
	found        int
}

// Run makes all the checks, and returns the number of differences.
func (c *Checker) Run(ctx context.Context) (int, error) {
	if c.Repair {
		// This comes first, so that no node rebuilds a discarded inbox from stale entries in its cache.
		if err := c.Store.InvalidateCaches(ctx); err != nil {
			return 0, fmt.Errorf("invalidating the nodes' caches: %w", err)
		}
	}
	if err := c.checkDates(ctx); err != nil {
		return 0, fmt.Errorf("checking the dates of blogs: %w", err)
	}
	for _, column := range store.DerivedColumns() {
		if err := c.checkColumn(ctx, column); err != nil {
			return 0, fmt.Errorf("checking %s.%s: %w", column.Table, column.Column, err)
		}
	}
	tallies := store.TallyAudit{Store: c.Store, Repair: c.Repair}
	tallies.Report = func(blog ident.BlogID, column string, stored, truth domain.Tally) {
		c.reportDifference("blogs %d: %s is %v, but its rows give %v", blog, column, stored, truth)
	}
	if err := tallies.Run(ctx); err != nil {
		return 0, fmt.Errorf("checking the counts of reactions and votes: %w", err)
	}
	audit := store.IndexAudit{Store: c.Store, Repair: c.Repair, Report: func(blog ident.BlogID, problem string) {
		c.reportDifference("blogs %d: %s", blog, problem)
	}}
	if err := audit.Run(ctx); err != nil {
		return 0, fmt.Errorf("checking the search index: %w", err)
	}
	if err := c.checkFiles(ctx); err != nil {
		return 0, fmt.Errorf("checking FANLINE_MEDIA_STORE: %w", err)
	}
	if c.Monitor != nil {
		if err := c.checkRedis(ctx); err != nil {
			return 0, err
		}
	}
	return c.found, nil
}

func (c *Checker) reportDifference(format string, args ...any) {
	c.found++
	c.Report(fmt.Sprintf(format, args...))
}

// checkDates finds imported blogs that are dated in the future. Such a blog stays on top
// of its readers' feeds, and no later blog counts as new to them.
func (c *Checker) checkDates(ctx context.Context) error {
	now, err := c.Store.Present(ctx)
	if err != nil {
		return err
	}
	var after ident.BlogID
	for {
		blogs, err := c.Store.BlogsDatedAfter(ctx, now.Add(importer.MaxAhead), after, batchSize)
		if err != nil {
			return err
		}
		if len(blogs) == 0 {
			return nil
		}
		for _, b := range blogs {
			c.reportDifference("blogs %d: created_at is %s, which is in the future",
				b.ID, b.CreatedAt.Time().Format(clock.Layout))
		}
		if c.Repair {
			if err := c.Store.Redate(ctx, blogs, now); err != nil {
				return err
			}
		}
		after = blogs[len(blogs)-1].ID
	}
}

// checkColumn compares a derived column, such as a counter, with the value that the rows behind it give.
func (c *Checker) checkColumn(ctx context.Context, column store.Derived) error {
	var after int64
	for {
		differences, last, err := c.Store.Differences(ctx, column, after, batchSize)
		if err != nil {
			return err
		}
		if last == 0 {
			return nil // No rows are left.
		}
		for _, d := range differences {
			c.reportDifference("%s %d: %s is %d, but its rows give %d",
				column.Table, d.ID, column.Column, d.Stored, d.Truth)
			if !c.Repair {
				continue
			}
			if err := c.Store.Recompute(ctx, column, d.ID); err != nil {
				return err
			}
		}
		after = last
	}
}

// checkRedis checks what Redis holds for each user.
func (c *Checker) checkRedis(ctx context.Context) error {
	var after ident.UserID
	for {
		users, err := c.Store.UsersAfter(ctx, after, batchSize)
		if err != nil {
			return err
		}
		if len(users) == 0 {
			return nil
		}
		for _, u := range users {
			if err := c.Monitor.Ensure(ctx); err != nil {
				return fmt.Errorf("FANLINE_REDIS_URL: %w", err)
			}
			if err := c.checkUser(ctx, u); err != nil {
				return err
			}
		}
		after = users[len(users)-1].ID
	}
}

// checkUser compares a user's follow sets and inbox with SQL.
func (c *Checker) checkUser(ctx context.Context, u *domain.User) error {
	wrongSets, err := c.Sets.Audit(ctx, u)
	if err != nil {
		// If the cause is an unsupported kind of Redis, Verify's error says so and what to do about it.
		if unsupported := c.Monitor.Verify(ctx); unsupported != nil {
			err = unsupported
		}
		return fmt.Errorf("compare the follow sets: %w", err)
	}
	missingEntries, err := c.Inboxes.Audit(ctx, u)
	if err != nil {
		return err
	}
	if missingEntries == 0 && len(wrongSets) == 0 {
		return nil
	}
	// A difference means nothing if the user's follows changed during the comparison.
	unchanged, err := c.Store.VersionsUnchanged(ctx, u)
	if err != nil {
		return err
	}
	if !unchanged {
		return nil
	}
	for _, side := range wrongSets {
		c.reportDifference("users %d: the %s set differs from SQL", u.ID, side)
	}
	if missingEntries > 0 {
		c.reportDifference("users %d: the inbox lacks %d of its entries", u.ID, missingEntries)
	}
	if !c.Repair {
		return nil
	}
	return c.discardRedisData(ctx, u.ID)
}

// discardRedisData invalidates a user's inbox and follow sets, so that they are rebuilt from SQL when next read.
func (c *Checker) discardRedisData(ctx context.Context, id ident.UserID) error {
	return c.Store.Write(ctx, store.Locks{User: id}, func(tx *store.Tx) error {
		user := tx.User(id)
		if user == nil {
			return nil // The user has been deleted meanwhile.
		}
		// The set of followees has the same version as the inbox, so this discards both.
		if err := tx.DiscardInbox(ctx, user); err != nil {
			return err
		}
		return tx.DiscardFollowerSet(ctx, user)
	})
}
