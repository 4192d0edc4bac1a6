package dump

import (
	"context"
	"errors"

	"entgo.io/ent/schema/field"

	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// Snapshot is one unchanging view of the database.
type Snapshot struct {
	db   *database.DB
	conn database.Querier
}

var errChangedMeanwhile = errors.New("the data changed meanwhile, and Vitess cannot keep a snapshot; " +
	"stop every node, and export again into a new folder")

// Snapshot runs fn on a snapshot. It blocks no writer.
// Vitess cannot hold a snapshot, so there it fails if anything has been written by the end.
func (d Database) Snapshot(ctx context.Context, fn func(Snapshot) error) error {
	if !d.DB.IsVitess() {
		return d.DB.Snapshot(ctx, func(tx *database.Tx) error { return fn(Snapshot{db: d.DB, conn: tx}) })
	}
	before, err := d.ChangeLog.End(ctx)
	if err != nil {
		return err
	}
	if err := d.Store.RequireShardCommits(ctx); err != nil {
		return err
	}
	if err := fn(Snapshot{db: d.DB, conn: d.DB}); err != nil {
		return err
	}
	after, err := d.ChangeLog.End(ctx)
	if err != nil {
		return err
	}
	if after != before {
		return errChangedMeanwhile
	}
	return nil
}

// Layouts returns the tables to export as the database has them, whichever release made it.
func (s Snapshot) Layouts(ctx context.Context) ([]Layout, error) {
	stored, err := s.db.Tables(ctx, s.conn)
	if err != nil {
		return nil, err
	}
	return exportedPart(lists.Map(stored, func(t database.StoredTable) Layout {
		return Layout{Name: t.Name, Columns: lists.Map(t.Columns, columnOf)}
	})), nil
}

func columnOf(c database.StoredColumn) Column {
	switch {
	case c.IsBool():
		return Column{Name: c.Name, kind: field.TypeBool}
	case c.IsInteger():
		return Column{Name: c.Name, kind: field.TypeInt64}
	}
	return Column{Name: c.Name, kind: field.TypeString}
}

// Dump scans each row of a table into the cells in turn, and calls visit.
// It returns the highest id that the table has ever given out.
func (s Snapshot) Dump(ctx context.Context, l Layout, cells []any, visit func() error) (int64, error) {
	rows, err := s.conn.QueryContext(database.Streamed(ctx), "SELECT "+l.columnList()+" FROM "+l.Name+" ORDER BY id")
	if err != nil {
		return 0, err
	}
	defer rows.Close() //nolint:errcheck // rows.Err reports it.
	for rows.Next() {
		if err := rows.Scan(cells...); err != nil {
			return 0, err
		}
		if err := visit(); err != nil {
			return 0, err
		}
	}
	if err := rows.Err(); err != nil {
		return 0, err
	}
	if s.db.IsSharded() && declared(l.Name).SetsIDs {
		return 0, nil // The table has no sequence.
	}
	return s.db.LastID(ctx, s.conn, l.Name)
}
