package graph

import (
	"context"
	"fanline/graph/model"
	"fanline/internal/social/feed"
)

// RankedFeed is the resolver for the rankedFeed field.
func (r *queryResolver) RankedFeed(ctx context.Context, first *int, after *string, includeGroups bool, includeTags bool) (*model.RankedFeedConnection, error) {
	filter := feed.Filter{IncludeGroups: includeGroups, IncludeTags: includeTags}
	page, err := r.Ranks.Page(ctx, viewerOf(ctx), filter, pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return rankedConnection(ctx, page), nil
}

// HotBlogs is the resolver for the hotBlogs field.
func (r *queryResolver) HotBlogs(ctx context.Context, first *int, after *string, period model.HotPeriod) (*model.BlogConnection, error) {
	page, err := r.Blogs.Hot(ctx, viewerOf(ctx), hotPeriods[period], pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return blogConnection(ctx, page), nil
}

// SuggestedUsers is the resolver for the suggestedUsers field.
func (r *queryResolver) SuggestedUsers(ctx context.Context, first *int, after *string) (*model.UserConnection, error) {
	list, err := r.Follows.Suggested(ctx, viewerOf(ctx), pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return userConnection(ctx, list), nil
}
