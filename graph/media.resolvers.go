package graph

import (
	"context"
	"fanline/graph/model"
)

// Media is the resolver for the media field.
func (r *blogResolver) Media(ctx context.Context, obj *model.Blog) ([]*model.Media, error) {
	return blogMedia(ctx, obj.View), nil
}
