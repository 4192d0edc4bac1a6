package graph

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"golang.org/x/time/rate"

	"fanline/graph/generated"
	"fanline/internal/metrics"
)

// Options are what an Engine works with.
type Options struct {
	Resolver *Resolver
	Timeout  time.Duration // for a query or mutation
	Metrics  *metrics.Metrics
	Log      *slog.Logger
}

// Engine runs operations for every transport.
type Engine struct {
	*executor.Executor
	Options
	unavailable rate.Sometimes // keeps an outage from flooding the log
}

// NewEngine returns an engine. Transports give it a context from WithClient.
func NewEngine(o Options) *Engine {
	// Answers are whole. With @defer in the schema, deferred fields would come back null.
	schema := *generated.NewExecutableSchema(generated.Config{}).Schema()
	schema.Directives = maps.Clone(schema.Directives)
	delete(schema.Directives, "defer")

	e := &Engine{Options: o, unavailable: rate.Sometimes{Interval: time.Second}}
	e.Executor = executor.New(generated.NewExecutableSchema(generated.Config{Schema: &schema, Resolvers: o.Resolver}))
	e.SetErrorPresenter(e.present)
	e.SetRecoverFunc(e.recovered)
	e.SetQueryCache(newTextCache[*ast.QueryDocument](func(query string, _ *ast.QueryDocument) int { return len(query) }))
	e.Use(extension.Introspection{})
	e.AroundOperations(e.aroundOperation)
	e.AroundFields(e.aroundField)
	return e
}

func (e *Engine) aroundOperation(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
	start, oc := time.Now(), graphql.GetOperationContext(ctx)
	limited, cancel := context.WithTimeout(ctx, e.Timeout)
	defer cancel()

	op := &operation{isQuery: oc.Operation.Operation == ast.Query}
	caller, err := e.Resolver.Accounts.Authenticate(limited, ClientOf(ctx).Credentials)
	op.caller.Store(&caller)
	op.authErr = err

	limited = context.WithValue(limited, operationKey{}, op)
	response := next(limited)(limited)
	if response == nil {
		response = &graphql.Response{Errors: gqlerror.List{Refusal(errUnavailable)}}
	}
	e.observe(ctx, oc, response, time.Since(start))
	return graphql.OneShot(response)
}

func (e *Engine) aroundField(ctx context.Context, next graphql.Resolver) (any, error) {
	fc := graphql.GetFieldContext(ctx)
	if fc.Object == "Query" || fc.Object == "Mutation" || fc.Object == "Subscription" {
		if err := operationOf(ctx).authorize(fc.Field.Name); err != nil {
			return nil, err
		}
	}
	return next(ctx)
}

var rootTypes = map[ast.Operation][]string{ast.Query: {"Query"}, ast.Mutation: {"Mutation"}, ast.Subscription: {"Subscription"}}

// observe labels an operation by its first root field. That name has been checked
// against the schema, whereas the operation's own name is the client's text.
func (e *Engine) observe(ctx context.Context, oc *graphql.OperationContext, response *graphql.Response, took time.Duration) {
	field, code := "none", "OK"
	if fields := graphql.CollectFields(oc, oc.Operation.SelectionSet, rootTypes[oc.Operation.Operation]); len(fields) > 0 {
		field = fields[0].Name
	}
	if len(response.Errors) > 0 {
		code = fmt.Sprint(response.Errors[0].Extensions["code"])
	}
	e.Metrics.Operations.WithLabelValues(field, code).Inc()
	e.Metrics.Latency.WithLabelValues(field).Observe(took.Seconds())
	e.Log.DebugContext(ctx, "operation", "field", field, "code", code, "took", took)
}
