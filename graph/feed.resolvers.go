package graph

import (
	"context"
	"fanline/graph/model"
	"fanline/internal/feed"
)

// Feed is the resolver for the feed field.
func (r *queryResolver) Feed(ctx context.Context, first *int, after *string, last *int, before *string, scroll *model.ScrollInput) (*model.FeedConnection, error) {
	req := feed.Request{First: first, After: orEmpty(after), Last: last, Before: orEmpty(before)}
	if scroll != nil {
		req.Scroll = &feed.Scroll{MinTime: scroll.MinTime, Offset: scroll.Offset}
	}
	page, err := r.Feeds.Page(ctx, viewerOf(ctx), req)
	return feedConnection(ctx, page), err
}

// NewFeedCount is the resolver for the newFeedCount field.
func (r *queryResolver) NewFeedCount(ctx context.Context, before string) (*int, error) {
	n, err := r.Feeds.CountNew(ctx, viewerOf(ctx), before)
	return &n, err
}
