package store

import (
	"cmp"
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

// This file reads and removes the rows of any declared table, and logs the rows that were added or removed.

// row is what the counters and the change log need to know about a row of any table.
type row struct {
	id int64
	// These are the values of the table's Owner, Target and Parent references.
	owner  ident.UserID
	target int64
	parent int64
	state  rowState
	// createdAt is needed only when a row is added to a counter that has a newestColumn.
	createdAt clock.Millis
}

// rowState decides which counters count a row. That of a membership is its role, and that of an answer its value.
type rowState string

const (
	ordinaryRow rowState = ""
	// hiddenRow is a blog or a comment that is taken down, or a comment that is deleted.
	hiddenRow rowState = "hidden"
	// unlistedRow is a blog for nobody that is not taken down.
	unlistedRow rowState = "unlisted"
)

// groupOwner returns a group as an owner. Only an owner's number matters, since that chooses the lane and the shard.
func groupOwner(id ident.GroupID) ident.UserID { return ident.UserID(id) }

func idOfRow(r row) int64           { return r.id }
func ownerOfRow(r row) ident.UserID { return r.owner }
func targetOfRow(r row) int64       { return r.target }
func parentOfRow(r row) int64       { return r.parent }
func idsOfRows(rows []row) []int64  { return lists.Map(rows, idOfRow) }

// selectRows returns the rows of a table that meet a condition. The condition may end in further clauses.
func (q queries) selectRows(ctx context.Context, t *Table, where string, args ...any) ([]row, error) {
	query := "SELECT " + t.rowColumns() + " FROM " + t.Name + " WHERE " + where
	rows, err := database.Select(ctx, q.conn, t.rowFields, query, args...)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", t.Name, err)
	}
	return rows, nil
}

// rowColumns selects a row's id, its state and its references.
func (t *Table) rowColumns() string {
	columns := []string{"id", cmp.Or(t.state, "''")}
	for _, ref := range t.References() {
		if ref.Column == "id" {
			columns = append(columns, "id AS owner_id")
		} else {
			columns = append(columns, ref.Column)
		}
	}
	return strings.Join(columns, ", ")
}

// rowFields returns the destinations of rowColumns.
func (t *Table) rowFields(r *row) []any {
	fields := []any{&r.id, (*string)(&r.state)}
	for _, ref := range t.References() {
		switch ref.Column {
		case t.Owner.Column:
			fields = append(fields, &r.owner)
		case t.Target.Column:
			fields = append(fields, &r.target)
		case t.Parent.Column:
			fields = append(fields, &r.parent)
		default:
			fields = append(fields, new(int64)) // The value is discarded.
		}
	}
	return fields
}

// added logs rows that the transaction has inserted, and raises the counters that count them.
func (tx *Tx) added(ctx context.Context, t *Table, rows ...row) error {
	tx.logRows(t, rows)
	return tx.updateCounters(ctx, t, nil, rows)
}

// removed logs rows that the transaction has deleted, and lowers the counters that counted them.
func (tx *Tx) removed(ctx context.Context, t *Table, rows ...row) error {
	tx.logRows(t, rows)
	return tx.updateCounters(ctx, t, rows, nil)
}

// changedState logs a row whose state the transaction has changed, and moves it to the counters of its new state.
func (tx *Tx) changedState(ctx context.Context, t *Table, before, after row) error {
	tx.logRows(t, []row{after})
	return tx.updateCounters(ctx, t, []row{before}, []row{after})
}

// remove deletes rows, logs them and lowers their counters. For blogs, it also schedules their erasure.
func (tx *Tx) remove(ctx context.Context, t *Table, rows ...row) error {
	for _, group := range inLockOrder(tx.queries, rows, ownerOfRow) {
		for chunk := range slices.Chunk(group, maxListSize) {
			statement := tx.db.DeleteByIDs(t.Name, idsOfRows(chunk)) + tx.andOnShardsOf(t, chunk)
			if err := tx.exec(ctx, statement); err != nil {
				return fmt.Errorf("deleting from %s: %w", t.Name, err)
			}
		}
	}
	if t == blogsTable {
		if err := tx.recordDeletedBlogs(ctx, rows); err != nil {
			return err
		}
	}
	return tx.removed(ctx, t, rows...)
}

// removeWhere is remove for the rows that meet a condition.
func (tx *Tx) removeWhere(ctx context.Context, t *Table, where string, args ...any) error {
	rows, err := tx.selectRows(ctx, t, where, args...)
	if err != nil {
		return err
	}
	return tx.remove(ctx, t, rows...)
}

// sweep removes some expired rows, a few lanes at a time, and reports whether it found any.
// The condition has one placeholder, which stands for the cutoff.
func (s *Store) sweep(ctx context.Context, t *Table, expiredIf string, cutoff clock.Millis) (bool, error) {
	expired, err := s.selectRows(ctx, t, expiredIf+" LIMIT 1000", cutoff)
	if err != nil {
		return false, err
	}
	batches, err := s.removalBatches(ctx, t, expired, jobBatch)
	if err != nil {
		return false, err
	}
	if len(batches) == 0 {
		return false, nil
	}
	// The start varies, so that a lane which someone holds does not always stop the sweep before the same rows.
	start := randomIndex(batches)
	for _, batch := range slices.Concat(batches[start:], batches[:start]) {
		if err := s.Write(ctx, Locks{}, func(tx *Tx) error { return tx.remove(ctx, t, batch...) }); err != nil {
			return false, err
		}
	}
	return true, nil
}

// logRows logs a change to each of the rows that were added or removed, and to the lists that hold them.
func (tx *Tx) logRows(t *Table, rows []row) {
	if t.Unlogged {
		return
	}
	for _, r := range rows {
		if t.Link {
			tx.changed(Kind(t.Name), r.owner, r.target)
			tx.logActionOf(t, r)
		} else {
			tx.changed(Kind(t.Name), r.owner, r.id)
		}
		if t.Listing != "" {
			tx.changed(t.Listing, r.owner, 0)
		}
		switch t {
		case repostsTable: // Nodes also cache a repost as a blog.
			tx.changed(Blogs, r.owner, int64(ident.RepostBase)+r.id)
		case listMembersTable:
			tx.changed(ListRosters, r.owner, r.target)
		case commentsTable:
			thread := domain.Thread{BlogID: ident.BlogID(r.target), ParentID: ident.CommentID(r.parent)}
			kind, key := ThreadKey(thread)
			tx.changed(kind, r.owner, key)
		}
	}
}
