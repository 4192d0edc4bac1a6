package domain

import (
	"cmp"
	"slices"
)

// Tally counts some rows by a key. It has no key whose count is zero, and is stored as JSON.
type Tally map[string]int

// Size estimates the number of bytes that the tally takes in memory.
func (t Tally) Size() int {
	const bytesPerKey = 96
	return bytesPerKey * len(t)
}

// Reaction is the name of a like, as it is stored. That of a plain like is empty.
type Reaction string

// PlainLike is what clients call a like without a name.
const PlainLike = "like"

// ReactionNamed returns the reaction that clients know by a name, which must not be empty.
func ReactionNamed(name string) Reaction {
	if name == PlainLike {
		return ""
	}
	return Reaction(name)
}

// Name returns what clients call the reaction.
func (r Reaction) Name() string { return cmp.Or(string(r), PlainLike) }

// ReactionCount says how many users have given a blog one reaction.
type ReactionCount struct {
	Name  string
	Count int
}

// ReactionCounts returns the reactions that the blog has, the most given first. They add up to LikeCount.
func (b *Blog) ReactionCounts() []ReactionCount {
	var counts []ReactionCount
	plain := b.LikeCount
	for name, count := range b.NamedLikes {
		counts, plain = append(counts, ReactionCount{Name: name, Count: count}), plain-count
	}
	if plain > 0 {
		counts = append(counts, ReactionCount{Name: PlainLike, Count: plain})
	}
	slices.SortFunc(counts, func(a, b ReactionCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name))
	})
	return counts
}
