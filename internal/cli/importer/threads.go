package importer

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/store"
)

// threadSorter reorders a file's comments so that each reply comes after its parent. It keeps in memory only the
// replies that come before their parents in the file, until those parents arrive.
type threadSorter struct {
	im *Importer
	// blogOf has every comment that may be a parent. It maps the hash of its external id to that of its blog's.
	blogOf map[uint64]uint64
	// waiting holds the replies whose parent has not been seen, by the parent's external id.
	waiting map[string][]commentRow
	// zeroMeansNoParent is set once a row has had the parent "0" while no comment had that id.
	// Many systems write that for a top-level comment.
	zeroMeansNoParent bool
}

// anyBlog is the value in blogOf for a comment that was imported earlier and has been deleted since. Its replies are
// valid on any blog, and are dropped when their batch is written.
const anyBlog = 0

func newThreadSorter(im *Importer) *threadSorter {
	return &threadSorter{im: im, blogOf: map[uint64]uint64{}, waiting: map[string][]commentRow{}}
}

func (t *threadSorter) isKnown(commentID string) bool {
	_, found := t.blogOf[t.im.hash(commentID)]
	return found
}

// reorder takes a batch, and returns the rows that can be written now. After the file's last batch it rejects the
// replies whose parents never came, or with SkipInvalid gives them placeholders.
func (t *threadSorter) reorder(ctx context.Context, rows []commentRow, isLastBatch bool) ([]commentRow, error) {
	if err := t.loadStoredParents(ctx, rows); err != nil {
		return nil, err
	}
	var ready []commentRow
	for _, r := range rows {
		if r.parent == "0" && !t.isKnown(r.parent) {
			r.parent = ""
			t.zeroMeansNoParent = true
		}
		if r.parent == "" || t.isKnown(r.parent) {
			ready = append(ready, t.release(r)...)
		} else {
			t.waiting[r.parent] = append(t.waiting[r.parent], r)
		}
	}
	if isLastBatch && t.im.SkipInvalid {
		ready = append(ready, t.adoptOrphans()...)
	}
	if isLastBatch {
		t.rejectWaiting()
	}
	return ready, nil
}

// release takes a row that waits for no parent. It returns that row and, breadth first, the replies that waited for
// it directly or indirectly. It leaves out the invalid ones.
func (t *threadSorter) release(first commentRow) []commentRow {
	var released []commentRow
	queue := []commentRow{first}
	for i := 0; i < len(queue); i++ { // The queue grows during the loop.
		r := queue[i]
		if !r.isPlaceholder() && !t.validate(r) {
			t.im.reject(Comments, r.source.Problem)
			continue
		}
		released = append(released, r)
		t.blogOf[t.im.hash(r.id)] = t.im.hash(r.blog)
		queue = append(queue, t.waiting[r.id]...)
		delete(t.waiting, r.id)
	}
	return released
}

// validate records a fault in a row that contradicts the rows before it, and reports whether the row has none.
func (t *threadSorter) validate(r commentRow) bool {
	parentsBlog := t.blogOf[t.im.hash(r.parent)]
	switch {
	case r.id == "0" && t.zeroMeansNoParent:
		r.source.Fail("id", "the parent 0 has stood for no parent, so no comment can have that id; "+
			"leave the parent of a top-level comment empty")
	case r.parent != "" && parentsBlog != anyBlog && parentsBlog != t.im.hash(r.blog):
		r.source.Fail("parent_id", "the comment %.40q is on another blog", r.parent)
	}
	return r.source.Problem == nil
}

