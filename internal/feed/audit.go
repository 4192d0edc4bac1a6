package feed

import (
	"context"
	"math"
	"slices"

	"fanline/ent"
	"fanline/internal/cache"
)

// Audit returns how many entries a user's inbox lacks that a read would rely on
// it for. An inbox that no read would believe lacks nothing. It is safe beside
// running servers, as long as the user's version has not changed by its end.
func (s *Service) Audit(ctx context.Context, u *ent.User, epoch int64) (missing int, err error) {
	inbox := cache.Inbox{User: u.ID, Epoch: epoch, Version: u.FollowingVersion, Size: s.Settings.InboxSize}
	if _, current, err := s.Cache.ReadInbox(ctx, inbox); !current {
		return 0, err
	}
	// In this order, a blog in truth is either pending or already in the inbox.
	truth, err := s.pull(ctx, u.ID, everything, inbox.Size)
	if err != nil {
		return 0, err
	}
	state, err := s.deliveryState(ctx, u.ID, math.MaxInt32)
	if err != nil || state.epoch != epoch {
		return 0, err
	}
	if skipped, err := s.wasSkipped(ctx, s.DB, u); err != nil || skipped {
		return 0, err
	}
	entries, current, err := s.Cache.ReadInbox(ctx, inbox)
	if !current {
		return 0, err
	}
	w := window{entries, len(entries) < inbox.Size}
	for _, e := range truth {
		if w.covers(e) && !slices.Contains(entries, e) && !slices.Contains(state.pending, e) {
			missing++
		}
	}
	return missing, nil
}
