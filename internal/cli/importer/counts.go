package importer

import (
	"fmt"
	"strings"
)

// Kind is a kind of file.
type Kind string

// The kinds, in the order that they are imported.
const (
	Users    Kind = "users"
	Follows  Kind = "follows"
	Blogs    Kind = "blogs"
	Likes    Kind = "likes"
	Comments Kind = "comments"
)

// Outcome is what became of a row, in the summary's words.
type Outcome string

// The outcomes.
const (
	Read         Outcome = "read"
	Added        Outcome = "added"
	Completed    Outcome = "profiles filled in"
	Repeated     Outcome = "repeated or already there"
	Wider        Outcome = "of those kept with a wider audience than the file gives (upsertBlogs can narrow it)"
	Self         Outcome = "self-follows dropped"
	Blocked      Outcome = "dropped because of a block"
	Deleted      Outcome = "dropped because the account or blog was deleted"
	Gone         Outcome = "dropped because the comment, its author, its blog or its parent was deleted"
	Invalid      Outcome = "invalid and skipped"
	Placeholders Outcome = "placeholders added above replies whose parent is missing or invalid"
	Referred     Outcome = "created because other files refer to them"
	Generated    Outcome = "handles generated"
)

// These give the order of the summary.
var (
	allKinds    = []Kind{Users, Follows, Blogs, Likes, Comments}
	allOutcomes = []Outcome{
		Read, Added, Completed, Repeated, Wider, Self, Blocked, Deleted, Gone, Invalid,
		Placeholders, Referred, Generated,
	}
)

type countKey struct {
	kind    Kind
	outcome Outcome
}

// Counts holds the number of rows of each kind with each outcome.
type Counts map[countKey]int

func (c Counts) add(kind Kind, outcome Outcome, n int) { c[countKey{kind, outcome}] += n }

func (c Counts) get(kind Kind, outcome Outcome) int { return c[countKey{kind, outcome}] }

// total sums an outcome over all kinds.
func (c Counts) total(outcome Outcome) int {
	sum := 0
	for _, kind := range allKinds {
		sum += c.get(kind, outcome)
	}
	return sum
}

// String returns the summary, with a line for each kind. It leaves out zeros, except for the "0 read" of an empty file.
func (c Counts) String() string {
	var summary strings.Builder
	for _, kind := range allKinds {
		var parts []string
		for _, outcome := range allOutcomes {
			n, wasCounted := c[countKey{kind, outcome}]
			if n > 0 || (outcome == Read && wasCounted) {
				parts = append(parts, fmt.Sprintf("%d %s", n, outcome))
			}
		}
		if len(parts) > 0 {
			fmt.Fprintf(&summary, "%s: %s\n", kind, strings.Join(parts, ", "))
		}
	}
	return summary.String()
}
