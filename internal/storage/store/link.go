package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// A link table, such as follows or likes, stores one relation: each row links its owner to a target.
// This file adds and removes links. relation.go reads them by viewer, and linklist.go reads them as lists.

// Link is a row of a link table.
type Link struct {
	From ident.UserID
	To   int64 // the id of a user, a blog or a comment
	At   clock.Millis
}

// linkKey identifies a link within its table.
type linkKey struct {
	from ident.UserID
	to   int64
}

func (l Link) key() linkKey { return linkKey{from: l.From, to: l.To} }

// reversed swaps the ends of a link between two users.
func (l Link) reversed() Link { return Link{From: ident.UserID(l.To), To: int64(l.From), At: l.At} }

func rowOfLink(l Link) row { return row{owner: l.From, target: l.To} }

// pairIndex returns the name of a link table's unique index on its owner and its target.
func (t *Table) pairIndex() string { return t.Name + "_pair" }

// SetRelation adds or removes one relation from a locked user to a locked target.
// The caller must have checked that this changes it.
func (tx *Tx) SetRelation(
	ctx context.Context, relation domain.Relations, from ident.UserID, to int64, related bool,
) error {
	links := []Link{{From: from, To: to, At: tx.Now}}
	if related {
		return tx.AddLinks(ctx, relation, links)
	}
	return tx.RemoveLinks(ctx, relation, links)
}

// AddLinks adds links that do not exist yet. Both ends of each must be locked.
// Adding a follow also removes the request for it, if there is one.
func (tx *Tx) AddLinks(ctx context.Context, relation domain.Relations, links []Link) error {
	if len(links) == 0 {
		return nil
	}
	if relation == domain.Follows {
		if err := tx.EndRequests(ctx, links); err != nil {
			return err
		}
	}
	t := relationTables[relation].table
	s := tx.statementFor(len(links))
	values := lists.Map(links, func(l Link) string { return s.list(int64(l.From), l.To, int64(l.At)) })
	insert := "INSERT INTO " + t.Name + " (" + t.Owner.Column + ", " + t.Target.Column + ", created_at)" +
		" VALUES " + strings.Join(values, ",")
	if err := s.exec(ctx, insert); err != nil {
		return fmt.Errorf("inserting into %s: %w", t.Name, err)
	}
	return tx.added(ctx, t, lists.Map(links, rowOfLink)...)
}

// RemoveLinks removes links that exist. Both ends of each must be locked.
func (tx *Tx) RemoveLinks(ctx context.Context, relation domain.Relations, links []Link) error {
	t := relationTables[relation].table
	if slices.ContainsFunc(links, func(l Link) bool { return tx.mayHaveValue(t, l) }) {
		return tx.removeWhere(ctx, t, matchLinks(t, links)) // The tallies need the values.
	}
	for chunk := range slices.Chunk(links, maxListSize) {
		if err := tx.exec(ctx, "DELETE FROM "+t.Name+" WHERE "+matchLinks(t, chunk)); err != nil {
			return fmt.Errorf("deleting from %s: %w", t.Name, err)
		}
	}
	return tx.removed(ctx, t, lists.Map(links, rowOfLink)...)
}

// MissingLinks returns those of the links that are not stored, without repeats and in the order given.
func (q queries) MissingLinks(ctx context.Context, relation domain.Relations, links []Link) ([]Link, error) {
	stored, err := q.storedLinks(ctx, relationTables[relation].table, links)
	if err != nil {
		return nil, err
	}
	var missing []Link
	seen := map[linkKey]bool{}
	for _, l := range links {
		if !stored[l.key()] && !seen[l.key()] {
			missing = append(missing, l)
		}
		seen[l.key()] = true
	}
	return missing, nil
}

// storedLinks returns the set of those links that a table holds.
func (q queries) storedLinks(ctx context.Context, t *Table, links []Link) (map[linkKey]bool, error) {
	fields := func(key *linkKey) []any { return []any{&key.from, &key.to} }
	stored := map[linkKey]bool{}
	for chunk := range slices.Chunk(links, maxListSize) {
		query := "SELECT " + t.Owner.Column + ", " + t.Target.Column +
			" FROM " + q.db.Index(t.Name, t.pairIndex()) +
			" WHERE " + matchLinks(t, chunk)
		keys, err := database.Select(ctx, q.conn, fields, query)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", t.Name, err)
		}
		for _, key := range keys {
			stored[key] = true
		}
	}
	return stored, nil
}

// matchLinks returns a condition that matches the rows of the links.
// It groups them by owner or by target, whichever gives fewer terms.
func matchLinks(t *Table, links []Link) string {
	targetsByOwner := map[int64][]int64{}
	ownersByTarget := map[int64][]int64{}
	for _, l := range links {
		owner, target := int64(l.From), l.To
		targetsByOwner[owner] = append(targetsByOwner[owner], target)
		ownersByTarget[target] = append(ownersByTarget[target], owner)
	}
	if len(ownersByTarget) < len(targetsByOwner) {
		return matchGroups(t.Target.Column, t.Owner.Column, ownersByTarget)
	}
	return matchGroups(t.Owner.Column, t.Target.Column, targetsByOwner)
}

// matchGroups returns a condition such as "key = 1 AND member IN (2,3) OR key = 4 AND member IN (5)".
func matchGroups(keyColumn, memberColumn string, groups map[int64][]int64) string {
	var terms []string
	for key, members := range groups {
		terms = append(terms, fmt.Sprintf("%s = %d AND %s IN %s", keyColumn, key, memberColumn, database.List(members)))
	}
	return strings.Join(terms, " OR ")
}
