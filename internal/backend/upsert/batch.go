package upsert

import (
	"context"
	"errors"
	"fmt"

	"fanline/internal/domain/fault"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/store"
)

// task is an item of a call, together with its outcome.
type task[Item, T any] struct {
	item    Item
	value   T
	refusal *fault.Error
}

// refuseOrFail records a client-facing error as the refusal of the item, and returns nil.
// It returns any other error, which must end the transaction. err may be nil.
func (t *task[Item, T]) refuseOrFail(err error) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		t.refusal = refusal
		return nil
	}
	return err
}

// batch runs the items of one call. It holds what differs between the kinds of item.
type batch[Item, T any] struct {
	store *store.Store
	// field is the name of the API's list of items.
	field string
	// key says which row an item changes. Error messages quote it.
	key func(Item) string
	// apply sets the value or the refusal of each task. No two of its tasks have the same key.
	apply func(tx *store.Tx, tasks []*task[Item, T]) error
}

// run applies the items, and returns a result for each. It uses one transaction,
// except that an item whose key has already occurred starts a new one.
func (b batch[Item, T]) run(ctx context.Context, items []Item) ([]Result[T], error) {
	if err := checkCount(b.field, len(items)); err != nil {
		return nil, err
	}
	tasks := lists.Map(items, func(item Item) *task[Item, T] { return &task[Item, T]{item: item} })
	for _, group := range b.splitAtRepeatedKeys(tasks) {
		if err := b.write(ctx, group); err != nil {
			return nil, fmt.Errorf("storing %s: %w", b.field, err)
		}
	}

	results := make([]Result[T], len(tasks))
	for i, t := range tasks {
		if t.refusal == nil {
			results[i].Value = t.value
			continue
		}
		// The key comes from the request and may be very long, so the message cuts it short.
		message := fmt.Sprintf("%s[%d] (%.600s): %s", b.field, i, b.key(t.item), t.refusal.Message)
		results[i].Err = fault.On(t.refusal.Field, t.refusal.Code, "%s", message)
	}
	return results, nil
}

func checkCount(field string, items int) error {
	if items > MaxItems {
		return fault.On(field, fault.Invalid, "%s has %d items; the limit is %d", field, items, MaxItems)
	}
	return nil
}

// splitAtRepeatedKeys cuts the tasks into consecutive groups, in each of which no key occurs twice.
func (b batch[Item, T]) splitAtRepeatedKeys(tasks []*task[Item, T]) [][]*task[Item, T] {
	var groups [][]*task[Item, T]
	groupStart := 0
	keysInGroup := map[string]bool{}
	for i, t := range tasks {
		key := b.key(t.item)
		if keysInGroup[key] {
			groups = append(groups, tasks[groupStart:i])
			groupStart = i
			clear(keysInGroup)
		}
		keysInGroup[key] = true
	}
	if groupStart < len(tasks) {
		groups = append(groups, tasks[groupStart:])
	}
	return groups
}

// errCreatedConcurrently means that another transaction has created a user whom this one had found missing.
var errCreatedConcurrently = errors.New("a user was created meanwhile")

// splitError rolls a transaction back, and asks for two instead. The second starts with the task at index.
type splitError struct{ index int }

func (splitError) Error() string { return "an item needs a transaction of its own" }

// maxAttempts is how often a transaction is tried while concurrent ones keep creating the same rows.
const maxAttempts = 10

// write applies tasks in a transaction. If a concurrent transaction takes one of the
// new external ids or handles first, it tries again, and then finds the row that was created.
func (b batch[Item, T]) write(ctx context.Context, tasks []*task[Item, T]) error {
	for range maxAttempts {
		err := b.store.Write(ctx, store.Locks{}, func(tx *store.Tx) error {
			for _, t := range tasks {
				*t = task[Item, T]{item: t.item} // This forgets the outcome of an earlier attempt.
			}
			return b.apply(tx, tasks)
		})
		if split, ok := errors.AsType[splitError](err); ok {
			if err := b.write(ctx, tasks[:split.index]); err != nil {
				return err
			}
			return b.write(ctx, tasks[split.index:])
		}
		lostRace := store.IsDuplicate(err) || errors.Is(err, errCreatedConcurrently)
		if !lostRace {
			return err
		}
	}
	return fault.New(fault.Unavailable, "other requests keep creating the same %s; try again", b.field)
}
