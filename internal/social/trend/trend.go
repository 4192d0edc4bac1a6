// Package trend ranks the hashtags that more authors use than usual.
//
// Each node keeps the ranking in memory. The first read computes it, and a job then keeps it fresh for as long as it
// is being read, so a deployment that shows no trends never computes them.
package trend

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/storage/store"
)

const (
	// minAuthors is how many authors must have used a hashtag in the last 24 hours.
	minAuthors = 3
	// maxAge is the age at which a ranking is no longer served.
	maxAge = 5 * time.Minute
	// refreshAge is the age at which the job replaces a ranking, so that no read has to wait for the next.
	refreshAge = 3 * time.Minute
	// rankingTimeout is longer than a request may take, so that a ranking which one read gives up on serves the next.
	rankingTimeout = maxAge - refreshAge
)

// Tag is a hashtag, and how many authors have used it in the last 24 hours.
type Tag = store.HashtagAuthors

// Service holds the use cases about trends.
type Service struct {
	store *store.Store
	now   clock.Clock

	latest    atomic.Pointer[ranking]
	computing singleflight.Group
}

type ranking struct {
	tags    []Tag
	at      clock.Millis
	wasRead atomic.Bool
}

// New returns the service.
func New(s *store.Store, now clock.Clock) *Service {
	return &Service{store: s, now: now}
}

// Top returns the first hashtags of the ranking. They are the same for every viewer.
func (s *Service) Top(ctx context.Context, first *int) ([]Tag, error) {
	size, err := paging.Size("first", first)
	if err != nil {
		return nil, err
	}
	r, err := s.youngerThan(ctx, maxAge)
	if err != nil {
		return nil, err
	}
	r.wasRead.Store(true)
	return lists.FirstN(r.tags, size), nil
}

// Refresh replaces a ranking that has been read and will soon be too old.
func (s *Service) Refresh(ctx context.Context) error {
	if r := s.latest.Load(); r == nil || !r.wasRead.Load() {
		return nil
	}
	_, err := s.youngerThan(ctx, refreshAge)
	return err
}

// youngerThan returns the latest ranking, or a new one if that has reached an age.
func (s *Service) youngerThan(ctx context.Context, age time.Duration) (*ranking, error) {
	isYoung := func() bool {
		r := s.latest.Load()
		return r != nil && s.now().Sub(r.at).Abs() < age
	}
	if isYoung() {
		return s.latest.Load(), nil
	}
	computed := s.computing.DoChan("", func() (any, error) {
		if isYoung() { // Another caller's ranking has just ended.
			return nil, nil
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rankingTimeout)
		defer cancel()
		now := s.now()
		tags, err := s.rank(ctx, now)
		if err == nil {
			s.latest.Store(&ranking{tags: tags, at: now})
		}
		return nil, err
	})
	select {
	case result := <-computed:
		return s.latest.Load(), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// rank orders hashtags by how many more authors they had in the last 24 hours than on an average day before.
func (s *Service) rank(ctx context.Context, now clock.Millis) ([]Tag, error) {
	const earlierDays = store.TrendDays - 1
	tags, err := s.store.CountHashtagAuthors(ctx, now)
	if err != nil {
		return nil, err
	}
	tags = slices.DeleteFunc(tags, func(t Tag) bool { return t.Count < minAuthors })
	// A rise is kept multiplied by earlierDays, so that it is a whole number.
	rises := make(map[string]int, len(tags))
	for _, t := range tags {
		rises[t.Tag] = earlierDays * t.Count
	}
	for day := 1; day <= earlierDays && len(tags) > 0; day++ {
		earlier, err := s.store.CountHashtagAuthors(ctx, now.Add(-time.Duration(day)*clock.Day))
		if err != nil {
			return nil, err
		}
		for _, t := range earlier {
			if _, isRanked := rises[t.Tag]; isRanked {
				rises[t.Tag] -= t.Count
			}
		}
	}
	slices.SortFunc(tags, func(a, b Tag) int {
		return cmp.Or(cmp.Compare(rises[b.Tag], rises[a.Tag]), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Tag, b.Tag))
	})
	return slices.Clone(lists.FirstN(tags, paging.MaxSize)), nil
}
