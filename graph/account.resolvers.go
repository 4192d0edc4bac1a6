package graph

import (
	"context"
	"fanline/graph/engine"
	"fanline/graph/generated"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/attach"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/social/account"
)

// SignUp is the resolver for the signUp field.
func (r *mutationResolver) SignUp(ctx context.Context, input model.SignUpInput) (*model.SessionPayload, error) {
	login, err := r.Accounts.SignUp(ctx, engine.Caller(ctx), input.Handle, input.Password, input.DisplayName)
	return sessionPayload(ctx, login, err)
}

// LogIn is the resolver for the logIn field.
func (r *mutationResolver) LogIn(ctx context.Context, input model.LogInInput) (*model.SessionPayload, error) {
	login, err := r.Accounts.LogIn(ctx, input.Handle, input.Password)
	return sessionPayload(ctx, login, err)
}

// LogOut is the resolver for the logOut field.
func (r *mutationResolver) LogOut(ctx context.Context) (*model.LogOutPayload, error) {
	err := r.Accounts.LogOut(ctx, engine.Caller(ctx))
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.LogOutPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	return &model.LogOutPayload{}, nil
}

// ChangePassword is the resolver for the changePassword field.
func (r *mutationResolver) ChangePassword(ctx context.Context, input model.ChangePasswordInput) (*model.UserPayload, error) {
	u, err := r.Accounts.ChangePassword(ctx, engine.Caller(ctx), input.CurrentPassword, input.NewPassword)
	return userPayload(ctx, u, err)
}

// ResetPassword is the resolver for the resetPassword field.
func (r *mutationResolver) ResetPassword(ctx context.Context, input model.ResetPasswordInput) (*model.UserPayload, error) {
	u, err := r.Accounts.ResetPassword(ctx, ident.ParseUser(input.UserID), input.NewPassword)
	return userPayload(ctx, u, err)
}

// UpdateProfile is the resolver for the updateProfile field.
func (r *mutationResolver) UpdateProfile(ctx context.Context, input model.UpdateProfileInput) (*model.UserPayload, error) {
	u, err := r.Accounts.UpdateProfile(ctx, viewerID(ctx), account.ProfileChange{
		Handle:      input.Handle,
		DisplayName: input.DisplayName,
		Avatar:      attach.AvatarChange{AvatarURL: textChange(input.AvatarURL), AvatarUploadID: input.AvatarUploadID},
		Bio:         textChange(input.Bio),
		IsPrivate:   input.IsPrivate,
		ByService:   engine.Caller(ctx).Service,
	})
	return userPayload(ctx, u, err)
}

// DeleteAccount is the resolver for the deleteAccount field.
func (r *mutationResolver) DeleteAccount(ctx context.Context, input model.DeleteAccountInput) (*model.DeletePayload, error) {
	err := r.Accounts.Delete(ctx, engine.Caller(ctx), orEmpty(input.Password))
	return deletePayload(ctx, viewerID(ctx).Global(), nil, err)
}

// Viewer is the resolver for the viewer field.
func (r *queryResolver) Viewer(ctx context.Context) (*model.User, error) {
	return convertUser(ctx, viewerOf(ctx)), nil
}

// User is the resolver for the user field.
func (r *queryResolver) User(ctx context.Context, id *string, handle *string, externalID *string) (*model.User, error) {
	var (
		u   *domain.User
		err error
	)
	switch {
	case id != nil && handle == nil && externalID == nil:
		u, err = r.Accounts.ByID(ctx, ident.ParseUser(*id))
	case id == nil && handle != nil && externalID == nil:
		u, err = r.Accounts.ByHandle(ctx, *handle)
	case id == nil && handle == nil && externalID != nil:
		u, err = r.Accounts.ByExternalID(ctx, engine.Caller(ctx), *externalID)
	default:
		return nil, fault.New(fault.BadUserInput, "user takes exactly one of id, handle and externalId")
	}
	if err != nil {
		return nil, err
	}
	return convertUser(ctx, u), nil
}

// UsersByExternalID is the resolver for the usersByExternalId field.
func (r *queryResolver) UsersByExternalID(ctx context.Context, externalIds []string) ([]*model.User, error) {
	if err := checkIDCount("usersByExternalId", externalIds); err != nil {
		return nil, err
	}
	users, err := r.Accounts.ByExternalIDs(ctx, engine.Caller(ctx), externalIds)
	if err != nil {
		return nil, err
	}
	return convertNullable(ctx, users, convertUsers), nil
}

// SearchUsers is the resolver for the searchUsers field.
func (r *queryResolver) SearchUsers(ctx context.Context, prefix string, first *int, after *string, includeNames bool) (*model.UserConnection, error) {
	list, err := r.Accounts.Search(ctx, viewerOf(ctx), prefix, includeNames, pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return userConnection(ctx, list), nil
}

// TotalCount is the resolver for the totalCount field.
func (r *userConnectionResolver) TotalCount(ctx context.Context, obj *model.UserConnection) (int, error) {
	return obj.Total(ctx)
}

// Mutation returns generated.MutationResolver implementation.
func (r *Resolver) Mutation() generated.MutationResolver { return &mutationResolver{r} }

// User returns generated.UserResolver implementation.
func (r *Resolver) User() generated.UserResolver { return &userResolver{r} }

// UserConnection returns generated.UserConnectionResolver implementation.
func (r *Resolver) UserConnection() generated.UserConnectionResolver {
	return &userConnectionResolver{r}
}

type (
	mutationResolver       struct{ *Resolver }
	userResolver           struct{ *Resolver }
	userConnectionResolver struct{ *Resolver }
)
