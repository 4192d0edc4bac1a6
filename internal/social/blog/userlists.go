package blog

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/visibility"
	"fanline/internal/limits/budget"
	"fanline/internal/social/account"
	"fanline/internal/storage/store"
)

// The cursor kinds of a blog's lists of users.
const (
	likersCursor      paging.Kind = "likers"
	firstLikersCursor paging.Kind = "first-likers"
	repostersCursor   paging.Kind = "reposters"
)

// Likers returns the requested page of each blog's likers, ordered by the time of the like.
// If a name is given, it lists only those who gave that reaction.
func (s *Service) Likers(
	ctx context.Context, blogs []*View, name *string, oldestFirst bool, req paging.Request,
) ([]account.List, error) {
	kind, list := likersCursor, store.LikersList
	if name != nil {
		list = store.LikersWith(domain.ReactionNamed(*name))
	}
	if oldestFirst {
		kind, list = firstLikersCursor, list.OldestFirst()
	}
	owners := lists.Map(blogs, func(v *View) account.Owner {
		if name == nil {
			return account.Owner{ID: int64(v.ID), Total: account.Counted(v.LikeCount)}
		}
		for _, given := range v.ReactionCounts() {
			if given.Name == *name {
				return account.Owner{ID: int64(v.ID), Total: account.Counted(given.Count)}
			}
		}
		return account.Owner{Total: account.Counted(0)} // No like has the blog zero.
	})
	return s.Accounts.Linked(ctx, kind, list, req, owners...)
}

// Reposters returns the requested page of each blog's reposters, most recent repost first.
// It leaves out the users whose reposts the viewer may not read.
func (s *Service) Reposters(
	ctx context.Context, viewer *domain.User, blogs []*View, req paging.Request,
) ([]account.List, error) {
	source := paging.Source[domain.User]{
		Kind: repostersCursor,
		Find: func(queries []paging.Query, n int) ([][]paging.Candidate, error) {
			return s.Store.ListCandidates(ctx, store.RepostersList, queries, n)
		},
		Load: func(ids []int64) ([]*domain.User, error) {
			users, err := s.readableAuthors(ctx, viewer, s.Cached.Users, lists.As[ident.UserID](ids))
			if err != nil {
				return nil, err
			}
			if err := account.Charge(ctx, users); err != nil {
				return nil, err
			}
			return users, nil
		},
		Judge: func(ids []int64) ([]bool, error) {
			heads, err := s.readableAuthors(ctx, viewer, s.Cached.UserHeads, lists.As[ident.UserID](ids))
			if err != nil {
				return nil, err
			}
			return lists.AreSet(heads), nil
		},
		PassOver: budget.PassOverFunc(ctx),
	}
	owners, err := s.ownersOfReposters(ctx, viewer, blogs)
	if err != nil {
		return nil, err
	}
	pages, err := source.Pages(req, owners...)
	if err != nil {
		return nil, err
	}
	reposters := make([]account.List, len(blogs))
	for i, blog := range blogs {
		reposters[i] = account.List{Page: pages[i], Total: account.Counted(blog.RepostCount)}
		if owners[i] == 0 {
			reposters[i].Total = account.Counted(0)
		}
	}
	return reposters, nil
}

// ownersOfReposters returns each blog's id, or zero, which has no reposters, for a blog that the viewer may read only
// through a group. They may read none of its reposts.
func (s *Service) ownersOfReposters(ctx context.Context, viewer *domain.User, blogs []*View) ([]int64, error) {
	var inGroups []ident.BlogID
	for _, blog := range blogs {
		if len(blog.Groups) > 0 {
			inGroups = append(inGroups, blog.ID)
		}
	}
	admitted, err := s.Heads(ctx, viewer, visibility.OnProfile, inGroups)
	if err != nil {
		return nil, err
	}
	return lists.Map(blogs, func(v *View) int64 {
		if len(v.Groups) > 0 && !slices.ContainsFunc(admitted, func(h domain.BlogHead) bool { return h.ID == v.ID }) {
			return 0
		}
		return int64(v.ID)
	}), nil
}

// readableAuthors returns the user for each id, or nil where the viewer may not read that user's blogs.
func (s *Service) readableAuthors(
	ctx context.Context, viewer *domain.User, read account.ReadFunc, ids []ident.UserID,
) ([]*domain.User, error) {
	users, err := read(ctx, ids)
	if err != nil {
		return nil, err
	}
	users = lists.NonNil(users)
	mayRead, err := s.MayRead(ctx, viewer, users)
	if err != nil {
		return nil, err
	}
	readable := lists.Where(users, mayRead)
	return lists.Align(ids, readable, func(u *domain.User) ident.UserID { return u.ID }), nil
}
