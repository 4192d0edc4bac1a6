package memory

import (
	"container/heap"

	"fanline/internal/domain"
)

// mergeTops returns the first n distinct entries of a span across the tops that are not nil. It is a k-way merge.
func mergeTops(tops []*domain.Window, span domain.Span, n int) []domain.Entry {
	h := &mergeHeap{span: span, lists: make([][]domain.Entry, 0, len(tops))}
	for _, top := range tops {
		if top == nil {
			continue
		}
		if entries := span.Select(top.Entries); len(entries) > 0 {
			h.lists = append(h.lists, entries)
		}
	}
	heap.Init(h)
	var merged []domain.Entry
	for len(merged) < n && h.Len() > 0 {
		next := h.takeNext()
		isRepeat := len(merged) > 0 && merged[len(merged)-1] == next // A blog can be in several groups.
		if !isRepeat {
			merged = append(merged, next)
		}
	}
	return merged
}

// mergeHeap is a heap of lists, ordered by the entry that each would give next.
type mergeHeap struct {
	span domain.Span
	// lists holds the entries that have not been taken yet. Each list is newest first, and none is empty.
	lists [][]domain.Entry
}

// peek returns the entry that a list would give next. An ascending span reads each list from its end.
func (h *mergeHeap) peek(i int) domain.Entry {
	list := h.lists[i]
	if h.span.Ascending {
		return list[len(list)-1]
	}
	return list[0]
}

// takeNext removes and returns the entry that comes first across all lists.
func (h *mergeHeap) takeNext() domain.Entry {
	const root = 0
	next, list := h.peek(root), h.lists[root]
	if len(list) == 1 {
		heap.Pop(h)
		return next
	}
	if h.span.Ascending {
		h.lists[root] = list[:len(list)-1]
	} else {
		h.lists[root] = list[1:]
	}
	heap.Fix(h, root)
	return next
}

func (h *mergeHeap) Len() int           { return len(h.lists) }
func (h *mergeHeap) Less(i, j int) bool { return h.span.Order(h.peek(i), h.peek(j)) < 0 }
func (h *mergeHeap) Swap(i, j int)      { h.lists[i], h.lists[j] = h.lists[j], h.lists[i] }
func (h *mergeHeap) Push(any)           { panic("a merge never adds a list") }

// Pop returns nil, since nobody needs the list, and converting it to an interface would allocate.
func (h *mergeHeap) Pop() any {
	h.lists = h.lists[:len(h.lists)-1]
	return nil
}
