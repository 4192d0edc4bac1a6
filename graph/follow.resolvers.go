package graph

import (
	"context"
	"fanline/graph/model"
	"fanline/internal/ident"
)

// FollowUser is the resolver for the followUser field.
func (r *mutationResolver) FollowUser(ctx context.Context, input model.FollowUserInput) (*model.RelationshipPayload, error) {
	return relate(ctx, input.UserID, r.Follows.Follow)
}

// UnfollowUser is the resolver for the unfollowUser field.
func (r *mutationResolver) UnfollowUser(ctx context.Context, input model.UnfollowUserInput) (*model.RelationshipPayload, error) {
	return relate(ctx, input.UserID, r.Follows.Unfollow)
}

// RemoveFollower is the resolver for the removeFollower field.
func (r *mutationResolver) RemoveFollower(ctx context.Context, input model.RemoveFollowerInput) (*model.RelationshipPayload, error) {
	return relate(ctx, input.UserID, r.Follows.RemoveFollower)
}

// CommonFollows is the resolver for the commonFollows field.
func (r *queryResolver) CommonFollows(ctx context.Context, userID string, first *int, after *string) (*model.UserConnection, error) {
	other, err := r.Accounts.ByID(ctx, ident.ParseUser(userID))
	if other == nil {
		return nil, err
	}
	list, err := r.Follows.Common(ctx, viewerOf(ctx), other, pageRequest(first, after))
	return userConnection(ctx, list), err
}

// Followers is the resolver for the followers field.
func (r *userResolver) Followers(ctx context.Context, obj *model.User, first *int, after *string) (*model.UserConnection, error) {
	list, err := r.Follows.Followers(ctx, obj.Row, pageRequest(first, after))
	return userConnection(ctx, list), err
}

// Following is the resolver for the following field.
func (r *userResolver) Following(ctx context.Context, obj *model.User, first *int, after *string) (*model.UserConnection, error) {
	list, err := r.Follows.Following(ctx, obj.Row, pageRequest(first, after))
	return userConnection(ctx, list), err
}

// MutualFollows is the resolver for the mutualFollows field.
func (r *userResolver) MutualFollows(ctx context.Context, obj *model.User, first *int, after *string) (*model.UserConnection, error) {
	list, err := r.Follows.Mutuals(ctx, obj.Row, pageRequest(first, after))
	return userConnection(ctx, list), err
}

// KnownFollowers is the resolver for the knownFollowers field.
func (r *userResolver) KnownFollowers(ctx context.Context, obj *model.User, first *int, after *string) (*model.UserConnection, error) {
	viewer, err := r.currentViewer(ctx)
	if err != nil {
		return nil, err
	}
	list, err := r.Follows.Known(ctx, viewer, obj.Row, pageRequest(first, after))
	return userConnection(ctx, list), err
}

// ViewerIsFollowing is the resolver for the viewerIsFollowing field.
func (r *userResolver) ViewerIsFollowing(ctx context.Context, obj *model.User) (bool, error) {
	return r.related(ctx, obj, model.Followed)
}

// IsFollowingViewer is the resolver for the isFollowingViewer field.
func (r *userResolver) IsFollowingViewer(ctx context.Context, obj *model.User) (bool, error) {
	return r.related(ctx, obj, model.Fan)
}

// IsMutual is the resolver for the isMutual field.
func (r *userResolver) IsMutual(ctx context.Context, obj *model.User) (bool, error) {
	return r.mutual(ctx, obj)
}
