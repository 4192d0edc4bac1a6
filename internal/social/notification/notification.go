// Package notification lists and counts a user's notifications, and marks them as read. Package notify writes them.
//
// One notification groups the actions of several actors, as in "Ann and Bob liked your blog". It is not changed when
// an action is undone or an actor is blocked. Instead, every read checks which actions still stand, and leaves out
// the notifications that have none. The list and the unread count share that check, so they always agree.
//
// walk.go finds the notifications that pass the check, and view.go makes their views. The check itself loads no text:
// topic.go judges a notification's blog and comment, and actor.go its actors. unread.go counts from the node's cache.
package notification

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
	"fanline/internal/social/comment"
	"fanline/internal/storage/store"
)

const (
	// maxActorCount is where a view's ActorCount stops.
	maxActorCount = 100
	// MaxShownActors is how many actors a view lists.
	MaxShownActors = 5
	// retention is how long a notification is kept after its last update.
	retention = 90 * clock.Day
)

// Service holds the use cases about notifications.
type Service struct {
	Store    *store.Store
	Cached   store.CacheableReads
	Accounts *account.Service
	Blogs    *blog.Service
	Comments *comment.Service
	Now      clock.Clock
}

// Page is a page of notifications.
type Page struct {
	paging.Page[*View]
	// StartCursor is set on a first page of all kinds that has passed over unread notifications before its first item,
	// even if it has no item. MarkRead takes it to include those, which have no cursors of their own.
	StartCursor string
}

// Page returns the viewer's notifications of some kinds, most recently updated first. Nil means all kinds.
func (s *Service) Page(
	ctx context.Context, viewer *domain.User, req paging.Request, kinds []domain.NotificationKind,
) (Page, error) {
	size, err := paging.Size("first", req.First)
	if err != nil {
		return Page{}, err
	}
	after, err := parseCursor(viewer.ID, req.After)
	if err != nil {
		return Page{}, err
	}
	w := &walk{
		reader: s.readerFor(viewer), wanted: size + 1,
		query: store.NotificationQuery{User: viewer.ID, Below: after.sequence, Kinds: kinds},
	}
	if err := w.run(ctx, w.fullViews); err != nil {
		return Page{}, err
	}
	page := Page{Page: paging.PageOf(req, size, w.views, func(v *View) (*View, string) { return v, v.Cursor() })}
	if req.After == "" && size > 0 {
		page.StartCursor = w.startCursor()
	}
	return page, nil
}

// Load returns a view for each id, or nil where the viewer may not read the notification or it has nothing to show.
// The backend may read anyone's notifications, and gets each as its recipient sees it.
func (s *Service) Load(ctx context.Context, viewer *domain.User, ids []ident.NotificationID) ([]*View, error) {
	notifications, err := s.Store.Notifications(ctx, ids)
	if err != nil {
		return nil, err
	}
	byRecipient := map[ident.UserID][]*domain.Notification{}
	for _, n := range lists.NonNil(notifications) {
		if visibility.ShowsNotification(viewer, n) {
			byRecipient[n.UserID] = append(byRecipient[n.UserID], n)
		}
	}
	var views []*View
	for recipientID, received := range byRecipient {
		recipient, err := s.Accounts.ByID(ctx, recipientID)
		if err != nil {
			return nil, err
		}
		if recipient == nil {
			continue // The account has been deleted.
		}
		shown, err := s.readerFor(recipient).fullViews(ctx, received)
		if err != nil {
			return nil, err
		}
		views = append(views, shown...)
	}
	return lists.Align(ids, views, idOfView), nil
}

func idOfView(v *View) ident.NotificationID { return v.ID }

// MarkRead marks as read the notification that a cursor came from and all older ones, if they are of some kinds.
// Nil means all kinds. One that has gained an actor since the cursor was issued counts as newer, and stays unread.
// It returns the viewer.
func (s *Service) MarkRead(
	ctx context.Context, viewerID ident.UserID, upTo string, kinds []domain.NotificationKind,
) (*domain.User, error) {
	if upTo == "" {
		return nil, cursorKind.Malformed()
	}
	seen, err := parseCursor(viewerID, upTo)
	if err != nil {
		return nil, err
	}
	var viewer *domain.User
	err = s.Store.Write(ctx, store.Locks{Viewer: viewerID}, func(tx *store.Tx) error {
		viewer = tx.User(viewerID)
		return tx.MarkRead(ctx, viewerID, kinds, seen.readUpTo)
	})
	if err != nil {
		return nil, err
	}
	return viewer, nil
}

// SetKindMuted turns a kind of notification off or on for the viewer, and returns them. Those that exist stay.
func (s *Service) SetKindMuted(
	ctx context.Context, viewerID ident.UserID, kind domain.NotificationKind, muted bool,
) (*domain.User, error) {
	var viewer *domain.User
	err := s.Store.Write(ctx, store.Locks{Viewer: viewerID}, func(tx *store.Tx) error {
		viewer = tx.User(viewerID)
		switch {
		case slices.Contains(viewer.MutedKinds, kind) == muted:
			return nil
		case muted:
			return tx.SetMutedKinds(ctx, viewer, append(viewer.MutedKinds, kind))
		}
		return tx.SetMutedKinds(ctx, viewer, lists.Without(viewer.MutedKinds, []domain.NotificationKind{kind}))
	})
	if err != nil {
		return nil, err
	}
	return viewer, nil
}

// Sweep deletes a batch of the notifications that are past their retention. It returns true if it found any.
func (s *Service) Sweep(ctx context.Context) (bool, error) {
	return s.Store.SweepNotifications(ctx, s.Now().Add(-retention))
}
