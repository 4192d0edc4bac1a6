package follow

import (
	"context"
	"slices"

	"fanline/ent"
	"fanline/internal/account"
	"fanline/internal/ident"
	"fanline/internal/paging"
)

var (
	followersLink = account.Link{Kind: "followers", Table: "follows", Index: "follows_followers_list", Owner: "followee_id", Member: "follower_id"}
	followingLink = account.Link{Kind: "following", Table: "follows", Index: "follows_following_list", Owner: "follower_id", Member: "followee_id"}
)

// Followers lists who follows a user, most recent first.
func (s *Service) Followers(ctx context.Context, u *ent.User, req paging.Request) (account.List, error) {
	list, err := s.Accounts.Linked(ctx, followersLink, int64(u.ID), req)
	list.Total = account.Counted(u.FollowerCount)
	return list, err
}

// Following lists whom a user follows, most recent first.
func (s *Service) Following(ctx context.Context, u *ent.User, req paging.Request) (account.List, error) {
	list, err := s.Accounts.Linked(ctx, followingLink, int64(u.ID), req)
	list.Total = account.Counted(u.FollowingCount)
	return list, err
}

// Mutuals lists the users who follow a user and are followed back.
func (s *Service) Mutuals(ctx context.Context, u *ent.User, req paging.Request) (account.List, error) {
	return s.overlap(ctx, "mutual", u, fansOf(u), req)
}

// Common lists the users whom both the viewer, who may be nil, and a user follow.
func (s *Service) Common(ctx context.Context, viewer, u *ent.User, req paging.Request) (account.List, error) {
	return s.overlap(ctx, "common", viewer, followsOf(u), req)
}

// Known lists the followers of a user whom the viewer, who may be nil, follows.
func (s *Service) Known(ctx context.Context, viewer, u *ent.User, req paging.Request) (account.List, error) {
	return s.overlap(ctx, "known", viewer, fansOf(u), req)
}

// overlap lists the members of a set whom follower follows, oldest account first.
func (s *Service) overlap(ctx context.Context, kind paging.Kind, follower *ent.User, other set, req paging.Request) (account.List, error) {
	size, after, err := req.Parse(kind, 1)
	if err != nil || follower == nil {
		return account.List{Total: account.Counted(0)}, err
	}
	ids, err := s.intersect(ctx, followsOf(follower), other)
	if err != nil {
		return account.List{}, err
	}
	total := len(ids)
	if after != nil {
		ids = slices.DeleteFunc(ids, func(id ident.UserID) bool { return int64(id) <= after[0] })
	}
	slices.Sort(ids)
	page, err := s.Accounts.PageOf(ctx, ids, req, size, func(id ident.UserID) string { return kind.Cursor(int64(id)) })
	return account.List{Page: page, Total: account.Counted(total)}, err
}
