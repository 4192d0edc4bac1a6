package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/engine"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/social/live"
	"fmt"
	"slices"
)

// MarkNotificationsRead is the resolver for the markNotificationsRead field.
func (r *mutationResolver) MarkNotificationsRead(ctx context.Context, input model.MarkNotificationsReadInput) (*model.UserPayload, error) {
	u, err := r.Mailboxes.MarkRead(ctx, viewerID(ctx), input.UpTo, enumSet[domain.NotificationKind](input.Kinds))
	return userPayload(ctx, u, err)
}

// Notifications is the resolver for the notifications field.
func (r *queryResolver) Notifications(ctx context.Context, first *int, after *string, kinds []model.NotificationKind) (*model.NotificationConnection, error) {
	wantedKinds := enumSet[domain.NotificationKind](kinds)
	page, err := r.Mailboxes.Page(ctx, viewerOf(ctx), pageRequest(first, after), wantedKinds)
	if err != nil {
		return nil, err
	}
	return notificationConnection(ctx, page), nil
}

// NotificationAdded is the resolver for the notificationAdded field.
func (r *subscriptionResolver) NotificationAdded(ctx context.Context) (<-chan *model.NotificationEdge, error) {
	subscription, err := r.Live.Subscribe(ctx, viewerID(ctx), live.Interest{Topics: live.Notifications})
	if err != nil {
		return nil, err
	}
	loadEdge := func(ctx context.Context, id int64) (*model.NotificationEdge, error) {
		views, err := r.Mailboxes.Load(ctx, viewerOf(ctx), []ident.NotificationID{ident.NotificationID(id)})
		if err != nil {
			return nil, err
		}
		view := views[0]
		if view == nil { // The notification has been removed or hidden since it was made.
			return nil, nil
		}
		return &model.NotificationEdge{Cursor: view.Cursor(), Node: convertOne(ctx, view, convertNotifications)}, nil
	}
	return engine.Events(ctx, subscription.Next, loadEdge), nil
}

// UnreadNotificationCountChanged is the resolver for the unreadNotificationCountChanged field.
func (r *subscriptionResolver) UnreadNotificationCountChanged(ctx context.Context) (<-chan *model.User, error) {
	subscription, err := r.Live.Subscribe(ctx, viewerID(ctx), live.Interest{Topics: live.UnreadCount})
	if err != nil {
		return nil, err
	}
	loadViewer := func(ctx context.Context, _ int64) (*model.User, error) {
		viewer, err := r.Accounts.ByID(ctx, viewerID(ctx))
		return convertUser(ctx, viewer), err
	}
	return engine.Events(ctx, subscription.Next, loadViewer), nil
}

// UnreadNotificationCount is the resolver for the unreadNotificationCount field.
func (r *userResolver) UnreadNotificationCount(ctx context.Context, obj *model.User, kinds []model.NotificationKind) (*int, error) {
	if !obj.IsViewer {
		return nil, nil
	}
	// The batch only saves counting again where the viewer appears twice. batch.Get needs a value for every member, so
	// each gets the viewer's count, but the check above keeps the others from being asked.
	wanted, key := enumSet[domain.NotificationKind](kinds), "unread"
	if wanted != nil {
		key += fmt.Sprint(wanted)
	}
	return batch.Get(obj.Batch, obj.Row, key, func(users []*domain.User) ([]*int, error) {
		unread, err := r.Mailboxes.Unread(ctx, obj.Row, wanted)
		if err != nil {
			return nil, err
		}
		return slices.Repeat([]*int{&unread}, len(users)), nil
	})
}
