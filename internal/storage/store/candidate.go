package store

import (
	"context"
	"fmt"
	"slices"

	"fanline/internal/domain/paging"
)

// This file has the helpers for paged lists. A list's query returns candidates: the sort key and the id
// of each item. Package paging then loads the items, and leaves out those that the viewer may not see.

// candidateFields returns the destinations of three columns: the two parts of the sort key, and the item's id.
func candidateFields(c *paging.Candidate) []any { return []any{&c.Keys[0], &c.Keys[1], &c.ID} }

// sortOrder is the order of a list: by one column, and among equal values by a unique second column.
// A row's values in the two columns are its sort key.
type sortOrder struct {
	column, tiebreak string
	ascending        bool
}

// byCreation is the order of most lists.
func byCreation(oldestFirst bool) sortOrder {
	return sortOrder{column: "created_at", tiebreak: "id", ascending: oldestFirst}
}

func (o sortOrder) reversed() sortOrder {
	o.ascending = !o.ascending
	return o
}

// String returns the order as the terms of an ORDER BY clause.
func (o sortOrder) String() string {
	if o.ascending {
		return o.column + ", " + o.tiebreak
	}
	return o.column + " DESC, " + o.tiebreak + " DESC"
}

// andAfter keeps the rows that come after a sort key. A nil key stands for the start of the list.
func (q queries) andAfter(order sortOrder, sortKey []int64) string {
	if sortKey == nil {
		return ""
	}
	value, tiebreakValue := sortKey[0], sortKey[1]
	operator := "<"
	if order.ascending {
		operator = ">"
	}
	// The two forms mean the same, but each database can seek in an index with only one of them.
	if q.db.IsMySQL() {
		return fmt.Sprintf(" AND (%s %s %d OR %s = %d AND %s %s %d)",
			order.column, operator, value,
			order.column, value,
			order.tiebreak, operator, tiebreakValue)
	}
	return fmt.Sprintf(" AND (%s, %s) %s (%d, %d)", order.column, order.tiebreak, operator, value, tiebreakValue)
}

// listSource says where the rest of one list is stored.
type listSource struct {
	itemColumn string // holds the ids of the list's items
	from       string
	where      string
}

// candidatesOfEach returns up to n candidates from each source, in order of creation. It reads them all together.
func (q queries) candidatesOfEach(
	ctx context.Context, sources []listSource, oldestFirst bool, n int, argsOfEach ...any,
) ([][]paging.Candidate, error) {
	order := byCreation(oldestFirst).String()
	selects := make([]string, len(sources))
	for i, source := range sources {
		selects[i] = fmt.Sprintf("SELECT %d, created_at, id AS tiebreak, %s FROM %s WHERE %s ORDER BY %s LIMIT %d",
			i, source.itemColumn, source.from, source.where, order, n)
	}
	type result struct {
		sourceIndex int
		candidate   paging.Candidate
	}
	fields := func(r *result) []any { return append([]any{&r.sourceIndex}, candidateFields(&r.candidate)...) }
	results, err := selectUnion(ctx, q, fields, selects, argsOfEach...)
	if err != nil {
		return nil, err
	}

	bySource := make([][]paging.Candidate, len(sources))
	for _, r := range results {
		bySource[r.sourceIndex] = append(bySource[r.sourceIndex], r.candidate)
	}
	// A union does not keep the order of its parts.
	for _, candidates := range bySource {
		slices.SortFunc(candidates, paging.Descending)
		if oldestFirst {
			slices.Reverse(candidates)
		}
	}
	return bySource, nil
}
