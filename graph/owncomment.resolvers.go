package graph

import (
	"context"
	"fanline/graph/model"
)

// OwnComments is the resolver for the ownComments field.
func (r *queryResolver) OwnComments(ctx context.Context, first *int, after *string) (*model.OwnCommentConnection, error) {
	page, err := r.Comments.OwnPage(ctx, viewerOf(ctx), pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return ownCommentConnection(ctx, page), nil
}
