package store

import (
	"context"
	"fmt"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// This file lets "fanline check" compare the search index with the blogs, and repair it. It compares without locks,
// so a write can look like a difference. Each suspect is therefore compared again while its blog is locked.

// IndexAudit goes once through the blogs, and once through the index.
type IndexAudit struct {
	Store *Store
	// Repair makes each blog that differs wait for the index again, and deletes the rows that belong to no blog.
	Repair bool
	// Report is called for each difference.
	Report func(blog ident.BlogID, problem string)
}

// Run makes the comparison.
func (a IndexAudit) Run(ctx context.Context) error {
	if err := a.findMissingRows(ctx); err != nil {
		return err
	}
	return a.findStrayRows(ctx)
}

func (a IndexAudit) findMissingRows(ctx context.Context) error {
	for after := ident.BlogID(0); ; {
		query := "SELECT id FROM " + a.Store.db.Index("blogs", "blogs_searchable") +
			" WHERE searchable = TRUE AND id > ? ORDER BY id LIMIT ?"
		ids, err := database.Column[ident.BlogID](ctx, a.Store.conn, query, after, jobBatch)
		if err != nil || len(ids) == 0 {
			return err
		}
		suspects, err := a.Store.badlyIndexed(ctx, ids)
		if err != nil {
			return err
		}
		for _, id := range lists.Map(suspects, idOfBlog) {
			if err := a.confirmMissingRows(ctx, id); err != nil {
				return err
			}
		}
		after = ids[len(ids)-1]
	}
}

func (a IndexAudit) confirmMissingRows(ctx context.Context, id ident.BlogID) error {
	var confirmed []*domain.Blog
	err := a.withBlogLocked(ctx, id, func(tx *Tx) (err error) {
		confirmed, err = tx.badlyIndexed(ctx, []ident.BlogID{id})
		if err != nil || len(confirmed) == 0 || !a.Repair {
			return err
		}
		if err := tx.unindexSome(ctx, []ident.BlogID{id}); err != nil {
			return err
		}
		return tx.setSearchable(ctx, confirmed, false)
	})
	if err == nil && len(confirmed) > 0 {
		a.Report(id, "the search index differs from its text")
	}
	return err
}

// badlyIndexed returns those of some blogs that count as searchable, but whose terms the index does not have.
func (q queries) badlyIndexed(ctx context.Context, ids []ident.BlogID) ([]*domain.Blog, error) {
	blogs, err := q.selectTexts(ctx, "id IN "+database.List(ids)+" AND searchable = TRUE")
	if err != nil {
		return nil, err
	}
	stored, err := q.indexedBlogs(ctx, ids)
	if err != nil {
		return nil, err
	}
	var selects []string
	for _, b := range stored {
		for chunk := range slices.Chunk(b.terms, maxListSize) {
			selects = append(selects, "SELECT blog_id"+fromTermsOf(b.Entry, LaneOf(b.author), chunk))
		}
	}
	rows, err := selectUnion(ctx, q, singleField[ident.BlogID], selects)
	if err != nil {
		return nil, err
	}
	storedByID, rowCounts := lists.ByKey(stored, idOfIndexed), lists.Tally(rows)
	return slices.DeleteFunc(blogs, func(b *domain.Blog) bool {
		want, have := indexedForm(b), storedByID[b.ID]
		return want.Entry == have.Entry && slices.Equal(want.terms, have.terms) && rowCounts[b.ID] == len(want.terms)
	}), nil
}

func (a IndexAudit) findStrayRows(ctx context.Context) error {
	reported := map[ident.BlogID]bool{}
	for last := (termRow{term: -1}); ; {
		rows, err := a.Store.termRowsAfter(ctx, last)
		if err != nil || len(rows) == 0 {
			return err
		}
		last = rows[len(rows)-1]
		suspects, err := a.Store.unlisted(ctx, rows)
		if err != nil {
			return err
		}
		for _, suspect := range suspects {
			isStray, err := a.confirmStrayRow(ctx, suspect)
			if err != nil {
				return err
			}
			if isStray && !reported[suspect.Blog] {
				reported[suspect.Blog] = true
				a.Report(suspect.Blog, "the search index has words for it that it lacks")
			}
		}
	}
}

func (a IndexAudit) confirmStrayRow(ctx context.Context, r termRow) (isStray bool, _ error) {
	only := packedTerms{r.term}
	err := a.withBlogLocked(ctx, r.Blog, func(tx *Tx) error {
		// The erasure takes no lock on a deleted blog. It removes the row together with its listing,
		// so a row that still exists after its listing was found missing is a stray one.
		unlisted, err := tx.unlisted(ctx, []termRow{r})
		if err != nil {
			return err
		}
		count, err := database.Count(ctx, tx.conn, "SELECT COUNT(*)"+fromTermsOf(r.Entry, r.lane, only))
		if isStray = len(unlisted) > 0 && count > 0; err != nil || !isStray || !a.Repair {
			return err
		}
		return tx.deleteTerms(ctx, r.Entry, r.lane, only)
	})
	return isStray, err
}

// termRowsAfter returns the next rows of search_terms.
func (q queries) termRowsAfter(ctx context.Context, last termRow) ([]termRow, error) {
	const (
		pageSize = 5000
		selectOf = "SELECT t0.term, t0.created_at, t0.blog_id, t0.lane FROM search_terms t0 WHERE "
		inOrder  = " ORDER BY t0.term, t0.created_at, t0.blog_id LIMIT ?"
	)
	fields := func(r *termRow) []any { return []any{&r.term, &r.At, &r.Blog, &r.lane} }
	andLater := q.andAfter(termOrder.reversed(), sortKeyOf(last.Entry))
	rows, err := database.Select(ctx, q.conn, fields, selectOf+"t0.term = ?"+andLater+inOrder, last.term, pageSize)
	if err != nil || len(rows) > 0 {
		return rows, err
	}
	return database.Select(ctx, q.conn, fields, selectOf+"t0.term > ?"+inOrder, last.term, pageSize)
}

// unlisted returns those of some rows of search_terms that indexed_blogs does not list. It overwrites its argument.
func (q queries) unlisted(ctx context.Context, rows []termRow) ([]termRow, error) {
	ids := lists.Map(rows, func(r termRow) ident.BlogID { return r.Blog })
	stored, err := q.indexedBlogs(ctx, lists.SortedDistinct(ids))
	if err != nil {
		return nil, err
	}
	storedByID := lists.ByKey(stored, idOfIndexed)
	return slices.DeleteFunc(rows, func(r termRow) bool {
		listing := storedByID[r.Blog]
		return listing.Entry == r.Entry && listing.terms.has(r.term)
	}), nil
}

// withBlogLocked runs fn in a transaction that keeps the blog from being edited or indexed.
// Without Repair it is a read-only one.
func (a IndexAudit) withBlogLocked(ctx context.Context, id ident.BlogID, fn func(*Tx) error) error {
	if a.Repair {
		return a.Store.Write(ctx, Locks{Blog: id}, fn)
	}
	return a.Store.db.Read(ctx, func(conn *database.Tx) error {
		lock := "SELECT 1 FROM blogs WHERE id = ?" + a.Store.db.ForShare()
		if _, err := database.Count(ctx, conn, lock, id); err != nil {
			return fmt.Errorf("locking a blog: %w", err)
		}
		return fn(a.Store.newTx(conn))
	})
}
