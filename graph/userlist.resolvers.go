package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/generated"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/social/account"
)

// CreateList is the resolver for the createList field.
func (r *mutationResolver) CreateList(ctx context.Context, input model.CreateListInput) (*model.UserListPayload, error) {
	own, err := r.Choices.CreateList(ctx, viewerID(ctx), input.Name)
	return listPayload(ctx, own, err)
}

// UpdateList is the resolver for the updateList field.
func (r *mutationResolver) UpdateList(ctx context.Context, input model.UpdateListInput) (*model.UserListPayload, error) {
	own, err := r.Choices.RenameList(ctx, viewerID(ctx), ident.ParseList(input.ListID), input.Name)
	return listPayload(ctx, own, err)
}

// DeleteList is the resolver for the deleteList field.
func (r *mutationResolver) DeleteList(ctx context.Context, input model.DeleteListInput) (*model.DeletePayload, error) {
	viewer, err := r.Choices.DeleteList(ctx, viewerID(ctx), ident.ParseList(input.ListID))
	return deletePayload(ctx, input.ListID, viewer, err)
}

// AddToList is the resolver for the addToList field.
func (r *mutationResolver) AddToList(ctx context.Context, input model.AddToListInput) (*model.UserListPayload, error) {
	own, err := r.Choices.AddToList(ctx, viewerID(ctx), ident.ParseList(input.ListID), ident.ParseUser(input.UserID))
	return listPayload(ctx, own, err)
}

// RemoveFromList is the resolver for the removeFromList field.
func (r *mutationResolver) RemoveFromList(ctx context.Context, input model.RemoveFromListInput) (*model.UserListPayload, error) {
	list, member := ident.ParseList(input.ListID), ident.ParseUser(input.UserID)
	own, err := r.Choices.RemoveFromList(ctx, viewerID(ctx), list, member)
	return listPayload(ctx, own, err)
}

// Lists is the resolver for the lists field.
func (r *userResolver) Lists(ctx context.Context, obj *model.User) ([]*model.UserList, error) {
	if !obj.IsViewer {
		return nil, nil
	}
	own, err := r.Choices.Lists(ctx, obj.Row.ID)
	if err != nil {
		return nil, err
	}
	return convertLists(own), nil
}

// ViewerLists is the resolver for the viewerLists field.
func (r *userResolver) ViewerLists(ctx context.Context, obj *model.User) ([]*model.UserList, error) {
	if viewerOf(ctx) == nil {
		return nil, nil
	}
	return batch.Get(obj.Batch, obj.Row, "viewerLists", func(users []*domain.User) ([][]*model.UserList, error) {
		listsOfEach, err := r.Choices.ListsWith(ctx, viewerID(ctx), lists.Map(users, idOfUser))
		if err != nil {
			return nil, err
		}
		return convertListsOfEach(listsOfEach), nil
	})
}

// MemberCount is the resolver for the memberCount field.
func (r *userListResolver) MemberCount(ctx context.Context, obj *model.UserList) (int, error) {
	return r.memberCount(ctx, obj.Batch, obj.Row)
}

// Members is the resolver for the members field.
func (r *userListResolver) Members(ctx context.Context, obj *model.UserList, first *int, after *string) (*model.UserConnection, error) {
	req := pageRequest(first, after)
	total := func(list domain.UserList) account.Total {
		return func(ctx context.Context) (int, error) { return r.memberCount(ctx, obj.Batch, list) }
	}
	load := func(own []domain.UserList) ([]account.List, error) { return r.Choices.Members(ctx, own, req, total) }
	return nestedUserList(ctx, obj.Batch, obj.Row, newListKey("members", req), load)
}

// UserList returns generated.UserListResolver implementation.
func (r *Resolver) UserList() generated.UserListResolver { return &userListResolver{r} }

type userListResolver struct{ *Resolver }
