package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/words"
	"fanline/internal/storage/database"
)

// This file writes the search index. term.go reads it, and term_audit.go checks it.
//
// A blog waits for the index while its column searchable is false. That is the default, so it holds for a blog
// however it arrived, and an edit restores it. The indexer changes a blog's rows and that column in one transaction
// on one shard. No node caches any of them, so it writes no record to the change log, and holds no lane.

// termsPerStep ends a transaction's work after the blog that brings it to this many terms.
const termsPerStep = 10_000

// indexedBlog is what the index holds for a blog, or should hold.
type indexedBlog struct {
	domain.Entry
	author ident.UserID
	terms  packedTerms
}

func idOfIndexed(b indexedBlog) ident.BlogID { return b.Blog }

// packedTerms are terms in ascending order. Their column has four bytes for each.
type packedTerms []words.Term

const termBytes = 4

func (p packedTerms) bytes() []byte {
	packed := make([]byte, 0, termBytes*len(p))
	for _, term := range p {
		packed = binary.BigEndian.AppendUint32(packed, uint32(term)) //nolint:gosec // A term has 32 bits.
	}
	return packed
}

// Scan implements sql.Scanner.
func (p *packedTerms) Scan(src any) error {
	packed, _ := src.([]byte)
	*p = make(packedTerms, len(packed)/termBytes)
	for i := range *p {
		(*p)[i] = words.Term(binary.BigEndian.Uint32(packed[i*termBytes:]))
	}
	return nil
}

// without returns the terms that others lack.
func (p packedTerms) without(others packedTerms) packedTerms {
	return slices.DeleteFunc(slices.Clone(p), others.has)
}

func (p packedTerms) has(term words.Term) bool {
	_, found := slices.BinarySearch(p, term)
	return found
}

// indexedForm returns what the index should hold for a blog.
func indexedForm(b *domain.Blog) indexedBlog {
	terms := append(words.Terms(b.Texts()...), words.AuthorTerm(int64(b.AuthorID)))
	return indexedBlog{Entry: b.Entry(), author: b.AuthorID, terms: lists.SortedDistinct(terms)}
}

// selectTexts reads as much as indexedForm needs of the blogs that meet a condition, which may end in further clauses.
func (q queries) selectTexts(ctx context.Context, where string) ([]*domain.Blog, error) {
	fields := func(b *domain.Blog) []any { return []any{&b.ID, &b.AuthorID, &b.CreatedAt, &b.Title, &b.Content} }
	query := "SELECT id, author_id, created_at, title, content FROM " + q.db.ByID("blogs") + " WHERE " + where
	blogs, err := database.Select(ctx, q.conn, fields, query)
	if err != nil {
		return nil, fmt.Errorf("reading the texts of blogs: %w", err)
	}
	return lists.Pointers(blogs), nil
}

// indexedBlogs returns what the index holds for those of the blogs that it has.
func (q queries) indexedBlogs(ctx context.Context, ids []ident.BlogID) ([]indexedBlog, error) {
	fields := func(b *indexedBlog) []any { return []any{&b.Blog, &b.At, &b.author, &b.terms} }
	query := func(list string) string {
		return "SELECT id, created_at, author_id, terms FROM " + q.db.ByID("indexed_blogs") + " WHERE id IN " + list
	}
	indexed, err := selectInChunks(ctx, q, fields, query, ids)
	if err != nil {
		return nil, fmt.Errorf("reading the terms of blogs: %w", err)
	}
	return indexed, nil
}

// IndexWords indexes up to n of the waiting blogs, the latest first, and reports whether to go on without a pause.
// It skips the blogs that others have locked, so any number of nodes may run it.
func (s *Store) IndexWords(ctx context.Context, n int) (bool, error) {
	waiting, err := s.WaitingForIndex(ctx, n)
	if err != nil || len(waiting) == 0 {
		return false, err
	}
	var done int
	err = s.Write(ctx, Locks{}, func(tx *Tx) error {
		ids := lists.Map(waiting, func(b domain.BlogHead) ident.BlogID { return b.ID })
		authors := lists.Map(waiting, func(b domain.BlogHead) row { return row{owner: b.AuthorID} })
		blogs, err := tx.selectTexts(ctx, "id IN "+database.List(ids)+tx.andOnShardsOf(blogsTable, authors)+
			" AND searchable = FALSE ORDER BY id DESC"+tx.db.SkipLocked())
		if err != nil {
			return err
		}
		done, err = tx.indexSome(ctx, blogs)
		return err
	})
	if err != nil {
		return false, fmt.Errorf("indexing the words of blogs: %w", err)
	}
	return done > 0 && (done < len(waiting) || done == n), nil
}

