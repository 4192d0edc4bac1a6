package graph

import (
	"context"
	"slices"

	"fanline/graph/model"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
)

// converter turns the values of a use case, none of which is nil, into the schema's types, in the same order.
//
// The objects of one call form one batch.Batch, so a nested field is loaded for all of them at once. That is why the
// helpers below gather as many values as they can into a single call.
type converter[Row, Model any] = func(context.Context, []*Row) []*Model

// convertOne converts a single row. It returns nil for nil.
func convertOne[Row, Model any](ctx context.Context, row *Row, convert converter[Row, Model]) *Model {
	if row == nil {
		return nil
	}
	return convert(ctx, []*Row{row})[0]
}

// convertNullable converts rows of which some may be nil. The result has nil at the same indexes.
func convertNullable[Row, Model any](ctx context.Context, rows []*Row, convert converter[Row, Model]) []*Model {
	converted := convert(ctx, lists.NonNil(slices.Clone(rows)))
	models := make([]*Model, len(rows))
	next := 0
	for i, row := range rows {
		if row != nil {
			models[i] = converted[next]
			next++
		}
	}
	return models
}

// convertToMap converts rows of which some may be nil, and returns the result for each row. Looking up nil gives nil.
func convertToMap[Row, Model any](ctx context.Context, rows []*Row, convert converter[Row, Model]) map[*Row]*Model {
	present := lists.NonNil(slices.Clone(rows))
	models := make(map[*Row]*Model, len(present))
	for i, converted := range convert(ctx, present) {
		models[present[i]] = converted
	}
	return models
}

// convertChildren converts the children of all the parents in one call. It then builds one result for each parent,
// from the parent and its converted children.
func convertChildren[Parent, Row, Model, Result any](
	ctx context.Context,
	parents []Parent,
	childrenOf func(Parent) []*Row,
	convert converter[Row, Model],
	build func(Parent, []*Model) Result,
) []Result {
	var rows []*Row
	for _, parent := range parents {
		rows = append(rows, childrenOf(parent)...)
	}
	models := convert(ctx, rows)

	results := make([]Result, len(parents))
	start := 0
	for i, parent := range parents {
		end := start + len(childrenOf(parent))
		results[i] = build(parent, models[start:end])
		start = end
	}
	return results
}

func itemsOf[T any](page paging.Page[T]) []T { return page.Items }

func pageInfo[T any](page paging.Page[T]) *model.PageInfo {
	info := &model.PageInfo{HasNextPage: page.HasNext, HasPreviousPage: page.HasPrevious}
	if len(page.Cursors) > 0 {
		info.StartCursor = &page.Cursors[0]
		info.EndCursor = &page.Cursors[len(page.Cursors)-1]
	}
	return info
}

// newEdges returns the edges of a connection, given its nodes and their cursors.
func newEdges[Node, Edge any](nodes []Node, cursors []string, newEdge func(node Node, cursor string) Edge) []*Edge {
	edges := make([]Edge, len(nodes))
	for i, node := range nodes {
		edges[i] = newEdge(node, cursors[i])
	}
	return lists.Pointers(edges)
}

// nilIfEmpty makes an empty text null. It takes a pointer so that it need not allocate one.
func nilIfEmpty(text *string) *string {
	if *text == "" {
		return nil
	}
	return text
}
