package live

import (
	"context"
	"slices"

	"fanline/internal/account"
	"fanline/internal/blog"
	"fanline/internal/fault"
	"fanline/internal/feed"
	"fanline/internal/ident"
)

// maxWaiting is how far a subscriber may fall behind.
const maxWaiting = 256

// Subscription is one viewer's stream of new blogs.
type Subscription struct {
	hub         *Hub
	credentials account.Credentials
	blogs       chan ident.BlogID
	alive       context.Context
	end         context.CancelCauseFunc
}

// Event is a new blog, with the subscriber as they stand when it is sent.
type Event struct {
	Edge   feed.Edge
	Caller account.Caller
}

// Subscribe opens a subscription that lasts until ctx ends or Next fails.
func (h *Hub) Subscribe(ctx context.Context, viewer ident.UserID, credentials account.Credentials) (*Subscription, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.listening {
		return nil, fault.New(fault.Unavailable, "live updates are unavailable for now; try again")
	}
	release, err := h.slots.Take(viewer.Global())
	if err != nil {
		return nil, err
	}
	s := &Subscription{hub: h, credentials: credentials, blogs: make(chan ident.BlogID, maxWaiting)}
	s.alive, s.end = context.WithCancelCause(ctx)
	h.subscribers[viewer] = append(h.subscribers[viewer], s)
	h.Metrics.Subscriptions.Inc()
	context.AfterFunc(s.alive, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.subscribers[viewer] = slices.DeleteFunc(h.subscribers[viewer], func(other *Subscription) bool { return other == s })
		if len(h.subscribers[viewer]) == 0 {
			delete(h.subscribers, viewer)
		}
		release()
		h.Metrics.Subscriptions.Dec()
	})
	return s, nil
}

// Next waits for a new blog that belongs in the viewer's feed. An error ends the subscription.
func (s *Subscription) Next() (Event, error) {
	for {
		select {
		case <-s.alive.Done():
			return Event{}, context.Cause(s.alive)
		case id := <-s.blogs:
			event, err := s.check(id)
			if err != nil {
				s.end(err)
				return Event{}, context.Cause(s.alive)
			}
			if event.Edge.Blog != nil {
				return event, nil
			}
		}
	}
}

// check reads the token and the feed's rule afresh, since either may have changed
// since the subscription opened. The event has no blog if it does not belong.
func (s *Subscription) check(id ident.BlogID) (e Event, err error) {
	h := s.hub
	if err := h.checks.Acquire(s.alive, 1); err != nil {
		return e, err
	}
	defer h.checks.Release(1)
	ctx, cancel := context.WithTimeout(s.alive, h.Timeout)
	defer cancel()
	if e.Caller, err = h.Accounts.Reauthenticate(ctx, s.credentials); err != nil {
		return e, err
	}
	view, err := h.Blogs.Get(ctx, e.Caller.User, blog.InFeed, id)
	if view == nil {
		return e, err
	}
	e.Edge, err = h.Feeds.PlaceNew(ctx, e.Caller.User, view)
	return e, err
}
