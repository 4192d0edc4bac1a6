package feed

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fanline/internal/clock"
	"fanline/internal/database"
	"fanline/internal/ident"
)

// outbox is an author's part of the blogs_outbox index.
type outbox struct {
	author ident.UserID
	newest clock.Millis // no entry is newer, though one this new may have been deleted
}

// pull returns the first n candidates of a span from SQL alone. It defines the
// feed: inboxes are copies of its result.
//
// It costs one row a followee, plus a few times n index entries, however long the
// followees' histories are. Only half of the SQL pool may be pulling, so a crowd
// of cold readers leaves room for everyone else.
func (s *Service) pull(ctx context.Context, viewer ident.UserID, in span, n int) ([]entry, error) {
	if err := s.pulls.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.pulls.Release(1)
	s.Metrics.Pulls.Inc()

	outboxes, err := database.Select(ctx, s.DB.Prepared(), func(o *outbox) []any { return []any{&o.author, &o.newest} },
		"SELECT u.id, u.newest_blog_at FROM "+s.DB.Index("follows f", "follows_pair")+s.DB.Join()+
			"users u ON u.id = f.followee_id LEFT JOIN mutes m ON m.user_id = f.follower_id AND m.target_id = f.followee_id"+
			" WHERE f.follower_id = ? AND NOT u.deleted AND m.id IS NULL"+
			" UNION ALL SELECT id, newest_blog_at FROM users WHERE id = ?", viewer, viewer)
	if err != nil {
		return nil, err
	}
	if in.othersOnly {
		outboxes = slices.DeleteFunc(outboxes, func(o outbox) bool { return o.author == viewer })
	}
	var found []entry
	if floor, ok := likelyFloor(outboxes, in, n); ok {
		if found, err = s.merge(ctx, outboxes, in.until(floor), n); err != nil || len(found) == n {
			return found, err
		}
		in = in.past(floor)
	}
	rest, err := s.merge(ctx, outboxes, in, n-len(found))
	return append(found, rest...), err
}

// likelyFloor finds a position with n authors' newest blogs above it. Unless
// some of those were deleted, a downward read need not look below it.
func likelyFloor(outboxes []outbox, in span, n int) (entry, bool) {
	var heads []clock.Millis
	for _, o := range outboxes {
		if o.newest < in.ceiling.At && o.newest > in.floor.At {
			heads = append(heads, o.newest)
		}
	}
	if in.upwards || len(heads) < n {
		return entry{}, false
	}
	slices.Sort(heads)
	return entry{At: heads[len(heads)-n]}, true
}

const (
	// authorsPerScan keeps below the 1,000 values at which MariaDB stops reading a list as ranges.
	authorsPerScan = 500
	maxScanRows    = 4096
)

// merge returns the first n entries of a span across outboxes.
//
// Each scan reads the index in its own order, author by author, and stops at a
// row limit, so the database never sorts and one loud author cannot make it read
// far. The best n so far narrow the span for the authors who remain, so each scan
// gets through several times as many authors as the last.
func (s *Service) merge(ctx context.Context, outboxes []outbox, in span, n int) ([]entry, error) {
	type row struct {
		entry
		author ident.UserID
	}
	index, order := "blogs_outbox", "author_id, created_at DESC, id DESC"
	if in.upwards {
		index, order = "blogs_outbox_upwards", "author_id, created_at, id"
	}
	left := slices.SortedFunc(slices.Values(outboxes), func(a, b outbox) int { return cmp.Compare(a.author, b.author) })
	var best []entry
	for limit := 4 * n; ; limit = max(limit, min(2*limit, maxScanRows)) {
		left = slices.DeleteFunc(left, func(o outbox) bool { return o.newest < in.floor.At })
		if len(left) == 0 {
			return best, nil
		}
		authors := database.Pluck(left[:min(len(left), authorsPerScan)], func(o outbox) ident.UserID { return o.author })
		rows, err := database.Select(ctx, s.DB, func(r *row) []any { return []any{&r.author, &r.At, &r.Blog} },
			fmt.Sprintf("SELECT author_id, created_at, id FROM %s WHERE author_id IN %s%s ORDER BY %s LIMIT %d",
				s.DB.Index("blogs", index), database.List(authors), in.sql(), order, limit))
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			best = append(best, r.entry)
		}
		if best = in.take(best, n); len(best) == n {
			in = in.until(best[n-1])
		}
		done := len(authors)
		if len(rows) == limit {
			// The scan stopped inside an author, who is done only if they gave n entries.
			last := rows[limit-1].author
			if done = slices.Index(authors, last); rows[limit-n].author == last {
				done++
			}
		}
		left = left[done:]
	}
}
