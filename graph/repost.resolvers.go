package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
)

// QuoteOf is the resolver for the quoteOf field.
func (r *blogResolver) QuoteOf(ctx context.Context, obj *model.Blog) (*model.Blog, error) {
	if !obj.IsQuote {
		return nil, nil
	}
	return batch.Get(obj.Batch, obj.View, "quoteOf", func(blogs []*blog.View) ([]*model.Blog, error) {
		quotedIDs := lists.Map(blogs, func(v *blog.View) ident.BlogID { return v.QuoteOf })
		quoted, err := r.Blogs.Load(ctx, readerOf(ctx), visibility.Readable, quotedIDs)
		if err != nil {
			return nil, err
		}
		return convertNullable(ctx, quoted, convertBlogs), nil
	})
}

// Reposters is the resolver for the reposters field.
func (r *blogResolver) Reposters(ctx context.Context, obj *model.Blog, first *int, after *string) (*model.UserConnection, error) {
	req := pageRequest(first, after)
	key := newListKey("reposters", req)
	return nestedUserList(ctx, obj.Batch, obj.View, key, func(blogs []*blog.View) ([]account.List, error) {
		return r.Blogs.Reposters(ctx, readerOf(ctx), blogs, req)
	})
}

// ViewerHasReposted is the resolver for the viewerHasReposted field.
func (r *blogResolver) ViewerHasReposted(ctx context.Context, obj *model.Blog) (bool, error) {
	return r.hasBlogRelation(ctx, obj, domain.Reposts)
}

// RepostBlog is the resolver for the repostBlog field.
func (r *mutationResolver) RepostBlog(ctx context.Context, input model.RepostBlogInput) (*model.RepostPayload, error) {
	view, err := r.Blogs.Repost(ctx, viewerID(ctx), ident.ParseBlog(input.BlogID))
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.RepostPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	repost := convertBlog(ctx, view)
	return &model.RepostPayload{Blog: repost.RepostOf, Repost: repost}, nil
}

// UnrepostBlog is the resolver for the unrepostBlog field.
func (r *mutationResolver) UnrepostBlog(ctx context.Context, input model.UnrepostBlogInput) (*model.UnrepostPayload, error) {
	original, deletedID, err := r.Blogs.Unrepost(ctx, viewerID(ctx), ident.ParseBlog(input.BlogID))
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.UnrepostPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	payload := &model.UnrepostPayload{Blog: convertBlog(ctx, original)}
	if deletedID != 0 {
		payload.DeletedID = new(deletedID.Global())
	}
	return payload, nil
}
