package outbox

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/store"
)

// List is the outboxes of one reader's feed. Loading them costs a row for each followee, so one
// read of a feed shares a List among its steps, and the first step that needs the outboxes loads them.
type List struct {
	Cached      store.CacheableReads
	Reader      ident.UserID
	WithReposts bool

	outboxes []domain.Outbox // nil until they are loaded
}

// Get returns the outboxes. The caller must not modify the slice.
func (l *List) Get(ctx context.Context) ([]domain.Outbox, error) {
	if l.outboxes != nil {
		return l.outboxes, nil
	}
	outboxes, err := l.Cached.Outboxes(ctx, l.Reader, l.WithReposts)
	if err != nil {
		return nil, err
	}
	l.outboxes = outboxes
	return outboxes, nil
}

// Reset makes the next Get load the outboxes again.
func (l *List) Reset() { l.outboxes = nil }

// OfKind returns, in a new slice, either the outboxes of reposts or those of blogs.
func OfKind(outboxes []domain.Outbox, reposts bool) []domain.Outbox {
	return slices.DeleteFunc(slices.Clone(outboxes), func(o domain.Outbox) bool {
		return (o.Kind == domain.RepostOutbox) != reposts
	})
}
