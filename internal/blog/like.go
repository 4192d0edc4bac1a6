package blog

import (
	"context"

	"fanline/ent"
	entblog "fanline/ent/blog"
	"fanline/ent/like"
	"fanline/internal/account"
	"fanline/internal/ident"
	"fanline/internal/paging"
)

// SetLiked makes the viewer like a blog, or not.
func (s *Service) SetLiked(ctx context.Context, viewer ident.UserID, id ident.BlogID, liked bool) (*View, error) {
	return s.change(ctx, viewer, id, func(tx *ent.Tx, v *View) (err error) {
		if v.Liked == liked {
			return nil
		}
		if v.Liked = liked; liked {
			v.LikeCount++
			err = tx.Like.Create().SetUserID(viewer).SetBlogID(id).SetCreatedAt(s.Now()).Exec(ctx)
		} else {
			v.LikeCount--
			_, err = tx.Like.Delete().Where(like.UserID(viewer), like.BlogID(id)).Exec(ctx)
		}
		if err != nil {
			return err
		}
		return tx.Blog.Update().Where(entblog.ID(id)).SetLikeCount(v.LikeCount).Exec(ctx)
	})
}

var likersLink = account.Link{Kind: "likers", Table: "likes", Index: "likes_likers_list", Owner: "blog_id", Member: "user_id"}

// Likers lists who likes a blog, most recent first.
func (s *Service) Likers(ctx context.Context, v *View, req paging.Request) (account.List, error) {
	list, err := s.Accounts.Linked(ctx, likersLink, int64(v.ID), req)
	list.Total = account.Counted(v.LikeCount)
	return list, err
}
