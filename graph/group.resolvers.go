package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/generated"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/attach"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
	"fanline/internal/social/group"
	"slices"
)

// Groups is the resolver for the groups field.
func (r *blogResolver) Groups(ctx context.Context, obj *model.Blog) ([]*model.Group, error) {
	if len(obj.View.Groups) == 0 {
		return nil, nil
	}
	return batch.Get(obj.Batch, obj.View, "groups", func(blogs []*blog.View) ([][]*model.Group, error) {
		idsOfEach, err := r.Blogs.GroupIDs(ctx, readerOf(ctx), blogs)
		if err != nil {
			return nil, err
		}
		ids := lists.SortedDistinct(slices.Concat(idsOfEach...))
		rows, err := r.Resolver.Groups.ByIDs(ctx, ids)
		if err != nil {
			return nil, err
		}
		groups := convertGroups(ctx, lists.NonNil(rows))
		byID := lists.ByKey(groups, func(g *model.Group) ident.GroupID { return g.Row.ID })
		return lists.Map(idsOfEach, func(ids []ident.GroupID) []*model.Group {
			return lists.NonNil(lists.Map(ids, func(id ident.GroupID) *model.Group { return byID[id] }))
		}), nil
	})
}

// RequestCount is the resolver for the requestCount field.
func (r *groupResolver) RequestCount(ctx context.Context, obj *model.Group) (*int, error) {
	role, err := r.roleIn(ctx, obj, readerOf(ctx))
	if err != nil {
		return nil, err
	}
	if !visibility.ManagesGroup(readerOf(ctx), role) {
		return nil, nil
	}
	return &obj.Row.RequestCount, nil
}

// Members is the resolver for the members field.
func (r *groupResolver) Members(ctx context.Context, obj *model.Group, first *int, after *string, role *model.GroupRole) (*model.UserConnection, error) {
	req := pageRequest(first, after)
	key := newListKey("members", req)
	key.role = roleToList(role)
	return nestedUserList(ctx, obj.Batch, obj.Row, key, func(groups []*domain.Group) ([]account.List, error) {
		return r.Groups.Members(ctx, readerOf(ctx), groups, key.role, req)
	})
}

// Blogs is the resolver for the blogs field.
func (r *groupResolver) Blogs(ctx context.Context, obj *model.Group, first *int, after *string) (*model.BlogConnection, error) {
	req := pageRequest(first, after)
	key := newListKey("blogs", req)
	return batch.Get(obj.Batch, obj.Row, key, func(groups []*domain.Group) ([]*model.BlogConnection, error) {
		pages, err := r.Resolver.Blogs.InGroups(ctx, readerOf(ctx), lists.Map(groups, idOfGroup), req)
		if err != nil {
			return nil, err
		}
		return blogConnections(ctx, pages), nil
	})
}

// ViewerRole is the resolver for the viewerRole field.
func (r *groupResolver) ViewerRole(ctx context.Context, obj *model.Group) (*model.GroupRole, error) {
	role, err := r.roleIn(ctx, obj, viewerOf(ctx))
	if err != nil {
		return nil, err
	}
	if role == domain.NoRole {
		return nil, nil
	}
	return new(model.GroupRole(role)), nil
}

// CreateGroup is the resolver for the createGroup field.
func (r *mutationResolver) CreateGroup(ctx context.Context, input model.CreateGroupInput) (*model.GroupPayload, error) {
	edit := group.Edit{
		Name: &input.Name, Description: input.Description, IsPrivate: &input.IsPrivate,
		Avatar: attach.AvatarChange{AvatarURL: input.AvatarURL, AvatarUploadID: input.AvatarUploadID},
	}
	g, err := r.Groups.Create(ctx, viewerID(ctx), edit, input.IdempotencyKey)
	return groupPayload(ctx, g, err)
}

// UpdateGroup is the resolver for the updateGroup field.
func (r *mutationResolver) UpdateGroup(ctx context.Context, input model.UpdateGroupInput) (*model.GroupPayload, error) {
	g, err := r.Groups.Update(ctx, readerOf(ctx), ident.ParseGroup(input.GroupID), group.Edit{
		Name:        input.Name,
		Description: textChange(input.Description),
		Avatar:      attach.AvatarChange{AvatarURL: textChange(input.AvatarURL), AvatarUploadID: input.AvatarUploadID},
		IsPrivate:   input.IsPrivate,
	})
	return groupPayload(ctx, g, err)
}

