// Package rank serves the ranked feed, which orders blogs by a score instead of by time.
//
// A request for the first page gathers candidates (gather.go), scores them (score.go), and stores the resulting
// ranking in SQL (encoding.go). Later pages read the stored ranking, so on any node they neither repeat nor skip a
// blog, however the scores have changed since. docs/use/ranking.md has the formula.
package rank

import (
	"context"
	"fmt"
	"time"

	"fanline/internal/config"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/paging"
	"fanline/internal/social/blog"
	"fanline/internal/social/feed"
	"fanline/internal/social/follow"
	"fanline/internal/storage/store"
)

const (
	// A stored ranking expires after rankingLifetime, or once its user has rankingsPerUser newer ones.
	rankingLifetime = 30 * time.Minute
	rankingsPerUser = 20

	// A cursor's keys are the id of a stored ranking and an index into it.
	cursorKeys = 2

	// unstoredID is the id of a ranking that is not in the database. Its first page
	// is served, and a request with one of its cursors fails as if it had expired.
	unstoredID = 0
)

const cursorKind paging.Kind = "ranked"

var errExpired = fault.New(fault.CursorExpired,
	"this order of the ranked feed has expired; start again from the first page")

// Service ranks feeds.
type Service struct {
	Store   *store.Store
	Cached  store.CacheableReads
	Blogs   *blog.Service
	Feeds   *feed.Service
	Follows *follow.Service
	Weights config.Ranking
	Now     clock.Clock
}

// Edge is a blog in a ranked feed, with the reasons for its rank.
type Edge struct {
	Blog    *blog.View
	Reasons []Reason
}

// ranking is a viewer's ranked feed as it was computed for a first page.
type ranking struct {
	id    int64  // as its cursors hold it
	items []item // best first
}

// item is a blog in a ranking.
type item struct {
	blog    ident.BlogID
	reasons reasonList
	// followed says that the viewer followed the author at the time. The item is then left out after an unfollow.
	followed bool
	// widenedBy is set if it came from a feed with groups or tags. It is then shown while that feed holds it.
	widenedBy widening
}

// widening says which further sources a ranking takes from the feed.
type widening uint8

const (
	byGroups widening = 1 << iota
	byTags
)

func wideningOf(filter feed.Filter) (w widening) {
	if filter.IncludeGroups {
		w |= byGroups
	}
	if filter.IncludeTags {
		w |= byTags
	}
	return w
}

func (w widening) filter() feed.Filter {
	return feed.Filter{IncludeGroups: w&byGroups != 0, IncludeTags: w&byTags != 0}
}

// Page reads one page of the viewer's ranked feed. The filter may include groups and tags, and matters only for the
// first page.
func (s *Service) Page(
	ctx context.Context, viewer *domain.User, filter feed.Filter, req paging.Request,
) (paging.Page[*Edge], error) {
	_, after, err := req.Parse(cursorKind, cursorKeys)
	if err != nil {
		return paging.Page[*Edge]{}, err
	}
	var ranked ranking
	if after == nil {
		ranked, err = s.newRanking(ctx, viewer, filter)
	} else {
		ranked, err = s.storedRanking(ctx, viewer.ID, after[0])
	}
	if err != nil {
		return paging.Page[*Edge]{}, err
	}
	return s.source(ctx, viewer, ranked).Page(req, paging.NoOwner)
}

// newRanking computes the viewer's ranking, and stores it unless it is empty.
func (s *Service) newRanking(ctx context.Context, viewer *domain.User, filter feed.Filter) (ranking, error) {
	candidates, err := s.gather(ctx, viewer, filter)
	if err != nil {
		return ranking{}, err
	}
	if len(candidates) == 0 {
		return ranking{id: unstoredID}, nil
	}
	items := order(s.Weights, candidates)
	id, err := s.trySave(ctx, viewer.ID, items)
	if err != nil {
		return ranking{}, err
	}
	return ranking{id: id, items: items}, nil
}

// trySave stores a ranking and returns its id. If the database cannot write at present, it returns unstoredID.
func (s *Service) trySave(ctx context.Context, viewer ident.UserID, items []item) (int64, error) {
	encoded := encode(items)
	var id int64
	stored, err := s.Store.TryOptionalWrite(ctx, func(ctx context.Context) error {
		return s.Store.Write(ctx, store.Locks{Viewer: viewer}, func(tx *store.Tx) error {
			var err error
			id, err = tx.AddRanking(ctx, viewer, encoded, rankingsPerUser)
			return err
		})
	})
	if err != nil {
		return 0, err
	}
	if !stored {
		return unstoredID, nil
	}
	return id, nil
}

// storedRanking reads one of the viewer's rankings, or fails with errExpired.
func (s *Service) storedRanking(ctx context.Context, viewer ident.UserID, id int64) (ranking, error) {
	encoded, err := s.Store.Ranking(ctx, viewer, id, s.Now().Add(-rankingLifetime))
	if err != nil {
		return ranking{}, err
	}
	if encoded == "" {
		return ranking{}, errExpired
	}
	items, err := decode(encoded)
	if err != nil {
		return ranking{}, fmt.Errorf("decoding a ranking: %w", err)
	}
	return ranking{id: id, items: items}, nil
}

// Sweep deletes a batch of expired rankings. It returns true if it found any.
func (s *Service) Sweep(ctx context.Context) (bool, error) {
	return s.Store.SweepRankings(ctx, s.Now().Add(-rankingLifetime))
}
