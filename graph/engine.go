package graph

import (
	"context"
	"errors"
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
	"fanline/internal/account"
	"fanline/internal/fault"
	"fanline/internal/metrics"
	"fanline/internal/ratelimit"
)

// Options are what an Engine works with.
type Options struct {
	Resolver *Resolver
	Timeout  time.Duration      // for a query or mutation
	Limiter  *ratelimit.Limiter // nil for no rate limits
	Metrics  *metrics.Metrics
	Log      *slog.Logger
}

// Engine runs operations for every transport.
type Engine struct {
	*executor.Executor
	Options
	// ExecutorOnly turns the renderer off, so that tests can compare the two.
	ExecutorOnly bool

	schema      *ast.Schema
	unavailable rate.Sometimes // keeps an outage from flooding the log
}

// NewEngine returns an engine. Transports give it a context from WithClient.
func NewEngine(o Options) *Engine {
	// Answers are whole. With @defer in the schema, deferred fields would come back null.
	schema := *generated.NewExecutableSchema(generated.Config{}).Schema()
	schema.Directives = maps.Clone(schema.Directives)
	delete(schema.Directives, "defer")

	e := &Engine{Options: o, schema: &schema, unavailable: rate.Sometimes{Interval: time.Second}}
	e.Executor = executor.New(generated.NewExecutableSchema(generated.Config{Schema: &schema, Resolvers: o.Resolver}))
	e.SetErrorPresenter(e.present)
	e.SetRecoverFunc(e.recovered)
	validated := newTextCache(func(query string, _ *ast.QueryDocument) int { return len(query) })
	e.SetQueryCache(validated)
	e.Use(extension.Introspection{})
	e.Use(extension.AutomaticPersistedQuery{Cache: newTextCache(func(_, query string) int { return len(query) })})
	e.Use(guard{validated})
	e.AroundOperations(e.aroundOperation)
	e.AroundFields(e.aroundField)
	return e
}

// Authenticate checks the credentials of ctx's client.
func (e *Engine) Authenticate(ctx context.Context) (account.Caller, error) {
	ctx, cancel := context.WithTimeout(ctx, e.Timeout)
	defer cancel()
	return e.Resolver.Accounts.Authenticate(ctx, ClientOf(ctx).Credentials)
}

// SignedOut returns why the token of an open connection no longer holds, or nil.
// An outage is no such reason.
func (e *Engine) SignedOut(ctx context.Context) *fault.Error {
	ctx, cancel := context.WithTimeout(ctx, e.Timeout)
	defer cancel()
	_, err := e.Resolver.Accounts.Reauthenticate(ctx, ClientOf(ctx).Credentials)
	if reason, ok := errors.AsType[*fault.Error](err); ok && reason.Code == fault.Unauthenticated {
		return reason
	}
	return nil
}

func (e *Engine) aroundOperation(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
	start, oc := time.Now(), graphql.GetOperationContext(ctx)
	op := &operation{isQuery: oc.Operation.Operation == ast.Query}
	ctx = context.WithValue(ctx, operationKey{}, op)
	limited, cancel := context.WithTimeout(ctx, e.Timeout)
	defer cancel()

	// A failure here is reported by each root field, so that the answer keeps its shape.
	caller, err := e.Resolver.Accounts.Authenticate(limited, ClientOf(ctx).Credentials)
	op.caller.Store(&caller)
	op.authErr, op.rateErr = err, e.spendOperation(limited, caller)

	if oc.Operation.Operation == ast.Subscription {
		return e.withEnding(op, next(ctx))
	}
	response := next(limited)(limited)
	if response == nil {
		response = &graphql.Response{Errors: gqlerror.List{Refusal(errUnavailable)}, Data: []byte("null")}
	}
	e.observe(ctx, oc, response, time.Since(start))
	return graphql.OneShot(response)
}

func isRoot(typeName string) bool {
	return typeName == "Query" || typeName == "Mutation" || typeName == "Subscription"
}

func (e *Engine) aroundField(ctx context.Context, next graphql.Resolver) (any, error) {
	fc := graphql.GetFieldContext(ctx)
	if isRoot(fc.Object) {
		if err := operationOf(ctx).authorize(fc.Field.Name); err != nil {
			return nil, err
		}
		if err := e.spendField(ctx, fc.Field.Name); err != nil {
			return nil, err
		}
	}
	result, err := next(ctx)
	if err != nil || !fc.IsResolver || e.ExecutorOnly {
		return result, err
	}
	return renderer{e.Resolver, e.schema, graphql.GetOperationContext(ctx)}.render(ctx, fc.Field, result), nil
}

var rootTypes = map[ast.Operation][]string{ast.Query: {"Query"}, ast.Mutation: {"Mutation"}}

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
