package graph

import (
	"context"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
)

// ViewerIsMutingNotifications is the resolver for the viewerIsMutingNotifications field.
func (r *blogResolver) ViewerIsMutingNotifications(ctx context.Context, obj *model.Blog) (bool, error) {
	return r.hasBlogRelation(ctx, obj, domain.MutesNotifications)
}

// MuteNotificationKind is the resolver for the muteNotificationKind field.
func (r *mutationResolver) MuteNotificationKind(ctx context.Context, input model.MuteNotificationKindInput) (*model.UserPayload, error) {
	u, err := r.Mailboxes.SetKindMuted(ctx, viewerID(ctx), domain.NotificationKind(input.Kind), true)
	return userPayload(ctx, u, err)
}

// UnmuteNotificationKind is the resolver for the unmuteNotificationKind field.
func (r *mutationResolver) UnmuteNotificationKind(ctx context.Context, input model.UnmuteNotificationKindInput) (*model.UserPayload, error) {
	u, err := r.Mailboxes.SetKindMuted(ctx, viewerID(ctx), domain.NotificationKind(input.Kind), false)
	return userPayload(ctx, u, err)
}

// MuteBlogNotifications is the resolver for the muteBlogNotifications field.
func (r *mutationResolver) MuteBlogNotifications(ctx context.Context, input model.MuteBlogNotificationsInput) (*model.BlogPayload, error) {
	view, err := r.Blogs.Mark(ctx, viewerID(ctx), ident.ParseBlog(input.BlogID), domain.MutesNotifications, true)
	return blogPayload(ctx, view, err)
}

// UnmuteBlogNotifications is the resolver for the unmuteBlogNotifications field.
func (r *mutationResolver) UnmuteBlogNotifications(ctx context.Context, input model.UnmuteBlogNotificationsInput) (*model.BlogPayload, error) {
	view, err := r.Blogs.Mark(ctx, viewerID(ctx), ident.ParseBlog(input.BlogID), domain.MutesNotifications, false)
	return blogPayload(ctx, view, err)
}

// MutedNotificationKinds is the resolver for the mutedNotificationKinds field.
func (r *userResolver) MutedNotificationKinds(ctx context.Context, obj *model.User) ([]model.NotificationKind, error) {
	if !obj.IsViewer {
		return nil, nil
	}
	return lists.Map(obj.Row.MutedKinds, func(kind domain.NotificationKind) model.NotificationKind {
		return model.NotificationKind(kind)
	}), nil
}
