package words

import (
	"slices"
	"strings"

	"fanline/internal/domain/lists"
)

// Query is what a search asks for: phrases that must all occur, in any order.
type Query struct {
	// Terms are in every text that matches. They are in ascending order.
	Terms []Term
	// WordCount counts an unspaced run as one word.
	WordCount int

	phrases []Phrase
}

// straightenQuotes gives one form to the double quotes that keyboards produce.
var straightenQuotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "＂", `"`)

// ParseQuery makes a phrase of the words between each pair of double quotes, and of each other word.
// A last quote that has no partner is ignored, like all other punctuation.
func ParseQuery(s string) Query {
	var q Query
	parts := strings.Split(straightenQuotes.Replace(s), `"`)
	for i, part := range parts {
		all := cut(part)
		phraseLength := 1
		if isQuoted := i%2 == 1 && i < len(parts)-1; isQuoted {
			phraseLength = max(1, len(all))
		}
		for together := range slices.Chunk(all, phraseLength) {
			q.phrases = append(q.phrases, phraseOf(together))
		}
		for _, w := range all {
			q.Terms = appendTerms(q.Terms, w)
		}
		q.WordCount += len(all)
	}
	q.Terms = lists.SortedDistinct(q.Terms)
	return q
}

// Matches reports whether a text holds every phrase of the query. A query without words matches nothing.
func (q Query) Matches(t Text) bool {
	return len(q.phrases) > 0 && !slices.ContainsFunc(q.phrases, func(p Phrase) bool { return !t.Has(p) })
}
