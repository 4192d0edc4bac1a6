package graph

import (
	"context"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/social/moderation"
	"fanline/internal/storage/store"
)

// ReportBlog is the resolver for the reportBlog field.
func (r *mutationResolver) ReportBlog(ctx context.Context, input model.ReportBlogInput) (*model.BlogPayload, error) {
	view, err := r.Moderation.ReportBlog(ctx, viewerOf(ctx), ident.ParseBlog(input.BlogID), input.Reason)
	return blogPayload(ctx, view, err)
}

// TakeDownBlog is the resolver for the takeDownBlog field.
func (r *mutationResolver) TakeDownBlog(ctx context.Context, input model.TakeDownBlogInput) (*model.BlogPayload, error) {
	verdict := moderation.Verdict{TakenDown: true, Reason: input.Reason}
	view, err := r.Moderation.SetTakenDown(ctx, readerOf(ctx), ident.ParseBlog(input.BlogID), verdict)
	return blogPayload(ctx, view, err)
}

// ApproveBlog is the resolver for the approveBlog field.
func (r *mutationResolver) ApproveBlog(ctx context.Context, input model.ApproveBlogInput) (*model.BlogPayload, error) {
	view, err := r.Moderation.SetTakenDown(ctx, readerOf(ctx), ident.ParseBlog(input.BlogID), moderation.Verdict{})
	return blogPayload(ctx, view, err)
}

// ReportUser is the resolver for the reportUser field.
func (r *mutationResolver) ReportUser(ctx context.Context, input model.ReportUserInput) (*model.UserPayload, error) {
	u, err := r.Moderation.ReportUser(ctx, viewerID(ctx), ident.ParseUser(input.UserID), input.Reason)
	return userPayload(ctx, u, err)
}

// DismissReport is the resolver for the dismissReport field.
func (r *mutationResolver) DismissReport(ctx context.Context, input model.DismissReportInput) (*model.ReportPayload, error) {
	report, err := r.Moderation.Dismiss(ctx, readerOf(ctx), ident.ParseReport(input.ReportID))
	if userErrors := asUserErrors(err); userErrors != nil {
		return &model.ReportPayload{UserErrors: userErrors}, nil
	}
	if err != nil {
		return nil, err
	}
	return &model.ReportPayload{Report: convertOne(ctx, report, convertReports)}, nil
}

// SuspendUser is the resolver for the suspendUser field.
func (r *mutationResolver) SuspendUser(ctx context.Context, input model.SuspendUserInput) (*model.UserPayload, error) {
	u, err := r.Moderation.Suspend(ctx, readerOf(ctx), ident.ParseUser(input.UserID), input.Reason, input.EndsAt)
	return userPayload(ctx, u, err)
}

// UnsuspendUser is the resolver for the unsuspendUser field.
func (r *mutationResolver) UnsuspendUser(ctx context.Context, input model.UnsuspendUserInput) (*model.UserPayload, error) {
	u, err := r.Moderation.Unsuspend(ctx, readerOf(ctx), ident.ParseUser(input.UserID))
	return userPayload(ctx, u, err)
}

// ClearProfile is the resolver for the clearProfile field.
func (r *mutationResolver) ClearProfile(ctx context.Context, input model.ClearProfileInput) (*model.UserPayload, error) {
	u, err := r.Moderation.ClearProfile(ctx, readerOf(ctx), ident.ParseUser(input.UserID))
	return userPayload(ctx, u, err)
}

// Reports is the resolver for the reports field.
func (r *queryResolver) Reports(ctx context.Context, first *int, after *string, settled bool, kinds []model.ReportKind) (*model.ReportConnection, error) {
	query := store.ReportQuery{Resolved: settled, Kinds: enumSet[domain.ReportKind](kinds)}
	page, err := r.Moderation.Reports(ctx, readerOf(ctx), query, pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return reportConnection(ctx, page), nil
}

// SuspendedUsers is the resolver for the suspendedUsers field.
func (r *queryResolver) SuspendedUsers(ctx context.Context, first *int, after *string) (*model.UserConnection, error) {
	list, err := r.Moderation.Suspended(ctx, pageRequest(first, after))
	if err != nil {
		return nil, err
	}
	return userConnection(ctx, list), nil
}
