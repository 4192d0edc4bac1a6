package graph

import (
	"context"
	"fanline/graph/batch"
	"fanline/graph/generated"
	"fanline/graph/model"
	"fanline/internal/domain"
)

// Node is the resolver for the node field.
func (r *eventSubjectResolver) Node(ctx context.Context, obj *model.EventSubject) (model.Node, error) {
	return batch.Get(obj.Batch, obj.NodeID, "node", func(ids []string) ([]model.Node, error) {
		return r.loadNodes(ctx, ids)
	})
}

// Events is the resolver for the events field.
func (r *queryResolver) Events(ctx context.Context, first *int, after *string, types []model.EventType) (*model.EventPage, error) {
	page, err := r.EventLog.Page(ctx, pageRequest(first, after), enumSet[domain.EventType](types))
	if err != nil {
		return nil, err
	}
	return eventPage(page), nil
}

// EventSubject returns generated.EventSubjectResolver implementation.
func (r *Resolver) EventSubject() generated.EventSubjectResolver { return &eventSubjectResolver{r} }

type eventSubjectResolver struct{ *Resolver }