// DeleteGroup is the resolver for the deleteGroup field.
func (r *mutationResolver) DeleteGroup(ctx context.Context, input model.DeleteGroupInput) (*model.DeletePayload, error) {
	err := r.Groups.Delete(ctx, readerOf(ctx), ident.ParseGroup(input.GroupID))
	if err != nil {
		return deletePayload(ctx, input.GroupID, nil, err)
	}
	viewer, err := r.currentViewer(ctx)
	return deletePayload(ctx, input.GroupID, viewer, err)
}

// JoinGroup is the resolver for the joinGroup field.
func (r *mutationResolver) JoinGroup(ctx context.Context, input model.JoinGroupInput) (*model.GroupPayload, error) {
	pair, err := r.Groups.Join(ctx, viewerID(ctx), ident.ParseGroup(input.GroupID))
	return rolePayload(ctx, pair, err)
}

// LeaveGroup is the resolver for the leaveGroup field.
func (r *mutationResolver) LeaveGroup(ctx context.Context, input model.LeaveGroupInput) (*model.GroupPayload, error) {
	pair, err := r.Groups.Leave(ctx, viewerID(ctx), ident.ParseGroup(input.GroupID))
	return rolePayload(ctx, pair, err)
}

// SetGroupRole is the resolver for the setGroupRole field.
func (r *mutationResolver) SetGroupRole(ctx context.Context, input model.SetGroupRoleInput) (*model.GroupPayload, error) {
	groupID, userID := ident.ParseGroup(input.GroupID), ident.ParseUser(input.UserID)
	pair, err := r.Groups.SetRole(ctx, readerOf(ctx), groupID, userID, roleToSet(input.Role))
	return rolePayload(ctx, pair, err)
}

// RemoveBlogFromGroup is the resolver for the removeBlogFromGroup field.
func (r *mutationResolver) RemoveBlogFromGroup(ctx context.Context, input model.RemoveBlogFromGroupInput) (*model.GroupPayload, error) {
	g, err := r.Groups.RemoveBlog(ctx, readerOf(ctx), ident.ParseGroup(input.GroupID), ident.ParseBlog(input.BlogID))
	return groupPayload(ctx, g, err)
}

// ReportGroup is the resolver for the reportGroup field.
func (r *mutationResolver) ReportGroup(ctx context.Context, input model.ReportGroupInput) (*model.GroupPayload, error) {
	g, err := r.Moderation.ReportGroup(ctx, viewerID(ctx), ident.ParseGroup(input.GroupID), input.Reason)
	return groupPayload(ctx, g, err)
}

// Group is the resolver for the group field.
func (r *queryResolver) Group(ctx context.Context, id *string, externalID *string) (*model.Group, error) {
	var (
		g   *domain.Group
		err error
	)
	switch {
	case id != nil && externalID == nil:
		g, err = r.Groups.ByID(ctx, ident.ParseGroup(*id))
	case id == nil && externalID != nil:
		g, err = r.Groups.ByExternalID(ctx, *externalID)
	default:
		return nil, fault.New(fault.BadUserInput, "group takes exactly one of id and externalId")
	}
	if err != nil {
		return nil, err
	}
	return convertOne(ctx, g, convertGroups), nil
}

// SearchGroups is the resolver for the searchGroups field.
func (r *queryResolver) SearchGroups(ctx context.Context, prefix string, first *int, after *string) (*model.GroupConnection, error) {
	page, err := r.Groups.Search(ctx, prefix, pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return groupConnection(ctx, page), nil
}

// JoinedGroups is the resolver for the joinedGroups field.
func (r *queryResolver) JoinedGroups(ctx context.Context, first *int, after *string, role *model.GroupRole) (*model.GroupConnection, error) {
	page, err := r.Groups.Joined(ctx, viewerID(ctx), roleToList(role), pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return groupConnection(ctx, page), nil
}

// Group returns generated.GroupResolver implementation.
func (r *Resolver) Group() generated.GroupResolver { return &groupResolver{r} }

type groupResolver struct{ *Resolver }
