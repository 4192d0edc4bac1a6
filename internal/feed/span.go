package feed

import (
	"fmt"
	"math"
	"slices"

	"fanline/internal/cache"
)

type entry = cache.Entry

// Positions beyond every entry.
var (
	top    = entry{At: math.MaxInt64}
	bottom = entry{At: -1}
)

// span is the stretch of a feed between two positions, which it excludes, and
// the end from which it is read.
type span struct {
	ceiling, floor entry
	upwards        bool // oldest first
	othersOnly     bool // leaves out the viewer's own blogs; only a pull can
}

var everything = span{ceiling: top, floor: bottom}

func (s span) holds(e entry) bool { return e.Compare(s.ceiling) < 0 && e.Compare(s.floor) > 0 }

// past returns what remains of the span after reading e.
func (s span) past(e entry) span {
	if s.upwards {
		s.floor = e
	} else {
		s.ceiling = e
	}
	return s
}

// until returns the part of the span that is read before e.
func (s span) until(e entry) span {
	if s.upwards {
		s.ceiling = e
	} else {
		s.floor = e
	}
	return s
}

// take sorts entries in reading order and returns the first n, each once.
func (s span) take(entries []entry, n int) []entry {
	slices.SortFunc(entries, func(a, b entry) int {
		if s.upwards {
			return a.Compare(b)
		}
		return b.Compare(a)
	})
	entries = slices.Compact(entries)
	return entries[:min(n, len(entries))]
}

// sql returns conditions that keep the span's rows of blogs. The bare bound on
// created_at is what lets both databases read a range of the index.
func (s span) sql() (and string) {
	if s.ceiling != top {
		and += fmt.Sprintf(" AND created_at <= %[1]d AND (created_at < %[1]d OR id < %d)", s.ceiling.At, s.ceiling.Blog)
	}
	if s.floor != bottom {
		and += fmt.Sprintf(" AND created_at >= %[1]d AND (created_at > %[1]d OR id > %d)", s.floor.At, s.floor.Blog)
	}
	return and
}
