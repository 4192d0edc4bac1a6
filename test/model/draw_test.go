package model_test

import (
	"slices"

	"pgregory.net/rapid"
)

// evenly draws a number below n. rapid's own integers favour the small ones.
func evenly(t *rapid.T, n int) (number int) {
	for _, bit := range rapid.SliceOfN(rapid.Bool(), 10, 10).Draw(t, "bits") {
		if number *= 2; bit {
			number++
		}
	}
	return number % n
}

// twoBelow draws two different numbers below n.
func twoBelow(t *rapid.T, n int) (a, b int) {
	a = evenly(t, n)
	return a, (a + 1 + evenly(t, n-1)) % n
}

func oneOf[T any](t *rapid.T, choices ...T) T { return choices[evenly(t, len(choices))] }

func shuffled[T any](t *rapid.T, items []T) []T {
	items = slices.Clone(items)
	for i := range items {
		j := evenly(t, i+1)
		items[i], items[j] = items[j], items[i]
	}
	return items
}

// mostly draws one of the choices that suit, but now and then any.
func mostly[T any](t *rapid.T, choices []T, suits func(T) bool) T {
	suitable := slices.DeleteFunc(slices.Clone(choices), func(choice T) bool { return !suits(choice) })
	if len(suitable) == 0 || evenly(t, 8) == 0 {
		return oneOf(t, choices...)
	}
	return oneOf(t, suitable...)
}
