package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fanline/internal/domain"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/words"
	"fanline/internal/storage/database"
)

// This file reads the search index, in which each term has a list of blogs in the order of time.

// IndexBatch is how many blogs a step of the indexer takes at most.
const IndexBatch = jobBatch

// WaitingForIndex returns up to n blogs for which the index is not current, those that were stored last first.
// Only their ids, authors and times are set.
func (q queries) WaitingForIndex(ctx context.Context, n int) ([]domain.BlogHead, error) {
	query := "SELECT id, author_id, created_at FROM " + q.db.Index("blogs", "blogs_searchable") +
		" WHERE searchable = FALSE ORDER BY id DESC LIMIT ?"
	fields := func(b *domain.BlogHead) []any { return []any{&b.ID, &b.AuthorID, &b.CreatedAt} }
	waiting, err := database.Select(ctx, q.prepared, fields, query, n)
	if err != nil {
		return nil, fmt.Errorf("finding the blogs that wait for the index: %w", err)
	}
	return waiting, nil
}

// CountWaitingForIndex counts the blogs for which the index is not current.
func (s *Store) CountWaitingForIndex(ctx context.Context) (int, error) {
	query := "SELECT COUNT(*) FROM " + s.db.Index("blogs", "blogs_searchable") + " WHERE searchable = FALSE"
	return database.Count(ctx, s.conn, query)
}

// Stretch is a part of the index that has been read.
type Stretch struct {
	// Candidates are the blogs in it that have all the terms, newest first. Some may have been edited or deleted.
	Candidates []domain.Entry
	// Last is its oldest entry, or domain.BelowAll if no older blog has all the terms.
	Last domain.Entry
}

var termOrder = sortOrder{column: "t0.created_at", tiebreak: "t0.blog_id"}

func sortKeyOf(e domain.Entry) []int64 { return []int64{int64(e.At), int64(e.Blog)} }

// Intersect reads the stretch below an entry in which the rarest of some terms has n rows.
func (s *Store) Intersect(ctx context.Context, terms []words.Term, below domain.Entry, n int) (Stretch, error) {
	stretch, err := s.intersect(ctx, terms, below, n)
	if err != nil {
		return Stretch{}, fmt.Errorf("reading the search index: %w", err)
	}
	return stretch, nil
}

func (s *Store) intersect(ctx context.Context, terms []words.Term, below domain.Entry, n int) (Stretch, error) {
	andBelow := s.andAfter(termOrder, sortKeyOf(below))
	if len(terms) == 1 {
		entries, err := s.commonEntries(ctx, terms, andBelow, n)
		if err != nil || len(entries) < n {
			return Stretch{Candidates: entries, Last: domain.BelowAll}, err
		}
		return Stretch{Candidates: entries, Last: entries[n-1]}, nil
	}
	rarestFirst, last, err := s.byRarity(ctx, terms, andBelow, n)
	if err != nil {
		return Stretch{}, err
	}
	andDownToLast := s.andAfter(termOrder.reversed(), sortKeyOf(last.JustBelow()))
	entries, err := s.commonEntries(ctx, rarestFirst, andBelow+andDownToLast, n)
	if len(entries) == n { // The indexer may have added rows since they were counted.
		last = entries[n-1]
	}
	return Stretch{Candidates: entries, Last: last}, err
}

// byRarity sorts terms by how far back their next n rows reach, and returns the farthest reach.
// That takes no statistics, and suits a word that was common at one time and rare at another.
func (s *Store) byRarity(
	ctx context.Context, terms []words.Term, andBelow string, n int,
) ([]words.Term, domain.Entry, error) {
	selects := lists.Map(terms, func(term words.Term) string {
		return fmt.Sprintf("SELECT t0.term, t0.created_at, t0.blog_id FROM search_terms t0 WHERE t0.term = %d%s"+
			" ORDER BY %s LIMIT 1 OFFSET %d", term, andBelow, termOrder, n-1)
	})
	fields := func(r *termRow) []any { return []any{&r.term, &r.At, &r.Blog} }
	nthRows, err := selectUnion(ctx, s.queries, fields, selects)
	if err != nil {
		return nil, domain.Entry{}, err
	}
	reach := func(term words.Term) domain.Entry {
		if i := slices.IndexFunc(nthRows, func(r termRow) bool { return r.term == term }); i >= 0 {
			return nthRows[i].Entry
		}
		return domain.BelowAll
	}
	sorted := slices.SortedFunc(slices.Values(terms), func(a, b words.Term) int { return reach(a).Compare(reach(b)) })
	return sorted, reach(sorted[0]), nil
}

// commonEntries goes through a range of the first term's list, and looks each entry up in the other lists.
func (s *Store) commonEntries(ctx context.Context, terms []words.Term, andRange string, n int) ([]domain.Entry, error) {
	var joins strings.Builder
	for i, term := range terms[1:] {
		// The equal lanes tell Vitess that each shard can do the join by itself.
		fmt.Fprintf(&joins, "%ssearch_terms t%d ON t%[2]d.term = %d AND t%[2]d.created_at = t0.created_at"+
			" AND t%[2]d.blog_id = t0.blog_id AND t%[2]d.lane = t0.lane", s.db.Join(), i+1, term)
	}
	query := "SELECT t0.created_at, t0.blog_id FROM search_terms t0" + joins.String() +
		fmt.Sprintf(" WHERE t0.term = %d%s ORDER BY %s LIMIT %d", terms[0], andRange, termOrder, n)
	return database.Select(ctx, s.conn, func(e *domain.Entry) []any { return []any{&e.At, &e.Blog} }, query)
}
