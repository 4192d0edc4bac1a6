package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/engine"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/social/live"
	"slices"
)

// MarkNotificationsRead is the resolver for the markNotificationsRead field.
func (r *mutationResolver) MarkNotificationsRead(ctx context.Context, input model.MarkNotificationsReadInput) (*model.UserPayload, error) {
	u, err := r.Mailboxes.MarkRead(ctx, viewerID(ctx), input.UpTo)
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

// UnreadNotificationCount is the resolver for the unreadNotificationCount field.
func (r *userResolver) UnreadNotificationCount(ctx context.Context, obj *model.User) (*int, error) {
	if !obj.IsViewer {
		return nil, nil
	}
	// The batch only saves counting again where the viewer appears twice. batch.Get needs a value for every member, so
	// each gets the viewer's count, but the check above keeps the others from being asked.
	return batch.Get(obj.Batch, obj.Row, "unread", func(users []*domain.User) ([]*int, error) {
		unread, err := r.Mailboxes.Unread(ctx, obj.Row)
		if err != nil {
			return nil, err
		}
		return slices.Repeat([]*int{&unread}, len(users)), nil
	})
}
