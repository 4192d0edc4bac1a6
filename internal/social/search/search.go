// Package search finds blogs by their words.
//
// The index in package store yields candidates, and so do the few blogs that still wait for it. Each candidate is then
// judged like a blog of any list, and its text has the last word. search.go has the use case, scan.go fills a page,
// and cursor.go seals its cursors. docs/develop/search.md explains why an answer tells nothing of a blog that the
// viewer may not read.
package search

import (
	"context"
	"math/rand/v2"
	"unicode/utf8"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/text/words"
	"fanline/internal/social/blog"
	"fanline/internal/storage/store"
)

// The limits on a query.
const (
	MaxQueryLength = 200
	MaxQueryWords  = 10
)

// maxTerms is how many of a query's terms are looked up. Only a long unspaced run has more.
const maxTerms = MaxQueryWords

// Bounds limit the work for one page.
type Bounds struct {
	// Rows is how many rows of the rarest term's list a page may always examine. It stops at a random number between
	// this and twice this. With a fixed number, a viewer could fill a list up to it, and so detect one more row.
	Rows int
	// Texts is how many readable blogs a page compares with the query at most.
	Texts int
	// Waiting is how many of the blogs that wait for the index a page looks at.
	Waiting int
}

// DefaultBounds keep the slowest page to a few tenths of a second.
var DefaultBounds = Bounds{Rows: 10_000, Texts: 1000, Waiting: 500}

// Service holds the use case of searching.
type Service struct {
	Store   *store.Store
	Cached  store.CacheableReads
	Blogs   *blog.Service
	Cursors Cursors
	Bounds  Bounds
	Enabled bool
}

// Request is a search.
type Request struct {
	paging.Request
	Query string
	// Author, if set, keeps only that user's blogs.
	Author *ident.UserID
}

// Page is a page of results. It may be short although it has a next one.
type Page struct {
	blog.Page
	// End is the cursor that continues the search, or empty if the page is empty and the last.
	End string
	// IsComplete is false if too many blogs wait for the index for all of them to be looked at.
	IsComplete bool
}

var errDisabled = fault.New(fault.Forbidden, "search is turned off on this server; FANLINE_FEATURES must name search")

// Find returns a page of the blogs that match a query, newest first. The viewer may be nil.
func (s *Service) Find(ctx context.Context, viewer *domain.User, req Request) (Page, error) {
	if !s.Enabled {
		return Page{}, errDisabled
	}
	query, err := parseQuery(req.Query)
	if err != nil {
		return Page{}, err
	}
	size, err := paging.Size("first", req.First)
	if err != nil {
		return Page{}, err
	}
	start, err := s.Cursors.open(req.After)
	if err != nil {
		return Page{}, err
	}
	// These are read before the index. A blog that is indexed in between is then found twice, and not missed.
	waiting, err := s.Store.WaitingForIndex(ctx, s.Bounds.Waiting+1)
	if err != nil {
		return Page{}, err
	}

	sc := scan{
		Service: s, viewer: viewer, query: query, author: req.Author,
		waiting:   domain.Everything.First(lists.Map(waiting, domain.BlogHead.Entry), len(waiting)),
		position:  start,
		missing:   size + 1,
		rowsLeft:  s.Bounds.Rows + rand.N(s.Bounds.Rows), //nolint:gosec // Go seeds this generator, ChaCha8, securely.
		textsLeft: s.Bounds.Texts,
	}
	if err := sc.run(ctx); err != nil {
		return Page{}, err
	}

	page := Page{IsComplete: len(waiting) <= s.Bounds.Waiting}
	page.Page = paging.PageOf(req.Request, size, sc.found, func(v *blog.View) (*blog.View, string) {
		return v, s.Cursors.seal(req.Query, v.Entry())
	})
	switch {
	case sc.wasCutShort():
		page.HasNext, page.End = true, s.Cursors.seal(req.Query, sc.position)
	case len(page.Cursors) > 0:
		page.End = page.Cursors[len(page.Cursors)-1]
	}
	return page, nil
}

func parseQuery(text string) (words.Query, error) {
	if utf8.RuneCountInString(text) > MaxQueryLength {
		return words.Query{}, fault.New(fault.BadUserInput, "query must have at most %d characters", MaxQueryLength)
	}
	query := words.ParseQuery(text)
	if query.WordCount > MaxQueryWords {
		return words.Query{}, fault.New(fault.BadUserInput, "query must have at most %d words, not %d",
			MaxQueryWords, query.WordCount)
	}
	return query, nil
}
