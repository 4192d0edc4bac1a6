package graph

import (
	"context"
	"fanline/graph/model"
)

// FollowTag is the resolver for the followTag field.
func (r *mutationResolver) FollowTag(ctx context.Context, input model.FollowTagInput) (*model.UserPayload, error) {
	viewer, err := r.Choices.FollowTag(ctx, viewerID(ctx), input.Tag)
	return userPayload(ctx, viewer, err)
}

// UnfollowTag is the resolver for the unfollowTag field.
func (r *mutationResolver) UnfollowTag(ctx context.Context, input model.UnfollowTagInput) (*model.UserPayload, error) {
	viewer, err := r.Choices.UnfollowTag(ctx, viewerID(ctx), input.Tag)
	return userPayload(ctx, viewer, err)
}

// FollowedTags is the resolver for the followedTags field.
func (r *userResolver) FollowedTags(ctx context.Context, obj *model.User) ([]string, error) {
	if !obj.IsViewer {
		return nil, nil
	}
	return r.Choices.FollowedTags(ctx, obj.Row.ID)
}
