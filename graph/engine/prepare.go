package engine

import (
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"fanline/internal/domain/fault"
)

// maxBatchSelections bounds the selections in all the documents of a batch.
const maxBatchSelections = 5 * maxSelections

var errBatchTooLarge = fault.New(fault.TooComplex, "the batch is over the limit of %d selections", maxBatchSelections)

// Operation is a query, a mutation or a subscription that is ready to run, or that has been refused.
type Operation struct {
	// Refusal is the response to an operation that cannot run, and nil for one that can.
	Refusal *graphql.Response

	document   *document
	definition *ast.OperationDefinition
	variables  map[string]any
	// variableCosts has the cost of each variable that is not free.
	variableCosts map[string]int
	plan          *selection
	cost          int
	weight        int // see computeWeight
}

// IsMutation reports whether the operation is a mutation that can run.
func (o *Operation) IsMutation() bool { return o.canRunAs(ast.Mutation) }

// IsSubscription reports whether the operation is a subscription that can run.
func (o *Operation) IsSubscription() bool { return o.canRunAs(ast.Subscription) }

func (o *Operation) canRunAs(kind ast.Operation) bool {
	return o.Refusal == nil && o.definition.Operation == kind
}

// Prepare parses, validates and plans one operation.
func (r *Request) Prepare(params *graphql.RawParams) *Operation {
	op := &Operation{}
	errs := r.compile(op, params)
	switch {
	case errs == nil:
	case r.abortErr != nil: // The request ran out of time or hit its rate limit; the query may be fine.
		op.Refusal = r.abortedResponse(r.abortErr)
	default:
		op.Refusal = &graphql.Response{Errors: presentQueryErrors(errs)}
	}
	return op
}

// PrepareBatch prepares each operation of a batch. If together they exceed a limit, it refuses them all.
func (r *Request) PrepareBatch(batch []*graphql.RawParams) []*Operation {
	prepared := make([]*Operation, 0, len(batch))
	totalCost, totalSelections := 0, 0
	for i, params := range batch {
		if i > 0 { // Admit has charged for the first operation.
			if err := r.spend(1); err != nil {
				prepared = append(prepared, &Operation{Refusal: r.abortedResponse(err)})
				continue
			}
		}
		op := r.Prepare(params)
		prepared = append(prepared, op)

		totalCost += op.cost
		if totalCost > maxCost {
			return refuseAll(len(batch), errBatchTooCostly)
		}
		if op.document != nil { // An invalid document counts too, since validating it took as long.
			totalSelections += op.document.size.selections
		}
		if totalSelections > maxBatchSelections {
			return refuseAll(len(batch), errBatchTooLarge)
		}
	}
	return prepared
}

func refuseAll(count int, reason *fault.Error) []*Operation {
	refused := &Operation{Refusal: ErrorResponse(reason)}
	return slices.Repeat([]*Operation{refused}, count)
}

// compile fills in an operation step by step, and returns the errors of the first step that fails.
func (r *Request) compile(op *Operation, params *graphql.RawParams) (errs gqlerror.List) {
	defer func() {
		if caught := recover(); caught != nil {
			errs = gqlerror.List{r.present(r.ctx, r.panicError(r.ctx, caught))}
		}
	}()
	if params.Extensions["persistedQuery"] != nil {
		if errs := r.applyPersistedQuery(params); errs != nil {
			return errs
		}
	}

	var err error
	op.document, err = r.loadDocument(params.Query)
	if err != nil {
		return r.abort(err)
	}
	if op.document.errors != nil {
		return op.document.errors
	}
	op.definition = op.document.parsed.Operations.ForName(params.OperationName)
	if op.definition == nil {
		return withValidationCode(gqlerror.Errorf("operation %s not found", params.OperationName))
	}

	variables, invalid := r.coerceVariables(op.definition.VariableDefinitions, params.Variables)
	if invalid != nil {
		return gqlerror.List{invalid}
	}
	op.variables = variables
	if refusal := r.planAndPrice(op); refusal != nil {
		return gqlerror.List{toGraphQLError(refusal)}
	}
	return nil
}

// planAndPrice sets the plan and the cost of an operation that has its variables, or says why it must not run.
func (e *Engine) planAndPrice(op *Operation) *fault.Error {
	if op.priceVariables(e.schema) > maxCost {
		return errArgumentsTooCostly
	}
	var err *fault.Error
	op.plan, err = e.planFor(op)
	if err != nil {
		return err
	}
	cost := op.computeCost()
	if cost > maxCost {
		return op.whyTooCostly()
	}
	// Elsewhere a misplaced null fails only its field. Here that could come after an earlier field's write.
	if op.IsMutation() {
		if err := op.checkAllNulls(op.plan); err != nil {
			return err
		}
	}
	op.cost = cost
	op.weight = op.computeWeight()
	return nil
}

// applyPersistedQuery handles an automatic persisted query. If params has the query text, it stores the text under its
// hash. If params has only the hash, it fills in the stored text.
func (r *Request) applyPersistedQuery(params *graphql.RawParams) gqlerror.List {
	sentBytes := len(params.Query)
	// gqlgen's extension needs an operation context, in which it records statistics.
	ctx := graphql.WithOperationContext(r.ctx, &graphql.OperationContext{})
	if err := r.persistedQueries.MutateOperationParameters(ctx, params); err != nil {
		return gqlerror.List{err}
	}
	// A stored text is charged as if it had been sent, since it takes as long to validate.
	filledBytes := len(params.Query) - sentBytes
	if err := r.spend(filledBytes / bodyBytesPerUse); err != nil {
		return r.abort(err)
	}
	if err := r.becomeHeavyIfLarge(filledBytes); err != nil {
		return r.abort(err)
	}
	return nil
}

// abort makes the current operation and all later ones of the request fail with err.
func (r *Request) abort(err error) gqlerror.List {
	r.abortErr = err
	return gqlerror.List{r.present(r.ctx, err)}
}
