package store

import (
	"context"
	"fmt"
	"maps"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/database"
)

// TallyAudit compares the tallies of blogs with the answers that they count. It is safe beside running nodes.
type TallyAudit struct {
	Store  *Store
	Repair bool
	Report func(blog ident.BlogID, column string, stored, truth domain.Tally)
}

// Run checks every blog.
func (a TallyAudit) Run(ctx context.Context) error {
	for _, t := range Tables {
		if t.tally == nil {
			continue
		}
		for after, more := ident.BlogID(0), true; more; {
			suspects, last, err := a.Store.wrongTallies(ctx, t, fmt.Sprintf("id > %d ORDER BY id LIMIT 1000", after))
			if err != nil {
				return err
			}
			for id := range suspects {
				if err := a.confirm(ctx, t, id); err != nil {
					return err
				}
			}
			after, more = last, last != 0
		}
	}
	return nil
}

// confirm checks a blog again under a lock, since a write between the first two reads looks like a difference.
func (a TallyAudit) confirm(ctx context.Context, t *Table, id ident.BlogID) error {
	var wrong map[ident.BlogID]wrongTally
	err := a.Store.db.Read(ctx, func(conn *database.Tx) (err error) {
		q := newQueries(a.Store.db, conn, conn)
		wrong, _, err = q.wrongTallies(ctx, t, fmt.Sprintf("id = %d", id)+q.db.ForShare())
		return err
	})
	if err != nil || len(wrong) == 0 {
		return err
	}
	a.Report(id, t.tally.column, wrong[id].stored, wrong[id].truth)
	if !a.Repair {
		return nil
	}
	return a.Store.Write(ctx, Locks{Blog: id}, func(tx *Tx) error {
		wrong, _, err := tx.wrongTallies(ctx, t, fmt.Sprintf("id = %d", id))
		if err != nil || len(wrong) == 0 {
			return err
		}
		*t.tally.field(tx.Blog(id)) = wrong[id].truth
		return tx.storeTally(ctx, t.tally, tx.Blog(id))
	})
}

type wrongTally struct{ stored, truth domain.Tally }

// wrongTallies checks the blogs that a condition yields in ascending order. It also returns the last of their ids.
func (q queries) wrongTallies(
	ctx context.Context, t *Table, where string,
) (map[ident.BlogID]wrongTally, ident.BlogID, error) {
	fields := func(b *domain.Blog) []any { return []any{&b.ID, fromJSON{t.tally.field(b)}} }
	blogs, err := database.Select(ctx, q.conn, fields, "SELECT id, "+t.tally.column+" FROM blogs WHERE "+where)
	if err != nil || len(blogs) == 0 {
		return nil, 0, err
	}
	// The last holder of a blog's lock may still be committing its answer on another shard.
	if err := q.RequireShardCommits(ctx); err != nil {
		return nil, 0, err
	}
	type group struct {
		blog  ident.BlogID
		value string
		count int
	}
	query := fmt.Sprintf("SELECT blog_id, %s, COUNT(*) FROM %s WHERE blog_id BETWEEN ? AND ? GROUP BY blog_id, %[1]s",
		t.state, t.Name)
	groupFields, last := func(g *group) []any { return []any{&g.blog, &g.value, &g.count} }, blogs[len(blogs)-1].ID
	groups, err := database.Select(ctx, q.conn, groupFields, query, blogs[0].ID, last)
	if err != nil {
		return nil, 0, err
	}
	truths := map[ident.BlogID]domain.Tally{}
	for _, g := range groups {
		truth := truths[g.blog]
		t.tally.add(&truth, rowState(g.value), g.count)
		truths[g.blog] = truth
	}
	wrong := map[ident.BlogID]wrongTally{}
	for _, b := range blogs {
		if stored := *t.tally.field(&b); !maps.Equal(stored, truths[b.ID]) {
			wrong[b.ID] = wrongTally{stored: stored, truth: truths[b.ID]}
		}
	}
	return wrong, last, nil
}
