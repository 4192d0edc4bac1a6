package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"fanline/graph/model"
	"fanline/internal/live"
)

// pump feeds a subscription's events to gqlgen. Each is shaped afresh, so nothing
// that was loaded for one event is used for the next.
func pump(ctx context.Context, subscription *live.Subscription, edges chan<- *model.FeedEdge) {
	defer close(edges)
	op := operationOf(ctx)
	for {
		event, err := subscription.Next()
		if err != nil {
			op.streamErr.Store(&err)
			return
		}
		op.caller.Store(&event.Caller)
		select {
		case edges <- &model.FeedEdge{Cursor: event.Edge.Cursor(), Node: shapeBlog(ctx, event.Edge.Blog)}:
		case <-ctx.Done():
			return
		}
	}
}

// withEnding makes a stream that failed say why, in a last response that has no data.
func (e *Engine) withEnding(op *operation, events graphql.ResponseHandler) graphql.ResponseHandler {
	ended := false
	return func(ctx context.Context) *graphql.Response {
		if ended {
			return nil
		}
		if response := events(ctx); response != nil {
			return response
		}
		ended = true
		if err := op.streamErr.Load(); err != nil && ctx.Err() == nil {
			return &graphql.Response{Errors: gqlerror.List{Refusal(e.Explain(ctx, *err))}}
		}
		return nil
	}
}
