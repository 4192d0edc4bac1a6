package memory

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/store"
)

// The cache holds only the newest entries of an outbox, which are called its top.
// A read that goes further back than the top asks SQL about that outbox.

const (
	// topLength is the most entries that a top has.
	topLength = 32
	// maxTopsLoaded is the most tops that one read loads. SQL answers for the other outboxes,
	// so a reader who follows thousands of authors fills the cache over several reads.
	maxTopsLoaded = 400
)

func (c *Cache) topKey(o domain.OutboxID) key {
	if o.Kind == domain.TagOutbox {
		return textKey(tagTopKind, c.tagGeneration.Load(), o.Tag)
	}
	return key{kind: topKind, variant: uint32(o.Kind), id: o.Owner} //nolint:gosec // There are only a few kinds.
}

func topSize(top *domain.Window) int {
	const structBytes, bytesPerEntry = 32, 24
	return structBytes + bytesPerEntry*cap(top.Entries)
}

// outboxMisses collects the queries that SQL must answer, and where in the caller's result each answer belongs.
type outboxMisses struct {
	queries []store.OutboxQuery
	indexes []int
}

func (m *outboxMisses) add(index int, query store.OutboxQuery) {
	m.queries = append(m.queries, query)
	m.indexes = append(m.indexes, index)
}

// tops returns the top of each outbox. Once maxTopsLoaded have been loaded, those that are not cached are nil.
func (c *Cache) tops(ctx context.Context, outboxes []domain.Outbox) ([]*domain.Window, error) {
	tops := make([]*domain.Window, len(outboxes))
	hits := 0
	var missingKeys []key // as they were before the load, since those of tags can change
	var misses outboxMisses
	for i, o := range outboxes {
		if o.Kind == domain.AuthorTagOutbox {
			continue // There are too many of these for one to be read again soon.
		}
		k := c.topKey(o.OutboxID)
		if top, found := find[*domain.Window](c, k); found {
			tops[i] = top
			hits++
		} else if len(misses.queries) < maxTopsLoaded {
			misses.add(i, store.OutboxQuery{OutboxID: o.OutboxID, Below: domain.AboveAll})
			missingKeys = append(missingKeys, k)
		}
	}
	c.metrics.MemoryHits.Add(float64(hits))
	if len(misses.queries) == 0 {
		return tops, nil
	}

	results, load, err := loadFromSQL(c, len(misses.queries), func() ([][]domain.Entry, error) {
		return c.store.Newest(ctx, misses.queries, topLength)
	})
	if err != nil {
		return nil, err
	}
	for miss, entries := range results {
		i := misses.indexes[miss]
		top := &domain.Window{Entries: entries, Complete: len(entries) < topLength}
		load.keep(missingKeys[miss], top, topSize(top))
		tops[i] = top
	}
	return tops, nil
}

// topCovers reports whether a top is present, and holds all that its outbox has in a span.
func topCovers(top *domain.Window, span domain.Span) bool {
	return top != nil && top.Covers(span.Floor)
}

// Outboxes implements store.CacheableReads.
func (c *Cache) Outboxes(ctx context.Context, viewer ident.UserID, withReposts bool) ([]domain.Outbox, error) {
	sets, err := c.relationSets(ctx, viewer, domain.Follows|domain.Mutes)
	if err != nil {
		return nil, err
	}
	followed, muted := setOf(sets, domain.Follows), setOf(sets, domain.Mutes)
	if followed.isTruncated() || muted.isTruncated() {
		return c.store.Outboxes(ctx, viewer, withReposts)
	}
	authorIDs := make([]ident.UserID, 0, 1+len(followed.Keys))
	authorIDs = append(authorIDs, viewer)
	for _, id := range followed.Keys {
		if !muted.contains(id) {
			authorIDs = append(authorIDs, ident.UserID(id))
		}
	}
	authors, err := c.Users(ctx, authorIDs)
	if err != nil {
		return nil, err
	}
	outboxes := make([]domain.Outbox, 0, len(authors))
	for _, author := range authors {
		if author != nil && !author.Deleted {
			outboxes = domain.AppendOutboxes(outboxes, author, withReposts)
		}
	}
	return outboxes, nil
}

// Merge implements store.CacheableReads. It merges the tops, and asks SQL only
// about the outboxes that may have further entries that belong in the result.
func (c *Cache) Merge(ctx context.Context, outboxes []domain.Outbox, span domain.Span, n int) ([]domain.Entry, error) {
	olderThanSpan := func(o domain.Outbox) bool { return o.Newest < span.Floor.At }
	outboxes = slices.DeleteFunc(slices.Clone(outboxes), olderThanSpan)
	tops, err := c.tops(ctx, outboxes)
	if err != nil {
		return nil, err
	}
	fromTops := mergeTops(tops, span, n)
	if len(fromTops) == n {
		// The tops already give n entries, so SQL need only look for ones that come before the nth.
		span = span.Until(fromTops[n-1])
	}
	var uncovered []domain.Outbox
	for i, top := range tops {
		if !topCovers(top, span) {
			uncovered = append(uncovered, outboxes[i])
		}
	}
	if len(uncovered) == 0 {
		return fromTops, nil
	}
	fromSQL, err := c.store.Merge(ctx, uncovered, span, n)
	if err != nil {
		return nil, err
	}
	return span.First(append(fromTops, fromSQL...), n), nil
}

// Newest implements store.CacheableReads.
func (c *Cache) Newest(ctx context.Context, queries []store.OutboxQuery, n int) ([][]domain.Entry, error) {
	outboxes := lists.Map(queries, func(q store.OutboxQuery) domain.Outbox {
		return domain.Outbox{OutboxID: q.OutboxID}
	})
	tops, err := c.tops(ctx, outboxes)
	if err != nil {
		return nil, err
	}
	results := make([][]domain.Entry, len(queries))
	var misses outboxMisses
	for i, query := range queries {
		if entries, ok := answerFromTop(tops[i], query, n); ok {
			results[i] = entries
		} else {
			misses.add(i, query)
		}
	}
	fromSQL, err := c.store.Newest(ctx, misses.queries, n)
	if err != nil {
		return nil, err
	}
	for miss, entries := range fromSQL {
		results[misses.indexes[miss]] = entries
	}
	return results, nil
}

// answerFromTop returns up to n entries for a query. It reports false if the top is not enough to answer it.
func answerFromTop(top *domain.Window, query store.OutboxQuery, n int) ([]domain.Entry, bool) {
	if top == nil || query.TakenDown { // A top has no blogs that are taken down.
		return nil, false
	}
	older := domain.Everything.Past(query.Below)
	entries := older.Select(top.Entries)
	if len(entries) < n && !top.Complete {
		return nil, false
	}
	return slices.Clone(lists.FirstN(entries, n)), true
}
