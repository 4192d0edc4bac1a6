package follow

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
)

// Mute keeps a user's blogs out of the viewer's feeds.
func (s *Service) Mute(ctx context.Context, viewer, other ident.UserID) (Pair, error) {
	return s.change(ctx, viewer, other, domain.Mutes, func(c *pairChange) error {
		if viewer == other {
			return fault.On("userId", fault.Invalid, "you cannot mute yourself")
		}
		if c.relations.Any(domain.Mutes) {
			return nil
		}
		return c.addRelation(ctx, domain.Mutes)
	})
}

// Unmute undoes Mute. It discards the viewer's inbox, which lacks the blogs of authors who were muted.
func (s *Service) Unmute(ctx context.Context, viewer, other ident.UserID) (Pair, error) {
	return s.change(ctx, viewer, other, domain.Mutes, func(c *pairChange) error {
		if !c.relations.Any(domain.Mutes) {
			return nil
		}
		if err := c.tx.DiscardInbox(ctx, c.Viewer); err != nil {
			return err
		}
		return c.removeRelation(ctx, domain.Mutes)
	})
}

// MaxRepostMutes is the most users whose reposts one user may mute.
const MaxRepostMutes = 10_000

// MuteReposts keeps a user's reposts out of the viewer's feeds. The viewer need not follow them.
func (s *Service) MuteReposts(ctx context.Context, viewer, other ident.UserID) (Pair, error) {
	return s.change(ctx, viewer, other, domain.MutesReposts, func(c *pairChange) error {
		switch {
		case viewer == other:
			return fault.On("userId", fault.Invalid, "you cannot mute your own reposts")
		case c.relations.Any(domain.MutesReposts):
			return nil
		case c.Viewer.RepostMuteCount >= MaxRepostMutes:
			const message = "you can mute the reposts of at most %d users"
			return fault.On("userId", fault.LimitReached, message, MaxRepostMutes)
		}
		return c.addRelation(ctx, domain.MutesReposts)
	})
}

// UnmuteReposts undoes MuteReposts. The viewer's inbox stays, since deliveries ignore this kind of mute.
func (s *Service) UnmuteReposts(ctx context.Context, viewer, other ident.UserID) (Pair, error) {
	return s.change(ctx, viewer, other, domain.MutesReposts, func(c *pairChange) error {
		if !c.relations.Any(domain.MutesReposts) {
			return nil
		}
		return c.removeRelation(ctx, domain.MutesReposts)
	})
}

// Block ends the follows and requests between two users, and hides each one's blogs from the other.
func (s *Service) Block(ctx context.Context, viewer, other ident.UserID) (Pair, error) {
	const wanted = domain.Blocks | domain.Follows | domain.FollowedBy | domain.Requests | domain.RequestedBy
	return s.change(ctx, viewer, other, wanted, func(c *pairChange) error {
		if viewer == other {
			return fault.On("userId", fault.Invalid, "you cannot block yourself")
		}
		if c.relations.Any(domain.Blocks) {
			return nil
		}
		if err := c.endLoadedFollowsAndRequests(ctx); err != nil {
			return err
		}
		c.tx.Emit(domain.UserEvent(domain.UserBlocked, c.Viewer, c.Other))
		return c.addRelation(ctx, domain.Blocks)
	})
}

// Unblock ends the viewer's block of a user. It does not restore the follows that the block ended.
func (s *Service) Unblock(ctx context.Context, viewer, other ident.UserID) (Pair, error) {
	return s.change(ctx, viewer, other, domain.Blocks, func(c *pairChange) error {
		if !c.relations.Any(domain.Blocks) {
			return nil
		}
		c.tx.Emit(domain.UserEvent(domain.UserUnblocked, c.Viewer, c.Other))
		return c.removeRelation(ctx, domain.Blocks)
	})
}
