package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/engine"
	"fanline/graph/generated"
	"fanline/graph/model"
	"fanline/internal/social/blog"
	"fanline/internal/social/feed"
)

// FollowedTags is the resolver for the followedTags field.
func (r *feedEdgeResolver) FollowedTags(ctx context.Context, obj *model.FeedEdge) ([]string, error) {
	if viewerOf(ctx).FollowedTagCount == 0 && !engine.IsMutation(ctx) { // A mutation may have changed the count.
		return nil, nil
	}
	return batch.Get(obj.Node.Batch, obj.Node.View, "followedTags", func(blogs []*blog.View) ([][]string, error) {
		return r.Feeds.FollowedTagsOf(ctx, viewerID(ctx), blogs)
	})
}

// SaveFeedPosition is the resolver for the saveFeedPosition field.
func (r *mutationResolver) SaveFeedPosition(ctx context.Context, input model.SaveFeedPositionInput) (*model.FeedPositionPayload, error) {
	if err := r.Feeds.SavePosition(ctx, viewerID(ctx), input.Cursor); err != nil {
		return nil, err
	}
	return &model.FeedPositionPayload{FeedPosition: &input.Cursor}, nil
}

// Feed is the resolver for the feed field.
func (r *queryResolver) Feed(ctx context.Context, first *int, after *string, last *int, before *string, scroll *model.ScrollInput, filter *model.FeedFilter) (*model.FeedConnection, error) {
	req := feed.Request{
		First:  first,
		After:  orEmpty(after),
		Last:   last,
		Before: orEmpty(before),
		Filter: feedFilter(filter),
	}
	if scroll != nil {
		req.Scroll = &feed.Scroll{MinTime: scroll.MinTime, Offset: scroll.Offset}
	}
	page, err := r.Feeds.Page(ctx, viewerOf(ctx), req)
	if err != nil {
		return nil, err
	}
	return feedConnection(ctx, page), nil
}

// NewFeedCount is the resolver for the newFeedCount field.
func (r *queryResolver) NewFeedCount(ctx context.Context, before string, filter *model.FeedFilter) (*int, error) {
	n, err := r.Feeds.CountNew(ctx, viewerOf(ctx), feedFilter(filter), before)
	if err != nil {
		return nil, err
	}
	return &n, nil
}

// FeedPosition is the resolver for the feedPosition field.
func (r *queryResolver) FeedPosition(ctx context.Context) (*string, error) {
	cursor, err := r.Feeds.Position(ctx, viewerID(ctx))
	if err != nil {
		return nil, err
	}
	return nilIfEmpty(&cursor), nil
}

// FeedEdge returns generated.FeedEdgeResolver implementation.
func (r *Resolver) FeedEdge() generated.FeedEdgeResolver { return &feedEdgeResolver{r} }

type feedEdgeResolver struct{ *Resolver }
