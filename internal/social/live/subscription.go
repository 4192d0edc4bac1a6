package live

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"fanline/internal/domain/ident"
)

// maxWaiting is how many ids a subscription may leave unread before it is ended.
// It leaves room for a burst of full upserts, which arrive faster than any client reads.
const maxWaiting = 2000

// Topics is a set of the things that a subscription is told of.
type Topics uint8

const (
	// Blogs are new blogs by the viewer or by someone whom they follow.
	Blogs Topics = 1 << iota
	// Reposts are new reposts by the same people.
	Reposts
	// GroupBlogs are new blogs in the groups of which the viewer is a member.
	GroupBlogs
	// TagBlogs are new blogs with a tag that the viewer follows.
	TagBlogs
	// ListBlogs are new blogs by the members of any of the viewer's lists.
	ListBlogs
	// ListReposts are new reposts by the same people.
	ListReposts
	// Notifications are the viewer's notifications that are new or have gained an actor.
	Notifications
	// UnreadCount is the same, and also each move of a read mark. Its ids mean nothing.
	UnreadCount
)

// ofMailbox reports whether the topics concern only one user's notifications.
func (t Topics) ofMailbox() bool { return t&(Notifications|UnreadCount) != 0 }

// Interest is what a subscription is told of.
type Interest struct {
	Topics Topics
	// Group, if set, is a group whose new blogs it wants, whether or not the viewer is a member.
	Group ident.GroupID
}

// Subscription is one viewer's stream of ids.
type Subscription struct {
	Interest
	viewer ident.UserID
	alive  context.Context
	end    context.CancelCauseFunc
	pushed chan struct{} // holds a value if ids have been pushed since Next last looked

	mu      sync.Mutex
	waiting []int64
}

func (s *Subscription) wants(topics Topics) bool { return s.Topics&topics != 0 }

// push never waits: a subscription that has fallen too far behind is ended.
func (s *Subscription) push(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == maxWaiting {
		s.end(errMissed)
		return
	}
	s.waiting = append(s.waiting, id)
	select {
	case s.pushed <- struct{}{}:
	default:
	}
}

func (s *Subscription) pop() (int64, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == 0 {
		s.waiting = nil // An idle subscription does not keep the memory of a burst.
		return 0, false
	}
	id := s.waiting[0]
	s.waiting = s.waiting[1:]
	return id, true
}

// Next waits for an id. The caller still has to judge whether the viewer gets what it names.
// An error ends the subscription, which then gives no more ids, even if some are waiting.
func (s *Subscription) Next() (int64, error) {
	for s.alive.Err() == nil {
		if id, ok := s.pop(); ok {
			return id, nil
		}
		select {
		case <-s.pushed:
		case <-s.alive.Done():
		}
	}
	return 0, context.Cause(s.alive)
}

// Subscribe opens a subscription that lasts until ctx ends or Next fails.
func (h *Hub) Subscribe(ctx context.Context, viewer ident.UserID, interest Interest) (*Subscription, error) {
	release, err := h.slots.Take(viewer.Global())
	if err != nil {
		return nil, err
	}
	s := &Subscription{Interest: interest, viewer: viewer, pushed: make(chan struct{}, 1)}
	s.alive, s.end = context.WithCancelCause(ctx)
	h.add(s)
	cleanUp := func() {
		h.remove(s)
		release()
	}
	for _, index := range h.indexes.all() {
		if !s.wants(index.topics) {
			continue
		}
		if err := h.loadLinks(ctx, index, viewer); err != nil {
			s.end(err)
			cleanUp()
			return nil, fmt.Errorf("opening a subscription: %w", err)
		}
	}
	h.metrics.Subscriptions.Inc()
	context.AfterFunc(s.alive, func() {
		cleanUp()
		h.metrics.Subscriptions.Dec()
	})
	return s, nil
}

func (h *Hub) add(s *Subscription) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.subscribers[s.viewer] = append(h.subscribers[s.viewer], s)
	if s.Group != 0 {
		h.byGroup[s.Group] = append(h.byGroup[s.Group], s)
	}
	for _, index := range h.indexes.all() {
		if s.wants(index.topics) {
			index.track(s.viewer)
		}
	}
}

func (h *Hub) remove(s *Subscription) {
	h.mu.Lock()
	defer h.mu.Unlock()
	removeFrom(h.subscribers, s.viewer, s)
	removeFrom(h.byGroup, s.Group, s)
	for _, index := range h.indexes.all() {
		needsIndex := func(other *Subscription) bool { return other.wants(index.topics) }
		if !slices.ContainsFunc(h.subscribers[s.viewer], needsIndex) {
			index.forget(s.viewer)
		}
	}
}

// removeFrom removes a subscription from those under a key, and the key with the last of them.
func removeFrom[K comparable](byKey map[K][]*Subscription, key K, s *Subscription) {
	byKey[key] = slices.DeleteFunc(byKey[key], func(other *Subscription) bool { return other == s })
	if len(byKey[key]) == 0 {
		delete(byKey, key)
	}
}

// Subscribers returns how many users have a subscription here.
func (h *Hub) Subscribers() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.subscribers)
}

func (h *Hub) isSubscribed(user ident.UserID) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.subscribers[user]) > 0
}

// end ends those of the users' subscriptions that want any of the topics.
func (h *Hub) end(users []ident.UserID, topics Topics, reason error) {
	h.forEach(users, topics, func(s *Subscription) { s.end(reason) })
}

func (h *Hub) forEach(users []ident.UserID, topics Topics, visit func(*Subscription)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, user := range users {
		for _, s := range h.subscribers[user] {
			if s.wants(topics) {
				visit(s)
			}
		}
	}
}

func (h *Hub) forEachOfGroup(group ident.GroupID, visit func(*Subscription)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, s := range h.byGroup[group] {
		visit(s)
	}
}

// endAllOf ends all of a user's subscriptions.
func (h *Hub) endAllOf(user ident.UserID, reason error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, s := range h.subscribers[user] {
		s.end(reason)
	}
}

// endAll ends every subscription, because updates may have been missed.
func (h *Hub) endAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, subscriptions := range h.subscribers {
		for _, s := range subscriptions {
			s.end(errMissed)
		}
	}
}
