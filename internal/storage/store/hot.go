package store

import (
	"context"
	"fmt"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/storage/database"
)

var mostLikedFirst = sortOrder{column: "b.like_count", tiebreak: "b.id"}

// hotQuery selects the most liked blogs that meet a condition, and whether each is public.
func (s *Store) hotQuery(index, where string, limit int) string {
	isForEveryone := fmt.Sprintf("NOT b.taken_down AND b.audience = %d", domain.Everyone)
	return "SELECT b.like_count, b.id, b.id, " + isForEveryone + " AND " + s.authorIsVisible(anonymous) +
		" FROM " + s.db.Index("blogs b", index) + s.joinAuthor() +
		fmt.Sprintf(" WHERE %s ORDER BY %s LIMIT %d", where, mostLikedFirst, limit)
}

// Hottest returns candidates for up to n public blogs that were written since a time, most liked first.
func (s *Store) Hottest(ctx context.Context, since clock.Millis, after []int64, n int) ([]paging.Candidate, error) {
	read := func(after []int64, wanted, limit int) ([]screenedCandidate, error) {
		return s.hottestOfEachDay(ctx, since, after, wanted, limit)
	}
	candidates, err := firstPassingCandidates(ctx, after, n, read)
	if err != nil {
		return nil, fmt.Errorf("reading the hottest blogs: %w", err)
	}
	return candidates, nil
}

// hottestOfEachDay is the screenedRead of Hottest.
//
// It reads the most liked blogs of each day from the index blogs_hot, going back from today. Once it has enough,
// earlier days are searched only for better ones. That avoids a long scan of the first day, most of whose
// blogs may be too old.
func (s *Store) hottestOfEachDay(
	ctx context.Context, since clock.Millis, after []int64, wanted, limit int,
) ([]screenedCandidate, error) {
	var (
		best         []screenedCandidate
		andBeatsBest string
	)
	for day := s.now().Day(); day >= since.Day(); day-- {
		where := fmt.Sprintf("b.day = %d AND b.created_at >= %d", day, since) +
			s.andAfter(mostLikedFirst, after) + andBeatsBest
		rows, err := database.Select(ctx, s.conn, screenedCandidateFields, s.hotQuery("blogs_hot", where, limit))
		if err != nil {
			return nil, err
		}
		best = append(best, rows...)
		slices.SortFunc(best, func(a, b screenedCandidate) int { return paging.Descending(a.row, b.row) })
		best = lists.FirstN(best, limit)
		if needed, hasEnough := throughNthPassing(best, wanted); hasEnough || len(best) == limit {
			best = needed
			andBeatsBest = s.andAfter(mostLikedFirst.reversed(), best[len(best)-1].row.Keys[:])
		}
	}
	return best, nil
}

// HottestEver is Hottest for blogs of any age.
func (s *Store) HottestEver(ctx context.Context, after []int64, n int) ([]paging.Candidate, error) {
	read := func(after []int64, _, limit int) ([]screenedCandidate, error) {
		query := s.hotQuery("blogs_best", "b.taken_down = FALSE"+s.andAfter(mostLikedFirst, after), limit)
		return database.Select(ctx, s.conn, screenedCandidateFields, query)
	}
	candidates, err := firstPassingCandidates(ctx, after, n, read)
	if err != nil {
		return nil, fmt.Errorf("reading the most liked blogs: %w", err)
	}
	return candidates, nil
}
