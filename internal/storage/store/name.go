package store

import (
	"context"
	"fmt"
	"slices"

	"fanline/ent/username"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/fold"
)

// This file maintains user_names, the search index of display names.
// No node caches it, so its changes need no record in the change log.

func (tx *Tx) addNames(ctx context.Context, users ...*domain.User) error {
	var rows [][]any
	for _, u := range users {
		if u.HasGeneratedName() {
			continue // Nobody searches for a random name.
		}
		for _, term := range fold.Terms(u.DisplayName) {
			if term != u.Handle.Key() { // A search already finds this term as the handle.
				rows = append(rows, []any{u.ID, term, u.Handle.Key(), u.Suspension.Until})
			}
		}
	}
	return tx.insert(ctx, namesTable.Name, "user_id, term, handle_key, suspended_until", rows)
}

// replaceNames brings the index in step with the profiles of locked users.
func (tx *Tx) replaceNames(ctx context.Context, users ...*domain.User) error {
	for chunk := range slices.Chunk(lists.Map(users, idOfUser), maxListSize) {
		if _, err := tx.ent.UserName.Delete().Where(username.UserIDIn(chunk...)).Exec(ctx); err != nil {
			return fmt.Errorf("removing names from the index: %w", err)
		}
	}
	return tx.addNames(ctx, users...)
}

var nameBackfill = backfill{table: "users", progressColumn: "unindexed_names", batchSize: 200}

// IndexNames indexes some of the names that came with an upgrade or a restore, and reports whether there were any.
func (s *Store) IndexNames(ctx context.Context) (bool, error) {
	return s.backfillStep(ctx, nameBackfill, func(ids []int64) error {
		for users := range slices.Chunk(lists.As[ident.UserID](ids), jobBatch) {
			err := s.Write(ctx, Locks{}, func(tx *Tx) error {
				if err := tx.LockUsers(ctx, users...); err != nil {
					return err
				}
				return tx.replaceNames(ctx, lists.NonNil(lists.Map(users, tx.User))...)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}
