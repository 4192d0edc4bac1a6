// Package batch loads a field for all the objects of a page at once, which avoids one query for each object.
//
// Objects that were loaded together, such as the authors on a page, form a Batch. When a field is first asked of one
// member, it is loaded for all members. Unlike a dataloader, a batch never waits for more members.
//
// A batch lives for one response. It needs no lock, since the engine resolves one field at a time.
package batch

import "slices"

// Batch holds objects of type T that were loaded together, and the fields that have been loaded for them.
type Batch[ID comparable, T any] struct {
	members []T
	idOf    func(T) ID

	// The first Get sets these.
	distinct []T
	indexOf  map[ID]int          // where each member is in distinct
	fields   map[any]loadedField // by the key that was given to Get
}

// loadedField is the outcome of loading one field for a whole batch.
type loadedField struct {
	values any // a slice with one value for each distinct member
	err    error
}

// New returns a batch. An object may be among the members more than once.
func New[ID comparable, T any](members []T, idOf func(T) ID) *Batch[ID, T] {
	return &Batch[ID, T]{members: members, idOf: idOf}
}

// Get returns one member's value of a field.
//
// key is any comparable value that identifies the field together with its arguments. load is called once for each key,
// even if it fails. It gets the distinct members, and must return one value for each, in the same order.
func Get[ID comparable, T, V any](b *Batch[ID, T], member T, key any, load func([]T) ([]V, error)) (V, error) {
	field, isLoaded := b.fields[key]
	if !isLoaded {
		if b.fields == nil {
			b.index()
		}
		values, err := load(slices.Clone(b.distinct)) // load may change the slice.
		field = loadedField{values: values, err: err}
		b.fields[key] = field
	}
	if field.err != nil {
		var zero V
		return zero, field.err
	}
	values := field.values.([]V)
	return values[b.indexOf[b.idOf(member)]], nil
}

// index finds the distinct members. It is left to the first Get, since most batches never have one.
func (b *Batch[ID, T]) index() {
	b.fields = map[any]loadedField{}
	b.distinct = make([]T, 0, len(b.members))
	b.indexOf = make(map[ID]int, len(b.members))
	for _, member := range b.members {
		id := b.idOf(member)
		if _, seen := b.indexOf[id]; !seen {
			b.indexOf[id] = len(b.distinct)
			b.distinct = append(b.distinct, member)
		}
	}
}

// Each makes a load function for Get from one that takes a single member. It is for fields that have no bulk query.
func Each[T, V any](load func(T) (V, error)) func([]T) ([]V, error) {
	return func(members []T) ([]V, error) {
		values := make([]V, len(members))
		for i, member := range members {
			value, err := load(member)
			if err != nil {
				return nil, err
			}
			values[i] = value
		}
		return values, nil
	}
}
