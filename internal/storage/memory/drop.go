package memory

import (
	"hash/maphash"
	"slices"
	"sync/atomic"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/changelog"
	"fanline/internal/storage/store"
)

// Listener returns the listener that keeps the cache current. Add it to the node's changelog.Tail.
func (c *Cache) Listener() changelog.Listener {
	return changelog.Listener{
		Records: func(records []changelog.Record) {
			for _, record := range records {
				c.Drop(record.Changes)
			}
		},
		Gap: func(bool) { c.DropAll() },
		// An entry that is older than the last successful catch-up shows no write beyond the node's position,
		// since that write's record would have dropped it. So it is right if the log goes on from there.
		Resume: c.dropKeptSince,
	}
}

// Drop drops the entries that the changes concern. A node also calls it for its own
// writes as they commit, so that a mutation's payload need not wait for another catch-up.
func (c *Cache) Drop(changes []store.Change) {
	for _, change := range changes {
		c.dropChanged(change)
	}
}

// uncachedKinds are the kinds of change that concern no entry. Only earlier releases log rankings.
var uncachedKinds = []store.Kind{
	store.Deliveries, "user_names", "holds", "blog_tags", "deleted_blogs", "reports", "rankings", "group_entries",
	"list_members", store.ListedUsers, store.FollowedTagKeys, store.ReadMarks,
}

func (c *Cache) dropChanged(change store.Change) {
	if change.Kind.IsLink() {
		c.dropLink(change)
		return
	}
	switch change.Kind {
	case store.Users:
		c.drop(userKey(ident.UserID(change.Key)))
	case store.Blogs:
		c.drop(blogKey(ident.BlogID(change.Key)))
		c.drop(blogMentionsKey(ident.BlogID(change.Key)))
		c.drop(blogTagsKey(ident.BlogID(change.Key)))
	case store.Outboxes:
		c.drop(c.topKey(domain.BlogOutbox.Of(change.Owner)))
		c.drop(c.topKey(domain.UnlistedOutbox.Of(change.Owner)))
	case store.RepostOutboxes:
		c.drop(c.topKey(domain.RepostOutbox.Of(change.Owner)))
	case store.GroupOutboxes:
		c.drop(c.topKey(domain.OutboxID{Kind: domain.GroupOutbox, Owner: int64(change.Owner)}))
	case store.TagOutboxes:
		c.dropTopOfTag(change.Text)
	case store.FollowedTags:
		c.drop(followedTagsKey(change.Owner))
	case store.MutedWords:
		c.drop(mutedWordsKey(change.Owner))
	case store.Lists:
		c.drop(listsKey(change.Owner))
	case store.ListRosters:
		c.drop(listMembersKey(ident.ListID(change.Key)))
	case store.Comments:
		c.drop(commentKey(ident.CommentID(change.Key)))
		c.drop(commentHeadKey(ident.CommentID(change.Key)))
	case store.Threads, store.Replies:
		c.drop(threadEndKey(oldestCommentsKind, change.Kind, change.Key))
		c.drop(threadEndKey(newestCommentsKind, change.Kind, change.Key))
	case store.Groups:
		c.drop(groupKey(ident.GroupID(change.Key)))
	case store.Sessions:
		c.drop(sessionKey(change.Key))
	case store.Mailboxes:
		c.drop(unreadKey(ident.UserID(change.Key)))
	default:
		// That covers store.Everything, and a kind that a later release has added.
		if !slices.Contains(uncachedKinds, change.Kind) {
			c.DropAll()
		}
	}
}

// dropTopOfTag drops the top of the tag with a hash, or of every tag if that is empty.
func (c *Cache) dropTopOfTag(hash string) {
	if hash == "" {
		c.tagGeneration.Add(1)
		return
	}
	c.drop(c.topKey(domain.OutboxOfTag(hash).OutboxID))
}

func (c *Cache) dropLink(change store.Change) {
	store.ChangedRelations(change, func(user ident.UserID, relation domain.Relations) {
		c.drop(relationSetKey(user, relation))
		c.drop(newestLinksKey(user, relation))
	})
	switch change.Kind {
	case store.Reposts:
		c.drop(repostsKey(ident.BlogID(change.Key)))
	case store.Likes:
		c.drop(answerKey(change.Owner, domain.Likes, ident.BlogID(change.Key)))
	case store.Votes:
		c.drop(answerKey(change.Owner, domain.Votes, ident.BlogID(change.Key)))
	case store.Memberships:
		c.drop(membershipsKey(change.Owner))
	}
}

func (c *Cache) drop(k key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drops.recordDrop(k)
	c.entries.Invalidate(k)
}

// DropAll empties the cache.
func (c *Cache) DropAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drops.recordDropOfAll()
	c.entries.InvalidateAll()
	c.metrics.MemoryResets.Inc()
}

// dropKeptSince drops the entries that were kept at or after a time, and keeps no load that is under way.
func (c *Cache) dropKeptSince(since time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drops.recordDropOfAll()
	cutoff := since.Sub(c.clock.start)
	for k, e := range c.entries.All() {
		if e.keptAt >= cutoff {
			c.entries.Invalidate(k)
		}
	}
}

const dropSlots = 1 << 14

// dropHistory numbers the drops, so that a load can tell whether a key was dropped while it was reading SQL.
// Cache.mu guards all of it but count.
type dropHistory struct {
	count atomic.Uint64
	// lastInSlot has the number of the last drop of any key that hashes to each slot.
	// When two keys share a slot, the worst result is that a row is loaded once more.
	lastInSlot [dropSlots]uint64
	lastOfAll  uint64
	seed       maphash.Seed
}

func newDropHistory() *dropHistory { return &dropHistory{seed: maphash.MakeSeed()} }

func (h *dropHistory) slotOf(k key) uint64 { return maphash.Comparable(h.seed, k) % dropSlots }

func (h *dropHistory) recordDrop(k key) { h.lastInSlot[h.slotOf(k)] = h.count.Add(1) }

func (h *dropHistory) recordDropOfAll() { h.lastOfAll = h.count.Add(1) }

// droppedSince reports whether a key may have been dropped since there had been count drops.
func (h *dropHistory) droppedSince(k key, count uint64) bool {
	return h.lastInSlot[h.slotOf(k)] > count || h.lastOfAll > count
}
