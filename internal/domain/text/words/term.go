package words

import (
	"hash/crc32"
	"strconv"

	"fanline/internal/domain/lists"
)

// Term is a key of the search index: the 32-bit hash of a word, or of one or two adjacent characters of an unspaced
// run. A text that holds a phrase has all of the phrase's terms, but the reverse need not be true.
// Terms are stored, so a change to them, or to the cutting of words, needs the index to be built again.
type Term int64

func termOf(s string) Term { return Term(crc32.ChecksumIEEE([]byte(s))) }

// AuthorTerm returns a term that all the blogs of one author have. No word starts with its sign.
func AuthorTerm(author int64) Term { return termOf("@" + strconv.FormatInt(author, 10)) }

// Terms returns the terms under which texts are indexed, in ascending order.
func Terms(texts ...string) []Term {
	var terms []Term
	for _, text := range texts {
		for _, w := range cut(text) {
			terms = appendTerms(terms, w)
			if w.isRun {
				for _, r := range w.text {
					terms = append(terms, termOf(string(r)))
				}
			}
		}
	}
	return lists.SortedDistinct(terms)
}

// appendTerms appends the terms by which a word is looked up. Those of a run are its pairs of characters, if it has
// any, since a single character of Thai or of kana is in nearly every text.
func appendTerms(terms []Term, w word) []Term {
	characters := []rune(w.text)
	if !w.isRun || len(characters) == 1 {
		return append(terms, termOf(w.text))
	}
	for i := 1; i < len(characters); i++ {
		terms = append(terms, termOf(string(characters[i-1:i+1])))
	}
	return terms
}
