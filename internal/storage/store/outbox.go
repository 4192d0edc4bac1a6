package store

import (
	"context"
	"fmt"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// This file reads outboxes. outbox_index.go says where they are stored, and outbox_merge.go merges them.

// Outboxes implements CacheableReads.
func (q cacheableQueries) Outboxes(
	ctx context.Context, viewer ident.UserID, withReposts bool,
) ([]domain.Outbox, error) {
	unmutedFollowees := "SELECT f.followee_id FROM " + q.db.Index("follows f", "follows_pair") +
		" LEFT JOIN " + q.db.Index("mutes m", "mutes_pair") +
		" ON m.user_id = f.follower_id AND m.target_id = f.followee_id" +
		" WHERE f.follower_id = ? AND m.id IS NULL"
	followees, err := database.Column[ident.UserID](ctx, q.prepared, unmutedFollowees, viewer)
	if err != nil {
		return nil, fmt.Errorf("reading followees: %w", err)
	}

	fields := func(u *domain.User) []any {
		return []any{&u.ID, &u.NewestBlogAt, &u.NewestRepostAt, &u.RepostCount, &u.Suspension.Until}
	}
	query := func(list string) string {
		return "SELECT id, newest_blog_at, newest_repost_at, repost_count, suspended_until" +
			" FROM " + q.db.ByID("users") +
			" WHERE NOT deleted AND id IN " + list
	}
	authors, err := selectByIDs(ctx, q.queries, fields, query, append(followees, viewer))
	if err != nil {
		return nil, fmt.Errorf("reading the authors of a feed: %w", err)
	}
	outboxes := make([]domain.Outbox, 0, len(authors))
	for i := range authors {
		outboxes = domain.AppendOutboxes(outboxes, &authors[i], withReposts)
	}
	return outboxes, nil
}

type outboxRow struct {
	domain.Entry
	owner int64
}

func outboxRowFields(r *outboxRow) []any { return append(entryFields(&r.Entry), &r.owner) }

// OutboxQuery asks for an outbox's entries that are older than Below.
type OutboxQuery struct {
	domain.OutboxID
	Below domain.Entry
	// TakenDown asks instead for the blogs that would be in an author's outbox if they were not taken down.
	TakenDown bool
}

func (q OutboxQuery) index() outboxIndex {
	if q.TakenDown {
		return blogIndex(true, q.Kind == domain.UnlistedOutbox)
	}
	return outboxIndexes[q.Kind]
}

// Newest implements CacheableReads.
func (q cacheableQueries) Newest(ctx context.Context, outboxes []OutboxQuery, n int) ([][]domain.Entry, error) {
	return q.firstOfEach(ctx, lists.Map(outboxes, func(o OutboxQuery) outboxRange {
		return outboxRange{index: o.index(), id: o.OutboxID, span: domain.Everything.Past(o.Below)}
	}), n)
}

// outboxRange is a span of one outbox.
type outboxRange struct {
	index outboxIndex
	id    domain.OutboxID
	span  domain.Span
	// byTime widens the span to whole milliseconds, which MySQL finds with one seek instead of two.
	byTime bool
}

// firstOfEach returns the first n entries of each range, in reading order. Each range takes one seek.
func (q queries) firstOfEach(ctx context.Context, ranges []outboxRange, n int) ([][]domain.Entry, error) {
	const format = "SELECT %s, %d AS query_index FROM %s WHERE %s ORDER BY %s LIMIT %d"
	selects := make([]string, len(ranges))
	for i, r := range ranges {
		x, ascending := r.index, r.span.Ascending
		where := x.rowsOf(r.id)
		if r.byTime {
			where += andInTimeOf(r.span)
		} else {
			where += q.andInSpan(x, r.span)
		}
		selects[i] = fmt.Sprintf(format, x.entryColumns, i, q.fromIndex(x, ascending), where, x.order(ascending), n)
	}
	type result struct {
		entry      domain.Entry
		queryIndex int
	}
	fields := func(r *result) []any { return append(entryFields(&r.entry), &r.queryIndex) }
	results, err := selectUnion(ctx, q, fields, selects)
	if err != nil {
		return nil, fmt.Errorf("reading outboxes: %w", err)
	}
	byQuery := make([][]domain.Entry, len(ranges))
	for _, r := range results {
		byQuery[r.queryIndex] = append(byQuery[r.queryIndex], r.entry)
	}
	// A union does not keep the order of its parts.
	for i, entries := range byQuery {
		slices.SortFunc(entries, ranges[i].span.Order)
	}
	return byQuery, nil
}
