package graph

import (
	"github.com/99designs/gqlgen/graphql"

	"fanline/internal/paging"
)

func pageRequest(first *int, after *string) paging.Request {
	return paging.Request{First: first, After: orEmpty(after)}
}

func orEmpty(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}

// nullAsEmpty returns nil for a field that was left out, and "" for one set to null.
func nullAsEmpty(field graphql.Omittable[*string]) *string {
	if value, given := field.ValueOK(); given {
		return new(orEmpty(value))
	}
	return nil
}
