package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/lists"
	"fanline/internal/social/blog"
)

// Reactions is the resolver for the reactions field.
func (r *blogResolver) Reactions(ctx context.Context, obj *model.Blog) ([]*model.ReactionCount, error) {
	if obj.LikeCount == 0 {
		return nil, nil
	}
	return lists.Map(obj.View.ReactionCounts(), func(given domain.ReactionCount) *model.ReactionCount {
		return &model.ReactionCount{Reaction: given.Name, Count: given.Count}
	}), nil
}

// ViewerReaction is the resolver for the viewerReaction field.
func (r *blogResolver) ViewerReaction(ctx context.Context, obj *model.Blog) (*string, error) {
	if !obj.ViewerHasLiked {
		return nil, nil
	}
	reaction, err := batch.Get(obj.Batch, obj.View, "reaction", func(blogs []*blog.View) ([]domain.Reaction, error) {
		return r.Blogs.ReactionsOf(ctx, viewerOf(ctx), blogs)
	})
	return new(reaction.Name()), err
}
