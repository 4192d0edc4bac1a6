package importer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fanline/internal/database"
)

// listSize stays below the 1,000 values at which MariaDB stops reading a list as ranges.
const listSize = 500

// lookUp maps the values of a unique column to their rows' ids.
func lookUp[ID ~int64](ctx context.Context, q database.Querier, table, column string, values []string) (map[string]ID, error) {
	type row struct {
		value string
		id    ID
	}
	ids := map[string]ID{}
	for chunk := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(values))), listSize) {
		rows, err := database.Select(ctx, q, func(r *row) []any { return []any{&r.value, &r.id} },
			fmt.Sprintf("SELECT %[1]s, id FROM %[2]s WHERE %[1]s IN (?%[3]s)", column, table, strings.Repeat(",?", len(chunk)-1)),
			database.Pluck(chunk, func(v string) any { return v })...)
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			ids[r.value] = r.id
		}
	}
	return ids, nil
}

// lock locks rows in id order, and removes from ids those that are gone or fail a condition.
func lock[ID ~int64](ctx context.Context, b *batch, table, and string, ids map[string]ID) error {
	locked := map[ID]bool{}
	for chunk := range slices.Chunk(slices.Sorted(maps.Values(ids)), listSize) {
		found, err := database.Column[ID](ctx, b.tx,
			"SELECT id FROM "+b.db.ByID(table)+" WHERE id IN "+database.List(chunk)+and+" ORDER BY id"+b.db.ForUpdate())
		if err != nil {
			return err
		}
		for _, id := range found {
			locked[id] = true
		}
	}
	maps.DeleteFunc(ids, func(_ string, id ID) bool { return !locked[id] })
	return nil
}

// raise runs an assignment, with %d for the amount, once for each row that the ids
// name. The amount is how often its id occurs.
func (b *batch) raise(ctx context.Context, table, assignment string, ids []int64) error {
	amounts, byAmount := map[int64]int{}, map[int][]int64{}
	for _, id := range ids {
		amounts[id]++
	}
	for id, amount := range amounts {
		byAmount[amount] = append(byAmount[amount], id)
	}
	for amount, group := range byAmount {
		for chunk := range slices.Chunk(group, listSize) {
			statement := "UPDATE " + b.db.ByID(table) + " SET " + fmt.Sprintf(assignment, amount) + " WHERE id IN " + database.List(chunk)
			if err := database.ExecAll(ctx, b.tx, statement); err != nil {
				return err
			}
		}
	}
	return nil
}
