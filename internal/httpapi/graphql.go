package httpapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"fanline/graph"
)

// prepared is an operation that is ready to run, or the answer that refuses it.
type prepared struct {
	operation *graphql.OperationContext
	refused   *graphql.Response
}

func (p prepared) is(kind ast.Operation) bool {
	return p.refused == nil && p.operation.Operation.Operation == kind
}

// serveGraphQL follows the GraphQL over HTTP specification, and adds batches.
func (s *server) serveGraphQL(w http.ResponseWriter, r *http.Request) {
	ctx := graph.WithClient(graphql.StartOperationTrace(r.Context()), graph.Client{
		Credentials: credentials(r.Header.Get("Authorization"), r.Header.Get(actAsHeader)),
	})
	mediaType := cmp.Or(negotiate(r, plainJSON, graphqlJSON), plainJSON)
	req, refused := readRequest(w, r)
	if refused != nil {
		writeRefusal(w, mediaType, refused)
		return
	}
	all := make([]prepared, len(req.operations))
	for i, params := range req.operations {
		all[i] = s.prepare(ctx, params)
	}
	switch first := all[0]; {
	case r.Method == http.MethodGet && first.is(ast.Mutation):
		w.Header().Set("Allow", "POST")
		writeRefusal(w, mediaType, refuse(http.StatusMethodNotAllowed, "send mutations with POST"))
	case req.batched:
		// In order, so that an operation sees what those before it changed.
		var body []byte
		for _, p := range all {
			body = appendResponse(append(body, ','), s.run(ctx, p))
		}
		body[0] = '['
		write(w, http.StatusOK, mediaType, append(body, ']'))
	default:
		status, response := http.StatusOK, s.run(ctx, first)
		if first.refused != nil && mediaType == graphqlJSON {
			status = http.StatusBadRequest
		}
		write(w, status, mediaType, appendResponse(make([]byte, 0, len(response.Data)+16), response))
	}
}

func (s *server) prepare(ctx context.Context, params *graphql.RawParams) prepared {
	operation, errs := s.Engine.CreateOperationContext(ctx, params)
	if errs != nil {
		return prepared{refused: s.Engine.DispatchError(graphql.WithOperationContext(ctx, operation), errs)}
	}
	return prepared{operation: operation}
}

func (s *server) run(ctx context.Context, p prepared) *graphql.Response {
	if p.refused != nil {
		return p.refused
	}
	next, ctx := s.Engine.DispatchOperation(ctx, p.operation)
	return next(ctx)
}