// adoptOrphans releases the replies whose parent is missing or invalid, each after a placeholder for that parent.
// Only replies that answer each other in a circle go on waiting.
func (t *threadSorter) adoptOrphans() (released []commentRow) {
	for adopted := true; adopted; { // A reply that release rejects leaves orphans of its own.
		adopted = false
		isWaiting := map[string]bool{}
		for _, r := range t.allWaiting() {
			isWaiting[r.id] = true
		}
		for _, r := range t.allWaiting() {
			if isWaiting[r.parent] {
				continue
			}
			delete(t.waiting, r.parent)
			placeholder := t.placeholderAbove(r)
			if !t.isKnown(placeholder.id) {
				released = append(released, t.release(placeholder)...)
			}
			r.parent, adopted = placeholder.id, true
			released = append(released, t.release(r)...)
		}
	}
	return released
}

// placeholderAbove returns the row that stands for a reply's parent. It has the place and the time of an invalid
// parent, as far as those are usable. No file can have its id, by which a later import finds it again.
func (t *threadSorter) placeholderAbove(reply commentRow) commentRow {
	id := "\x00" + domain.Digest(reply.blog+"\x00"+reply.parent)
	placeholder := commentRow{id: id, blog: reply.blog, createdAt: reply.createdAt}
	if skipped := t.im.skippedComments[reply.parent]; skipped.blog == reply.blog {
		placeholder.createdAt = min(skipped.createdAt, reply.createdAt)
		if t.blogOf[t.im.hash(skipped.parent)] == t.im.hash(reply.blog) {
			placeholder.parent = skipped.parent
		}
	}
	return placeholder
}

// allWaiting returns the replies that are still waiting, in the order of the file.
func (t *threadSorter) allWaiting() []commentRow {
	all := slices.Concat(slices.Collect(maps.Values(t.waiting))...)
	slices.SortFunc(all, func(a, b commentRow) int { return cmp.Compare(a.source.Line, b.source.Line) })
	return all
}

// rejectWaiting rejects the replies that are still waiting.
func (t *threadSorter) rejectWaiting() {
	for _, r := range t.allWaiting() {
		r.source.Fail("parent_id", "%.40q is not the id of a valid comment, or that comment answers this one", r.parent)
		t.im.reject(Comments, r.source.Problem)
	}
}

// loadStoredParents adds to blogOf those of the rows' parents that an earlier import added, even if they have been
// deleted since.
func (t *threadSorter) loadStoredParents(ctx context.Context, rows []commentRow) error {
	var unknown []string
	for _, r := range rows {
		if r.parent != "" && !t.isKnown(r.parent) {
			unknown = append(unknown, r.parent)
		}
	}
	unknown = lists.SortedDistinct(unknown)

	if err := t.loadStoredComments(ctx, unknown); err != nil {
		return err
	}
	wasDeleted, err := t.im.Store.WasDeleted(ctx, store.Comments, unknown)
	if err != nil {
		return err
	}
	for _, id := range unknown {
		if wasDeleted(id) {
			t.blogOf[t.im.hash(id)] = anyBlog
		}
	}
	return nil
}

// loadStoredComments adds to blogOf the comments in the database that have these external ids.
func (t *threadSorter) loadStoredComments(ctx context.Context, externalIDs []string) error {
	ids, err := t.im.Store.CommentIDsByImportID(ctx, externalIDs)
	if err != nil {
		return err
	}
	found, err := t.im.Store.Uncached().Comments(ctx, slices.Collect(maps.Values(ids)))
	if err != nil {
		return err
	}
	comments := lists.NonNil(found)
	blogIDs := lists.Map(comments, func(c *domain.Comment) ident.BlogID { return c.BlogID })
	blogs, err := t.im.Store.Uncached().BlogsAlone(ctx, blogIDs)
	if err != nil {
		return err
	}
	blogsByID := lists.ByKey(lists.NonNil(blogs), func(b *domain.Blog) ident.BlogID { return b.ID })
	for _, c := range comments {
		if blog := blogsByID[c.BlogID]; blog != nil {
			t.blogOf[t.im.hash(c.ExternalID)] = t.im.hash(blog.ExternalID)
		} else {
			t.blogOf[t.im.hash(c.ExternalID)] = anyBlog
		}
	}
	return nil
}
