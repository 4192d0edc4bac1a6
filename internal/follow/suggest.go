package follow

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"fanline/ent"
	"fanline/internal/account"
	"fanline/internal/database"
	"fanline/internal/ident"
	"fanline/internal/paging"
)

// These bound the cost of suggestions, however many users the viewer follows.
const (
	maxGuides       = 100
	followsPerGuide = 200
	maxScored       = 400
	maxPopular      = 100
)

const suggestedKind paging.Kind = "suggested"

// Guide is a followee whose own follows and likes speak for the viewer's taste.
type Guide struct {
	ID        ident.UserID
	Following int
}

// Guides returns the users whom the viewer followed most recently, less the muted.
func (s *Service) Guides(ctx context.Context, viewer ident.UserID) ([]Guide, error) {
	return database.Select(ctx, s.DB, func(g *Guide) []any { return []any{&g.ID, &g.Following} },
		"SELECT u.id, u.following_count FROM "+s.DB.Index("follows f", "follows_following_list")+s.DB.Join()+
			"users u ON u.id = f.followee_id LEFT JOIN mutes m ON m.user_id = f.follower_id AND m.target_id = u.id"+
			" WHERE f.follower_id = ? AND NOT u.deleted AND m.id IS NULL ORDER BY f.created_at DESC, f.id DESC LIMIT ?", viewer, maxGuides)
}

// suggestion holds a user's sort keys. The larger come first.
type suggestion struct {
	score, followers int64
	user             ident.UserID
}

func (a suggestion) compare(b suggestion) int {
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.followers, a.followers), cmp.Compare(b.user, a.user))
}

// Suggested lists whom the viewer's followees follow, and then popular users.
func (s *Service) Suggested(ctx context.Context, viewer *ent.User, req paging.Request) (account.List, error) {
	size, after, err := req.Parse(suggestedKind, 3)
	if err != nil {
		return account.List{}, err
	}
	all, err := s.suggestions(ctx, viewer)
	if err != nil {
		return account.List{}, err
	}
	var ids []ident.UserID
	for _, candidate := range slices.SortedFunc(maps.Values(all), suggestion.compare) {
		if after == nil || candidate.compare(suggestion{after[0], after[1], ident.UserID(after[2])}) > 0 {
			ids = append(ids, candidate.user)
		}
	}
	page, err := s.Accounts.PageOf(ctx, ids, req, size, func(id ident.UserID) string {
		return suggestedKind.Cursor(all[id].score, all[id].followers, int64(id))
	})
	return account.List{Page: page, Total: account.Counted(len(all))}, err
}

func (s *Service) suggestions(ctx context.Context, viewer *ent.User) (map[ident.UserID]suggestion, error) {
	scores, err := s.secondDegree(ctx, viewer)
	if err != nil {
		return nil, err
	}
	best := slices.SortedFunc(maps.Keys(scores), func(a, b ident.UserID) int {
		return suggestion{score: scores[a], user: a}.compare(suggestion{score: scores[b], user: b})
	})
	eligible := func(users, rest string) string {
		return fmt.Sprintf("SELECT u.id, u.follower_count FROM %[2]s"+
			" LEFT JOIN follows f ON f.follower_id = %[1]d AND f.followee_id = u.id"+
			" LEFT JOIN mutes m ON m.user_id = %[1]d AND m.target_id = u.id"+
			" LEFT JOIN blocks k1 ON k1.user_id = %[1]d AND k1.target_id = u.id"+
			" LEFT JOIN blocks k2 ON k2.user_id = u.id AND k2.target_id = %[1]d"+
			" WHERE u.id <> %[1]d AND f.id IS NULL AND m.id IS NULL AND k1.id IS NULL AND k2.id IS NULL AND %[3]s", viewer.ID, users, rest)
	}
	rows, err := database.Select(ctx, s.DB, func(r *suggestion) []any { return []any{&r.user, &r.followers} }, database.Union([]string{
		eligible("users u", "NOT u.deleted AND u.id IN "+database.List(best[:min(len(best), maxScored)])),
		eligible(s.DB.Index("users u", "users_by_popularity"),
			fmt.Sprint("u.deleted = FALSE ORDER BY u.follower_count DESC, u.id DESC LIMIT ", maxPopular)),
	}))
	for i := range rows {
		rows[i].score = scores[rows[i].user]
	}
	return database.Index(rows, func(r suggestion) ident.UserID { return r.user }), err
}

// secondDegree scores the users whom the guides follow and the viewer does not.
// A follow says less, the more users its guide follows.
func (s *Service) secondDegree(ctx context.Context, viewer *ent.User) (map[ident.UserID]int64, error) {
	guides, err := s.Guides(ctx, viewer.ID)
	if len(guides) == 0 {
		return nil, err
	}
	type vote struct {
		user   ident.UserID
		weight int64
	}
	votes, err := database.Select(ctx, s.DB, func(v *vote) []any { return []any{&v.user, &v.weight} },
		database.Union(database.Pluck(guides, func(g Guide) string {
			return fmt.Sprintf("SELECT followee_id, %d AS weight FROM %s WHERE follower_id = %d ORDER BY created_at DESC, id DESC LIMIT %d",
				int64(1e6/math.Sqrt(float64(1+g.Following))), s.DB.Index("follows", "follows_following_list"), g.ID, followsPerGuide)
		})))
	if err != nil {
		return nil, err
	}
	scores := map[ident.UserID]int64{}
	for _, v := range votes {
		scores[v.user] += v.weight
	}
	followed, err := s.members(ctx, followsOf(viewer))
	for _, id := range followed {
		delete(scores, id)
	}
	return scores, err
}
