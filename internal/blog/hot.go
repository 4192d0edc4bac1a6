package blog

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fanline/ent"
	"fanline/internal/clock"
	"fanline/internal/paging"
)

const hotFor = 7 * clock.Day

// Hot lists the recent blogs that the viewer, who may be nil, can be shown, most liked first.
func (s *Service) Hot(ctx context.Context, viewer *ent.User, req paging.Request) (paging.Page[*View], error) {
	return s.list(ctx, viewer, Recommendable, "hot", req, func(after []int64, size int) ([]listed, error) {
		return s.hottest(ctx, viewer, after, size+1)
	})
}

// hottest reads the top of each day from the blogs_hot index. The best so far set
// a floor for the earlier days, which spares a long search of the day that is
// mostly too old.
func (s *Service) hottest(ctx context.Context, viewer *ent.User, after []int64, n int) (best []listed, _ error) {
	joins, where := Recommendable.SQL(s.DB, viewer)
	if after != nil {
		where += fmt.Sprintf(" AND (b.like_count < %[1]d OR b.like_count = %[1]d AND b.id < %d)", after[0], after[1])
	}
	now := s.Now()
	since, floor := now.Add(-hotFor), ""
	for day := now.Day(); day >= since.Day(); day-- {
		rows, err := s.places(ctx, fmt.Sprintf("SELECT b.like_count, b.id, b.id FROM %s%susers u ON u.id = b.author_id%s"+
			" WHERE b.day = %d AND b.created_at >= %d AND %s%s ORDER BY b.like_count DESC, b.id DESC LIMIT %d",
			s.DB.Index("blogs b", "blogs_hot"), s.DB.Join(), joins, day, since, where, floor, n))
		if err != nil {
			return nil, err
		}
		best = append(best, rows...)
		slices.SortFunc(best, func(a, b listed) int { return cmp.Or(cmp.Compare(b.key1, a.key1), cmp.Compare(b.key2, a.key2)) })
		if len(best) >= n {
			best = best[:n]
			floor = fmt.Sprintf(" AND (b.like_count > %[1]d OR b.like_count = %[1]d AND b.id > %d)", best[n-1].key1, best[n-1].key2)
		}
	}
	return best, nil
}
