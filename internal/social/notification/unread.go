package notification

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/limits/budget"
	"fanline/internal/storage/store"
)

// maxUnread is where Unread stops counting.
const maxUnread = store.MaxUnread

// Unread counts the viewer's unread notifications of some kinds, up to maxUnread. Nil means all kinds.
func (s *Service) Unread(ctx context.Context, viewer *domain.User, kinds []domain.NotificationKind) (int, error) {
	if viewer.IsSuspended(s.Now()) || (kinds != nil && len(kinds) == 0) {
		return 0, nil
	}
	newest, err := s.Cached.Unread(ctx, viewer.ID)
	if err != nil || len(newest) == 0 {
		return 0, err
	}
	unread := slices.DeleteFunc(slices.Clone(newest), func(item store.UnreadItem) bool {
		return item.IsRead || (kinds != nil && !slices.Contains(kinds, item.Kind))
	})
	r := s.readerFor(viewer)
	count, err := r.countShown(ctx, unread)
	if err != nil {
		return 0, err
	}
	if err := budget.PassOver(ctx, len(unread)-count); err != nil {
		return 0, err
	}
	if len(newest) < maxUnread || count == maxUnread {
		return count, nil
	}
	older, err := r.countOlder(ctx, kinds, newest[len(newest)-1].Sequence, maxUnread-count)
	return count + older, err
}

// countOlder counts up to a wanted number of the unread notifications below a sequence number.
func (r reader) countOlder(ctx context.Context, kinds []domain.NotificationKind, below int64, wanted int) (int, error) {
	marks, err := r.Store.ReadMarks(ctx, r.recipient.ID)
	if err != nil {
		return 0, err
	}
	w := &walk{reader: r, wanted: wanted}
	if kinds == nil && len(marks.ByKind) == 0 {
		err = w.readOnInSegments(ctx, below, marks.General, w.bareViews)
		return len(w.views), err
	}
	if kinds == nil {
		kinds = domain.NotificationKinds
	}
	w.query = store.NotificationQuery{User: r.recipient.ID, Kinds: kinds, Beyond: marks}
	err = w.readOnInSQL(ctx, below, w.bareViews)
	return len(w.views), err
}

// countShown counts the items that have something to show. It asks
// SQL only about those whose latest action is not shown, and which have others.
func (r reader) countShown(ctx context.Context, items []store.UnreadItem) (int, error) {
	itemsByID := make(map[ident.NotificationID]*store.UnreadItem, len(items))
	notifications := make([]*domain.Notification, len(items))
	for i := range items {
		itemsByID[items[i].ID] = &items[i]
		notifications[i] = &items[i].Notification
	}
	current, err := r.withCurrentTopics(ctx, notifications)
	if err != nil {
		return 0, err
	}
	shown, err := r.withShownLatestAction(ctx, current, itemsByID)
	if err != nil {
		return 0, err
	}
	undecided := filter(current, func(n *domain.Notification) bool {
		return !shown[n.ID] && itemsByID[n.ID].HasOtherActors
	})
	byOthers, err := r.withActors(ctx, undecided, 1)
	if err != nil {
		return 0, err
	}
	return len(shown) + len(byOthers), nil
}

// withShownLatestAction returns the set of those notifications whose latest action stands, and is by a visible actor.
func (r reader) withShownLatestAction(
	ctx context.Context, notifications []*domain.Notification, items map[ident.NotificationID]*store.UnreadItem,
) (map[ident.NotificationID]bool, error) {
	standing := filter(notifications, func(n *domain.Notification) bool { return items[n.ID].Stands })
	actorOf := func(n *domain.Notification) ident.UserID { return items[n.ID].Actor }
	visible, err := r.visibleActors(ctx, distinctIDs(standing, actorOf))
	if err != nil {
		return nil, err
	}
	var actions []action
	for _, n := range standing {
		if actor := visible[actorOf(n)]; actor != nil {
			actions = append(actions, action{in: n, actor: actor})
		}
	}
	actions, err = r.withoutUnreadableReposts(ctx, actions)
	if err != nil {
		return nil, err
	}
	shown := make(map[ident.NotificationID]bool, len(actions))
	for _, a := range actions {
		shown[a.in.ID] = true
	}
	return shown, nil
}
