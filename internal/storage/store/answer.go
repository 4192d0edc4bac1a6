package store

import (
	"context"
	"fmt"
	"maps"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
)

// An answer is a link to a blog that has a value: a like with its reaction, or a vote with its choices. The blog's own
// row holds a tally of those values, so reading their counts costs the same however many there are.

// tally is a column of blogs that holds a domain.Tally of the answers in one table. It ignores an empty value.
type tally struct {
	column string
	field  func(*domain.Blog) *domain.Tally
	// keysOf returns the keys under which a value is counted.
	keysOf func(rowState) []string
}

// add counts n more answers with a value, or fewer if n is negative. It reports whether that changed the counts.
func (t *tally) add(counts *domain.Tally, value rowState, n int) bool {
	if value == ordinaryRow {
		return false
	}
	if *counts == nil {
		*counts = domain.Tally{}
	}
	for _, key := range t.keysOf(value) {
		(*counts)[key] += n
	}
	maps.DeleteFunc(*counts, func(_ string, count int) bool { return count <= 0 })
	return true
}

// updateTallies updates the locked blogs that some removed and some added answers refer to.
func (tx *Tx) updateTallies(ctx context.Context, t *tally, removed, added []row) error {
	var changed []*domain.Blog
	count := func(rows []row, n int) {
		for _, r := range rows {
			if locked, exists := tx.findLocked(Blogs, r.target); exists && t.add(t.field(locked.blog), r.state, n) {
				changed = append(changed, locked.blog)
			}
		}
	}
	count(removed, -1)
	count(added, +1)
	for _, b := range lists.Distinct(changed) {
		if err := tx.storeTally(ctx, t, b); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) storeTally(ctx context.Context, t *tally, b *domain.Blog) error {
	tx.changed(Blogs, b.AuthorID, int64(b.ID))
	s, counts := tx.statementFor(1), *t.field(b)
	set := t.column + " = " + s.value(jsonIf(len(counts) > 0, counts))
	where := "id = " + s.integer(int64(b.ID)) + " AND author_id = " + s.integer(int64(b.AuthorID))
	if err := s.exec(ctx, "UPDATE blogs SET "+set+" WHERE "+where); err != nil {
		return fmt.Errorf("updating blogs.%s: %w", t.column, err)
	}
	return nil
}

// Answers implements CacheableReads.
func (q cacheableQueries) Answers(
	ctx context.Context, user ident.UserID, relation domain.Relations, blogs []ident.BlogID,
) ([]string, error) {
	t := relationTables[relation].table
	fields := func(r *row) []any { return []any{&r.target, (*string)(&r.state)} }
	query := func(list string) string {
		return fmt.Sprintf("SELECT blog_id, %s FROM %s WHERE user_id = %d AND blog_id IN %s",
			t.state, q.db.Index(t.Name, t.pairIndex()), user, list)
	}
	rows, err := selectInChunks(ctx, q.queries, fields, query, blogs)
	if err != nil {
		return nil, fmt.Errorf("reading a user's %s: %w", t.Name, err)
	}
	aligned := lists.Align(lists.As[int64](blogs), rows, targetOfRow)
	return lists.Map(aligned, func(r row) string { return string(r.state) }), nil
}

// AddAnswer gives a locked user an answer to a locked blog. They must have none of that relation yet.
func (tx *Tx) AddAnswer(
	ctx context.Context, relation domain.Relations, user ident.UserID, blog ident.BlogID, value string,
) error {
	t := relationTables[relation].table
	if err := tx.insert(ctx, t.Name, "user_id, blog_id, created_at, "+t.state,
		[][]any{{user, blog, tx.Now, value}}); err != nil {
		return err
	}
	return tx.added(ctx, t, row{owner: user, target: int64(blog), state: rowState(value)})
}

// ChangeAnswer changes the value of a locked user's answer to a locked blog. The answer keeps its place in lists.
func (tx *Tx) ChangeAnswer(
	ctx context.Context, relation domain.Relations, user ident.UserID, blog ident.BlogID, from, to string,
) error {
	t := relationTables[relation].table
	update := "UPDATE " + t.Name + " SET " + t.state + " = ? WHERE user_id = ? AND blog_id = ?"
	if err := tx.exec(ctx, update, to, user, blog); err != nil {
		return fmt.Errorf("updating %s: %w", t.Name, err)
	}
	withValue := func(value string) row { return row{owner: user, target: int64(blog), state: rowState(value)} }
	return tx.changedState(ctx, t, withValue(from), withValue(to))
}

// mayHaveValue reports whether a link of a table could be an answer that is tallied. Its blog must be locked.
func (tx *Tx) mayHaveValue(t *Table, l Link) bool {
	return t.tally != nil && len(*t.tally.field(tx.Blog(ident.BlogID(l.To)))) > 0
}
