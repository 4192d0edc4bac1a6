package feed

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/social/blog"
)

// Request holds the arguments of the feed connection.
type Request struct {
	First, Last   *int
	After, Before string
	Scroll        *Scroll
	Filter        Filter
}

// Page is a run of a feed, newest first.
type Page struct {
	Edges                []Edge
	HasNext, HasPrevious bool
}

// Edge is a blog in a feed.
type Edge struct {
	Blog *blog.View
	// Offset is the blog's rank among the feed's entries of its millisecond. See offset.go.
	Offset int
}

// Page reads one page of the viewer's feed.
func (s *Service) Page(ctx context.Context, viewer *domain.User, req Request) (Page, error) {
	in, size, err := req.parse()
	if err != nil {
		return Page{}, err
	}
	r := s.newReader(viewer, req.Filter)
	if req.Scroll != nil {
		in.Ceiling, err = r.ceilingOf(ctx, *req.Scroll)
		if err != nil {
			return Page{}, err
		}
	}
	// One blog more than the page holds tells whether there is a further page.
	views, err := r.read(ctx, in, size+1)
	if err != nil {
		return Page{}, err
	}
	more := len(views) > size
	shown := lists.FirstN(views, size)

	var page Page
	timeAbove := in.Ceiling.At // that of the nearest entry or bound above the page
	if in.Ascending {
		page = Page{HasNext: in.Floor != domain.BelowAll, HasPrevious: more}
		slices.Reverse(shown)
		if more {
			timeAbove = last(views).CreatedAt
		}
	} else {
		page = Page{HasNext: more, HasPrevious: in.Ceiling != domain.AboveAll}
	}
	page.Edges, err = r.edges(ctx, shown, timeAbove, req.Scroll)
	if err != nil {
		return Page{}, err
	}
	return page, nil
}

// edges gives the blogs of a page their offsets. The scroll may be nil.
func (r *reader) edges(
	ctx context.Context, views []*blog.View, timeAbove clock.Millis, scroll *Scroll,
) ([]Edge, error) {
	edges := make([]Edge, len(views))
	for i, v := range views {
		edges[i] = Edge{Blog: v, Offset: 1}
		switch {
		case i > 0:
			if previous := edges[i-1]; v.CreatedAt == previous.Blog.CreatedAt {
				edges[i].Offset = previous.Offset + 1
			}
		case v.CreatedAt != timeAbove:
			// The page starts with the first entry of a millisecond.
		case scroll != nil:
			edges[i].Offset = scroll.Offset + 1 // ceilingOf has just skipped that many.
		default:
			edge, err := r.edgeOf(ctx, v)
			if err != nil {
				return nil, err
			}
			edges[i] = edge
		}
	}
	return edges, nil
}

// parse returns the span and the size of the page that the request asks for. It leaves the scroll to ceilingOf.
func (r Request) parse() (domain.Span, int, error) {
	if err := r.checkScroll(); err != nil {
		return domain.Span{}, 0, err
	}
	if err := r.Filter.Check(); err != nil {
		return domain.Span{}, 0, err
	}
	size, err := r.size()
	if err != nil {
		return domain.Span{}, 0, err
	}
	ceiling, err := parseCursor(r.After, domain.AboveAll)
	if err != nil {
		return domain.Span{}, 0, err
	}
	floor, err := parseCursor(r.Before, domain.BelowAll)
	if err != nil {
		return domain.Span{}, 0, err
	}
	return domain.Span{Ceiling: ceiling, Floor: floor, Ascending: r.readsUpwards()}, size, nil
}

func (r Request) checkScroll() error {
	switch {
	case r.Scroll == nil:
		return nil
	case r.After != "" || r.Before != "" || r.Last != nil:
		return fault.New(fault.BadUserInput, "scroll cannot be combined with after, before or last")
	case r.Scroll.Offset < 0:
		return fault.New(fault.BadUserInput, "scroll.offset must not be negative")
	}
	return nil
}

// readsUpwards reports whether the request wants the oldest entries of its span.
// If it has both first and last, last wins, because Apollo's fetchMore keeps sending first.
func (r Request) readsUpwards() bool {
	onlyBefore := r.Before != "" && r.After == "" && r.First == nil
	return r.Last != nil || onlyBefore
}

func (r Request) size() (int, error) {
	first, err := paging.Size("first", r.First) // It must be valid even if last wins.
	if err != nil {
		return 0, err
	}
	if r.readsUpwards() {
		return paging.Size("last", r.Last)
	}
	return first, nil
}

// A feed cursor holds a blog's time, its offset and its id. Only the time and the id are
// read back, so a cursor stays right when the other entries of its millisecond change.
const cursorKind paging.Kind = "feed"

// Cursor returns the cursor that resumes the feed from the edge.
func (e Edge) Cursor() string {
	return cursorKind.Cursor(int64(e.Blog.CreatedAt), int64(e.Offset), int64(e.Blog.ID))
}

// parseCursor returns the entry that a cursor names, or ifEmpty for the empty string.
func parseCursor(cursor string, ifEmpty domain.Entry) (domain.Entry, error) {
	keys, err := cursorKind.Parse(cursor, 3)
	if err != nil {
		return domain.Entry{}, err
	}
	if keys == nil {
		return ifEmpty, nil
	}
	at, id := keys[0], keys[2]
	return domain.Entry{At: clock.Millis(at), Blog: ident.BlogID(id)}, nil
}
