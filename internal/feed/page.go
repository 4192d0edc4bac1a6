package feed

import (
	"context"
	"math"
	"slices"

	"fanline/ent"
	"fanline/internal/blog"
	"fanline/internal/clock"
	"fanline/internal/database"
	"fanline/internal/fault"
	"fanline/internal/ident"
	"fanline/internal/paging"
)

// A feed cursor holds minTime, offset and the blog's id. The id settles the
// position, so a cursor survives changes among the blogs of its millisecond.
const cursorKind paging.Kind = "feed"

// MaxNewCount is where CountNew stops counting.
const MaxNewCount = 100

// Request holds the arguments of the feed connection.
type Request struct {
	First, Last   *int
	After, Before string
	Scroll        *Scroll
}

// Scroll is a position without an id: at or before MinTime, less the first Offset
// entries of that millisecond.
type Scroll struct {
	MinTime clock.Millis
	Offset  int
}

// Edge is a blog at its place in a feed.
type Edge struct {
	Blog   *blog.View
	Offset int // the feed's entries of this millisecond, down to this one
}

// Cursor resumes the feed from the edge.
func (e Edge) Cursor() string {
	return cursorKind.Cursor(int64(e.Blog.CreatedAt), int64(e.Offset), int64(e.Blog.ID))
}

// Page is a run of a feed, newest first.
type Page struct {
	Edges                []Edge
	HasNext, HasPrevious bool
}

// Page reads one page of the viewer's feed.
func (s *Service) Page(ctx context.Context, viewer *ent.User, req Request) (Page, error) {
	in, size, err := req.parse()
	if err != nil {
		return Page{}, err
	}
	if req.Scroll != nil {
		if in.ceiling, err = s.locate(ctx, viewer, *req.Scroll); err != nil {
			return Page{}, err
		}
	}
	views, err := s.read(ctx, viewer, in, size+1)
	if err != nil {
		return Page{}, err
	}
	more := len(views) > size
	page := Page{HasNext: more, HasPrevious: in.ceiling != top}
	above := in.ceiling.At // the time of the nearest thing above the page
	if in.upwards {
		page = Page{HasNext: in.floor != bottom, HasPrevious: more}
		if more {
			above = views[size].CreatedAt
		}
	}
	if views = views[:min(size, len(views))]; in.upwards {
		slices.Reverse(views)
	}
	for i, v := range views {
		edge := Edge{v, 1}
		if i > 0 && v.CreatedAt == views[i-1].CreatedAt {
			edge.Offset += page.Edges[i-1].Offset
		} else if i == 0 && v.CreatedAt == above {
			if edge, err = s.Place(ctx, viewer, v); err != nil {
				return Page{}, err
			}
		}
		page.Edges = append(page.Edges, edge)
	}
	return page, nil
}

// Place returns the edge of a blog in the viewer's feed. The offset is counted
// afresh, never carried over from a cursor, whose tied blogs may have changed.
func (s *Service) Place(ctx context.Context, viewer *ent.User, v *blog.View) (Edge, error) {
	above, err := s.tied(ctx, viewer, entry{At: v.CreatedAt, Blog: v.ID})
	return Edge{v, len(above) + 1}, err
}

// PlaceNew is Place for a blog that was just created. Few blogs follow such a one,
// so looking through them usually shows that none ties with it.
func (s *Service) PlaceNew(ctx context.Context, viewer *ent.User, v *blog.View) (Edge, error) {
	const few = 100
	later, err := database.Column[clock.Millis](ctx, s.DB, "SELECT created_at FROM blogs WHERE id > ? ORDER BY id LIMIT ?", v.ID, few)
	if err != nil || len(later) < few && !slices.Contains(later, v.CreatedAt) {
		return Edge{v, 1}, err
	}
	return s.Place(ctx, viewer, v)
}

// CountNew counts the feed's entries above a cursor, up to MaxNewCount.
func (s *Service) CountNew(ctx context.Context, viewer *ent.User, before string) (int, error) {
	floor, err := parseCursor(before, bottom)
	if err != nil {
		return 0, err
	}
	views, err := s.read(ctx, viewer, everything.until(floor), MaxNewCount)
	return len(views), err
}

func (r Request) parse() (in span, size int, err error) {
	if r.Scroll != nil && (r.After != "" || r.Before != "" || r.Last != nil) {
		return in, 0, fault.New(fault.BadUserInput, "scroll cannot be combined with after, before or last")
	}
	if r.Scroll != nil && r.Scroll.Offset < 0 {
		return in, 0, fault.New(fault.BadUserInput, "scroll.offset must not be negative")
	}
	if size, err = paging.Size("first", r.First); err != nil {
		return in, 0, err
	}
	// last wins over first, which Apollo's fetchMore keeps sending.
	if in.upwards = r.Last != nil || r.First == nil && r.Before != "" && r.After == ""; in.upwards {
		if size, err = paging.Size("last", r.Last); err != nil {
			return in, 0, err
		}
	}
	if in.ceiling, err = parseCursor(r.After, top); err != nil {
		return in, 0, err
	}
	in.floor, err = parseCursor(r.Before, bottom)
	return in, size, err
}

func parseCursor(cursor string, none entry) (entry, error) {
	keys, err := cursorKind.Parse(cursor, 3)
	if keys == nil {
		return none, err
	}
	return entry{At: clock.Millis(keys[0]), Blog: ident.BlogID(keys[2])}, nil
}

// locate turns a scroll position into the ceiling that it stands for.
func (s *Service) locate(ctx context.Context, viewer *ent.User, scroll Scroll) (entry, error) {
	if scroll.Offset == 0 {
		return entry{At: scroll.MinTime, Blog: math.MaxInt64}, nil
	}
	position := entry{At: scroll.MinTime}
	ids, err := s.tied(ctx, viewer, position)
	if scroll.Offset < len(ids) {
		position.Blog = ids[scroll.Offset-1]
	}
	return position, err
}
