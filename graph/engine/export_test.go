package engine

import "errors"

// CostOf returns the cost and the weight of a query's only operation.
func (e *Engine) CostOf(query string, variables map[string]any) (cost, weight int, _ error) {
	doc := parseDocument(e.schema, query)
	if doc.errors != nil {
		return 0, 0, errors.New(doc.errors.Error())
	}
	op := &Operation{document: doc, definition: doc.parsed.Operations[0], variables: variables}
	op.priceVariables(e.schema)
	plan, err := e.planFor(op)
	if err != nil {
		return 0, 0, err
	}
	op.plan = plan
	op.cost = op.computeCost()
	return op.cost, op.computeWeight(), nil
}
