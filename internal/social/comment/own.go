package comment

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/visibility"
	"fanline/internal/limits/budget"
	"fanline/internal/social/blog"
)

const ownCursor paging.Kind = "own-comments"

// Own is a comment as its author always gets it, whether or not it is shown in its thread.
type Own struct {
	*domain.Comment
	// Blog is nil if they may no longer read it.
	Blog *blog.View
}

// OwnPage returns a page of the viewer's comments, newest first. A comment goes only when it or its blog is deleted.
func (s *Service) OwnPage(ctx context.Context, viewer *domain.User, req paging.Request) (paging.Page[*Own], error) {
	source := paging.Source[Own]{
		Kind: ownCursor,
		Find: func(queries []paging.Query, n int) ([][]paging.Candidate, error) {
			return s.Store.CommentsBy(ctx, queries, n)
		},
		Load:     func(ids []int64) ([]*Own, error) { return s.loadOwn(ctx, viewer, lists.As[ident.CommentID](ids)) },
		Judge:    func(ids []int64) ([]bool, error) { return s.exist(ctx, lists.As[ident.CommentID](ids)) },
		PassOver: budget.PassOverFunc(ctx),
	}
	return source.Page(req, int64(viewer.ID))
}

// exist reports for each comment whether neither it nor its blog has been deleted.
func (s *Service) exist(ctx context.Context, ids []ident.CommentID) ([]bool, error) {
	heads, err := s.Cached.CommentHeads(ctx, ids)
	if err != nil {
		return nil, err
	}
	blogIDs, authorIDs := make([]ident.BlogID, len(ids)), make([]ident.UserID, len(ids))
	for i, head := range heads {
		if head != nil && !head.Deleted {
			blogIDs[i], authorIDs[i] = head.BlogID, head.BlogAuthorID
		}
	}
	blogs, err := s.Cached.BlogHeads(ctx, blogIDs)
	if err != nil {
		return nil, err
	}
	authors, err := s.Cached.UserHeads(ctx, authorIDs)
	if err != nil {
		return nil, err
	}
	exist := make([]bool, len(ids))
	for i := range ids {
		exist[i] = blogs[i] != nil && visibility.Visible(authors[i])
	}
	return exist, nil
}

func (s *Service) loadOwn(ctx context.Context, viewer *domain.User, ids []ident.CommentID) ([]*Own, error) {
	exist, err := s.exist(ctx, ids)
	if err != nil {
		return nil, err
	}
	comments, err := s.Cached.Comments(ctx, lists.Where(ids, exist))
	if err != nil {
		return nil, err
	}
	comments = lists.NonNil(comments)
	blogIDs := lists.SortedDistinct(lists.Map(comments, func(c *domain.Comment) ident.BlogID { return c.BlogID }))
	readable, err := s.Blogs.Load(ctx, viewer, visibility.Readable, blogIDs)
	if err != nil {
		return nil, err
	}
	var own []*Own
	blogs, bytes := blogsByID(lists.NonNil(readable)), 0
	for _, c := range comments {
		own = append(own, &Own{Comment: c, Blog: blogs[c.BlogID]})
		bytes += budget.RowBytes + len(c.Content) + len(c.TakeDownReason)
	}
	return lists.Align(ids, own, func(c *Own) ident.CommentID { return c.ID }), budget.Charge(ctx, bytes)
}
