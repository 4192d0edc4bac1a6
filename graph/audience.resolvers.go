package graph

import (
	"context"
	"fanline/graph/model"
)

// ViewerCanComment is the resolver for the viewerCanComment field.
func (r *blogResolver) ViewerCanComment(ctx context.Context, obj *model.Blog) (bool, error) {
	permissions, err := r.blogPermissions(ctx, obj)
	return permissions.Comment, err
}

// ViewerCanRepost is the resolver for the viewerCanRepost field.
func (r *blogResolver) ViewerCanRepost(ctx context.Context, obj *model.Blog) (bool, error) {
	permissions, err := r.blogPermissions(ctx, obj)
	return permissions.Share, err
}
