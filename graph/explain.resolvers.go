package graph

import (
	"context"
	"fanline/graph/model"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/reason"
)

// ExplainFeed is the resolver for the explainFeed field.
func (r *queryResolver) ExplainFeed(ctx context.Context, userID string, blogID string, filter *model.FeedFilter) (*model.FeedExplanation, error) {
	if err := feedFilter(filter).Check(); err != nil {
		return nil, err
	}
	reader, err := r.Accounts.ByID(ctx, ident.ParseUser(userID))
	if err != nil || reader == nil {
		return nil, err
	}
	explanation, err := r.Feeds.Explain(ctx, reader, feedFilter(filter), ident.ParseBlog(blogID))
	if err != nil || explanation == nil {
		return nil, err
	}
	reasons := lists.Map(explanation.Reasons, func(d reason.Description) *model.FeedReason {
		return &model.FeedReason{Code: d.Code, IsAgainst: d.IsAgainst, Message: d.Message}
	})
	return &model.FeedExplanation{IsInFeed: explanation.IsInFeed, Reasons: reasons}, nil
}
