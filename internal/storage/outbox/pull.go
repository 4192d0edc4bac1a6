// Package outbox merges outboxes. An outbox is an author's blogs, their reposts or a group's blogs, ordered by time.
//
// Such a merge is called a pull. It is how a feed is read without Redis, and how an inbox is rebuilt.
package outbox

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/storage/store"
	"fanline/internal/telemetry/metrics"
)

// Puller makes pulls.
type Puller struct {
	Cached  store.CacheableReads
	Metrics *metrics.Metrics
}

// Pull returns the first n entries of a span across outboxes.
// It costs one row an outbox, plus a few times n entries, however long the outboxes are.
func (p Puller) Pull(ctx context.Context, outboxes []domain.Outbox, span domain.Span, n int) ([]domain.Entry, error) {
	p.Metrics.Pulls.Inc()
	floor, ok := likelyFloor(outboxes, span, n)
	if !ok {
		return p.Cached.Merge(ctx, outboxes, span, n)
	}
	above, err := p.Cached.Merge(ctx, outboxes, span.Until(floor), n)
	if err != nil {
		return nil, err
	}
	if len(above) == n {
		return above, nil
	}
	below, err := p.Cached.Merge(ctx, outboxes, span.Past(floor), n-len(above))
	if err != nil {
		return nil, err
	}
	return append(above, below...), nil
}

// likelyFloor finds a point of the span that has the newest entries of n outboxes above it.
// Unless some of those were deleted, a downward read need not look at the outboxes that end below it.
func likelyFloor(outboxes []domain.Outbox, span domain.Span, n int) (domain.Entry, bool) {
	if span.Ascending {
		return domain.Entry{}, false
	}
	newest := make([]clock.Millis, 0, len(outboxes))
	for _, o := range outboxes {
		if span.Floor.At < o.Newest && o.Newest < span.Ceiling.At {
			newest = append(newest, o.Newest)
		}
	}
	if len(newest) < n {
		return domain.Entry{}, false
	}
	slices.Sort(newest)
	return domain.Entry{At: newest[len(newest)-n]}, true
}
