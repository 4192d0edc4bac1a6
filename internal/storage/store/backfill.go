package store

import (
	"context"
	"fmt"

	"fanline/internal/storage/database"
)

// backfill is a job that indexes the rows which came with an upgrade or a restore, from the highest id down.
type backfill struct {
	table string
	// progressColumn is the column of the deployment that holds the highest id still to do, or zero.
	progressColumn string
	batchSize      int
}

// scheduleBackfill starts a backfill over all the rows of its table.
func (tx *Tx) scheduleBackfill(ctx context.Context, b backfill) error {
	highestID := "SELECT COALESCE(MAX(id), 0) FROM " + b.table
	return tx.exec(ctx, "UPDATE deployments SET "+b.progressColumn+" = ("+highestID+")")
}

// backfillStep calls fill with the ids of the next batch, and reports whether there was one.
// Two nodes may do the same batch, so fill must be idempotent.
func (s *Store) backfillStep(ctx context.Context, b backfill, fill func(ids []int64) error) (bool, error) {
	highest, err := database.Count(ctx, s.conn, "SELECT "+b.progressColumn+" FROM deployments")
	if err != nil {
		return false, fmt.Errorf("reading the progress of a backfill: %w", err)
	}
	if highest == 0 {
		return false, nil
	}
	query := "SELECT id FROM " + b.table + " WHERE id <= ? ORDER BY id DESC LIMIT ?"
	ids, err := database.Column[int64](ctx, s.conn, query, highest, b.batchSize)
	if err != nil {
		return false, fmt.Errorf("finding %s to index: %w", b.table, err)
	}
	if err := fill(ids); err != nil {
		return false, err
	}

	var nextHighest int64 // It stays zero after a short batch, which was the last.
	if len(ids) == b.batchSize {
		nextHighest = ids[len(ids)-1] - 1
	}
	// Saving the progress is a transaction of its own, since the deployment is never locked after other rows.
	update := "UPDATE deployments SET " + b.progressColumn + " = ? WHERE " + b.progressColumn + " = ?"
	err = s.Write(ctx, Locks{}, func(tx *Tx) error { return tx.exec(ctx, update, nextHighest, highest) })
	if err != nil {
		return false, fmt.Errorf("saving the progress of a backfill: %w", err)
	}
	return true, nil
}
