package graph

import (
	"context"
	"errors"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"

	"fanline/internal/fault"
)

// Limits on the shape of a document.
const (
	maxTokens = 15_000
	maxDepth  = 15
	// maxSelections counts a fragment each time that it is spread. The time that
	// validation takes grows with the square of this.
	maxSelections = 2000
)

func init() { errcode.RegisterErrorType(string(fault.TooComplex), errcode.KindProtocol) }

func tooComplex(format string, args ...any) *gqlerror.Error {
	return Refusal(fault.New(fault.TooComplex, format, args...))
}

// guard refuses oversized operations before any work is done for them.
type guard struct {
	validated graphql.Cache[*ast.QueryDocument]
}

func (guard) ExtensionName() string                   { return "Guard" }
func (guard) Validate(graphql.ExecutableSchema) error { return nil }

// MutateOperationParameters runs before validation, which a large document would make slow.
func (g guard) MutateOperationParameters(ctx context.Context, params *graphql.RawParams) *gqlerror.Error {
	if _, known := g.validated.Get(ctx, params.Query); known {
		return nil
	}
	doc, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: params.Query}, maxTokens)
	if parseErr, ok := errors.AsType[*gqlerror.Error](err); ok {
		if strings.HasPrefix(parseErr.Message, "exceeded token limit") {
			return tooComplex("the query is over the limit of %d tokens", maxTokens)
		}
		errcode.Set(parseErr, errcode.ParseFailed)
		return parseErr
	}
	s := shape{doc: doc, spread: map[*ast.FragmentDefinition]bool{}}
	for _, op := range doc.Operations {
		s.walk(op.SelectionSet, 1)
	}
	// An unused fragment is an error, but only validation says so.
	for _, fragment := range doc.Fragments {
		if !s.spread[fragment] {
			s.walk(fragment.SelectionSet, 1)
		}
	}
	switch {
	case s.depth > maxDepth:
		return tooComplex("the query is over the depth limit of %d", maxDepth)
	case s.selections > maxSelections:
		return tooComplex("the query is over the limit of %d selections, with its fragments expanded", maxSelections)
	}
	return nil
}

// shape measures a document. It stops at maxSelections, so fragments that
// multiply or form a cycle cost no more than any other document.
type shape struct {
	doc               *ast.QueryDocument
	spread            map[*ast.FragmentDefinition]bool
	selections, depth int
}

func (s *shape) walk(set ast.SelectionSet, depth int) {
	for _, selection := range set {
		if s.selections++; s.selections > maxSelections {
			return
		}
		switch selection := selection.(type) {
		case *ast.Field:
			s.depth = max(s.depth, depth)
			if selection.Name == "__schema" || selection.Name == "__type" {
				// Standard introspection is deep, but cheap.
				s.walk(selection.SelectionSet, -maxSelections)
			} else {
				s.walk(selection.SelectionSet, depth+1)
			}
		case *ast.InlineFragment:
			s.walk(selection.SelectionSet, depth)
		case *ast.FragmentSpread:
			if fragment := s.doc.Fragments.ForName(selection.Name); fragment != nil {
				s.spread[fragment] = true
				s.walk(fragment.SelectionSet, depth)
			}
		}
	}
}

// MutateOperationContext runs once the variables, and so the page sizes, are known.
func (guard) MutateOperationContext(_ context.Context, oc *graphql.OperationContext) *gqlerror.Error {
	return CheckCost(oc)
}
