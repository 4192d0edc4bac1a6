package feed

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/lists"
)

// unlistedSource is the viewer's own blogs for nobody. No inbox holds them, so writing one makes no delivery.
type unlistedSource struct {
	*Service
	withoutInbox
	viewer *domain.User
}

func (s unlistedSource) pull(ctx context.Context, span domain.Span, n int) ([]domain.Entry, error) {
	outbox := domain.Outbox{OutboxID: domain.UnlistedOutbox.Of(s.viewer.ID), Newest: s.viewer.NewestBlogAt}
	return s.Cached.Merge(ctx, []domain.Outbox{outbox}, span, n)
}

func (s unlistedSource) brings(_ context.Context, blogs []domain.BlogHead) ([]bool, error) {
	return lists.Map(blogs, func(b domain.BlogHead) bool { return b.AuthorID == s.viewer.ID && b.IsUnlisted() }), nil
}
