package graph

import (
	"context"

	"fanline/graph/model"
	"fanline/internal/backend/upsert"
	"fanline/internal/domain"
	"fanline/internal/social/blog"
	"fanline/internal/social/comment"
	"fanline/internal/social/follow"
	"fanline/internal/social/group"
)

// The bulk mutations have userErrors for the whole call and for each item. An item's error is always a refusal.

func upsertUsersPayload(
	ctx context.Context, results []upsert.Result[*domain.User], err error,
) (*model.UpsertUsersPayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.UpsertUsersPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	users := convertToMap(ctx, upsert.Values(results), convertUsers)
	payload := &model.UpsertUsersPayload{}
	for _, result := range results {
		item := &model.UserPayload{User: users[result.Value], UserErrors: asUserErrors(result.Err)}
		payload.Results = append(payload.Results, item)
	}
	return payload, nil
}

func upsertBlogsPayload(
	ctx context.Context, results []upsert.Result[*blog.View], err error,
) (*model.UpsertBlogsPayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.UpsertBlogsPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	blogs := convertToMap(ctx, upsert.Values(results), convertBlogs)
	payload := &model.UpsertBlogsPayload{}
	for _, result := range results {
		item := &model.BlogPayload{Blog: blogs[result.Value], UserErrors: asUserErrors(result.Err)}
		payload.Results = append(payload.Results, item)
	}
	return payload, nil
}

func setFollowsPayload(
	ctx context.Context, results []upsert.Result[follow.Pair], err error,
) (*model.SetFollowsPayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.SetFollowsPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	var rows []*domain.User
	for _, result := range results {
		rows = append(rows, result.Value.Viewer, result.Value.Other)
	}
	users := convertToMap(ctx, rows, convertUsers)
	payload := &model.SetFollowsPayload{}
	for _, result := range results {
		payload.Results = append(payload.Results, &model.RelationshipPayload{
			Viewer:     users[result.Value.Viewer],
			User:       users[result.Value.Other],
			UserErrors: asUserErrors(result.Err),
		})
	}
	return payload, nil
}

func upsertGroupsPayload(
	ctx context.Context, results []upsert.Result[*domain.Group], err error,
) (*model.UpsertGroupsPayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.UpsertGroupsPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	groups := convertToMap(ctx, upsert.Values(results), convertGroups)
	payload := &model.UpsertGroupsPayload{}
	for _, result := range results {
		item := &model.GroupPayload{Group: groups[result.Value], UserErrors: asUserErrors(result.Err)}
		payload.Results = append(payload.Results, item)
	}
	return payload, nil
}

func setMembershipsPayload(
	ctx context.Context, results []upsert.Result[group.Pair], err error,
) (*model.SetMembershipsPayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.SetMembershipsPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	var (
		groupRows []*domain.Group
		userRows  []*domain.User
	)
	for _, result := range results {
		groupRows = append(groupRows, result.Value.Group)
		userRows = append(userRows, result.Value.User)
	}
	groups, users := convertToMap(ctx, groupRows, convertGroups), convertToMap(ctx, userRows, convertUsers)
	payload := &model.SetMembershipsPayload{}
	for _, result := range results {
		payload.Results = append(payload.Results, &model.GroupPayload{
			Group:      groups[result.Value.Group],
			User:       users[result.Value.User],
			UserErrors: asUserErrors(result.Err),
		})
	}
	return payload, nil
}

func upsertCommentsPayload(
	ctx context.Context, results []upsert.Result[*comment.View], err error,
) (*model.UpsertCommentsPayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.UpsertCommentsPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	comments := convertToMap(ctx, upsert.Values(results), convertComments)
	payload := &model.UpsertCommentsPayload{}
	for _, result := range results {
		item := &model.CommentPayload{Comment: comments[result.Value], UserErrors: asUserErrors(result.Err)}
		payload.Results = append(payload.Results, item)
	}
	return payload, nil
}

func deletedPayload(ids []*string, err error) (*model.DeleteByExternalIDPayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.DeleteByExternalIDPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	return &model.DeleteByExternalIDPayload{DeletedIds: ids}, nil
}
