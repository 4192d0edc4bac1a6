package follow

import (
	"context"

	"fanline/ent/block"
	"fanline/ent/mute"
	"fanline/ent/user"
	"fanline/internal/account"
	"fanline/internal/database"
	"fanline/internal/fault"
	"fanline/internal/ident"
	"fanline/internal/paging"
)

// Control is a way for a user to keep another user's blogs away.
type Control account.Link

// The controls.
var (
	Mutes  = Control{Kind: "muted", Table: "mutes", Index: "mutes_list", Owner: "user_id", Member: "target_id"}
	Blocks = Control{Kind: "blocked", Table: "blocks", Index: "blocks_list", Owner: "user_id", Member: "target_id"}
)

// Mute keeps a user's blogs out of the viewer's feeds.
func (s *Service) Mute(ctx context.Context, viewer, other ident.UserID) (Pair, error) {
	return s.change(ctx, viewer, other, func(c *change) error {
		if viewer == other {
			return fault.On("userId", fault.Invalid, "you cannot mute yourself")
		}
		if already, err := c.tx.Mute.Query().Where(mute.UserID(viewer), mute.TargetID(other)).Exist(ctx); err != nil || already {
			return err
		}
		return c.tx.Mute.Create().SetUserID(viewer).SetTargetID(other).SetCreatedAt(s.Now()).Exec(ctx)
	})
}

// Unmute undoes Mute. It discards the viewer's inbox, since a pull passes over muted authors.
func (s *Service) Unmute(ctx context.Context, viewer, other ident.UserID) (Pair, error) {
	return s.change(ctx, viewer, other, func(c *change) error {
		if n, err := c.tx.Mute.Delete().Where(mute.UserID(viewer), mute.TargetID(other)).Exec(ctx); n == 0 {
			return err
		}
		c.Viewer.FollowingVersion++
		return c.tx.User.Update().Where(user.ID(viewer)).AddFollowingVersion(1).Exec(ctx)
	})
}

// Block ends the follows between two users, and hides each one's blogs from the other.
func (s *Service) Block(ctx context.Context, viewer, other ident.UserID) (Pair, error) {
	return s.change(ctx, viewer, other, func(c *change) error {
		if viewer == other {
			return fault.On("userId", fault.Invalid, "you cannot block yourself")
		}
		if already, err := c.tx.Block.Query().Where(block.UserID(viewer), block.TargetID(other)).Exist(ctx); err != nil || already {
			return err
		}
		if err := c.unlink(ctx, c.Viewer, c.Other); err != nil {
			return err
		}
		if err := c.unlink(ctx, c.Other, c.Viewer); err != nil {
			return err
		}
		return c.tx.Block.Create().SetUserID(viewer).SetTargetID(other).SetCreatedAt(s.Now()).Exec(ctx)
	})
}

// Unblock ends the viewer's block of a user. The follows do not come back.
func (s *Service) Unblock(ctx context.Context, viewer, other ident.UserID) (Pair, error) {
	return s.change(ctx, viewer, other, func(c *change) error {
		_, err := c.tx.Block.Delete().Where(block.UserID(viewer), block.TargetID(other)).Exec(ctx)
		return err
	})
}

// Controlled lists whom the viewer has put under a control, most recent first.
func (s *Service) Controlled(ctx context.Context, c Control, viewer ident.UserID, req paging.Request) (account.List, error) {
	return s.Accounts.Linked(ctx, account.Link(c), int64(viewer), req)
}

// Under returns those of ids whom the viewer has put under a control.
func (s *Service) Under(ctx context.Context, c Control, viewer ident.UserID, ids []ident.UserID) ([]ident.UserID, error) {
	return database.Column[ident.UserID](ctx, s.DB,
		"SELECT target_id FROM "+c.Table+" WHERE user_id = ? AND target_id IN "+database.List(ids), viewer)
}
