package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"unicode"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/fold"
	"fanline/internal/storage/database"
)

// This file maintains and searches group_names, the index of groups' names.
//
// Several terms of one name may start with a search text, and only the lowest of them may list the group. A term is
// that one if it shares less than the whole text with the group's term before it, so each row stores how much it
// shares. Every group also has the empty term, under which the empty text finds it.

func (tx *Tx) addGroupNames(ctx context.Context, g *domain.Group) error {
	var (
		rows     [][]any
		previous string
	)
	for _, term := range lists.SortedDistinct(append(fold.Terms(g.Name), "")) {
		rows = append(rows, []any{g.ID, term, sharedBytes(previous, term)})
		previous = term
	}
	return tx.insert(ctx, groupNamesTable.Name, "group_id, term, shared_bytes", rows)
}

// sharedBytes returns the length of the longest start that two texts have in common.
func sharedBytes(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func (tx *Tx) removeGroupNames(ctx context.Context, id ident.GroupID) error {
	if err := tx.exec(ctx, "DELETE FROM group_names WHERE group_id = ?", id); err != nil {
		return fmt.Errorf("removing a group's name from the index: %w", err)
	}
	return nil
}

// GroupMatch is a group that a search has found, with the term that matched. Matches are ordered by term and group.
type GroupMatch struct {
	Term  string
	Group ident.GroupID
}

// SearchGroups returns the next n groups that have a term which starts with a text. The zero match is the start.
func (q queries) SearchGroups(ctx context.Context, text string, after GroupMatch, n int) ([]GroupMatch, error) {
	start := fold.Query(text)
	end := start + string(unicode.MaxRune)
	if start == "" {
		end = "\x01" // Only the empty term is below it.
	}
	if after.Term < start {
		after = GroupMatch{Term: start}
	}
	fields := func(m *screened[GroupMatch]) []any { return []any{&m.passes, &m.row.Term, &m.row.Group} }
	matches, err := firstPassing(ctx, n, func(last *GroupMatch, _, limit int) ([]screened[GroupMatch], error) {
		last = cmp.Or(last, &after)
		// As in andAfter, each database can seek with only one of the two forms.
		follows, args := "(term, group_id) > (?, ?)", []any{last.Term, last.Group}
		if q.db.IsMySQL() {
			follows, args = "(term > ? OR term = ? AND group_id > ?)", []any{last.Term, last.Term, last.Group}
		}
		query := "SELECT shared_bytes < ?, term, group_id FROM " + q.db.Index("group_names", "group_names_search") +
			" WHERE " + follows + " AND term < ? ORDER BY term, group_id LIMIT ?"
		args = slices.Concat([]any{max(len(start), 1)}, args, []any{end, limit})
		return database.Select(ctx, q.conn, fields, query, args...)
	})
	if err != nil {
		return nil, fmt.Errorf("searching groups: %w", err)
	}
	return matches, nil
}
