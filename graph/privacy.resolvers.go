package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/model"
	"fanline/internal/domain"
)

// ApproveFollowRequest is the resolver for the approveFollowRequest field.
func (r *mutationResolver) ApproveFollowRequest(ctx context.Context, input model.ApproveFollowRequestInput) (*model.RelationshipPayload, error) {
	return changeRelation(ctx, input.UserID, r.Follows.Approve)
}

// RejectFollowRequest is the resolver for the rejectFollowRequest field.
func (r *mutationResolver) RejectFollowRequest(ctx context.Context, input model.RejectFollowRequestInput) (*model.RelationshipPayload, error) {
	return changeRelation(ctx, input.UserID, r.Follows.Reject)
}

// FollowRequests is the resolver for the followRequests field.
func (r *queryResolver) FollowRequests(ctx context.Context, first *int, after *string) (*model.UserConnection, error) {
	list, err := r.Follows.Requesters(ctx, viewerOf(ctx), pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return userConnection(ctx, list), nil
}

// ViewerHasRequestedFollow is the resolver for the viewerHasRequestedFollow field.
func (r *userResolver) ViewerHasRequestedFollow(ctx context.Context, obj *model.User) (bool, error) {
	return r.hasRelation(ctx, obj, domain.Requests)
}

// ViewerCanReadBlogs is the resolver for the viewerCanReadBlogs field.
func (r *userResolver) ViewerCanReadBlogs(ctx context.Context, obj *model.User) (bool, error) {
	return batch.Get(obj.Batch, obj.Row, "viewerCanReadBlogs", func(authors []*domain.User) ([]bool, error) {
		return r.Resolver.Blogs.MayRead(ctx, readerOf(ctx), authors)
	})
}
