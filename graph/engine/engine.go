package engine

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/vektah/gqlparser/v2/ast"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"fanline/internal/domain/lists"
	"fanline/internal/limits/keyedsem"
	"fanline/internal/limits/ratelimit"
	"fanline/internal/social/account"
	"fanline/internal/telemetry/metrics"
	"fanline/internal/telemetry/tracing"
)

// API is the schema that an engine serves, with the Go code behind it.
type API struct {
	// Executable returns gqlgen's generated code for a schema. Given nil, it uses the schema it was generated from.
	Executable func(*ast.Schema) graphql.ExecutableSchema
	// Resolvers is the generated ResolverRoot that Executable uses.
	Resolvers any
	// Direct has those of the nested resolvers that are worth calling without reflection, by "Type.field".
	Direct map[string]DirectResolver
	// Policies has an entry for each field that has a resolver. Its keys have the form "Type.field".
	Policies map[string]Policy
	// Routes has a policy for each route that is not GraphQL, by its name.
	Routes map[string]Policy
	// ListLengths says how many objects the cost assumes for a list whose length no argument gives.
	// Its keys have the form "Type.field".
	ListLengths map[string]int
	// Scalars has a writer for each custom scalar type.
	Scalars map[string]ScalarWriter
	// ScalarChecks refuse the malformed values of custom scalar types in variables. A type without one takes any value.
	ScalarChecks map[string]func(value any) error
}

// Options are the dependencies and settings of an Engine.
type Options struct {
	Accounts *account.Service
	// CatchUp waits until the node knows of every write that was answered before the call. The engine calls it before
	// an operation or a subscription event reads anything.
	CatchUp func(context.Context) error
	Timeout time.Duration      // for a request, or for one event of a subscription
	Limiter *ratelimit.Limiter // nil for no rate limits
	// EventsAtOnce is how many subscription events the node loads at the same time.
	EventsAtOnce int
	// PublicReads lets requests without a token use the fields whose access is Readers.
	PublicReads bool
	// BackendOnly names mutations and routes that need the service token, whatever their policy says.
	BackendOnly []string
	Metrics     *metrics.Metrics
	Tracer      *tracing.Tracer // nil for no traces
	Log         *slog.Logger
}

// Engine runs operations for every transport.
type Engine struct {
	Options
	// ExecutorOnly runs queries and mutations on gqlgen's executor, which has no limits. Tests set it to compare that
	// executor's output with the renderer's.
	ExecutorOnly bool
	// MaxLoadedBytes bounds what a request loads. Tests lower it, so that a few rows can exceed it.
	MaxLoadedBytes int

	schema           *ast.Schema
	executable       graphql.ExecutableSchema
	objects          map[string]*boundObject // by the name of the type
	resolvers        any
	routes           map[string]Policy
	scalarChecks     map[string]func(value any) error
	documents        textCache[*document]
	persistedQueries extension.AutomaticPersistedQuery

	// These semaphores keep one client from crowding out the others. Their key is Client.LimitKey.
	clientRequests      *keyedsem.Semaphore[string]
	clientParses        *keyedsem.Semaphore[string]
	clientHeavyRequests *keyedsem.Semaphore[string]
	clientEvents        *keyedsem.Semaphore[string]

	// These semaphores keep one kind of work from taking the whole node.
	nodeHeavyRequests *semaphore.Weighted
	nodeEvents        *semaphore.Weighted

	outageWarning rate.Sometimes // keeps an outage from flooding the log
}

// New returns an engine, or an error if it cannot run the schema, or if a field has no resolver or no policy.
func New(api API, options Options) (*Engine, error) {
	schema := withoutDefer(api.Executable(nil).Schema())
	objects, err := bind(schema, api)
	if err != nil {
		return nil, fmt.Errorf("binding the schema to its resolvers: %w", err)
	}
	mutations := lists.Without(options.BackendOnly, slices.Collect(maps.Keys(api.Routes)))
	if err := markBackendOnly(schema, objects, mutations); err != nil {
		return nil, err
	}
	heavyRequestsPerNode := max(2, runtime.GOMAXPROCS(0)/2)
	return &Engine{
		Options:          options,
		MaxLoadedBytes:   maxLoadedBytes,
		schema:           schema,
		executable:       api.Executable(schema),
		objects:          objects,
		resolvers:        api.Resolvers,
		routes:           api.Routes,
		scalarChecks:     api.ScalarChecks,
		documents:        newTextCache(documentBytes),
		persistedQueries: extension.AutomaticPersistedQuery{Cache: newTextCache(persistedQueryBytes)},

		clientRequests:      keyedsem.New[string](requestsPerClient),
		clientParses:        keyedsem.New[string](1),
		clientHeavyRequests: keyedsem.New[string](1),
		clientEvents:        keyedsem.New[string](1),
		nodeHeavyRequests:   semaphore.NewWeighted(int64(heavyRequestsPerNode)),
		nodeEvents:          semaphore.NewWeighted(int64(max(1, options.EventsAtOnce))),

		outageWarning: rate.Sometimes{Interval: time.Second},
	}, nil
}

// withoutDefer returns the schema without the @defer directive, which gqlparser adds to every schema. The engine
// sends each response in one piece, so deferred fields would come back null.
func withoutDefer(original *ast.Schema) *ast.Schema {
	schema := *original
	schema.Directives = maps.Clone(original.Directives)
	delete(schema.Directives, "defer")
	return &schema
}

// markBackendOnly makes the named mutations require the service token.
func markBackendOnly(schema *ast.Schema, objects map[string]*boundObject, names []string) error {
	var mutations map[string]*boundField
	if schema.Mutation != nil {
		mutations = objects[schema.Mutation.Name].fields
	}
	for _, name := range names {
		mutation := mutations[name]
		if mutation == nil || mutation.source != fromRootResolver {
			return fmt.Errorf("FANLINE_BACKEND_ONLY names %q, which is not a mutation; "+
				"write names as the schema does, such as createBlog", name)
		}
		mutation.backendOnly = true
	}
	return nil
}
