package graph

import (
	"context"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/social/blog"
)

// MuteUser is the resolver for the muteUser field.
func (r *mutationResolver) MuteUser(ctx context.Context, input model.MuteUserInput) (*model.RelationshipPayload, error) {
	return changeRelation(ctx, input.UserID, r.Follows.Mute)
}

// UnmuteUser is the resolver for the unmuteUser field.
func (r *mutationResolver) UnmuteUser(ctx context.Context, input model.UnmuteUserInput) (*model.RelationshipPayload, error) {
	return changeRelation(ctx, input.UserID, r.Follows.Unmute)
}

// MuteReposts is the resolver for the muteReposts field.
func (r *mutationResolver) MuteReposts(ctx context.Context, input model.MuteRepostsInput) (*model.RelationshipPayload, error) {
	return changeRelation(ctx, input.UserID, r.Follows.MuteReposts)
}

// UnmuteReposts is the resolver for the unmuteReposts field.
func (r *mutationResolver) UnmuteReposts(ctx context.Context, input model.UnmuteRepostsInput) (*model.RelationshipPayload, error) {
	return changeRelation(ctx, input.UserID, r.Follows.UnmuteReposts)
}

// BlockUser is the resolver for the blockUser field.
func (r *mutationResolver) BlockUser(ctx context.Context, input model.BlockUserInput) (*model.RelationshipPayload, error) {
	return changeRelation(ctx, input.UserID, r.Follows.Block)
}

// UnblockUser is the resolver for the unblockUser field.
func (r *mutationResolver) UnblockUser(ctx context.Context, input model.UnblockUserInput) (*model.RelationshipPayload, error) {
	return changeRelation(ctx, input.UserID, r.Follows.Unblock)
}

// HideBlog is the resolver for the hideBlog field.
func (r *mutationResolver) HideBlog(ctx context.Context, input model.HideBlogInput) (*model.BlogPayload, error) {
	view, err := r.Blogs.Mark(ctx, viewerID(ctx), ident.ParseBlog(input.BlogID), domain.Hides, true)
	return blogPayload(ctx, view, err)
}

// UnhideBlog is the resolver for the unhideBlog field.
func (r *mutationResolver) UnhideBlog(ctx context.Context, input model.UnhideBlogInput) (*model.BlogPayload, error) {
	view, err := r.Blogs.Mark(ctx, viewerID(ctx), ident.ParseBlog(input.BlogID), domain.Hides, false)
	return blogPayload(ctx, view, err)
}

// MutedUsers is the resolver for the mutedUsers field.
func (r *queryResolver) MutedUsers(ctx context.Context, first *int, after *string) (*model.UserConnection, error) {
	list, err := r.Follows.Muted(ctx, viewerID(ctx), pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return userConnection(ctx, list), nil
}

// RepostMutedUsers is the resolver for the repostMutedUsers field.
func (r *queryResolver) RepostMutedUsers(ctx context.Context, first *int, after *string) (*model.UserConnection, error) {
	list, err := r.Follows.RepostMuted(ctx, viewerID(ctx), pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return userConnection(ctx, list), nil
}

// BlockedUsers is the resolver for the blockedUsers field.
func (r *queryResolver) BlockedUsers(ctx context.Context, first *int, after *string) (*model.UserConnection, error) {
	list, err := r.Follows.Blocked(ctx, viewerID(ctx), pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return userConnection(ctx, list), nil
}

// HiddenBlogs is the resolver for the hiddenBlogs field.
func (r *queryResolver) HiddenBlogs(ctx context.Context, first *int, after *string) (*model.BlogConnection, error) {
	page, err := r.Blogs.Own(ctx, viewerOf(ctx), blog.Hidden, pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return blogConnection(ctx, page), nil
}

// ViewerIsMuting is the resolver for the viewerIsMuting field.
func (r *userResolver) ViewerIsMuting(ctx context.Context, obj *model.User) (bool, error) {
	return r.hasRelation(ctx, obj, domain.Mutes)
}

// ViewerIsMutingReposts is the resolver for the viewerIsMutingReposts field.
func (r *userResolver) ViewerIsMutingReposts(ctx context.Context, obj *model.User) (bool, error) {
	return r.hasRelation(ctx, obj, domain.MutesReposts)
}

// ViewerIsBlocking is the resolver for the viewerIsBlocking field.
func (r *userResolver) ViewerIsBlocking(ctx context.Context, obj *model.User) (bool, error) {
	return r.hasRelation(ctx, obj, domain.Blocks)
}
