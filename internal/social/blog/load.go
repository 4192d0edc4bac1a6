package blog

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/visibility"
	"fanline/internal/limits/budget"
)

const (
	// blogsPerRead is the largest page, plus the one blog that tells whether there is a next page.
	blogsPerRead = paging.MaxSize + 1
	// batchBytes is how much text a load reads before it stops to judge and charge it. That bounds the memory of text
	// that the viewer will not get, and ends a request early if it reads too much.
	batchBytes = 1 << 20
)

// Load returns a view for each id, or nil where the blog is missing or the scope does not allow it.
// The viewer may be nil. The request is charged only for the views that are returned.
//
// It reads the text together with the head. Where many of the blogs may be left out, call Judge first.
func (s *Service) Load(
	ctx context.Context, viewer *domain.User, scope visibility.Scope, ids []ident.BlogID,
) ([]*View, error) {
	return s.LoadFiltered(ctx, viewer, scope, ids, func([]*View) error { return nil })
}

// LoadFiltered is Load for at most a page of ids, and a list that has a rule of its own. The filter applies that rule,
// by replacing views with nil before the request is charged for them.
func (s *Service) LoadFiltered(
	ctx context.Context, viewer *domain.User, scope visibility.Scope, ids []ident.BlogID, filter func([]*View) error,
) ([]*View, error) {
	l := load{Service: s, viewer: viewer}
	views, err := l.withoutOriginals(ctx, scope, ids)
	if err != nil {
		return nil, err
	}
	if err := l.attachOriginals(ctx, scope, views); err != nil {
		return nil, err
	}
	if err := filter(views); err != nil {
		return nil, err
	}

	keptBytes := SizeOf(views)
	if err := budget.Discard(ctx, l.readBytes-keptBytes); err != nil {
		return nil, err
	}
	if err := budget.Charge(ctx, keptBytes-l.chargedBytes); err != nil {
		return nil, err
	}
	return views, nil
}

// load is the state of one call of LoadFiltered.
type load struct {
	*Service
	viewer       *domain.User
	readBytes    int
	chargedBytes int // for the batches that were followed by another
}

// withoutOriginals is Load, except that it neither loads nor checks the originals of reposts.
func (l *load) withoutOriginals(ctx context.Context, scope visibility.Scope, ids []ident.BlogID) ([]*View, error) {
	var views []*View
	isRestJudged := false
	for {
		blogs, size, err := l.readBatch(ctx, ids)
		if err != nil {
			return nil, err
		}
		l.readBytes += size
		batch, err := allowedViews(ctx, l.Cached, l.Now(), l.viewer, scope, blogs)
		if err != nil {
			return nil, err
		}
		if err := l.dropMuted(ctx, l.viewer, scope, batch); err != nil {
			return nil, err
		}
		views = appendOrAdopt(views, batch)
		ids = ids[len(batch):]
		if len(ids) == 0 {
			return views, nil
		}

		keptBytes, err := l.chargeBatch(ctx, batch)
		if err != nil {
			return nil, err
		}
		if !isRestJudged && keptBytes < size/2 {
			// Most of this batch was read for nothing, and the next ones may be like it.
			ids, err = l.zeroUnlessAllowed(ctx, scope, ids)
			if err != nil {
				return nil, err
			}
			isRestJudged = true
		}
	}
}

// readBatch reads blogs from the start of ids until it has batchBytes or all of them. It also returns their size.
func (l *load) readBatch(ctx context.Context, ids []ident.BlogID) (blogs []domain.Authored, size int, _ error) {
	for chunk := range slices.Chunk(ids, blogsPerRead) {
		found, err := l.Cached.Blogs(ctx, chunk)
		if err != nil {
			return nil, 0, err
		}
		blogs = appendOrAdopt(blogs, found)
		for _, b := range found {
			size += sizeOf(b.Blog, b.Author)
		}
		if size >= batchBytes {
			break
		}
	}
	return blogs, size, nil
}

// chargeBatch charges the request for a batch's views, and returns the amount.
// It leaves out reposts, since their originals have yet to be judged.
func (l *load) chargeBatch(ctx context.Context, batch []*View) (int, error) {
	size := 0
	for _, view := range batch {
		if view != nil && view.RepostOf == 0 {
			size += view.size()
		}
	}
	l.chargedBytes += size
	if err := budget.Charge(ctx, size); err != nil {
		return 0, err
	}
	return size, nil
}

// zeroUnlessAllowed returns the ids with zero, which no blog has, in place of each that the scope does not allow.
func (l *load) zeroUnlessAllowed(
	ctx context.Context, scope visibility.Scope, ids []ident.BlogID,
) ([]ident.BlogID, error) {
	heads, err := l.judgeWithoutOriginals(ctx, l.viewer, scope, ids)
	if err != nil {
		return nil, err
	}
	return lists.Map(heads, func(head *domain.BlogHead) ident.BlogID {
		if head == nil {
			return 0
		}
		return head.ID
	}), nil
}

// attachOriginals sets the Original of each repost among the views.
// If the viewer may not see a repost's original, it replaces the repost with nil.
func (l *load) attachOriginals(ctx context.Context, scope visibility.Scope, views []*View) error {
	var repostIndexes []int
	for i, view := range views {
		if view != nil && view.RepostOf != 0 {
			repostIndexes = append(repostIndexes, i)
		}
	}
	if len(repostIndexes) == 0 {
		return nil
	}
	originalIDs := lists.Map(repostIndexes, func(i int) ident.BlogID { return views[i].RepostOf })
	originals, err := l.withoutOriginals(ctx, scope.OfOriginal(), originalIDs)
	if err != nil {
		return err
	}
	for n, original := range originals {
		repostIndex := repostIndexes[n]
		if original == nil {
			views[repostIndex] = nil
		} else {
			views[repostIndex].Original = original
		}
	}
	return nil
}

// SizeOf returns what some views count towards the request's limit on bytes.
func SizeOf(views []*View) (bytes int) {
	for _, view := range views {
		bytes += view.size()
	}
	return bytes
}

// size returns what a view, which may be nil, counts towards the request's limit on bytes.
func (v *View) size() int {
	if v == nil {
		return 0
	}
	return sizeOf(v.Blog, v.Author) + v.Original.size()
}

func sizeOf(blog *domain.Blog, author *domain.User) int {
	if blog == nil {
		return 0
	}
	return budget.RowBytes + blog.Size() + len(author.Metadata)
}

// appendOrAdopt is append, except that it does not copy the first items, which are usually the only ones.
func appendOrAdopt[T any](all, items []T) []T {
	if all == nil {
		return items
	}
	return append(all, items...)
}
