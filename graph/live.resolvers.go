package graph

import (
	"context"
	"fanline/graph/generated"
	"fanline/graph/model"
)

// FeedBlogAdded is the resolver for the feedBlogAdded field.
func (r *subscriptionResolver) FeedBlogAdded(ctx context.Context) (<-chan *model.FeedEdge, error) {
	subscription, err := r.Live.Subscribe(ctx, viewerID(ctx), ClientOf(ctx).Credentials)
	if err != nil {
		return nil, err
	}
	edges := make(chan *model.FeedEdge)
	go pump(ctx, subscription, edges)
	return edges, nil
}

// Subscription returns generated.SubscriptionResolver implementation.
func (r *Resolver) Subscription() generated.SubscriptionResolver { return &subscriptionResolver{r} }

type subscriptionResolver struct{ *Resolver }
