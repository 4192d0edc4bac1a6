package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// This file reads and merges outboxes. outbox_index.go says where they are stored.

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

const (
	// The first scan of a merge reads three spare rows for each that is wanted, but at most maxSpareRows.
	maxSpareRows = 512
	// Each later scan reads twice as many rows as the last, up to maxScanRows.
	maxScanRows = 4096
)

// Merge implements CacheableReads.
func (u Uncached) Merge(
	ctx context.Context, outboxes []domain.Outbox, span domain.Span, n int,
) ([]domain.Entry, error) {
	if err := u.merges.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer u.merges.Release(1)

	m := outboxMerge{queries: u.queries, span: span, n: n}
	for kind := range outboxIndexes {
		if err := m.addKind(ctx, domain.OutboxKind(kind), outboxes); err != nil {
			return nil, fmt.Errorf("merging outboxes: %w", err)
		}
	}
	return m.best, nil
}

// outboxMerge finds the first n entries of a span across many outboxes.
type outboxMerge struct {
	queries
	span domain.Span
	n    int
	// best holds the first n entries among those read so far.
	best []domain.Entry
}

// addKind merges in the outboxes of one kind.
//
// Each scan reads the index in its own order, owner by owner, and stops at a row limit. So the database
// never sorts, and one prolific author cannot make it read far. The best entries so far narrow the span
// for the owners who remain, so each scan gets through several times as many of them as the last.
func (m *outboxMerge) addKind(ctx context.Context, kind domain.OutboxKind, outboxes []domain.Outbox) error {
	index := outboxIndexes[kind]
	unread := slices.DeleteFunc(slices.Clone(outboxes), func(o domain.Outbox) bool { return o.Kind != kind })
	slices.SortFunc(unread, func(a, b domain.Outbox) int { return cmp.Compare(a.Owner, b.Owner) })

	span := m.span
	spareRows := min(3*m.n, maxSpareRows)
	limit := m.n + spareRows
	// Filtering by time alone is cheaper, unless many rows share the millisecond of one of the span's bounds.
	filterExactly := span.Ceiling.At == span.Floor.At
	for {
		if len(m.best) == m.n {
			span = span.Until(m.best[m.n-1])
		}
		unread = slices.DeleteFunc(unread, func(o domain.Outbox) bool { return o.Newest < span.Floor.At })
		if len(unread) == 0 {
			return nil
		}
		batch := unread[:min(len(unread), maxListSize)]
		owners := lists.Map(batch, func(o domain.Outbox) int64 { return o.Owner })
		andInRange := andInTimeOf(span)
		if filterExactly {
			andInRange = m.andInSpan(index, span)
		}
		rows, err := m.scan(ctx, index, owners, andInRange, limit)
		if err != nil {
			return err
		}

		inSpan := slices.DeleteFunc(slices.Clone(rows), func(r outboxRow) bool { return !span.Contains(r.Entry) })
		if len(rows)-len(inSpan) > spareRows {
			filterExactly = true
		}
		for _, r := range inSpan {
			m.best = append(m.best, r.Entry)
		}
		m.best = span.First(m.best, m.n)

		finished := len(owners)
		if len(rows) == limit {
			finished = m.countFinished(owners, rows[limit-1].owner, inSpan)
		}
		unread = slices.Delete(unread, 0, finished)
		if limit < maxScanRows {
			limit = min(2*limit, maxScanRows)
		}
	}
}

// countFinished returns how many of the owners need no further scan, after one that reached its limit in
// the rows of stoppedAt. The earlier owners are finished. So is stoppedAt, if the scan read n of their entries.
func (m *outboxMerge) countFinished(owners []int64, stoppedAt int64, inSpan []outboxRow) int {
	finished := slices.Index(owners, stoppedAt)
	if len(inSpan) >= m.n && inSpan[len(inSpan)-m.n].owner == stoppedAt {
		finished++
	}
	return finished
}

// scan reads up to limit rows of the owners' outboxes, owner by owner.
func (m *outboxMerge) scan(
	ctx context.Context, index outboxIndex, owners []int64, andInRange string, limit int,
) ([]outboxRow, error) {
	query := "SELECT " + index.entryColumns + ", " + index.ownerColumn +
		" FROM " + m.fromIndex(index, m.span.Ascending) +
		" WHERE " + index.ownerColumn + " IN " + database.List(owners) + index.andFlags() + andInRange +
		" ORDER BY " + index.prefix() + ", " + index.order(m.span.Ascending).String() +
		" LIMIT " + strconv.Itoa(limit)
	return database.Select(ctx, m.conn, outboxRowFields, query)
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
	const format = "SELECT %s, %d AS query_index FROM %s WHERE %s = %d%s ORDER BY %s LIMIT %d"
	selects := make([]string, len(outboxes))
	for i, outbox := range outboxes {
		x := outbox.index()
		filters := x.andFlags() + q.andInSpan(x, domain.Everything.Past(outbox.Below))
		selects[i] = fmt.Sprintf(format,
			x.entryColumns, i, q.fromIndex(x, false), x.ownerColumn, outbox.Owner, filters, x.order(false), n)
	}
	type result struct {
		entry      domain.Entry
		queryIndex int
	}
	fields := func(r *result) []any { return append(entryFields(&r.entry), &r.queryIndex) }
	results, err := selectUnion(ctx, q.queries, fields, selects)
	if err != nil {
		return nil, fmt.Errorf("reading outboxes: %w", err)
	}
	byQuery := make([][]domain.Entry, len(outboxes))
	for _, r := range results {
		byQuery[r.queryIndex] = append(byQuery[r.queryIndex], r.entry)
	}
	// A union does not keep the order of its parts.
	for _, entries := range byQuery {
		slices.SortFunc(entries, domain.Everything.Order)
	}
	return byQuery, nil
}
