package graph

import (
	"context"
	"fanline/graph/engine"
	"fanline/graph/generated"
	"fanline/graph/model"
	"fanline/internal/domain/ident"
)

// FeedBlogAdded is the resolver for the feedBlogAdded field.
func (r *subscriptionResolver) FeedBlogAdded(ctx context.Context, filter *model.FeedFilter) (<-chan *model.FeedEdge, error) {
	chosen := feedFilter(filter)
	if err := chosen.Check(); err != nil {
		return nil, err
	}
	subscription, err := r.Live.Subscribe(ctx, viewerID(ctx), feedInterest(chosen))
	if err != nil {
		return nil, err
	}
	loadEdge := func(ctx context.Context, id int64) (*model.FeedEdge, error) {
		edge, err := r.Feeds.Added(ctx, viewerOf(ctx), chosen, ident.BlogID(id))
		if err != nil {
			return nil, err
		}
		if edge == nil { // The blog does not belong in this viewer's feed.
			return nil, nil
		}
		return &model.FeedEdge{Cursor: edge.Cursor(), Node: convertBlog(ctx, edge.Blog)}, nil
	}
	return engine.Events(ctx, subscription.Next, loadEdge), nil
}

// Subscription returns generated.SubscriptionResolver implementation.
func (r *Resolver) Subscription() generated.SubscriptionResolver { return &subscriptionResolver{r} }

type subscriptionResolver struct{ *Resolver }
