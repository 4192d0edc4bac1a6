package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"fanline/graph"
	"fanline/internal/fault"
)

// prepared is an operation that is ready to run, or the answer that refuses it.
type prepared struct {
	operation *graphql.OperationContext
	refused   *graphql.Response
}

func (p prepared) is(kind ast.Operation) bool {
	return p.refused == nil && p.operation.Operation.Operation == kind
}

// serveGraphQL follows the GraphQL over HTTP specification, and adds batches, streams and sockets.
func (s *Server) serveGraphQL(w http.ResponseWriter, r *http.Request) {
	ctx := graph.WithClient(graphql.StartOperationTrace(r.Context()), graph.Client{
		Credentials: credentials(r.Header.Get("Authorization"), r.Header.Get(actAsHeader)),
		Address:     s.addresses.of(r),
	})
	if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		s.serveSocket(ctx, w, r)
		return
	}
	whole := negotiate(r, plainJSON, graphqlJSON)
	mediaType := cmp.Or(whole, plainJSON)
	req, refused := readRequest(w, r)
	if refused != nil {
		writeRefusal(w, mediaType, refused)
		return
	}
	if req.batched {
		s.serveBatch(ctx, w, mediaType, req.operations)
		return
	}
	p := s.prepare(ctx, req.operations[0])
	var stream string
	if whole == "" || p.is(ast.Subscription) {
		stream = negotiate(r, eventStream, multipart)
	}
	switch {
	case r.Method == http.MethodGet && p.is(ast.Mutation):
		w.Header().Set("Allow", "POST")
		writeRefusal(w, mediaType, refuse(http.StatusMethodNotAllowed, "send mutations with POST"))
	case stream == eventStream || stream == multipart && p.is(ast.Subscription):
		s.serveStream(ctx, w, framings[stream], p)
	case p.is(ast.Subscription):
		writeRefusal(w, mediaType, refuse(http.StatusNotAcceptable,
			"a subscription needs a WebSocket, Accept: text/event-stream or Accept: multipart/mixed;subscriptionSpec=1.0"))
	default:
		status, response := http.StatusOK, s.run(ctx, p)
		if p.refused != nil && mediaType == graphqlJSON {
			status = http.StatusBadRequest
		}
		write(w, status, mediaType, appendResponse(make([]byte, 0, len(response.Data)+16), response))
	}
}

// serveBatch runs operations in order, so that each sees what those before it
// changed. Together they get the cost and the time of one.
func (s *Server) serveBatch(ctx context.Context, w http.ResponseWriter, mediaType string, batch []*graphql.RawParams) {
	var (
		all      []prepared
		runnable []*graphql.OperationContext
	)
	for _, params := range batch {
		p := s.prepare(ctx, params)
		if p.is(ast.Subscription) {
			p = refusedWith(graph.Refusal(fault.New(fault.BadUserInput, "a subscription cannot be part of a batch")))
		}
		if all = append(all, p); p.refused == nil {
			runnable = append(runnable, p.operation)
		}
	}
	if tooCostly := graph.CheckCost(runnable...); tooCostly != nil {
		all = slices.Repeat([]prepared{refusedWith(tooCostly)}, len(all))
	}
	ctx, cancel := context.WithTimeout(ctx, s.Settings.OperationTimeout)
	defer cancel()
	var body []byte
	for _, p := range all {
		body = appendResponse(append(body, ','), s.run(ctx, p))
	}
	body[0] = '['
	write(w, http.StatusOK, mediaType, append(body, ']'))
}

func refusedWith(err *gqlerror.Error) prepared {
	return prepared{refused: &graphql.Response{Errors: gqlerror.List{err}}}
}

func (s *Server) prepare(ctx context.Context, params *graphql.RawParams) prepared {
	operation, errs := s.Engine.CreateOperationContext(ctx, params)
	if errs != nil {
		return prepared{refused: s.Engine.DispatchError(graphql.WithOperationContext(ctx, operation), errs)}
	}
	return prepared{operation: operation}
}

func (s *Server) run(ctx context.Context, p prepared) *graphql.Response {
	if p.refused != nil {
		return p.refused
	}
	next, ctx := s.Engine.DispatchOperation(ctx, p.operation)
	return next(ctx)
}
