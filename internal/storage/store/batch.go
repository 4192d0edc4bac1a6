package store

import (
	"cmp"
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"

	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// This file splits a background job's rows into transactions that hold up few other writers.
//
// No index orders rows by lane, and a query for one lane's rows would pass over all the others each time.
// So a job reads many rows at once, without locks, and sorts them into batches in memory.

const (
	// jobLanes is the most lanes that one transaction of a background job holds.
	jobLanes = 4
	// jobBatch is the most rows that such a transaction works on.
	jobBatch = 100
)

// laneSet has one bit for each lane.
type laneSet uint64

func lanesOf(users ...ident.UserID) laneSet {
	var set laneSet
	for _, user := range users {
		set |= 1 << LaneOf(user)
	}
	return set
}

func (s laneSet) size() int { return bits.OnesCount64(uint64(s)) }

// batchesByLane splits items into batches of up to size items, each of which needs at most jobLanes lanes.
// Items that need the same lanes keep their order.
func batchesByLane[T any](items []T, size int, lanesOfItem func(T) laneSet) [][]T {
	byLanes := func(a, b T) int { return cmp.Compare(lanesOfItem(a), lanesOfItem(b)) }
	var (
		batches [][]T
		batch   []T
		lanes   laneSet
	)
	for _, item := range slices.SortedStableFunc(slices.Values(items), byLanes) {
		needed := lanesOfItem(item)
		if len(batch) == size || (lanes|needed).size() > jobLanes {
			batches = append(batches, batch)
			batch, lanes = nil, 0
		}
		batch = append(batch, item)
		lanes |= needed
	}
	if len(batch) > 0 {
		batches = append(batches, batch)
	}
	return batches
}

func randomIndex[T any](items []T) int { return rand.IntN(len(items)) } //nolint:gosec // It only has to vary.

// removalBatches is batchesByLane for rows that are to be removed.
// A row needs its owner's lane, and that of each row which counts it.
func (q queries) removalBatches(ctx context.Context, t *Table, rows []row, size int) ([][]row, error) {
	lanes := make(map[int64]laneSet, len(rows))
	for _, r := range rows {
		lanes[r.id] = lanesOf(r.owner)
	}
	for _, ref := range t.rowReferences() {
		if len(ref.counters) == 0 {
			continue
		}
		owners, err := q.ownersOf(ctx, ref.To, sortedNonZero(lists.Map(rows, ref.valueIn)))
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			if owner, exists := owners[ref.valueIn(r)]; exists {
				lanes[r.id] |= lanesOf(owner)
			}
		}
	}
	return batchesByLane(rows, size, func(r row) laneSet { return lanes[r.id] }), nil
}

// ownersOf maps the ids of rows of one kind to their owners. It leaves out blogs and comments that are gone.
func (q queries) ownersOf(ctx context.Context, kind Kind, ids []int64) (map[int64]ident.UserID, error) {
	owners := make(map[int64]ident.UserID, len(ids))
	if kind.ownsItself() {
		for _, id := range ids {
			owners[id] = ident.UserID(id)
		}
		return owners, nil
	}
	for chunk := range slices.Chunk(ids, maxListSize) {
		rows, err := q.selectRows(ctx, TableNamed(string(kind)), "id IN "+database.List(chunk))
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			owners[r.id] = r.owner
		}
	}
	return owners, nil
}
