package rank

import (
	"cmp"
	"math"
	"slices"
	"time"

	"fanline/internal/config"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
)

// Candidate is all that scoring knows of a blog.
type Candidate struct {
	Blog          ident.BlogID
	Author        ident.UserID
	Age           time.Duration
	Likes         int
	FolloweeLikes int      // likes by users whom the viewer follows
	AuthorLikes   int      // the viewer's likes of the author's blogs
	AuthorHides   int      // the viewer's hides of the author's blogs
	Followed      bool     // the viewer follows the author
	Mutual        bool     // the viewer and the author follow each other
	widenedBy     widening // of the feed that it came from
}

// staleAfter is the age at which recency stops adding to a score and starts taking from it.
const staleAfter = 7 * 24 * time.Hour

// order scores candidates and sorts them, best first. docs/use/ranking.md has the formula.
func order(weights config.Ranking, candidates []Candidate) []item {
	// Sorting moves only these small values, and looks at a candidate only to break a tie.
	type scored struct {
		score   float64
		index   int32
		reasons reasonList
	}
	// Among equal scores the newer blog comes first, and then the higher id.
	bestFirst := func(a, b scored) int {
		switch {
		case a.score > b.score:
			return -1
		case a.score < b.score:
			return 1
		}
		first, second := &candidates[a.index], &candidates[b.index]
		return cmp.Or(cmp.Compare(first.Age, second.Age), cmp.Compare(second.Blog, first.Blog))
	}

	all := make([]scored, len(candidates))
	for i := range all {
		all[i].index = int32(i)
		all[i].score, all[i].reasons = score(weights, candidates[i])
	}
	slices.SortFunc(all, bestFirst)

	// A blog loses points for each better one by the same author, so that one author cannot fill the feed.
	betterByAuthor := make(map[ident.UserID]int, len(all))
	for i := range all {
		author := candidates[all[i].index].Author
		all[i].score -= weights.Repeat * float64(betterByAuthor[author])
		betterByAuthor[author]++
	}
	slices.SortFunc(all, bestFirst)

	return lists.Map(all, func(s scored) item {
		c := &candidates[s.index]
		return item{blog: c.Blog, reasons: s.reasons, followed: c.Followed, widenedBy: c.widenedBy}
	})
}

// score scores one candidate on its own, without the penalty for repeating an author.
func score(weights config.Ranking, c Candidate) (float64, reasonList) {
	type term struct {
		reason reasonCode
		value  float64
	}
	terms := [...]term{
		{recentCode, weights.Recency * recency(c.Age)},
		{popularCode, weights.Likes * damp(c.Likes)},
		{favoriteAuthorCode, weights.FavoriteAuthor * damp(c.AuthorLikes)},
		{mutualFollowCode, weights.MutualFollow * oneIf(c.Mutual)},
		{likedByFollowingCode, weights.LikedByFollowing * damp(c.FolloweeLikes)},
	}
	// This is a stable sort, largest first. The order decides how the sum is rounded, and so can decide a tie.
	for i := 1; i < len(terms); i++ {
		for j := i; j > 0 && terms[j].value > terms[j-1].value; j-- {
			terms[j], terms[j-1] = terms[j-1], terms[j]
		}
	}

	penalty := weights.Hidden*damp(c.AuthorHides) + weights.Stranger*oneIf(!c.Followed)
	sum := -penalty
	var reasons reasonList
	for _, t := range terms {
		sum += t.value
		if t.value > 0 {
			reasons = reasons.with(t.reason)
		}
	}
	return sum, reasons
}

var logOfStaleAfter = math.Log1p(staleAfter.Hours())

// recency is 1 for a new blog, and falls logarithmically. It is 0 at staleAfter, and negative from then on.
func recency(age time.Duration) float64 {
	hours := max(age, 0).Hours() // Another node's clock may be ahead of this one's.
	return 1 - math.Log1p(hours)/logOfStaleAfter
}

// damp makes each further like or hide count for less.
func damp(n int) float64 { return math.Log1p(float64(n)) }

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
