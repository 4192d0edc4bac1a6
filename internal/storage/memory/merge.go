package memory

import (
	"container/heap"

	"fanline/internal/domain"
)

// mergeTops returns the first n distinct entries of a span across the tops that are not nil. It is a k-way merge.
func mergeTops(tops []*domain.Window, span domain.Span, n int) []domain.Entry {
	h := &mergeHeap{span: span, lists: make([]mergeList, 0, len(tops))}
	for _, top := range tops {
		if top == nil {
			continue
		}
		if entries := span.Select(top.Entries); len(entries) > 0 {
			h.lists = append(h.lists, h.listOf(entries))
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
	span  domain.Span
	lists []mergeList
}

// mergeList holds the entries of a top that have not been taken yet.
type mergeList struct {
	next domain.Entry   // a copy, so that comparing lists reads only the heap's own memory
	rest []domain.Entry // newest first
}

// listOf makes a list of at least one entry. An ascending span reads the entries from their end.
func (h *mergeHeap) listOf(newestFirst []domain.Entry) mergeList {
	if last := len(newestFirst) - 1; h.span.Ascending {
		return mergeList{next: newestFirst[last], rest: newestFirst[:last]}
	}
	return mergeList{next: newestFirst[0], rest: newestFirst[1:]}
}

// takeNext removes and returns the entry that comes first across all lists.
func (h *mergeHeap) takeNext() domain.Entry {
	const root = 0
	first := h.lists[root]
	if len(first.rest) == 0 {
		heap.Pop(h)
	} else {
		h.lists[root] = h.listOf(first.rest)
		heap.Fix(h, root)
	}
	return first.next
}

func (h *mergeHeap) Len() int           { return len(h.lists) }
func (h *mergeHeap) Less(i, j int) bool { return h.span.Order(h.lists[i].next, h.lists[j].next) < 0 }
func (h *mergeHeap) Swap(i, j int)      { h.lists[i], h.lists[j] = h.lists[j], h.lists[i] }
func (h *mergeHeap) Push(any)           { panic("a merge never adds a list") }

// Pop returns nil, since nobody needs the list, and converting it to an interface would allocate.
func (h *mergeHeap) Pop() any {
	h.lists = h.lists[:len(h.lists)-1]
	return nil
}
