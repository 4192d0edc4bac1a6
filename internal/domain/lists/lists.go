// Package lists has the few operations on slices that the standard library lacks.
package lists

import (
	"cmp"
	"slices"
)

// Map returns one value for each item.
func Map[T, V any](items []T, value func(T) V) []V {
	values := make([]V, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return values
}

// As converts ids to another type.
func As[To, From ~int64](ids []From) []To { return Map(ids, func(id From) To { return To(id) }) }

// ByKey indexes the items by their keys. If several share a key, the last one wins.
func ByKey[K comparable, T any](items []T, key func(T) K) map[K]T {
	byKey := make(map[K]T, len(items))
	for _, item := range items {
		byKey[key(item)] = item
	}
	return byKey
}

// Align returns the item of each key, in the order of the keys, and the zero value where there is none.
func Align[K comparable, T any](keys []K, items []T, key func(T) K) []T {
	byKey := ByKey(items, key)
	return Map(keys, func(k K) T { return byKey[k] })
}

// SortedDistinct returns the items sorted, each once, in a new slice.
func SortedDistinct[T cmp.Ordered](items []T) []T {
	sorted := slices.Clone(items)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

// Tally counts how often each item occurs.
func Tally[T comparable](items []T) map[T]int {
	counts := map[T]int{}
	for _, item := range items {
		counts[item]++
	}
	return counts
}

// NonNil removes the nils from a slice, in place.
func NonNil[T any](items []*T) []*T {
	return slices.DeleteFunc(items, func(item *T) bool { return item == nil })
}

// AreSet reports for each item whether it is not nil.
func AreSet[T any](items []*T) []bool { return Map(items, func(item *T) bool { return item != nil }) }

// FirstN returns the first n items, or all of them if there are fewer. It does not copy them.
func FirstN[T any](items []T, n int) []T { return items[:min(n, len(items))] }

// Pointers returns a pointer to each element of items. The elements are not copied.
func Pointers[T any](items []T) []*T {
	pointers := make([]*T, len(items))
	for i := range items {
		pointers[i] = &items[i]
	}
	return pointers
}

// Where returns each items[i] for which keep[i] is true.
func Where[T any](items []T, keep []bool) []T {
	var kept []T
	for i := range keep {
		if keep[i] {
			if kept == nil {
				kept = make([]T, 0, len(keep)-i)
			}
			kept = append(kept, items[i])
		}
	}
	return kept
}

// Without returns, in a new slice, the items that are not among a few others.
func Without[T comparable](items, others []T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return slices.Contains(others, item) })
}

// Distinct returns the first occurrence of each item, in a new slice. It returns nil only for nil.
func Distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		isRepeat := seen[item]
		seen[item] = true
		return isRepeat
	})
}

// NilWhere replaces with nil, in place, each items[i] for which drop[i] is true.
func NilWhere[T any](items []*T, drop []bool) []*T {
	for i := range drop {
		if drop[i] {
			items[i] = nil
		}
	}
	return items
}
