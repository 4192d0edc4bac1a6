package graph

import (
	"context"
	"fanline/graph/model"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/social/search"
	"fanline/internal/social/trend"
)

// SearchBlogs is the resolver for the searchBlogs field.
func (r *queryResolver) SearchBlogs(ctx context.Context, query string, authorID *string, first *int, after *string) (*model.BlogSearchConnection, error) {
	req := search.Request{Request: pageRequest(first, after), Query: query}
	if authorID != nil {
		req.Author = new(ident.ParseUser(*authorID))
	}
	page, err := r.Search.Find(ctx, viewerOf(ctx), req)
	if err != nil {
		return nil, err
	}
	found := blogConnection(ctx, page.Page)
	found.PageInfo.EndCursor = nilIfEmpty(&page.End)
	return &model.BlogSearchConnection{
		Edges: found.Edges, Nodes: found.Nodes, PageInfo: found.PageInfo, IsComplete: page.IsComplete,
	}, nil
}

// TrendingTags is the resolver for the trendingTags field.
func (r *queryResolver) TrendingTags(ctx context.Context, first *int) ([]*model.TrendingTag, error) {
	tags, err := r.Trends.Top(ctx, first)
	if err != nil {
		return nil, err
	}
	return lists.Map(tags, func(t trend.Tag) *model.TrendingTag {
		return &model.TrendingTag{Tag: t.Tag, AuthorCount: t.Count}
	}), nil
}
