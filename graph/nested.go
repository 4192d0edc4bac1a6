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
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
)

// listKey is the key for batch.Get of a nested list. It holds every argument, since aliases of one field can differ
// in any of them.
type listKey struct {
	field    string
	first    int
	hasFirst bool
	after    string

	// Only some lists have these arguments.
	order          model.ListOrder
	includeReposts bool
	role           domain.GroupRole
	reaction       string
	hasReaction    bool
}

func newListKey(field string, req paging.Request) listKey {
	key := listKey{field: field, after: req.After}
	if req.First != nil {
		key.first = *req.First
		key.hasFirst = true
	}
	return key
}

// nestedUserList returns one member's page of a list of users, such as a user's followers or a blog's likers.
// load returns that page for every member of the batch.
func nestedUserList[ID comparable, T any](
	ctx context.Context, together *batch.Batch[ID, T], member T, key listKey, load func([]T) ([]account.List, error),
) (*model.UserConnection, error) {
	return batch.Get(together, member, key, func(members []T) ([]*model.UserConnection, error) {
		pages, err := load(members)
		if err != nil {
			return nil, err
		}
		return userConnections(ctx, pages), nil
	})
}

// hasRelation reports whether the viewer has a relation to a user, such as following or muting them.
func (r *Resolver) hasRelation(ctx context.Context, u *model.User, relation domain.Relations) (bool, error) {
	if u.IsViewer || viewerOf(ctx) == nil {
		return false, nil
	}
	return batch.Get(u.Batch, u.Row, relation, func(users []*domain.User) ([]bool, error) {
		ids := lists.Map(users, idOfUser)
		related, err := r.Follows.RelatedAmong(ctx, viewerOf(ctx), relation, ids)
		if err != nil {
			return nil, err
		}
		slices.Sort(related)
		isRelated := func(id ident.UserID) bool {
			_, found := slices.BinarySearch(related, id)
			return found
		}
		return lists.Map(ids, isRelated), nil
	})
}

// hasBlogRelation reports whether the viewer has a relation to a blog, such as having bookmarked it.
func (r *Resolver) hasBlogRelation(ctx context.Context, b *model.Blog, relation domain.Relations) (bool, error) {
	return batch.Get(b.Batch, b.View, relation, func(blogs []*blog.View) ([]bool, error) {
		return r.Blogs.HasRelation(ctx, viewerOf(ctx), relation, blogs)
	})
}

// blogPermissions returns what the viewer may do with a blog.
func (r *Resolver) blogPermissions(ctx context.Context, b *model.Blog) (blog.Permissions, error) {
	return batch.Get(b.Batch, b.View, "permissions", func(blogs []*blog.View) ([]blog.Permissions, error) {
		return r.Blogs.Permissions(ctx, viewerOf(ctx), blogs)
	})
}

// memberCount returns how many members one list of a batch has.
func (r *Resolver) memberCount(ctx context.Context, together *model.UserListBatch, list domain.UserList) (int, error) {
	return batch.Get(together, list, "memberCount", func(own []domain.UserList) ([]int, error) {
		return r.Choices.MemberCounts(ctx, own)
	})
}

// roleIn returns the role in a group of a user, who may be nil.
func (r *Resolver) roleIn(ctx context.Context, g *model.Group, user *domain.User) (domain.GroupRole, error) {
	return batch.Get(g.Batch, g.Row, user.IDOrZero(), func(groups []*domain.Group) ([]domain.GroupRole, error) {
		return r.Groups.Roles(ctx, user, lists.Map(groups, idOfGroup))
	})
}
