package store

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/database"
)

// This file reads a user's relations as whole sets, for the node's cache.

// RelationSet holds the ids to which a user has one relation. A large set holds only its highest ids, or none.
type RelationSet struct {
	// Keys are the ids, in ascending order.
	Keys []int64
	// Floor is the lowest id for which the set gives an answer. It is zero if the set is complete.
	Floor int64
}

// ReaderState is what a node loads of a user in order to serve their visit.
type ReaderState struct {
	Sets map[domain.Relations]RelationSet
	// MayHaveUnread is false if they have no unread notification, which saves reading those.
	MayHaveUnread bool
}

// unreadMarkQuery gives a relationRow without a relation if a user's read mark is behind their mailbox.
const unreadMarkQuery = "SELECT 0, id FROM mailboxes WHERE id = ? AND last_position > read_position"

// ReaderState returns a set for each of the wanted relations, in one statement. If a set has more ids
// than limitOf allows for its relation, at most the highest are kept. For blogs, those are mostly the newest.
func (q cacheableQueries) ReaderState(
	ctx context.Context, viewer ident.UserID, wanted domain.Relations, limitOf func(domain.Relations) int,
) (ReaderState, error) {
	var (
		selects []string
		args    []any
	)
	for relation := range wanted.Each() {
		t := relationTables[relation]
		query := q.relationQuery(relation, t.setIndex)
		if !t.unsorted {
			query += " ORDER BY " + t.otherColumn() + " DESC"
		}
		// One extra row shows whether the set is over its limit.
		selects = append(selects, query+" LIMIT "+strconv.Itoa(limitOf(relation)+1))
		args = append(args, int64(viewer))
	}
	selects, args = append(selects, unreadMarkQuery), append(args, int64(viewer))
	rows, err := database.Select(ctx, q.prepared, relationFields, q.db.Union(selects), args...)
	if err != nil {
		return ReaderState{}, fmt.Errorf("reading a user's relations: %w", err)
	}
	state := ReaderState{
		Sets:          map[domain.Relations]RelationSet{},
		MayHaveUnread: slices.ContainsFunc(rows, func(r relationRow) bool { return r.relation == 0 }),
	}
	for relation := range wanted.Each() {
		state.Sets[relation] = newRelationSet(relation, rows, limitOf(relation))
	}
	return state, nil
}

// newRelationSet builds the set of one relation from the rows that ReaderState has read.
func newRelationSet(relation domain.Relations, rows []relationRow, limit int) RelationSet {
	var ids []int64
	for _, r := range rows {
		if r.relation == int(relation) {
			ids = append(ids, r.otherID)
		}
	}
	slices.Sort(ids)
	switch {
	case len(ids) <= limit:
		return RelationSet{Keys: ids}
	case relationTables[relation].unsorted:
		// The rows are an arbitrary part of the set, so it can answer for no id.
		return RelationSet{Floor: math.MaxInt64}
	default:
		return RelationSet{Keys: ids, Floor: ids[0]}
	}
}
