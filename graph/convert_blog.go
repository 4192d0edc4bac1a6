package graph

import (
	"context"
	"slices"

	"fanline/graph/batch"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/blog"
	"fanline/internal/social/feed"
	"fanline/internal/social/rank"
)

func convertBlogs(ctx context.Context, views []*blog.View) []*model.Blog {
	authorRows := lists.Map(views, func(v *blog.View) *domain.User { return v.Author })
	authors := convertUsers(ctx, authorRows)
	together := batch.New(views, func(v *blog.View) ident.BlogID { return v.ID })
	blogs := make([]model.Blog, len(views))
	for i, v := range views {
		blogs[i] = model.Blog{
			ID:              v.ID.Global(),
			ExternalID:      nilIfEmpty(&v.ExternalID),
			Author:          authors[i],
			Title:           v.Title,
			Content:         v.Content,
			ImageUrls:       imageURLs(blogMedia(ctx, v)),
			Tags:            v.Tags,
			Metadata:        nilIfEmpty(&v.Metadata),
			CreatedAt:       v.CreatedAt,
			LikeCount:       v.LikeCount,
			CommentCount:    v.CommentCount,
			RepostCount:     v.RepostCount,
			Audience:        audiences[v.Audience],
			WhoCanComment:   commenters[v.Commenters],
			IsQuote:         v.QuoteOf != 0,
			IsPinned:        v.IsPinned(),
			IsTakenDown:     v.TakenDown,
			ViewerHasLiked:  v.Relations.Any(domain.Likes),
			ViewerHasHidden: v.Relations.Any(domain.Hides),
			View:            v,
			Batch:           together,
		}
		if v.TakeDownReason != "" && visibility.ShowsAccountDetails(readerOf(ctx), v.Author) {
			blogs[i].TakeDownReason = &v.TakeDownReason
		}
		if v.EditedAt != 0 {
			blogs[i].EditedAt = &v.EditedAt
		}
	}

	hasReposts := slices.ContainsFunc(views, func(v *blog.View) bool { return v.Original != nil })
	if hasReposts {
		originals := lists.Map(views, func(v *blog.View) *blog.View { return v.Original })
		for i, original := range convertNullable(ctx, originals, convertBlogs) {
			blogs[i].RepostOf = original
		}
	}
	return lists.Pointers(blogs)
}

func convertBlog(ctx context.Context, v *blog.View) *model.Blog {
	return convertOne(ctx, v, convertBlogs)
}

func blogConnection(ctx context.Context, page blog.Page) *model.BlogConnection {
	return newBlogConnection(page, convertBlogs(ctx, page.Items))
}

// blogConnections converts several pages, whose blogs all form one batch.
func blogConnections(ctx context.Context, pages []blog.Page) []*model.BlogConnection {
	return convertChildren(ctx, pages, itemsOf[*blog.View], convertBlogs, newBlogConnection)
}

func newBlogConnection(page blog.Page, nodes []*model.Blog) *model.BlogConnection {
	edges := newEdges(nodes, page.Cursors, func(node *model.Blog, cursor string) model.BlogEdge {
		return model.BlogEdge{Node: node, Cursor: cursor}
	})
	return &model.BlogConnection{Nodes: nodes, Edges: edges, PageInfo: pageInfo(page)}
}

func feedConnection(ctx context.Context, feedPage feed.Page) *model.FeedConnection {
	page := blog.Page{
		Items:       lists.Map(feedPage.Edges, func(e feed.Edge) *blog.View { return e.Blog }),
		Cursors:     lists.Map(feedPage.Edges, feed.Edge.Cursor),
		HasNext:     feedPage.HasNext,
		HasPrevious: feedPage.HasPrevious,
	}
	nodes := convertBlogs(ctx, page.Items)
	edges := newEdges(nodes, page.Cursors, func(node *model.Blog, cursor string) model.FeedEdge {
		return model.FeedEdge{Node: node, Cursor: cursor}
	})
	connection := &model.FeedConnection{Nodes: nodes, Edges: edges, PageInfo: pageInfo(page)}
	if len(nodes) > 0 {
		// A client that pages with the scroll argument sends these two back, to continue after the last blog.
		last := len(nodes) - 1
		connection.MinTime = &nodes[last].CreatedAt
		connection.Offset = feedPage.Edges[last].Offset
	}
	return connection
}

func rankedConnection(ctx context.Context, page paging.Page[*rank.Edge]) *model.RankedFeedConnection {
	views := lists.Map(page.Items, func(e *rank.Edge) *blog.View { return e.Blog })
	nodes := convertBlogs(ctx, views)
	edges := newEdges(nodes, page.Cursors, func(node *model.Blog, cursor string) model.RankedBlogEdge {
		return model.RankedBlogEdge{Node: node, Cursor: cursor}
	})
	for i, item := range page.Items {
		edges[i].Reasons = lists.Map(item.Reasons, func(r rank.Reason) model.RankReason { return model.RankReason(r) })
	}
	return &model.RankedFeedConnection{Nodes: nodes, Edges: edges, PageInfo: pageInfo(page)}
}
