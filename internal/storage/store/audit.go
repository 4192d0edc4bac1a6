package store

import (
	"context"
	"fmt"
	"strings"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// This file lets "fanline check" compare counters with the rows that they count, and repair them.

// Derived is a column whose value can be computed from the rows that refer to its row.
type Derived struct {
	Table  Kind
	Column string

	// The true value is the aggregate of the rows in sourceTable whose sourceColumn holds the row's id.
	aggregate    string
	sourceTable  string
	sourceColumn string
	// countedIf, if set, is the condition for the rows that the aggregate takes in.
	countedIf string
	// isUpperBound is true if the stored value may be higher than the true one.
	isUpperBound bool
}

// DerivedColumns returns every counter that Tables declares, and every column that holds a counter's newest time.
func DerivedColumns() []Derived {
	var columns []Derived
	for _, t := range Tables {
		for _, ref := range t.References() {
			for _, c := range ref.counters {
				columns = append(columns, c.derivedColumns(t, ref)...)
			}
		}
	}
	return columns
}

func (c *counter) derivedColumns(t *Table, ref Reference) []Derived {
	count := Derived{
		Table: ref.To, Column: c.column, aggregate: "COUNT(*)", sourceTable: t.Name, sourceColumn: ref.Column,
	}
	newest := count
	newest.Column, newest.aggregate, newest.isUpperBound = c.newestColumn, "MAX(created_at)", true
	if t.state != "" && !c.anyState {
		quoted := lists.Map(c.countedStates(), func(state rowState) string { return "'" + string(state) + "'" })
		count.countedIf = "(" + t.state + ") IN (" + strings.Join(quoted, ", ") + ")"
	}
	if c.newestColumn == "" {
		return []Derived{count}
	}
	return []Derived{count, newest}
}

func (d Derived) isCorrect(stored, truth int64) bool {
	if d.isUpperBound {
		return stored >= truth
	}
	return stored == truth
}

// Difference is a row whose derived column is wrong.
type Difference struct{ ID, Stored, Truth int64 }

// Differences checks a column in the next n rows whose ids are above after.
// It also returns the last id that it checked, which is zero if no rows were left.
func (s *Store) Differences(
	ctx context.Context, d Derived, after int64, n int,
) (differences []Difference, lastID int64, err error) {
	stored, err := s.storedValues(ctx, d, fmt.Sprintf("id > %d ORDER BY id LIMIT %d", after, n))
	if err != nil {
		return nil, 0, err
	}
	if len(stored) == 0 {
		return nil, 0, nil
	}
	suspects, err := s.compareWithTruth(ctx, d, stored)
	if err != nil {
		return nil, 0, err
	}
	// A write between those two reads looks like a difference, so each suspect is checked again under a lock.
	for _, suspect := range suspects {
		var confirmed *Difference
		err := s.db.Read(ctx, func(conn *database.Tx) error {
			var err error
			confirmed, err = newQueries(s.db, conn, conn).compareLocked(ctx, d, suspect.ID, s.db.ForShare())
			return err
		})
		if err != nil {
			return nil, 0, err
		}
		if confirmed != nil {
			differences = append(differences, *confirmed)
		}
	}
	return differences, stored[len(stored)-1].id, nil
}

// compareLocked locks one row and checks its derived column. It returns nil if the value is correct or the row is gone.
func (q queries) compareLocked(ctx context.Context, d Derived, id int64, lockClause string) (*Difference, error) {
	stored, err := q.storedValues(ctx, d, fmt.Sprintf("id = %d", id)+lockClause)
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, nil
	}
	// The previous holder of the lock may still be committing the counted rows on another shard.
	if err := q.RequireShardCommits(ctx); err != nil {
		return nil, err
	}
	differences, err := q.compareWithTruth(ctx, d, stored)
	if err != nil {
		return nil, err
	}
	if len(differences) == 0 {
		return nil, nil
	}
	return &differences[0], nil
}

// derivedValue is the stored or the true value of a derived column in one row.
type derivedValue struct{ id, value int64 }

func derivedValueFields(v *derivedValue) []any { return []any{&v.id, &v.value} }

func (q queries) storedValues(ctx context.Context, d Derived, where string) ([]derivedValue, error) {
	query := fmt.Sprintf("SELECT id, %s FROM %s WHERE %s", d.Column, d.Table, where)
	values, err := database.Select(ctx, q.conn, derivedValueFields, query)
	if err != nil {
		return nil, fmt.Errorf("reading %s.%s: %w", d.Table, d.Column, err)
	}
	return values, nil
}

// compareWithTruth computes the true values for stored ones, which are sorted by id, and returns the differences.
func (q queries) compareWithTruth(ctx context.Context, d Derived, stored []derivedValue) ([]Difference, error) {
	where := d.sourceColumn + " BETWEEN ? AND ?"
	if d.countedIf != "" {
		where = d.countedIf + " AND " + where
	}
	query := "SELECT " + d.sourceColumn + ", " + d.aggregate +
		" FROM " + d.sourceTable +
		" WHERE " + where +
		" GROUP BY " + d.sourceColumn
	firstID, lastID := stored[0].id, stored[len(stored)-1].id
	truths, err := database.Select(ctx, q.conn, derivedValueFields, query, firstID, lastID)
	if err != nil {
		return nil, fmt.Errorf("computing %s.%s: %w", d.Table, d.Column, err)
	}
	truthsByID := lists.ByKey(truths, func(v derivedValue) int64 { return v.id })

	var differences []Difference
	for _, v := range stored {
		truth := truthsByID[v.id].value // It is zero if nothing refers to the row.
		if !d.isCorrect(v.value, truth) {
			differences = append(differences, Difference{ID: v.id, Stored: v.value, Truth: truth})
		}
	}
	return differences, nil
}

// Recompute sets one row's derived column from the rows that refer to it.
func (s *Store) Recompute(ctx context.Context, d Derived, id int64) error {
	return s.Write(ctx, Locks{}, func(tx *Tx) error {
		if d.isUpperBound {
			// While the author's newest time was too low, inboxes may have been built without their blogs.
			if err := tx.RaiseEpoch(ctx); err != nil {
				return err
			}
		}
		difference, err := tx.compareLocked(ctx, d, id, tx.db.ForUpdate())
		if err != nil {
			return err
		}
		if difference == nil {
			return nil
		}
		tx.changedEverything() // Logging only this row would need its owner, and repairs are rare.
		update := fmt.Sprintf("UPDATE %s SET %s = ? WHERE id = ?", d.Table, d.Column)
		return tx.exec(ctx, update, difference.Truth, id)
	})
}

// InvalidateCaches makes every node empty its cache, which is necessary after rows were edited by hand.
func (s *Store) InvalidateCaches(ctx context.Context) error {
	return s.Write(ctx, Locks{}, func(tx *Tx) error {
		tx.changedEverything()
		return nil
	})
}

// VersionsUnchanged reports whether a user still exists, and has the same versions as when they were read earlier.
// If so, none of their follows or mutes has changed since.
func (s *Store) VersionsUnchanged(ctx context.Context, earlier *domain.User) (bool, error) {
	// A follow can become visible before the version that it raises, which may be on another shard.
	if err := s.RequireShardCommits(ctx); err != nil {
		return false, err
	}
	users, err := s.Uncached().Users(ctx, []ident.UserID{earlier.ID})
	if err != nil {
		return false, err
	}
	current := users[0]
	if current == nil {
		return false, nil
	}
	unchanged := current.FollowingVersion == earlier.FollowingVersion &&
		current.FollowersVersion == earlier.FollowersVersion
	return unchanged, nil
}
