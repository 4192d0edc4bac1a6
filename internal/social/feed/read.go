package feed

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/blog"
)

// reader reads one viewer's feed under one filter, for one call of the Service.
type reader struct {
	*Service
	viewer  *domain.User
	filter  Filter
	authors authors // nil in the feed of one group
	// sources are what the filter chooses. The densest comes first, since it narrows the span for the others.
	sources []source
	// scope allows what any of the sources may bring.
	scope visibility.Scope
}

// A candidate is an entry that may be in the feed; judging its blog decides. If too few
// candidates pass, a read makes further rounds, which are called refills.
const (
	// refillGrowth is how many times larger each round is than the last, so that
	// skipping many hidden blogs takes few pulls, which are reads of the outboxes.
	refillGrowth = 8
	// maxRefill caps a round's size, so that the final round fetches few candidates that are not needed.
	maxRefill = 1000
	// A refill judges its candidates in chunks, which double from minChunk to maxChunk.
	minChunk = 21
	maxChunk = 500
	// maxLeftOut bounds the candidates that a read remembers having left out. Two of the largest inboxes hold as many.
	maxLeftOut = 10_000
)

// largestRefill returns the cap on a round's size. A pull can cost one index seek for each
// outbox however few entries it asks for, so the cap is at least the number of followees.
func (r *reader) largestRefill() int { return max(maxRefill, r.viewer.FollowingCount) }

// read returns the first n blogs of a span, and fewer only if it has no more.
//
// Most first rounds leave nothing out, so that round loads the text at once. A refill judges heads, and loads only the
// blogs that the page lacks.
func (r *reader) read(ctx context.Context, span domain.Span, n int) ([]*blog.View, error) {
	first, err := r.candidates(ctx, span, n, n)
	if err != nil {
		return nil, err
	}
	entries, more := first.entries, first.more
	views, err := r.judgeAndLoad(ctx, entries)
	if err != nil {
		return nil, err
	}
	// One pass is enough, unless a blog leaves the feed between being judged and being loaded.
	for more && len(views) < n {
		span = span.Past(last(entries))
		missing := n - len(views)
		entries, err = r.find(ctx, span, missing, min(refillGrowth*n, r.largestRefill()))
		if err != nil {
			return nil, err
		}
		more = len(entries) == missing
		loaded, err := r.Blogs.Load(ctx, r.viewer, r.scope, domain.BlogIDs(entries))
		if err != nil {
			return nil, err
		}
		views = append(views, lists.NonNil(loaded)...)
	}
	return views, nil
}

// find returns the feed's first n entries in a span, and fewer only if it has no more. It loads no text.
// Its first round has roundSize candidates, which must be at least n.
func (r *reader) find(ctx context.Context, span domain.Span, n, roundSize int) ([]domain.Entry, error) {
	var found, leftOut []domain.Entry
	chunkSize := max(n, minChunk)
	for {
		round, err := r.candidates(ctx, span, n-len(found), roundSize)
		if err != nil {
			return nil, err
		}
		unjudged, err := r.withoutHidden(ctx, round.entries)
		if err != nil {
			return nil, err
		}
		for len(unjudged) > 0 && len(found) < n {
			chunk := lists.FirstN(unjudged, chunkSize)
			held, err := r.judge(ctx, chunk)
			if err != nil {
				return nil, err
			}
			found = append(found, held...)
			if len(leftOut) < maxLeftOut {
				leftOut = appendOthers(leftOut, chunk, held)
			}
			unjudged = unjudged[len(chunk):]
			chunkSize = min(2*chunkSize, maxChunk)
		}
		if !round.more || len(found) >= n {
			break
		}
		span = span.Past(last(round.entries))
		roundSize = min(refillGrowth*roundSize, r.largestRefill())
	}
	for _, s := range r.sources {
		if err := s.reportLeftOut(ctx, leftOut); err != nil {
			return nil, err
		}
	}
	return lists.FirstN(found, n), nil
}

// appendOthers appends those of all that are not in kept, which has some of them in the same order.
func appendOthers(others, all, kept []domain.Entry) []domain.Entry {
	for _, entry := range all {
		if len(kept) > 0 && kept[0] == entry {
			kept = kept[1:]
		} else {
			others = append(others, entry)
		}
	}
	return others
}
