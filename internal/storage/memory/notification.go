package memory

import (
	"context"
	"fmt"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/store"
)

func blogMentionsKey(id ident.BlogID) key { return key{kind: blogMentionsKind, id: int64(id)} }

// BlogMentions implements store.CacheableReads.
func (c *Cache) BlogMentions(ctx context.Context, ids []ident.BlogID) ([]domain.Mentions, error) {
	query := func(missing []ident.BlogID) ([]domain.Mentions, error) { return c.store.BlogMentions(ctx, missing) }
	return findOrLoad(c, ids, blogMentionsKey, domain.Mentions.Size, query)
}

func unreadKey(user ident.UserID) key { return key{kind: unreadKind, id: int64(user)} }

func unreadSize(items []store.UnreadItem) int {
	const itemBytes = 104
	return sliceHeader + itemBytes*cap(items)
}

// Unread implements store.CacheableReads.
func (c *Cache) Unread(ctx context.Context, user ident.UserID) ([]store.UnreadItem, error) {
	if items, found := find[[]store.UnreadItem](c, unreadKey(user)); found {
		c.metrics.MemoryHits.Inc()
		return items, nil
	}
	// A returning reader needs their relations anyway, and that load also tells whether they have anything unread.
	if _, err := c.relationSets(ctx, user, visitRelations); err != nil {
		return nil, err
	}
	return findOrLoadOne(c, unreadKey(user), unreadSize, func() ([]store.UnreadItem, error) {
		return c.store.Unread(ctx, user)
	})
}

func segmentSize(segment store.Segment) int {
	const itemBytes = 112
	size := itemBytes * cap(segment.Notifications)
	for _, item := range segment.Notifications {
		size += idBytes * cap(item.Actors)
	}
	return size
}

// MailboxSegment implements store.CacheableReads.
func (c *Cache) MailboxSegment(ctx context.Context, user ident.UserID, below int64, n int) (store.Segment, error) {
	k := textKey(segmentKind, int64(user), fmt.Sprint(below, n))
	return findOrLoadOne(c, k, segmentSize, func() (store.Segment, error) {
		return c.store.MailboxSegment(ctx, user, below, n)
	})
}
