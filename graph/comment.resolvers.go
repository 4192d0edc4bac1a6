package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/generated"
	"fanline/graph/model"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/social/blog"
	"fanline/internal/social/comment"
	"fanline/internal/social/moderation"
)

// Comments is the resolver for the comments field.
func (r *blogResolver) Comments(ctx context.Context, obj *model.Blog, first *int, after *string, order model.ListOrder) (*model.CommentConnection, error) {
	req := pageRequest(first, after)
	key := newListKey("comments", req)
	key.order = order
	return batch.Get(obj.Batch, obj.View, key, func(blogs []*blog.View) ([]*model.CommentConnection, error) {
		pages, err := r.Resolver.Comments.OnBlogs(ctx, readerOf(ctx), blogs, order == model.ListOrderOldestFirst, req)
		if err != nil {
			return nil, err
		}
		return commentConnections(ctx, pages), nil
	})
}

// Blog is the resolver for the blog field.
func (r *commentResolver) Blog(ctx context.Context, obj *model.Comment) (*model.Blog, error) {
	return batch.Get(obj.Batch, obj.View, "blog", func(comments []*comment.View) ([]*model.Blog, error) {
		blogs := lists.Map(comments, func(c *comment.View) *blog.View { return c.Blog })
		return convertBlogs(ctx, blogs), nil
	})
}

// Parts is the resolver for the parts field.
func (r *commentResolver) Parts(ctx context.Context, obj *model.Comment) ([]*model.TextPart, error) {
	return batch.Get(obj.Batch, obj.View, "parts", func(comments []*comment.View) ([][]*model.TextPart, error) {
		return r.loadParts(ctx, lists.Map(comments, (*comment.View).Text))
	})
}

// Parent is the resolver for the parent field.
func (r *commentResolver) Parent(ctx context.Context, obj *model.Comment) (*model.Comment, error) {
	return batch.Get(obj.Batch, obj.View, "parent", func(comments []*comment.View) ([]*model.Comment, error) {
		parentIDs := lists.Map(comments, func(c *comment.View) ident.CommentID { return c.ParentID })
		parents, err := r.Comments.Load(ctx, readerOf(ctx), parentIDs)
		if err != nil {
			return nil, err
		}
		return convertNullable(ctx, parents, convertComments), nil
	})
}

// ReplyToUser is the resolver for the replyToUser field.
func (r *commentResolver) ReplyToUser(ctx context.Context, obj *model.Comment) (*model.User, error) {
	return batch.Get(obj.Batch, obj.View, "replyToUser", func(comments []*comment.View) ([]*model.User, error) {
		repliedToIDs := lists.Map(comments, func(c *comment.View) ident.CommentID { return c.ReplyToID })
		repliedTo, err := r.Comments.Load(ctx, readerOf(ctx), repliedToIDs)
		if err != nil {
			return nil, err
		}
		return convertNullable(ctx, lists.Map(repliedTo, authorOfComment), convertUsers), nil
	})
}

// Replies is the resolver for the replies field.
func (r *commentResolver) Replies(ctx context.Context, obj *model.Comment, first *int, after *string) (*model.CommentConnection, error) {
	req := pageRequest(first, after)
	key := newListKey("replies", req)
	return batch.Get(obj.Batch, obj.View, key, func(comments []*comment.View) ([]*model.CommentConnection, error) {
		pages, err := r.Comments.Replies(ctx, readerOf(ctx), comments, req)
		if err != nil {
			return nil, err
		}
		return commentConnections(ctx, pages), nil
	})
}

// CreateComment is the resolver for the createComment field.
func (r *mutationResolver) CreateComment(ctx context.Context, input model.CreateCommentInput) (*model.CommentPayload, error) {
	draft := comment.Draft{
		Blog:           ident.ParseBlog(input.BlogID),
		Content:        input.Content,
		IdempotencyKey: input.IdempotencyKey,
	}
	if input.ReplyToID != nil {
		draft.ReplyTo = new(ident.ParseComment(*input.ReplyToID))
	}
	view, err := r.Comments.Create(ctx, viewerOf(ctx), draft)
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.CommentPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	if view == nil { // This is a retry, and the comment that the first attempt made can no longer be seen.
		return &model.CommentPayload{}, nil
	}
	node := convertOne(ctx, view, convertComments)
	return &model.CommentPayload{Comment: node, Edge: &model.CommentEdge{Cursor: view.Cursor(), Node: node}}, nil
}

// UpdateComment is the resolver for the updateComment field.
func (r *mutationResolver) UpdateComment(ctx context.Context, input model.UpdateCommentInput) (*model.CommentPayload, error) {
	view, err := r.Comments.Update(ctx, viewerOf(ctx), ident.ParseComment(input.CommentID), input.Content)
	return commentPayload(ctx, view, err)
}

// DeleteComment is the resolver for the deleteComment field.
func (r *mutationResolver) DeleteComment(ctx context.Context, input model.DeleteCommentInput) (*model.DeleteCommentPayload, error) {
	deletion, err := r.Comments.Delete(ctx, viewerOf(ctx), ident.ParseComment(input.CommentID))
	return deleteCommentPayload(ctx, input.CommentID, deletion, err)
}

// LikeComment is the resolver for the likeComment field.
func (r *mutationResolver) LikeComment(ctx context.Context, input model.LikeCommentInput) (*model.CommentPayload, error) {
	view, err := r.Comments.SetLiked(ctx, viewerOf(ctx), ident.ParseComment(input.CommentID), true)
	return commentPayload(ctx, view, err)
}

// UnlikeComment is the resolver for the unlikeComment field.
func (r *mutationResolver) UnlikeComment(ctx context.Context, input model.UnlikeCommentInput) (*model.CommentPayload, error) {
	view, err := r.Comments.SetLiked(ctx, viewerOf(ctx), ident.ParseComment(input.CommentID), false)
	return commentPayload(ctx, view, err)
}

// ReportComment is the resolver for the reportComment field.
func (r *mutationResolver) ReportComment(ctx context.Context, input model.ReportCommentInput) (*model.CommentPayload, error) {
	view, err := r.Moderation.ReportComment(ctx, viewerOf(ctx), ident.ParseComment(input.CommentID), input.Reason)
	return commentPayload(ctx, view, err)
}

// TakeDownComment is the resolver for the takeDownComment field.
func (r *mutationResolver) TakeDownComment(ctx context.Context, input model.TakeDownCommentInput) (*model.CommentPayload, error) {
	id, verdict := ident.ParseComment(input.CommentID), moderation.Verdict{TakenDown: true, Reason: input.Reason}
	view, err := r.Moderation.SetCommentTakenDown(ctx, readerOf(ctx), id, verdict)
	return commentPayload(ctx, view, err)
}

// ApproveComment is the resolver for the approveComment field.
func (r *mutationResolver) ApproveComment(ctx context.Context, input model.ApproveCommentInput) (*model.CommentPayload, error) {
	id := ident.ParseComment(input.CommentID)
	view, err := r.Moderation.SetCommentTakenDown(ctx, readerOf(ctx), id, moderation.Verdict{})
	return commentPayload(ctx, view, err)
}

// Comment returns generated.CommentResolver implementation.
func (r *Resolver) Comment() generated.CommentResolver { return &commentResolver{r} }

type commentResolver struct{ *Resolver }
