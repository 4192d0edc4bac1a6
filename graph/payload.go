package graph

import (
	"context"
	"errors"

	"fanline/graph/engine"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
	"fanline/internal/social/choice"
	"fanline/internal/social/comment"
	"fanline/internal/social/follow"
	"fanline/internal/social/group"
)

// A mutation can fail in two ways. A refusal that a person can act on, such as a handle that is taken, goes into the
// payload's userErrors. Any other error becomes a GraphQL error. So each function here takes a use case's result
// together with its error.

// asUserErrors returns the userErrors for an error that belongs there. It returns nil for any other error, and for nil.
func asUserErrors(err error) []*model.UserError {
	refusal, ok := errors.AsType[*fault.Error](err)
	if !ok {
		return nil
	}
	code := model.UserErrorCode(refusal.Code)
	if !code.IsValid() {
		return nil
	}
	return []*model.UserError{{Code: code, Message: refusal.Message, Field: nilIfEmpty(&refusal.Field)}}
}

// sessionPayload also signs in the rest of the operation, so that the payload's user is the viewer.
func sessionPayload(ctx context.Context, login account.Login, err error) (*model.SessionPayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.SessionPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	engine.SignIn(ctx, login.Caller)
	return &model.SessionPayload{Token: &login.Token, User: convertUser(ctx, login.User)}, nil
}

func userPayload(ctx context.Context, u *domain.User, err error) (*model.UserPayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.UserPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	return &model.UserPayload{User: convertUser(ctx, u)}, nil
}

func blogPayload(ctx context.Context, view *blog.View, err error) (*model.BlogPayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.BlogPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	return &model.BlogPayload{Blog: convertBlog(ctx, view)}, nil
}

func commentPayload(ctx context.Context, view *comment.View, err error) (*model.CommentPayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.CommentPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	return &model.CommentPayload{Comment: convertOne(ctx, view, convertComments)}, nil
}

func groupPayload(ctx context.Context, g *domain.Group, err error) (*model.GroupPayload, error) {
	return rolePayload(ctx, group.Pair{Group: g}, err)
}

func rolePayload(ctx context.Context, pair group.Pair, err error) (*model.GroupPayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.GroupPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	g := convertOne(ctx, pair.Group, convertGroups)
	return &model.GroupPayload{Group: g, User: convertUser(ctx, pair.User)}, nil
}

func listPayload(ctx context.Context, own choice.OwnList, err error) (*model.UserListPayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.UserListPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	list := convertLists([]domain.UserList{own.List})[0]
	return &model.UserListPayload{List: list, Viewer: convertUser(ctx, own.Owner)}, nil
}

func deletePayload(ctx context.Context, id string, viewer *domain.User, err error) (*model.DeletePayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.DeletePayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	return &model.DeletePayload{DeletedID: &id, Viewer: convertUser(ctx, viewer)}, nil
}

func deleteCommentPayload(
	ctx context.Context, id string, deletion comment.Deletion, err error,
) (*model.DeleteCommentPayload, error) {
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.DeleteCommentPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	comments := convertToMap(ctx, []*comment.View{deletion.Placeholder, deletion.Parent}, convertComments)
	payload := &model.DeleteCommentPayload{
		Placeholder: comments[deletion.Placeholder],
		Parent:      comments[deletion.Parent],
		Blog:        convertBlog(ctx, deletion.Blog),
	}
	if deletion.Placeholder == nil { // A placeholder keeps the comment's id, so clients must not drop that id.
		payload.DeletedID = &id
	}
	return payload, nil
}

// relationChange is a use case that changes how the viewer relates to another user, such as Follow or Block.
type relationChange func(ctx context.Context, viewer, other ident.UserID) (follow.Pair, error)

// changeRelation applies a change between the viewer and the user with a global id, and returns its payload.
func changeRelation(ctx context.Context, userID string, change relationChange) (*model.RelationshipPayload, error) {
	pair, err := change(ctx, viewerID(ctx), ident.ParseUser(userID))
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.RelationshipPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	users := convertUsers(ctx, []*domain.User{pair.Viewer, pair.Other})
	return &model.RelationshipPayload{Viewer: users[0], User: users[1]}, nil
}