// indexSome indexes the first of some locked blogs, as far as termsPerStep allows, and returns how many.
func (tx *Tx) indexSome(ctx context.Context, blogs []*domain.Blog) (int, error) {
	var wanted []indexedBlog
	for terms := 0; terms < termsPerStep && len(wanted) < len(blogs); {
		next := indexedForm(blogs[len(wanted)])
		wanted = append(wanted, next)
		terms += len(next.terms)
	}
	if len(wanted) == 0 {
		return 0, nil
	}
	stored, err := tx.indexedBlogs(ctx, lists.Map(wanted, idOfIndexed))
	if err != nil {
		return 0, err
	}
	if err := tx.replaceTerms(ctx, stored, wanted); err != nil {
		return 0, err
	}
	return len(wanted), tx.setSearchable(ctx, blogs[:len(wanted)], true)
}

func (tx *Tx) setSearchable(ctx context.Context, blogs []*domain.Blog, searchable bool) error {
	return tx.exec(ctx, "UPDATE "+tx.db.ByID("blogs")+" SET searchable = ? WHERE id IN "+
		database.List(lists.Map(blogs, idOfBlog))+tx.andOnShardsOf(blogsTable, lists.Map(blogs, rowOfBlog)), searchable)
}

// replaceTerms changes the index from what it holds for some blogs to what it should hold.
// It leaves the terms that stay alone, since most edits change few words.
func (tx *Tx) replaceTerms(ctx context.Context, stored, wanted []indexedBlog) error {
	entryOf := func(b indexedBlog) domain.Entry { return b.Entry }
	storedByEntry, wantedByEntry := lists.ByKey(stored, entryOf), lists.ByKey(wanted, entryOf)
	var (
		oldRows []row
		newRows [][]any
		added   []termRow
	)
	for _, b := range stored {
		oldRows = append(oldRows, row{id: int64(b.Blog), owner: b.author})
		lost := b.terms.without(wantedByEntry[b.Entry].terms)
		if err := tx.deleteTerms(ctx, b.Entry, LaneOf(b.author), lost); err != nil {
			return err
		}
	}
	for _, b := range wanted {
		newRows = append(newRows, []any{b.Blog, b.author, b.At, b.terms.bytes()})
		for _, term := range b.terms.without(storedByEntry[b.Entry].terms) {
			added = append(added, termRow{term: term, Entry: b.Entry, lane: LaneOf(b.author)})
		}
	}
	if err := tx.remove(ctx, indexedBlogsTable, oldRows...); err != nil {
		return err
	}
	if err := tx.insert(ctx, indexedBlogsTable.Name, "id, author_id, created_at, terms", newRows); err != nil {
		return err
	}
	return tx.insertTerms(ctx, added)
}

// termRow is a row of search_terms.
type termRow struct {
	term words.Term
	domain.Entry
	lane int
}

// insertTerms writes the rows in the table's order, which visits each of its pages once. It keeps a row that exists.
func (tx *Tx) insertTerms(ctx context.Context, rows []termRow) error {
	const rowsPerInsert = 1000 // They are only short numbers.
	slices.SortFunc(rows, func(a, b termRow) int { return cmp.Or(cmp.Compare(a.term, b.term), a.Compare(b.Entry)) })
	insert := tx.db.InsertIgnore() + "search_terms (term, created_at, blog_id, lane) VALUES "
	valuesOf := func(r termRow) string { return fmt.Sprintf("(%d,%d,%d,%d)", r.term, r.At, r.Blog, r.lane) }
	for chunk := range slices.Chunk(rows, rowsPerInsert) {
		if err := tx.exec(ctx, insert+strings.Join(lists.Map(chunk, valuesOf), ",")); err != nil {
			return err
		}
	}
	return nil
}

// fromTermsOf ends a statement on some of the rows of one blog.
func fromTermsOf(blog domain.Entry, lane int, terms []words.Term) string {
	return fmt.Sprintf(" FROM search_terms WHERE term IN %s AND created_at = %d AND blog_id = %d AND lane = %d",
		database.List(terms), blog.At, blog.Blog, lane)
}

func (tx *Tx) deleteTerms(ctx context.Context, blog domain.Entry, lane int, terms []words.Term) error {
	for chunk := range slices.Chunk(terms, maxListSize) {
		if err := tx.exec(ctx, "DELETE"+fromTermsOf(blog, lane, chunk)); err != nil {
			return err
		}
	}
	return nil
}

// unindexSome takes the first of some blogs out of the index, as far as termsPerStep allows.
// The blogs must be deleted or locked.
func (tx *Tx) unindexSome(ctx context.Context, ids []ident.BlogID) error {
	stored, err := tx.indexedBlogs(ctx, ids)
	if err != nil {
		return err
	}
	count := 0
	for terms := 0; terms < termsPerStep && count < len(stored); count++ {
		terms += len(stored[count].terms)
	}
	return tx.replaceTerms(ctx, stored[:count], nil)
}
