package engine

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// execution is the state of one run of an operation.
type execution struct {
	*Request
	operation *Operation
	auth      authentication
	asBackend bool        // set for each root field; see AsBackend
	events    eventSource // set when the resolver of a subscription calls Events

	decodedArguments map[*field][]reflect.Value
	path             []pathStep // from the root to the value that is being written
	errors           gqlerror.List
}

// pathStep is one element of the path to a value: a response key or, if the key is empty, a list index.
type pathStep struct {
	key   string
	index int
}

// typicalPathLength is enough for most queries, so that their path is allocated once.
const typicalPathLength = 8

// newExecution returns an execution, and the context for its resolvers.
func (r *Request) newExecution(ctx context.Context, op *Operation, auth authentication) (*execution, context.Context) {
	x := &execution{Request: r, operation: op, auth: auth, path: make([]pathStep, 0, typicalPathLength)}
	return x, context.WithValue(ctx, executionKey{}, x)
}

// Run runs a query or a mutation. The response's data is valid until the request is closed.
func (r *Request) Run(op *Operation) *graphql.Response {
	if op.Refusal != nil {
		return op.Refusal
	}
	start := time.Now()
	var response *graphql.Response
	err := r.catchPanic(r.ctx, func() error {
		response = r.execute(op)
		return nil
	})
	if err != nil {
		response = r.abortedResponse(err)
	}
	r.recordOperation(op, response, time.Since(start))
	return response
}

func (r *Request) execute(op *Operation) *graphql.Response {
	extraUses := divideRoundingUp(op.weight-heavyWeight, costPerUse) // not positive for an ordinary operation
	if err := r.chargeOperation(op, extraUses); err != nil {
		return r.abortedResponse(err)
	}
	x, ctx := r.newExecution(r.ctx, op, r.authenticate())
	if r.ExecutorOnly {
		return x.runOnGqlgenExecutor(ctx)
	}
	start := r.out.Len() // The buffer also holds the data of a batch's earlier operations.
	written := x.writeObject(ctx, op.plan, reflect.Value{})
	// An aborted query returns no data. An aborted mutation keeps the payloads of the fields that did run.
	if r.abortErr != nil && !op.IsMutation() {
		r.out.Truncate(start)
		return r.abortedResponse(r.abortErr)
	}
	if !written {
		x.replaceWithNull(start)
	}
	return &graphql.Response{Data: r.out.Bytes()[start:], Errors: x.errors}
}

func divideRoundingUp(a, b int) int { return (a + b - 1) / b }

// addError records the error of the field at the current path.
func (x *execution) addError(ctx context.Context, f *field, err error) {
	if len(x.errors) == MaxErrors {
		return
	}
	presented := x.present(ctx, err)
	if presented.Path == nil {
		presented.Path = x.errorPath()
		presented.Locations = locationOf(f.node)
	}
	x.errors = append(x.errors, presented)
}

func (x *execution) errorPath() ast.Path {
	var path ast.Path
	for _, step := range x.path {
		if step.key != "" {
			path = append(path, ast.PathName(step.key))
		} else {
			path = append(path, ast.PathIndex(step.index))
		}
	}
	return path
}

func locationOf(f *ast.Field) []gqlerror.Location {
	return []gqlerror.Location{{Line: f.Position.Line, Column: f.Position.Column}}
}

// noField is the metric label of a response that belongs to no root field.
const noField = "none"

// recordOperation adds an operation to the metrics, the trace and the debug log. It is labelled by its first root
// field, since the operation's own name is text that the client chooses.
func (r *Request) recordOperation(op *Operation, response *graphql.Response, took time.Duration) {
	field := noField
	if len(op.plan.fields) > 0 {
		field = op.plan.fields[0].name
	}
	code := resultCode(response)
	r.Metrics.Operations.WithLabelValues(field, code).Inc()
	r.Metrics.Latency.WithLabelValues(field).Observe(took.Seconds())
	r.span.SetResult(field, code)
	r.Log.DebugContext(r.ctx, "operation", "field", field, "code", code, "took", took)
}

// resultCode returns the code of a response's first error, or "OK".
func resultCode(response *graphql.Response) string {
	if len(response.Errors) == 0 {
		return "OK"
	}
	return fmt.Sprint(response.Errors[0].Extensions["code"])
}
