package domain

import (
	"cmp"
	"math"
	"slices"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
)

// Entry stands for a blog in a feed or an outbox. Entries are ordered by time, and then by id.
type Entry struct {
	At   clock.Millis
	Blog ident.BlogID
	// RepostOf is a repost's original, or zero. It does not affect the order.
	RepostOf ident.BlogID
}

// Compare orders entries from oldest to newest.
func (e Entry) Compare(o Entry) int {
	if e.At != o.At {
		return cmp.Compare(e.At, o.At)
	}
	return cmp.Compare(e.Blog, o.Blog)
}

// JustBelow returns the exclusive floor of a span whose oldest entry is e.
func (e Entry) JustBelow() Entry { return Entry{At: e.At, Blog: e.Blog - 1} }

// BlogIDs returns the id of each entry's blog.
func BlogIDs(entries []Entry) []ident.BlogID {
	ids := make([]ident.BlogID, len(entries))
	for i, e := range entries {
		ids[i] = e.Blog
	}
	return ids
}

// AboveAll is newer than every real entry, and BelowAll is older than every real entry.
var (
	AboveAll = Entry{At: math.MaxInt64}
	BelowAll = Entry{At: -1}
)

// Span is a range of a feed, and the direction in which it is read.
type Span struct {
	Ceiling   Entry // the newer bound, exclusive
	Floor     Entry // the older bound, exclusive
	Ascending bool  // oldest first
}

// Everything is a whole feed, newest first.
var Everything = Span{Ceiling: AboveAll, Floor: BelowAll}

// Contains reports whether an entry lies in the span.
func (s Span) Contains(e Entry) bool { return e.Compare(s.Ceiling) < 0 && e.Compare(s.Floor) > 0 }

// Past returns what remains of the span after reading e.
func (s Span) Past(e Entry) Span {
	if s.Ascending {
		s.Floor = e
	} else {
		s.Ceiling = e
	}
	return s
}

// Until returns the part of the span that is read before e.
func (s Span) Until(e Entry) Span {
	if s.Ascending {
		s.Ceiling = e
	} else {
		s.Floor = e
	}
	return s
}

// Joined returns the smallest span that contains both s and o.
func (s Span) Joined(o Span) Span {
	if o.Ceiling.Compare(s.Ceiling) > 0 {
		s.Ceiling = o.Ceiling
	}
	if o.Floor.Compare(s.Floor) < 0 {
		s.Floor = o.Floor
	}
	return s
}

// Order compares two entries by which of them is read first.
func (s Span) Order(a, b Entry) int {
	if s.Ascending {
		return a.Compare(b)
	}
	return b.Compare(a)
}

// First returns the first n distinct entries in reading order. It reorders and overwrites its argument.
func (s Span) First(entries []Entry, n int) []Entry {
	slices.SortFunc(entries, s.Order)
	entries = slices.Compact(entries)
	return entries[:min(n, len(entries))]
}

// Select returns the entries that lie in the span, as a subslice of a list that is sorted newest first.
func (s Span) Select(newestFirst []Entry) []Entry {
	if len(newestFirst) == 0 || s.Contains(newestFirst[0]) && s.Contains(newestFirst[len(newestFirst)-1]) {
		return newestFirst // This is usual for a first page, and saves two searches in every followee's list.
	}
	start, foundCeiling := slices.BinarySearchFunc(newestFirst, s.Ceiling, Everything.Order)
	if foundCeiling {
		start++ // The bounds are exclusive.
	}
	end, _ := slices.BinarySearchFunc(newestFirst, s.Floor, Everything.Order)
	return newestFirst[start:max(start, end)]
}

// Window holds the newest entries of a feed or an outbox, with no gaps between them.
type Window struct {
	Entries  []Entry // newest first
	Complete bool    // there are no older entries
}

// Covers reports whether the window holds every entry that is newer than e.
func (w Window) Covers(e Entry) bool {
	if w.Complete {
		return true
	}
	if len(w.Entries) == 0 {
		return false
	}
	oldest := w.Entries[len(w.Entries)-1]
	return e.Compare(oldest) >= 0
}
