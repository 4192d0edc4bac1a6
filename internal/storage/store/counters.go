package store

import (
	"context"
	"fmt"
	"slices"

	"fanline/internal/domain/clock"
)

// counter is a column of a user, a group, a blog or a comment that counts the rows which refer to it.
// tables_counted.go declares the counters.
//
// A transaction keeps in memory each row that it locks. field, versionField and
// newestField point into such a row, so that it changes along with the database.
type counter struct {
	column string
	field  func(lockedRow) *int
	// states, if set, are those of the rows that it counts. By default it counts the ordinary rows.
	states []rowState
	// anyState makes it count every row.
	anyState bool

	// versionColumn, if set, rises whenever a referring row is added or removed.
	versionColumn string
	versionField  func(lockedRow) *int64

	// newestColumn, if set, is an upper bound on the created_at of the referring rows.
	newestColumn string
	newestField  func(lockedRow) *clock.Millis
}

func (c *counter) countedStates() []rowState {
	if c.states == nil {
		return []rowState{ordinaryRow}
	}
	return c.states
}

// rowReference is a Reference whose id can be read from a row struct: the owner, the target or the parent.
// Only these can have counters.
type rowReference struct {
	Reference
	valueIn func(row) int64
}

func (t *Table) rowReferences() []rowReference {
	return []rowReference{
		{t.Owner, func(r row) int64 { return int64(r.owner) }},
		{t.Target, targetOfRow},
		{t.Parent, parentOfRow},
	}
}

// updateCounters updates the counters and the tallies of everything that some removed and some added rows refer to.
func (tx *Tx) updateCounters(ctx context.Context, t *Table, removed, added []row) error {
	for _, ref := range t.rowReferences() {
		for _, c := range ref.counters {
			adjustments := map[int64]adjustment{}
			c.count(adjustments, ref, removed, -1)
			c.count(adjustments, ref, added, +1)
			if err := tx.applyAdjustments(ctx, ref.To, c, adjustments); err != nil {
				return fmt.Errorf("updating %s.%s: %w", ref.To, c.column, err)
			}
		}
	}
	if t.tally != nil {
		return tx.updateTallies(ctx, t.tally, removed, added)
	}
	return nil
}

// count adds sign to an adjustment for each of the rows that the counter counts.
func (c *counter) count(adjustments map[int64]adjustment, ref rowReference, rows []row, sign int) {
	for _, r := range rows {
		id := ref.valueIn(r)
		if id == 0 {
			continue
		}
		a := adjustments[id]
		if c.anyState || slices.Contains(c.countedStates(), r.state) {
			a.delta += sign
		}
		if c.newestColumn != "" {
			a.newest = max(a.newest, r.createdAt)
		}
		adjustments[id] = a
	}
}

// adjustment is a change to the counter of one row.
type adjustment struct {
	delta int
	// newest is the time that the counter's newestColumn must reach, or zero.
	newest clock.Millis
}

// applyAdjustments changes a counter in locked rows of one kind, both in memory and in the database.
// The adjustments are keyed by the rows' ids. Rows with the same delta share a statement.
func (tx *Tx) applyAdjustments(ctx context.Context, kind Kind, c *counter, adjustments map[int64]adjustment) error {
	holdersByDelta := map[int][]row{} // the rows that hold the counter
	for id, a := range adjustments {
		locked, exists := tx.findLocked(kind, id)
		if !exists {
			continue // The row was deleted, so it has no counter to update.
		}
		if a.delta == 0 && a.newest == 0 && c.versionColumn == "" {
			continue // Nothing would change.
		}
		c.adjustFields(locked, a)
		tx.changed(kind, locked.owner, id)
		holdersByDelta[a.delta] = append(holdersByDelta[a.delta], row{id: id, owner: locked.owner})
	}
	for delta, rows := range holdersByDelta {
		for chunk := range slices.Chunk(rows, maxListSize) {
			if err := tx.adjustColumns(ctx, kind, c, chunk, delta); err != nil {
				return err
			}
		}
	}
	return nil
}

// adjustFields applies an adjustment to a locked row in memory.
func (c *counter) adjustFields(locked lockedRow, a adjustment) {
	count := c.field(locked)
	*count += a.delta
	if c.versionColumn != "" {
		version := c.versionField(locked)
		*version++
	}
	if c.newestColumn != "" {
		newest := c.newestField(locked)
		*newest = max(*newest, a.newest)
	}
}

// adjustColumns makes the same change in the database that adjustFields has made to the rows in memory.
func (tx *Tx) adjustColumns(ctx context.Context, kind Kind, c *counter, rows []row, delta int) error {
	table := TableNamed(string(kind))
	ids := idsOfRows(rows)
	s := tx.statementFor(len(rows))

	set := c.column + " = " + c.column + " + " + s.integer(int64(delta))
	if c.versionColumn != "" {
		set += ", " + c.versionColumn + " = " + c.versionColumn + " + 1"
	}
	if c.newestColumn != "" {
		newestOf := func(id int64) string {
			locked, _ := tx.findLocked(kind, id)
			newest := *c.newestField(locked)
			return s.integer(int64(newest))
		}
		set += ", " + c.newestColumn + " = " + s.caseByID(ids, newestOf)
	}
	where := "id IN " + s.list(ids...) + tx.andOnShardsOf(table, rows)
	return s.exec(ctx, "UPDATE "+tx.db.ByID(table.Name)+" SET "+set+" WHERE "+where)
}
