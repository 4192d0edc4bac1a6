// Package live tells subscribers of new blogs, reposts and notifications.
//
// Every node finds them in the change log, so they reach it with or without Redis. Whenever
// a subscriber may have missed some, their subscription ends, and the client catches up with a query.
//
// Start with hub.go, which passes updates on. index.go knows which subscribers a new blog
// may concern, and subscription.go holds the updates that wait for one subscriber.
package live

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/visibility"
	"fanline/internal/limits/ratelimit"
	"fanline/internal/social/blog"
	"fanline/internal/storage/changelog"
	"fanline/internal/storage/store"
	"fanline/internal/telemetry/metrics"
)

var errMissed = fault.New(fault.Unavailable,
	"live updates may have been missed; subscribe again and catch up with a query")

// subscriptionsPerUser is how many a user may have open on one node.
const subscriptionsPerUser = 20

// Hub holds one node's subscriptions, and passes updates from the change log to them.
type Hub struct {
	// Preload, if set, fills the node's cache for all the subscribers who are about
	// to load a new blog, which saves each of them statements of their own.
	Preload func(ctx context.Context, users []ident.UserID, wanted domain.Relations) error

	store   *store.Store
	timeout time.Duration // for each step that needs SQL
	metrics *metrics.Metrics
	queue   *changelog.Queue[update]
	slots   ratelimit.Slots
	indexes indexes

	mu          sync.Mutex // taken before the lock of an index or of a subscription
	subscribers map[ident.UserID][]*Subscription
	// byGroup has the subscriptions that want all the blogs of one group.
	byGroup map[ident.GroupID][]*Subscription
}

// update is a new blog, repost or notification, or the move of a read mark.
type update struct {
	topic Topics
	id    int64
	// user is the author, or the one who is notified.
	user ident.UserID
	// An unlisted blog is not for the followers.
	unlisted bool
	groups   []ident.GroupID
	tagKeys  []int64
}

// New returns a hub that listens to the tail. Subscribers hear nothing until Run is called.
func New(s *store.Store, tail *changelog.Tail, timeout time.Duration, m *metrics.Metrics) *Hub {
	h := &Hub{
		store:       s,
		timeout:     timeout,
		metrics:     m,
		queue:       changelog.NewQueue[update](tail, timeout),
		slots:       ratelimit.Slots{Name: "subscriptions", Limit: subscriptionsPerUser},
		indexes:     newIndexes(s),
		byGroup:     map[ident.GroupID][]*Subscription{},
		subscribers: map[ident.UserID][]*Subscription{},
	}
	tail.Listen(changelog.Listener{Records: h.enqueue, Gap: func(bool) { h.endAll() }})
	return h
}

// enqueue queues the updates that the records hold. It runs inside a catch-up, so it sends no SQL.
func (h *Hub) enqueue(records []changelog.Record) {
	if h.Subscribers() == 0 {
		return
	}
	var blogs, notifications []update
	for _, record := range records {
		for _, index := range h.indexes.all() {
			index.noteChanges(record.Changes)
		}
		for _, change := range record.Changes {
			if change.Kind == store.ReadMarks && h.isSubscribed(change.Owner) {
				notifications = append(notifications, update{topic: UnreadCount, user: change.Owner})
			}
		}
		for _, e := range record.Events {
			switch {
			case e.Type == domain.BlogCreated && !e.Backdated:
				blogs = append(blogs, update{
					topic: Blogs, id: int64(e.Blog), user: e.User,
					unlisted: e.Unlisted, groups: e.InGroups, tagKeys: e.InTags,
				})
			case e.Type == domain.BlogReposted:
				blogs = append(blogs, update{topic: Reposts, id: int64(e.Repost), user: e.Actor})
			case e.Type == domain.UserNotified && h.isSubscribed(e.User):
				notifications = append(notifications,
					update{topic: Notifications | UnreadCount, id: int64(e.Notification), user: e.User})
			case e.Type == domain.UserSuspended:
				h.endAllOf(e.User, fault.ErrSuspended)
			}
		}
	}
	// Records of different lanes come in no particular order, and clients expect the oldest blog first.
	slices.SortFunc(blogs, func(a, b update) int { return cmp.Compare(a.id, b.id) })
	h.queue.Add(append(notifications, blogs...)...)
}

// Run passes updates to subscribers until ctx ends.
func (h *Hub) Run(ctx context.Context) {
	for {
		batch, err := h.queue.Take(ctx)
		if err != nil {
			return
		}
		h.dispatch(ctx, batch)
	}
}

// dispatch passes a batch on. It sends no statement for any one update,
// and whatever fails ends only the subscriptions that lose an update by it.
func (h *Hub) dispatch(ctx context.Context, batch changelog.Batch[update]) {
	for _, index := range h.indexes.all() {
		h.reloadIncompleteLinks(ctx, index)
		h.removeEndedLinks(ctx, index)
	}
	if batch.Visible {
		h.preload(ctx, batch.Items)
	}
	for _, u := range batch.Items {
		for s := range h.recipientsOf(u) {
			if batch.Visible {
				s.push(u.id)
			} else {
				s.end(errMissed)
			}
		}
	}
}

// recipientsOf returns the subscriptions that an update may concern, each once however many sources bring it.
func (h *Hub) recipientsOf(u update) map[*Subscription]bool {
	recipients := map[*Subscription]bool{}
	add := func(s *Subscription) { recipients[s] = true }
	h.forEach([]ident.UserID{u.user}, u.topic, add)
	if u.topic.ofMailbox() {
		return recipients
	}
	ofLists := ListBlogs
	if u.topic == Reposts {
		ofLists = ListReposts
	}
	if u.unlisted {
		h.forEach([]ident.UserID{u.user}, ofLists, add) // The author may be on their own list.
	} else {
		h.forEach(h.indexes.follows.of(int64(u.user)), u.topic, add)
		h.forEach(h.indexes.listed.of(int64(u.user)), ofLists, add)
	}
	for _, key := range u.tagKeys {
		h.forEach(h.indexes.followedTags.of(key), TagBlogs, add)
	}
	for _, group := range u.groups {
		h.forEach(h.indexes.memberships.of(int64(group)), GroupBlogs, add)
		h.forEachOfGroup(group, add)
	}
	return recipients
}

// preload fills the cache for the subscribers who are about to load the new blogs and reposts.
func (h *Hub) preload(ctx context.Context, updates []update) {
	if h.Preload == nil {
		return
	}
	users := map[ident.UserID]bool{}
	scope := visibility.InFeed
	for _, u := range updates {
		if u.topic.ofMailbox() {
			continue
		}
		for s := range h.recipientsOf(u) {
			users[s.viewer] = true
		}
		if len(u.groups) > 0 || len(u.tagKeys) > 0 {
			scope |= visibility.Recommendable // It may go to users who do not follow its author.
		}
	}
	ctx, cancel := context.WithTimeout(ctx, h.timeout)
	defer cancel()
	// At worst each subscriber loads their own rows.
	_ = h.Preload(ctx, slices.Sorted(maps.Keys(users)), blog.RelationsToLoad(scope))
}
