// Package follow manages the follow graph.
package follow

import (
	"context"

	"fanline/ent"
	"fanline/ent/block"
	entfollow "fanline/ent/follow"
	"fanline/ent/user"
	"fanline/internal/account"
	"fanline/internal/cache"
	"fanline/internal/clock"
	"fanline/internal/config"
	"fanline/internal/database"
	"fanline/internal/fault"
	"fanline/internal/ident"
	"fanline/internal/metrics"
)

// Service holds the use cases about follows.
type Service struct {
	DB       *database.DB
	Cache    *cache.Cache // nil without Redis
	Accounts *account.Service
	Settings config.Feed
	Now      clock.Clock
	Metrics  *metrics.Metrics
}

// Pair is the two sides of a relationship, as they stand after a change.
type Pair struct{ Viewer, Other *ent.User }

// Follow makes the viewer follow a user.
func (s *Service) Follow(ctx context.Context, viewer, other ident.UserID) (Pair, error) {
	return s.change(ctx, viewer, other, func(c *change) error {
		if viewer == other {
			return fault.On("userId", fault.Invalid, "you cannot follow yourself")
		}
		return c.link(ctx, s.Now(), s.Settings.MaxFollows)
	})
}

// Unfollow ends the viewer's follow of a user.
func (s *Service) Unfollow(ctx context.Context, viewer, other ident.UserID) (Pair, error) {
	return s.change(ctx, viewer, other, func(c *change) error { return c.unlink(ctx, c.Viewer, c.Other) })
}

// RemoveFollower ends a user's follow of the viewer.
func (s *Service) RemoveFollower(ctx context.Context, viewer, other ident.UserID) (Pair, error) {
	return s.change(ctx, viewer, other, func(c *change) error { return c.unlink(ctx, c.Other, c.Viewer) })
}

// change is a transaction that holds the locks on both users. Those locks make
// each check below hold until the commit.
type change struct {
	Pair
	tx    *ent.Tx
	edits []setEdit
}

// setEdit is what a change means for one Redis set.
type setEdit struct {
	set    cache.Set
	member ident.UserID
	added  bool
}

func (s *Service) change(ctx context.Context, viewer, other ident.UserID, apply func(*change) error) (Pair, error) {
	var c change
	err := s.DB.Write(ctx, func(tx *ent.Tx) (err error) {
		c = change{tx: tx}
		if c.Viewer, c.Other, err = database.LockPair(ctx, tx, viewer, other); err != nil {
			return err
		}
		return apply(&c)
	})
	if err != nil {
		return Pair{}, err
	}
	if s.Cache != nil {
		for _, edit := range c.edits {
			// A set that misses its edit keeps its old stamp, and is rebuilt when read.
			_ = s.Cache.AdvanceSet(ctx, edit.set, edit.member, edit.added)
		}
	}
	return c.Pair, nil
}

func (c *change) link(ctx context.Context, now clock.Millis, limit int) error {
	from, to := c.Viewer, c.Other
	already, err := c.tx.Follow.Query().Where(entfollow.FollowerID(from.ID), entfollow.FolloweeID(to.ID)).Exist(ctx)
	if err != nil || already {
		return err
	}
	blocked, err := c.tx.Block.Query().Where(block.UserIDIn(from.ID, to.ID), block.TargetIDIn(from.ID, to.ID)).Exist(ctx)
	switch {
	case err != nil:
		return err
	case blocked:
		return fault.On("userId", fault.Blocked, "one of you has blocked the other")
	case from.FollowingCount >= limit:
		return fault.On("userId", fault.LimitReached, "you can follow at most %d users", limit)
	}
	if err := c.tx.Follow.Create().SetFollowerID(from.ID).SetFolloweeID(to.ID).SetCreatedAt(now).Exec(ctx); err != nil {
		return err
	}
	return c.record(ctx, from, to, +1)
}

func (c *change) unlink(ctx context.Context, from, to *ent.User) error {
	n, err := c.tx.Follow.Delete().Where(entfollow.FollowerID(from.ID), entfollow.FolloweeID(to.ID)).Exec(ctx)
	if err != nil || n == 0 {
		return err
	}
	return c.record(ctx, from, to, -1)
}

// record keeps counts and versions in step with a follow row. The new following
// version is what brings the followee's blogs into the feed, or takes them out.
func (c *change) record(ctx context.Context, from, to *ent.User, delta int) error {
	c.edits = append(c.edits, setEdit{followsOf(from).Set, to.ID, delta > 0}, setEdit{fansOf(to).Set, from.ID, delta > 0})
	from.FollowingCount += delta
	from.FollowingVersion++
	to.FollowerCount += delta
	to.FansVersion++
	if err := c.tx.User.Update().Where(user.ID(from.ID)).AddFollowingCount(delta).AddFollowingVersion(1).Exec(ctx); err != nil {
		return err
	}
	return c.tx.User.Update().Where(user.ID(to.ID)).AddFollowerCount(delta).AddFansVersion(1).Exec(ctx)
}
