package test

import (
	"cmp"
	"slices"

	"fanline/internal/clock"
)

// model is the promise, written as plainly as possible. Users are indexes.
type model struct {
	blogs   []*modelBlog // in order of id
	follows pairs
}

type pairs map[[2]int]bool

type modelBlog struct {
	id, content string
	author      int
	at          clock.Millis
	likes       map[int]bool
	deleted     bool
}

func newModel() *model { return &model{follows: pairs{}} }

func (m *model) follow(a, b int) { m.follows[[2]int{a, b}] = true }

func (m *model) readable(_ int, b *modelBlog) bool { return !b.deleted }

func (m *model) feed(viewer int) (feed []*modelBlog) {
	for _, b := range slices.Backward(m.blogs) {
		if (b.author == viewer || m.follows[[2]int{viewer, b.author}]) && !b.deleted {
			feed = append(feed, b)
		}
	}
	slices.SortStableFunc(feed, func(a, b *modelBlog) int { return cmp.Compare(b.at, a.at) })
	return feed
}

// offset counts the entries of feed[i]'s millisecond down to it.
func offset(feed []*modelBlog, i int) int {
	return i + 1 - slices.IndexFunc(feed, func(b *modelBlog) bool { return b.at == feed[i].at })
}
