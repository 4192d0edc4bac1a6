package follow

import (
	"context"
	"slices"

	"fanline/ent"
	"fanline/internal/cache"
)

// Audit returns those of a user's sets that bear the right stamp but differ from
// SQL. It is safe beside running servers, as long as the user's versions have not
// changed by its end.
func (s *Service) Audit(ctx context.Context, u *ent.User) (wrong []cache.Side, err error) {
	for _, of := range []set{followsOf(u), fansOf(u)} {
		cached, current, err := s.Cache.Members(ctx, of.Set)
		if err != nil {
			return nil, err
		}
		if !current {
			continue
		}
		truth, err := s.query(ctx, of, " ORDER BY "+of.member)
		if err != nil {
			return nil, err
		}
		if slices.Sort(cached); !slices.Equal(cached, truth) {
			wrong = append(wrong, of.Side)
		}
	}
	return wrong, nil
}
