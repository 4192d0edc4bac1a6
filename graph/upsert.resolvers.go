package graph

import (
	"context"
	"fanline/graph/model"
	"fanline/internal/domain/lists"
)

// UpsertUsers is the resolver for the upsertUsers field.
func (r *mutationResolver) UpsertUsers(ctx context.Context, input model.UpsertUsersInput) (*model.UpsertUsersPayload, error) {
	results, err := r.Upserts.UpsertUsers(ctx, viewerOf(ctx), lists.Map(input.Users, userToUpsert))
	return upsertUsersPayload(ctx, results, err)
}

// UpsertBlogs is the resolver for the upsertBlogs field.
func (r *mutationResolver) UpsertBlogs(ctx context.Context, input model.UpsertBlogsInput) (*model.UpsertBlogsPayload, error) {
	results, err := r.Upserts.UpsertBlogs(ctx, viewerOf(ctx), lists.Map(input.Blogs, blogToUpsert))
	return upsertBlogsPayload(ctx, results, err)
}

// SetFollows is the resolver for the setFollows field.
func (r *mutationResolver) SetFollows(ctx context.Context, input model.SetFollowsInput) (*model.SetFollowsPayload, error) {
	results, err := r.Upserts.SetFollows(ctx, viewerOf(ctx), lists.Map(input.Follows, followToSet))
	return setFollowsPayload(ctx, results, err)
}

// UpsertGroups is the resolver for the upsertGroups field.
func (r *mutationResolver) UpsertGroups(ctx context.Context, input model.UpsertGroupsInput) (*model.UpsertGroupsPayload, error) {
	results, err := r.Upserts.UpsertGroups(ctx, viewerOf(ctx), lists.Map(input.Groups, groupToUpsert))
	return upsertGroupsPayload(ctx, results, err)
}

// SetMemberships is the resolver for the setMemberships field.
func (r *mutationResolver) SetMemberships(ctx context.Context, input model.SetMembershipsInput) (*model.SetMembershipsPayload, error) {
	results, err := r.Upserts.SetMemberships(ctx, viewerOf(ctx), lists.Map(input.Memberships, membershipToSet))
	return setMembershipsPayload(ctx, results, err)
}
