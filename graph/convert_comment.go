package graph

import (
	"context"

	"fanline/graph/batch"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/social/blog"
	"fanline/internal/social/comment"
)

func convertComments(ctx context.Context, views []*comment.View) []*model.Comment {
	authors := convertNullable(ctx, lists.Map(views, authorOfComment), convertUsers)
	together := batch.New(views, func(v *comment.View) ident.CommentID { return v.ID })
	comments := make([]model.Comment, len(views))
	for i, v := range views {
		comments[i] = model.Comment{
			ID:             v.ID.Global(),
			ExternalID:     nilIfEmpty(&v.ExternalID),
			Author:         authors[i],
			Content:        v.Content,
			CreatedAt:      v.CreatedAt,
			IsRemoved:      v.IsRemoved(),
			IsTakenDown:    v.TakenDown,
			ReplyCount:     v.ReplyCount,
			LikeCount:      v.LikeCount,
			ViewerHasLiked: v.Liked,
			View:           v,
			Batch:          together,
		}
		if v.EditedAt != 0 {
			comments[i].EditedAt = &v.EditedAt
		}
	}
	return lists.Pointers(comments)
}

// authorOfComment returns nil if there is no comment, or if it is the placeholder of a removed one.
func authorOfComment(v *comment.View) *domain.User {
	if v == nil {
		return nil
	}
	return v.Author
}

// commentConnections converts several pages, whose comments all form one batch.
func commentConnections(ctx context.Context, pages []comment.Page) []*model.CommentConnection {
	return convertChildren(ctx, pages, itemsOf[*comment.View], convertComments, newCommentConnection)
}

func newCommentConnection(page comment.Page, nodes []*model.Comment) *model.CommentConnection {
	edges := newEdges(nodes, page.Cursors, func(node *model.Comment, cursor string) model.CommentEdge {
		return model.CommentEdge{Node: node, Cursor: cursor}
	})
	return &model.CommentConnection{Nodes: nodes, Edges: edges, PageInfo: pageInfo(page)}
}

func ownCommentConnection(ctx context.Context, page paging.Page[*comment.Own]) *model.OwnCommentConnection {
	blogs := convertNullable(ctx, lists.Map(page.Items, func(c *comment.Own) *blog.View { return c.Blog }),
		convertBlogs)
	nodes := make([]*model.OwnComment, len(page.Items))
	for i, c := range page.Items {
		nodes[i] = &model.OwnComment{
			CommentID: c.ID.Global(), Content: c.Content, CreatedAt: c.CreatedAt, Blog: blogs[i],
			IsTakenDown: c.TakenDown, TakeDownReason: nilIfEmpty(&c.TakeDownReason),
		}
	}
	edges := newEdges(nodes, page.Cursors, func(node *model.OwnComment, cursor string) model.OwnCommentEdge {
		return model.OwnCommentEdge{Node: node, Cursor: cursor}
	})
	return &model.OwnCommentConnection{Nodes: nodes, Edges: edges, PageInfo: pageInfo(page)}
}
