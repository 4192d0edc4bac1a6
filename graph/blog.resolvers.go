package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/engine"
	"fanline/graph/generated"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
)

// Likers is the resolver for the likers field.
func (r *blogResolver) Likers(ctx context.Context, obj *model.Blog, first *int, after *string, order model.ListOrder, reaction *string) (*model.UserConnection, error) {
	req := pageRequest(first, after)
	key := newListKey("likers", req)
	key.order, key.reaction, key.hasReaction = order, orEmpty(reaction), reaction != nil
	return nestedUserList(ctx, obj.Batch, obj.View, key, func(blogs []*blog.View) ([]account.List, error) {
		return r.Blogs.Likers(ctx, blogs, reaction, order == model.ListOrderOldestFirst, req)
	})
}

// FeedEdge is the resolver for the feedEdge field.
func (r *createBlogPayloadResolver) FeedEdge(ctx context.Context, obj *model.CreateBlogPayload) (*model.FeedEdge, error) {
	if obj.Blog == nil {
		return nil, nil
	}
	edge, err := r.Feeds.EdgeOf(ctx, obj.Blog.View)
	if err != nil {
		return nil, err
	}
	return &model.FeedEdge{Cursor: edge.Cursor(), Node: obj.Blog}, nil
}

// CreateBlog is the resolver for the createBlog field.
func (r *mutationResolver) CreateBlog(ctx context.Context, input model.CreateBlogInput) (*model.CreateBlogPayload, error) {
	post := blog.Post{
		IdempotencyKey: input.IdempotencyKey,
		Attachments:    attachments(input.Media, input.ImageUrls),
		Sharing:        sharingChange(input.Audience, input.WhoCanComment, input.GroupIds),
		Draft: domain.Draft{
			Title:    domain.NilIfEmpty(orEmpty(input.Title)),
			Content:  input.Content,
			Metadata: orEmpty(input.Metadata),
			Tags:     input.Tags,
		},
	}
	if poll := input.Poll; poll != nil {
		post.Poll = &domain.Poll{Options: poll.Options, EndsAt: poll.EndsAt, AllowsMultiple: poll.AllowsMultiple}
	}
	if input.QuoteOfID != nil {
		post.QuoteOf = new(ident.ParseBlog(*input.QuoteOfID))
	}
	view, err := r.Blogs.Create(ctx, viewerID(ctx), post)
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.CreateBlogPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	return &model.CreateBlogPayload{Blog: convertBlog(ctx, view)}, nil
}

// UpdateBlog is the resolver for the updateBlog field.
func (r *mutationResolver) UpdateBlog(ctx context.Context, input model.UpdateBlogInput) (*model.BlogPayload, error) {
	view, err := r.Blogs.Update(ctx, viewerID(ctx), ident.ParseBlog(input.BlogID), blog.Edit{
		Text: domain.DraftChange{
			Title:    textChange(input.Title),
			Content:  input.Content,
			Metadata: textChange(input.Metadata),
			Tags:     input.Tags,
		},
		Attachments: attachments(input.Media, input.ImageUrls),
		Sharing:     sharingChange(input.Audience, input.WhoCanComment, input.GroupIds),
	})
	return blogPayload(ctx, view, err)
}

// DeleteBlog is the resolver for the deleteBlog field.
func (r *mutationResolver) DeleteBlog(ctx context.Context, input model.DeleteBlogInput) (*model.DeletePayload, error) {
	viewer, err := r.Blogs.Delete(ctx, viewerID(ctx), ident.ParseBlog(input.BlogID))
	return deletePayload(ctx, input.BlogID, viewer, err)
}

// LikeBlog is the resolver for the likeBlog field.
func (r *mutationResolver) LikeBlog(ctx context.Context, input model.LikeBlogInput) (*model.BlogPayload, error) {
	view, err := r.Blogs.Like(ctx, viewerID(ctx), ident.ParseBlog(input.BlogID), input.Reaction)
	return blogPayload(ctx, view, err)
}

// UnlikeBlog is the resolver for the unlikeBlog field.
func (r *mutationResolver) UnlikeBlog(ctx context.Context, input model.UnlikeBlogInput) (*model.BlogPayload, error) {
	view, err := r.Blogs.Unlike(ctx, viewerID(ctx), ident.ParseBlog(input.BlogID))
	return blogPayload(ctx, view, err)
}

// Blog is the resolver for the blog field.
func (r *queryResolver) Blog(ctx context.Context, id string) (*model.Blog, error) {
	view, err := r.Blogs.Get(ctx, viewerOf(ctx), visibility.Readable, ident.ParseBlog(id))
	if err != nil {
		return nil, err
	}
	return convertBlog(ctx, view), nil
}

// BlogsByExternalID is the resolver for the blogsByExternalId field.
func (r *queryResolver) BlogsByExternalID(ctx context.Context, externalIds []string, includeUnreadable bool) ([]*model.Blog, error) {
	if err := checkIDCount("blogsByExternalId", externalIds); err != nil {
		return nil, err
	}
	if includeUnreadable {
		if err := engine.BecomeBackend(ctx, "includeUnreadable"); err != nil {
			return nil, err
		}
	}
	views, err := r.Blogs.ByExternalIDs(ctx, readerOf(ctx), externalIds)
	if err != nil {
		return nil, err
	}
	return convertNullable(ctx, views, convertBlogs), nil
}

// TaggedBlogs is the resolver for the taggedBlogs field.
func (r *queryResolver) TaggedBlogs(ctx context.Context, tag string, first *int, after *string) (*model.BlogConnection, error) {
	page, err := r.Blogs.Tagged(ctx, viewerOf(ctx), tag, pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return blogConnection(ctx, page), nil
}

// LikedBlogs is the resolver for the likedBlogs field.
func (r *queryResolver) LikedBlogs(ctx context.Context, first *int, after *string) (*model.BlogConnection, error) {
	page, err := r.Blogs.Own(ctx, viewerOf(ctx), blog.Liked, pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return blogConnection(ctx, page), nil
}

// Blogs is the resolver for the blogs field.
func (r *userResolver) Blogs(ctx context.Context, obj *model.User, first *int, after *string, includeReposts bool) (*model.BlogConnection, error) {
	req := pageRequest(first, after)
	key := newListKey("blogs", req)
	key.includeReposts = includeReposts
	return batch.Get(obj.Batch, obj.Row, key, func(authors []*domain.User) ([]*model.BlogConnection, error) {
		pages, err := r.Resolver.Blogs.ByAuthors(ctx, readerOf(ctx), authors, includeReposts, req)
		if err != nil {
			return nil, err
		}
		return blogConnections(ctx, pages), nil
	})
}

// Blog returns generated.BlogResolver implementation.
func (r *Resolver) Blog() generated.BlogResolver { return &blogResolver{r} }

// CreateBlogPayload returns generated.CreateBlogPayloadResolver implementation.
func (r *Resolver) CreateBlogPayload() generated.CreateBlogPayloadResolver {
	return &createBlogPayloadResolver{r}
}

type (
	blogResolver              struct{ *Resolver }
	createBlogPayloadResolver struct{ *Resolver }
)
