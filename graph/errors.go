package graph

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"strconv"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"fanline/internal/database"
	"fanline/internal/fault"
)

var errUnavailable = fault.New(fault.Unavailable, "the service is unavailable or took too long; try again")

// present is the one place where errors become what a client sees.
func (e *Engine) present(ctx context.Context, err error) *gqlerror.Error {
	shown := *graphql.DefaultErrorPresenter(ctx, err)
	if _, coded := shown.Extensions["code"]; coded {
		return &shown // from the parser, the validator or an extension
	}
	safe := e.classify(ctx, err)
	shown.Message, shown.Extensions = safe.Message, extensions(safe)
	return &shown
}

func (e *Engine) classify(ctx context.Context, err error) *fault.Error {
	if safe, ok := errors.AsType[*fault.Error](err); ok {
		return safe
	}
	// Outside any field the request itself is at fault. Inside one, arguments
	// that stayed nil could not be decoded.
	if fc := graphql.GetFieldContext(ctx); fc == nil ||
		fc.Args == nil && fc.Field.Field != nil && len(fc.Field.Definition.Arguments) > 0 {
		return fault.New(fault.BadUserInput, "%s", graphql.DefaultErrorPresenter(ctx, err).Message)
	}
	return e.Explain(ctx, err)
}

// Explain returns what a client may be told of an error, and logs what it may not.
func (e *Engine) Explain(ctx context.Context, err error) *fault.Error {
	if safe, ok := errors.AsType[*fault.Error](err); ok {
		return safe
	}
	if database.IsUnavailable(err) {
		if !errors.Is(err, context.Canceled) {
			e.unavailable.Do(func() { e.Log.WarnContext(ctx, "requests are failing", "error", err) })
		}
		return errUnavailable
	}
	e.Log.ErrorContext(ctx, "internal error", "error", err)
	return fault.New(fault.Internal, "internal error")
}

func extensions(safe *fault.Error) map[string]any {
	ext := map[string]any{"code": string(safe.Code)}
	if safe.Code == fault.RateLimited {
		ext["retryAfterSeconds"] = int(math.Ceil(safe.RetryAfter.Seconds()))
	}
	return ext
}

// Refusal returns a fault as a GraphQL error that belongs to no field.
func Refusal(safe *fault.Error) *gqlerror.Error {
	return &gqlerror.Error{Message: safe.Message, Extensions: extensions(safe)}
}

func (e *Engine) recovered(ctx context.Context, value any) error {
	// gqlparser panics on a literal that it cannot convert, such as a huge integer.
	if number, ok := value.(*strconv.NumError); ok {
		return fault.New(fault.BadUserInput, "the number %s is out of range", number.Num)
	}
	e.Log.ErrorContext(ctx, "panic", "value", fmt.Sprint(value), "stack", string(debug.Stack()))
	return fault.New(fault.Internal, "internal error")
}
