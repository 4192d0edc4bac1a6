package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fanline/internal/domain"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// To bar an external id is to give it a tombstone before its row has arrived. An upsert or an import may be creating
// that row just then, and there is nothing yet for the two to lock. So each first writes, and then looks for the other:
//
//   - The creator inserts its row, and fails if it now sees the tombstone.
//   - Bar commits the tombstone, and then looks for the row with a read that waits for an insert to commit.

// errBarredMeanwhile satisfies IsDuplicate, so the creator tries again, and then finds the tombstone at the start.
var errBarredMeanwhile = errors.New("an external id was barred meanwhile")

// requireNotBarred is for external ids whose rows the transaction has just inserted. It ignores empty ones.
func (tx *Tx) requireNotBarred(ctx context.Context, kind Kind, externalIDs []string) error {
	externalIDs = lists.Without(externalIDs, []string{""})
	wasDeleted, err := tx.WasDeleted(ctx, kind, externalIDs)
	if err == nil && slices.ContainsFunc(externalIDs, wasDeleted) {
		return errBarredMeanwhile
	}
	return err
}

// CreateSyncedUsers is CreateUsers for an upsert or an import, which must not create a user whose id is barred.
func (tx *Tx) CreateSyncedUsers(ctx context.Context, users ...NewUser) ([]*domain.User, error) {
	created, err := tx.CreateUsers(ctx, users...)
	if err != nil {
		return nil, err
	}
	return created, tx.requireNotBarred(ctx, Users, lists.Map(users, func(u NewUser) string { return *u.ExternalID }))
}

var externalIDColumns = map[Kind]string{Users: "external_id", Blogs: "import_id", Comments: "import_id"}

// Bar maps those external ids of users, blogs or comments that have a row to its id, and bars the others for good.
func (s *Store) Bar(ctx context.Context, kind Kind, externalIDs []string) (map[string]int64, error) {
	column := uniqueColumn{table: string(kind), name: externalIDColumns[kind]}
	found, err := lookUpIDs[int64](ctx, s.queries, column, externalIDs)
	if err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(lists.SortedDistinct(externalIDs), func(id string) bool { return found[id] != 0 })
	if len(missing) == 0 {
		return found, nil
	}
	err = s.Write(ctx, Locks{}, func(tx *Tx) error { return tx.recordDeletions(ctx, kind, missing, tx.Now) })
	if err != nil {
		return nil, err
	}
	return found, s.findArrivals(ctx, column, missing, found)
}

// findArrivals adds to found the rows with some external ids, after waiting for any that are being inserted.
func (s *Store) findArrivals(ctx context.Context, column uniqueColumn, ids []string, found map[string]int64) error {
	// A range makes Vitess ask every shard. Its lookup table would not know of a row that is yet to commit.
	ranges := slices.Repeat([]string{column.name + " BETWEEN ? AND ?"}, len(ids))
	query := "SELECT " + column.name + ", id FROM " + column.table + " WHERE " + strings.Join(ranges, " OR ")
	var args []any
	for _, id := range ids {
		args = append(args, id, id)
	}
	type match struct {
		externalID string
		id         int64
	}
	fields := func(m *match) []any { return []any{&m.externalID, &m.id} }
	return s.db.Read(ctx, func(conn *database.Tx) error {
		matches, err := database.Select(ctx, conn, fields, query+s.db.ForShare(), args...)
		if err != nil {
			return fmt.Errorf("looking for %s that arrive: %w", column.table, err)
		}
		for _, m := range matches {
			found[m.externalID] = m.id
		}
		return nil
	})
}
