package graph

import (
	"context"
	"fanline/graph/model"
)

// MuteWord is the resolver for the muteWord field.
func (r *mutationResolver) MuteWord(ctx context.Context, input model.MuteWordInput) (*model.UserPayload, error) {
	viewer, err := r.Choices.MuteWord(ctx, viewerID(ctx), input.Word)
	return userPayload(ctx, viewer, err)
}

// UnmuteWord is the resolver for the unmuteWord field.
func (r *mutationResolver) UnmuteWord(ctx context.Context, input model.UnmuteWordInput) (*model.UserPayload, error) {
	viewer, err := r.Choices.UnmuteWord(ctx, viewerID(ctx), input.Word)
	return userPayload(ctx, viewer, err)
}

// MutedWords is the resolver for the mutedWords field.
func (r *userResolver) MutedWords(ctx context.Context, obj *model.User) ([]string, error) {
	if !obj.IsViewer {
		return nil, nil
	}
	return r.Choices.MutedWords(ctx, obj.Row.ID)
}
