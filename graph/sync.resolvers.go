package graph

import (
	"context"
	"fanline/graph/model"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
)

// UpsertComments is the resolver for the upsertComments field.
func (r *mutationResolver) UpsertComments(ctx context.Context, input model.UpsertCommentsInput) (*model.UpsertCommentsPayload, error) {
	results, err := r.Upserts.UpsertComments(ctx, viewerOf(ctx), lists.Map(input.Comments, commentToUpsert))
	return upsertCommentsPayload(ctx, results, err)
}

// SetLikes is the resolver for the setLikes field.
func (r *mutationResolver) SetLikes(ctx context.Context, input model.SetLikesInput) (*model.SetLikesPayload, error) {
	results, err := r.Upserts.SetLikes(ctx, viewerOf(ctx), lists.Map(input.Likes, likeToSet))
	payload, err := upsertBlogsPayload(ctx, results, err)
	return (*model.SetLikesPayload)(payload), err
}

// DeleteBlogs is the resolver for the deleteBlogs field.
func (r *mutationResolver) DeleteBlogs(ctx context.Context, input model.DeleteByExternalIDInput) (*model.DeleteByExternalIDPayload, error) {
	return deletedPayload(r.Upserts.DeleteBlogs(ctx, viewerOf(ctx), input.ExternalIds))
}

// DeleteComments is the resolver for the deleteComments field.
func (r *mutationResolver) DeleteComments(ctx context.Context, input model.DeleteByExternalIDInput) (*model.DeleteByExternalIDPayload, error) {
	return deletedPayload(r.Upserts.DeleteComments(ctx, viewerOf(ctx), input.ExternalIds))
}

// DeleteUsers is the resolver for the deleteUsers field.
func (r *mutationResolver) DeleteUsers(ctx context.Context, input model.DeleteByExternalIDInput) (*model.DeleteByExternalIDPayload, error) {
	return deletedPayload(r.Upserts.DeleteUsers(ctx, viewerOf(ctx), input.ExternalIds))
}

// SetUserMetadata is the resolver for the setUserMetadata field.
func (r *mutationResolver) SetUserMetadata(ctx context.Context, input model.SetUserMetadataInput) (*model.UserPayload, error) {
	u, err := r.Accounts.SetMetadata(ctx, viewerOf(ctx), ident.ParseUser(input.UserID), orEmpty(input.Metadata))
	return userPayload(ctx, u, err)
}
