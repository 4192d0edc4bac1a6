package search

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/text/words"
	"fanline/internal/domain/visibility"
	"fanline/internal/limits/budget"
	"fanline/internal/social/blog"
)

const (
	// growth is how many times as many rows each round of a scan reads as the one before it.
	growth = 4
	// maxRound is the most rows that one round reads.
	maxRound = 4000
)

// scan goes back in time from a position, until a page is full, nothing is left or it has reached a bound.
//
// Unlike other lists, it does not report the rows that it passes over to package budget. The viewer could read their
// number from their rate limit. The field has a rate limit of its own instead.
type scan struct {
	*Service
	viewer *domain.User
	query  words.Query
	author *ident.UserID
	// waiting are the blogs that wait for the index, newest first.
	waiting []domain.Entry

	// position is the oldest entry that has been dealt with.
	position domain.Entry
	found    []*blog.View
	// missing counts one blog more than the page holds, which tells that there is a next page.
	missing             int
	rowsLeft, textsLeft int
}

func (s *scan) run(ctx context.Context) error {
	terms := slices.Clone(lists.FirstN(s.query.Terms, maxTerms))
	if len(terms) == 0 {
		s.position = domain.BelowAll
		return nil
	}
	if s.author != nil {
		terms = append(terms, words.AuthorTerm(int64(*s.author)))
	}
	n := s.missing
	if len(terms) > 1 {
		n *= growth * 2 // Only some of the rows will have every term.
	}
	for ; s.wasCutShort() && s.rowsLeft > 0 && s.textsLeft > 0; n *= growth {
		n = min(n, maxRound, s.rowsLeft)
		s.rowsLeft -= n
		if err := s.round(ctx, terms, n); err != nil {
			return err
		}
	}
	return nil
}

// wasCutShort reports whether the page is not full, although older blogs may match.
func (s *scan) wasCutShort() bool { return s.missing > 0 && s.position != domain.BelowAll }

// round deals with the next stretch of the index, and with the waiting blogs of the same time.
func (s *scan) round(ctx context.Context, terms []words.Term, n int) error {
	stretch, err := s.Store.Intersect(ctx, terms, s.position, n)
	if err != nil {
		return err
	}
	span := domain.Span{Ceiling: s.position, Floor: stretch.Last.JustBelow()}
	candidates := slices.Concat(stretch.Candidates, span.Select(s.waiting))
	candidates = domain.Everything.First(candidates, len(candidates))

	// Most candidates of most searches are results, so no more are judged at first than the page lacks.
	for size := s.missing; len(candidates) > 0; size *= growth {
		taken := lists.FirstN(candidates, size)
		candidates = candidates[len(taken):]
		readable, err := s.readableAmong(ctx, taken)
		if err != nil {
			return err
		}
		for chunk := range slices.Chunk(readable, paging.MaxSize+1) {
			if err := s.compare(ctx, lists.FirstN(chunk, s.textsLeft)); err != nil {
				return err
			}
			if s.missing == 0 || s.textsLeft == 0 {
				return nil
			}
		}
	}
	s.position = stretch.Last
	return nil
}

// readableAmong judges candidates from their heads, so that no text is read which the viewer may not read.
func (s *scan) readableAmong(ctx context.Context, candidates []domain.Entry) ([]domain.Entry, error) {
	heads, err := s.Cached.BlogHeads(ctx, domain.BlogIDs(candidates))
	if err != nil {
		return nil, err
	}
	obstacles, err := s.Blogs.Obstacles(ctx, s.viewer, visibility.Searchable, heads)
	if err != nil {
		return nil, err
	}
	var readable []domain.Entry
	for i, head := range heads {
		// A blog whose time has been changed is in the index under its old one, until the indexer gets to it.
		if obstacles[i] == 0 && head.Entry() == candidates[i] && (s.author == nil || head.AuthorID == *s.author) {
			readable = append(readable, candidates[i])
		}
	}
	return readable, nil
}

// compare adds to the page those of some readable blogs whose text matches, and moves the position past them.
func (s *scan) compare(ctx context.Context, readable []domain.Entry) error {
	keepMatches := func(views []*blog.View) error {
		for i, view := range views {
			if view != nil && s.missing > 0 && s.query.Matches(s.Cached.Words([]*domain.Blog{view.Blog})[0]) {
				s.missing--
			} else {
				views[i] = nil
			}
		}
		return nil
	}
	// Unreadable candidates decide how many texts are loaded in vain, so only the matches are charged for.
	ids := domain.BlogIDs(readable)
	views, err := s.Blogs.LoadFiltered(budget.Without(ctx), s.viewer, visibility.Searchable, ids, keepMatches)
	if err != nil {
		return err
	}
	s.found = append(s.found, lists.NonNil(views)...)
	s.position = readable[len(readable)-1]
	s.textsLeft -= len(readable)
	return budget.Charge(ctx, blog.SizeOf(views))
}
