package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/social/account"
)

// FollowUser is the resolver for the followUser field.
func (r *mutationResolver) FollowUser(ctx context.Context, input model.FollowUserInput) (*model.RelationshipPayload, error) {
	return changeRelation(ctx, input.UserID, r.Follows.Follow)
}

// UnfollowUser is the resolver for the unfollowUser field.
func (r *mutationResolver) UnfollowUser(ctx context.Context, input model.UnfollowUserInput) (*model.RelationshipPayload, error) {
	return changeRelation(ctx, input.UserID, r.Follows.Unfollow)
}

// RemoveFollower is the resolver for the removeFollower field.
func (r *mutationResolver) RemoveFollower(ctx context.Context, input model.RemoveFollowerInput) (*model.RelationshipPayload, error) {
	return changeRelation(ctx, input.UserID, r.Follows.RemoveFollower)
}

// CommonFollows is the resolver for the commonFollows field.
func (r *queryResolver) CommonFollows(ctx context.Context, userID string, first *int, after *string) (*model.UserConnection, error) {
	other, err := r.Accounts.ByID(ctx, ident.ParseUser(userID))
	if err != nil {
		return nil, err
	}
	if other == nil {
		return nil, nil
	}
	list, err := r.Follows.Common(ctx, viewerOf(ctx), other, pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return userConnection(ctx, list), nil
}

// Followers is the resolver for the followers field.
func (r *userResolver) Followers(ctx context.Context, obj *model.User, first *int, after *string) (*model.UserConnection, error) {
	req := pageRequest(first, after)
	key := newListKey("followers", req)
	return nestedUserList(ctx, obj.Batch, obj.Row, key, func(users []*domain.User) ([]account.List, error) {
		return r.Follows.Followers(ctx, readerOf(ctx), users, req)
	})
}

// Following is the resolver for the following field.
func (r *userResolver) Following(ctx context.Context, obj *model.User, first *int, after *string) (*model.UserConnection, error) {
	req := pageRequest(first, after)
	key := newListKey("following", req)
	return nestedUserList(ctx, obj.Batch, obj.Row, key, func(users []*domain.User) ([]account.List, error) {
		return r.Follows.Following(ctx, readerOf(ctx), users, req)
	})
}

// MutualFollows is the resolver for the mutualFollows field.
func (r *userResolver) MutualFollows(ctx context.Context, obj *model.User, first *int, after *string) (*model.UserConnection, error) {
	req := pageRequest(first, after)
	load := batch.Each(func(u *domain.User) (account.List, error) {
		return r.Follows.Mutuals(ctx, readerOf(ctx), u, req)
	})
	return nestedUserList(ctx, obj.Batch, obj.Row, newListKey("mutualFollows", req), load)
}

// KnownFollowers is the resolver for the knownFollowers field.
func (r *userResolver) KnownFollowers(ctx context.Context, obj *model.User, first *int, after *string) (*model.UserConnection, error) {
	viewer, err := r.currentViewer(ctx)
	if err != nil {
		return nil, err
	}
	req := pageRequest(first, after)
	load := batch.Each(func(u *domain.User) (account.List, error) {
		return r.Follows.Known(ctx, viewer, u, req)
	})
	return nestedUserList(ctx, obj.Batch, obj.Row, newListKey("knownFollowers", req), load)
}

// ViewerIsFollowing is the resolver for the viewerIsFollowing field.
func (r *userResolver) ViewerIsFollowing(ctx context.Context, obj *model.User) (bool, error) {
	return r.hasRelation(ctx, obj, domain.Follows)
}

// IsFollowingViewer is the resolver for the isFollowingViewer field.
func (r *userResolver) IsFollowingViewer(ctx context.Context, obj *model.User) (bool, error) {
	return r.hasRelation(ctx, obj, domain.FollowedBy)
}

// IsMutual is the resolver for the isMutual field.
func (r *userResolver) IsMutual(ctx context.Context, obj *model.User) (bool, error) {
	follows, err := r.hasRelation(ctx, obj, domain.Follows)
	if err != nil {
		return false, err
	}
	if !follows {
		return false, nil
	}
	return r.hasRelation(ctx, obj, domain.FollowedBy)
}
