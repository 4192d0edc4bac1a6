package graph

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"fanline/internal/paging"
)

// A field costs one for each time that it can appear in the answer, and more if
// it runs a query of its own.
const (
	maxCost  = 50_000
	rootCost = 100
	listCost = 20
)

// heavyRoots cost more than rootCost, since each runs many queries.
var heavyRoots = map[string]int{"rankedFeed": 2000, "suggestedUsers": 2000, "hotBlogs": 500}

// introspectionSizes are typical lengths of the lists that describe the schema.
var introspectionSizes = map[string]int{"types": 30, "fields": 5, "inputFields": 2, "possibleTypes": 2, "directives": 5}

// CheckCost refuses operations that together cost too much.
func CheckCost(operations ...*graphql.OperationContext) *gqlerror.Error {
	total := 0
	for _, oc := range operations {
		total += cost(oc.Operation.SelectionSet, oc.Variables, 1)
	}
	if total > maxCost {
		return tooComplex("the request is over the cost limit of %d; nested page sizes multiply, so ask for smaller pages", maxCost)
	}
	return nil
}

// cost prices a selection set. pageSize is that of the connection that it selects from.
func cost(set ast.SelectionSet, variables map[string]any, pageSize int) (total int) {
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			total += fieldCost(selection, variables, pageSize)
		case *ast.InlineFragment:
			total += cost(selection.SelectionSet, variables, pageSize)
		case *ast.FragmentSpread:
			total += cost(selection.Definition.SelectionSet, variables, pageSize)
		}
	}
	return min(total, maxCost+1) // so that no product overflows
}

func fieldCost(f *ast.Field, variables map[string]any, pageSize int) int {
	own, times, ownPage := 1, 1, 1
	if f.Definition.Arguments.ForName("first") != nil {
		own, ownPage = listCost, pageSizeOf(f, variables)
	}
	switch parent := f.ObjectDefinition.Name; {
	case isRoot(parent):
		if own = max(rootCost, heavyRoots[f.Name]); f.Name == "nodes" {
			ids, _ := argument(f, "ids", variables).([]any)
			times = min(max(len(ids), 1), paging.MaxSize)
		}
	case strings.HasPrefix(parent, "__"):
		times = max(introspectionSizes[f.Name], 1)
	case f.Name == "edges" || f.Name == "nodes":
		times = pageSize
	case f.Name == "totalCount":
		own = listCost
	}
	return own + times*cost(f.SelectionSet, variables, ownPage)
}

// pageSizeOf prices a size that is out of range as nothing, since the field will refuse it.
func pageSizeOf(f *ast.Field, variables map[string]any) int {
	for _, name := range []string{"last", "first"} {
		if value := argument(f, name, variables); value != nil {
			size, err := strconv.Atoi(fmt.Sprint(value))
			if err != nil {
				return paging.MaxSize
			}
			if size < 0 || size > paging.MaxSize {
				return 0
			}
			return size
		}
	}
	return paging.DefaultSize
}

func argument(f *ast.Field, name string, variables map[string]any) any {
	arg := f.Arguments.ForName(name)
	if arg == nil {
		return nil
	}
	value, _ := arg.Value.Value(variables) // The field reports a value that it cannot read.
	return value
}
