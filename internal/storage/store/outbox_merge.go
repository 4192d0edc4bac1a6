package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"fanline/internal/domain"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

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
	for kind, index := range outboxIndexes {
		ofKind := slices.DeleteFunc(slices.Clone(outboxes), func(o domain.Outbox) bool { return int(o.Kind) != kind })
		add := m.addByScans
		if index.byTag {
			add = m.addBySeeks
		}
		if err := add(ctx, index, ofKind); err != nil {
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

// addByScans merges in the outboxes of one index.
//
// Each scan reads the index in its own order, owner by owner, and stops at a row limit. So the database
// never sorts, and one prolific author cannot make it read far. The best entries so far narrow the span
// for the owners who remain, so each scan gets through several times as many of them as the last.
func (m *outboxMerge) addByScans(ctx context.Context, index outboxIndex, unread []domain.Outbox) error {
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

// addBySeeks merges in the outboxes of an index whose ranges are too far apart to be scanned together.
//
// Each round reads a few entries of each outbox, and keeps only the outboxes that may have more for the result.
// With many outboxes the first round reads one entry of each, which leaves at most n of them.
func (m *outboxMerge) addBySeeks(ctx context.Context, index outboxIndex, outboxes []domain.Outbox) error {
	var open []outboxRange
	areMany := len(outboxes) > m.n
	for _, o := range outboxes {
		if o.Newest >= m.span.Floor.At {
			open = append(open, outboxRange{index: index, id: o.OutboxID, span: m.span, byTime: areMany})
		}
	}
	for limit := 0; len(open) > 0; {
		limit = min(m.n, max(seekGrowth*limit, 1+m.n/len(open)))
		found, err := m.firstOfEach(ctx, open, limit)
		if err != nil {
			return err
		}
		var stillOpen []outboxRange
		for i := range open {
			open[i].byTime = false
			// An outbox that has an entry just outside the span is read again, exactly.
			if slices.ContainsFunc(found[i], func(e domain.Entry) bool { return !m.span.Contains(e) }) {
				stillOpen, found[i] = append(stillOpen, open[i]), nil
			}
		}
		m.best = m.span.First(append(m.best, slices.Concat(found...)...), m.n)

		for i, r := range open {
			if len(found[i]) < limit {
				continue
			}
			lastRead := found[i][limit-1]
			if len(m.best) == m.n {
				r.span = r.span.Until(m.best[m.n-1])
			}
			if r.span.Contains(lastRead) {
				r.span = r.span.Past(lastRead)
				stillOpen = append(stillOpen, r)
			}
		}
		open = stillOpen
	}
	return nil
}

// seekGrowth is how many times more entries each round of addBySeeks reads of an outbox than the last.
const seekGrowth = 4
