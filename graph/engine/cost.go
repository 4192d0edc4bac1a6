package engine

import (
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"fanline/internal/domain/fault"
	"fanline/internal/domain/paging"
)

// An operation's cost estimates its work before it runs. Each field adds its Policy.Cost once for each time that it
// can appear in the response, so the sizes of nested pages multiply.
const (
	maxCost = 50_000
	// RootCost is the cost of an ordinary root field.
	RootCost = 100
	// plainFieldCost is the cost of a field that has no resolver.
	plainFieldCost = 1
)

var (
	errPagesTooCostly     = tooCostly("request", "nested page sizes multiply, so ask for smaller pages")
	errFieldsTooCostly    = tooCostly("request", "each field and alias adds to it, so select fewer")
	errArgumentsTooCostly = tooCostly("request", "its arguments have too many list items or too much text")
	errBatchTooCostly     = tooCostly("batch", "its operations share that, so send fewer at once")
)

func tooCostly(what, cause string) *fault.Error {
	return fault.New(fault.TooComplex, "the %s is over the cost limit of %d; %s", what, maxCost, cause)
}

// introspectionLengths are typical lengths of the lists that describe the schema.
var introspectionLengths = map[string]int{
	"types": 30, "fields": 5, "inputFields": 2, "possibleTypes": 2, "directives": 5,
}

// computeCost returns an operation's cost, or maxCost+1 for any cost over the limit.
func (o *Operation) computeCost() int { return o.selectionCost(o.plan, nil, 1, 1) }

// computeWeight returns the cost with each field of cost 1 counted as a quarter. The weight decides whether an
// operation is heavy. An app's ordinary page has thousands of such fields, most of them under objects that are null.
func (o *Operation) computeWeight() int {
	const scale = 4
	if o.cost <= heavyWeight {
		return o.cost // This saves a second walk, and any weight so low has the same effect.
	}
	return o.selectionCost(o.plan, nil, 1, scale) / scale
}

// selectionCost returns the cost of the fields that are selected under parent, which is nil at the root.
// If parent is a connection, parentPageSize is the length of its lists, such as edges and nodes.
// Every cost is multiplied by scale, except that of a field which costs 1.
func (o *Operation) selectionCost(s *selection, parent *field, parentPageSize, scale int) int {
	total := 0
	for _, f := range s.fields {
		own := fieldCost(f, parent)
		if own > plainFieldCost {
			own *= scale
		}
		total += own + scale*o.argumentsCost(f) + o.objectCount(f, parentPageSize)*o.costPerObject(f, scale)
		if total > scale*maxCost {
			return scale*maxCost + 1 // Capping the total keeps the callers' products from overflowing.
		}
	}
	return total
}

// fieldCost returns the cost of a field without its arguments and the fields under it.
func fieldCost(f, parent *field) int {
	if parent != nil && parent.policy.ChildCosts[f.name] > 0 {
		return parent.policy.ChildCosts[f.name]
	}
	return f.policy.Cost
}

// whyTooCostly names what makes an operation exceed maxCost. It blames the arguments or the fields if they take half of
// the limit before any page multiplies them.
func (o *Operation) whyTooCostly() *fault.Error {
	fields, arguments := 0, 0
	var add func(s *selection, parent *field)
	add = func(s *selection, parent *field) {
		for _, f := range s.fields {
			fields += fieldCost(f, parent)
			arguments += o.argumentsCost(f)
			for _, children := range f.selections {
				add(children, f)
			}
		}
	}
	add(o.plan, nil)
	switch {
	case max(fields, arguments) < maxCost/2:
		return errPagesTooCostly
	case arguments > fields:
		return errArgumentsTooCostly
	default:
		return errFieldsTooCostly
	}
}

// costPerObject returns the cost of one object that a field holds, or 0 for a scalar. For an interface, it is the cost
// of the dearest type.
func (o *Operation) costPerObject(f *field, scale int) int {
	if len(f.selections) == 0 {
		return 0
	}
	pageSize := 1
	if !f.isList() {
		pageSize = o.pageSize(f)
	}
	cost := scale * pageSize // Each row of a page is loaded even if none of its fields is selected.
	for _, s := range f.selections {
		cost = max(cost, o.selectionCost(s, f, pageSize, scale))
	}
	return cost
}

// objectCount returns how many objects a field can hold.
func (o *Operation) objectCount(f *field, parentPageSize int) int {
	switch {
	case !f.isList():
		return 1
	case f.policy.SizedBy != "":
		return o.sizedByLength(f)
	case f.takesFirst():
		return o.pageSize(f)
	case f.listLength > 0:
		return f.listLength
	case f.source == fromMethod:
		return max(introspectionLengths[f.name], 1)
	default:
		return parentPageSize
	}
}

// sizedByLength returns the length of the argument that a field's Policy.SizedBy names, kept between 1 and the most
// that the field accepts.
func (o *Operation) sizedByLength(f *field) int {
	path := strings.Split(f.policy.SizedBy, ".")
	value := o.argumentValue(f, path[0])
	for _, name := range path[1:] {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	items, _ := value.([]any)
	return min(max(len(items), 1), paging.MaxSize)
}

// pageSize returns the length of the lists inside a field's object: the page size of a connection, or the batch size
// of a bulk mutation's payload. For a list that takes "first", it is the list's own length. Otherwise it is 1.
func (o *Operation) pageSize(f *field) int {
	if f.policy.SizedBy != "" {
		return o.sizedByLength(f)
	}
	if !f.takesFirst() {
		return 1
	}
	requested := o.argumentValue(f, "last")
	if requested == nil {
		requested = o.argumentValue(f, "first")
	}
	if requested == nil {
		return paging.DefaultSize
	}
	size, err := graphql.UnmarshalInt(requested)
	if err != nil || size < 0 || size > paging.MaxSize {
		return 0 // The resolver will refuse this size, and load nothing.
	}
	return size
}
