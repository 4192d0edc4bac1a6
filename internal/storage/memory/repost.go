package memory

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
)

func repostsKey(original ident.BlogID) key { return key{kind: repostsKind, id: int64(original)} }

func repostsSize(reposts []domain.BlogHead) int { return sliceHeader + blogHeadBytes*cap(reposts) }

// AllRepostsOf implements store.CacheableReads.
func (c *Cache) AllRepostsOf(ctx context.Context, originals []ident.BlogID) ([][]domain.BlogHead, error) {
	query := func(missing []ident.BlogID) ([][]domain.BlogHead, error) { return c.store.AllRepostsOf(ctx, missing) }
	return findOrLoad(c, originals, repostsKey, repostsSize, query)
}

// RepostsOf implements store.CacheableReads. It asks SQL only about the users whose top does not cover the span.
func (c *Cache) RepostsOf(
	ctx context.Context, originals []domain.BlogHead, by []ident.UserID, span domain.Span,
) ([]domain.Entry, error) {
	outboxes := lists.Map(by, func(id ident.UserID) domain.Outbox {
		return domain.Outbox{OutboxID: domain.RepostOutbox.Of(id)}
	})
	tops, err := c.tops(ctx, outboxes)
	if err != nil {
		return nil, err
	}
	sortedOriginals := lists.SortedDistinct(lists.Map(originals, func(b domain.BlogHead) ident.BlogID { return b.ID }))
	var (
		fromTops  []domain.Entry
		uncovered []ident.UserID
	)
	for i, top := range tops {
		if !topCovers(top, span) {
			uncovered = append(uncovered, by[i])
			continue
		}
		for _, repost := range span.Select(top.Entries) {
			if _, wanted := slices.BinarySearch(sortedOriginals, repost.RepostOf); wanted {
				fromTops = append(fromTops, repost)
			}
		}
	}
	if len(uncovered) == 0 {
		return fromTops, nil
	}
	fromSQL, err := c.store.RepostsOf(ctx, originals, uncovered, span)
	if err != nil {
		return nil, err
	}
	return append(fromTops, fromSQL...), nil
}
