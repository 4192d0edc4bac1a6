package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/social/blog"
)

// PinBlog is the resolver for the pinBlog field.
func (r *mutationResolver) PinBlog(ctx context.Context, input model.PinBlogInput) (*model.BlogPayload, error) {
	view, err := r.Blogs.SetPinned(ctx, viewerID(ctx), ident.ParseBlog(input.BlogID), true)
	return blogPayload(ctx, view, err)
}

// UnpinBlog is the resolver for the unpinBlog field.
func (r *mutationResolver) UnpinBlog(ctx context.Context, input model.UnpinBlogInput) (*model.BlogPayload, error) {
	view, err := r.Blogs.SetPinned(ctx, viewerID(ctx), ident.ParseBlog(input.BlogID), false)
	return blogPayload(ctx, view, err)
}

// PinnedBlogs is the resolver for the pinnedBlogs field.
func (r *userResolver) PinnedBlogs(ctx context.Context, obj *model.User) ([]*model.Blog, error) {
	return batch.Get(obj.Batch, obj.Row, "pinnedBlogs", func(authors []*domain.User) ([][]*model.Blog, error) {
		pinned, err := r.Resolver.Blogs.Pinned(ctx, readerOf(ctx), authors)
		if err != nil {
			return nil, err
		}
		themselves := func(views []*blog.View) []*blog.View { return views }
		converted := func(_ []*blog.View, blogs []*model.Blog) []*model.Blog { return blogs }
		return convertChildren(ctx, pinned, themselves, convertBlogs, converted), nil
	})
}
