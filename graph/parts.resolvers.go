package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/model"
	"fanline/internal/domain/lists"
	"fanline/internal/social/blog"
)

// Parts is the resolver for the parts field.
func (r *blogResolver) Parts(ctx context.Context, obj *model.Blog) ([]*model.TextPart, error) {
	return batch.Get(obj.Batch, obj.View, "parts", func(blogs []*blog.View) ([][]*model.TextPart, error) {
		return r.loadParts(ctx, lists.Map(blogs, (*blog.View).Text))
	})
}
