// Package fold normalizes text to the forms in which tags, names and banned terms are compared.
// The database's indexes hold these forms, so a change here needs a job that indexes the old rows again.
package fold

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Case applies NFKC and case folding, which remove differences of letter case, width and ligatures.
func Case(s string) string {
	folded := cases.Fold().String(norm.NFKC.String(s))
	return norm.NFKC.String(folded) // Case folding can undo the normalization.
}

// maxTermBytes is the length of the longest search term. The indexed column has room for one more character, which
// a prefix search appends to make its upper bound.
const maxTermBytes = 250

// Query folds a search text. A name matches it if one of the name's Terms starts with the result.
func Query(s string) string { return truncate(foldName(s)) }

// Terms returns a name's search terms: each suffix of the folded name that begins at the start of a word.
// "Ada Lovelace" gives "ada lovelace" and "lovelace". Each Chinese, Japanese or Korean character starts a word.
func Terms(displayName string) []string {
	var terms []string
	folded := foldName(displayName)
	previous := ' '
	for i, r := range folded {
		if startsWord(previous, r) {
			terms = append(terms, truncate(folded[i:]))
		}
		previous = r
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

func startsWord(previous, r rune) bool {
	if previous == ' ' {
		return true
	}
	return isInWord(r) && !unicode.IsMark(r) && !Joins(previous, r)
}

// accents is the block Combining Diacritical Marks, which people often leave out
// when they type Latin, Greek or Cyrillic. The marks of other scripts are part of the spelling.
var accents = runes.In(&unicode.RangeTable{R16: []unicode.Range16{{Lo: 0x300, Hi: 0x36f, Stride: 1}}})

// foldName folds case, removes accents and collapses white space.
func foldName(s string) string {
	removeAccents := transform.Chain(norm.NFD, runes.Remove(accents), norm.NFC)
	s, _, _ = transform.String(removeAccents, Case(s)) // These transformers do not fail.
	return strings.Join(strings.Fields(s), " ")
}

// truncate cuts s to maxTermBytes, and drops a character that the cut has split.
func truncate(s string) string { return strings.ToValidUTF8(s[:min(len(s), maxTermBytes)], "") }

func isInWord(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }

func isCJK(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo)
}

// IsInvisible reports whether a character is drawn as nothing and is not white space. Those are the control
// characters, the ones with Unicode's derived property Default_Ignorable_Code_Point, and the blank Braille pattern.
func IsInvisible(r rune) bool {
	if r == brailleBlank {
		return true
	}
	ignorable := unicode.In(r,
		unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	return ignorable && !unicode.In(r, unicode.White_Space, unicode.Prepended_Concatenation_Mark)
}

// brailleBlank is a symbol in Unicode's tables, but it is drawn as nothing.
const brailleBlank = '\u2800'

// Joins reports whether two neighbouring characters belong to one word.
func Joins(a, b rune) bool { return isInWord(a) && isInWord(b) && !isCJK(a) && !isCJK(b) }

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

// IsUnspaced reports whether a character is part of a word in a script that does not put spaces around every word.
func IsUnspaced(r rune) bool {
	if r < 'ก' { // Thai is the first of them.
		return false
	}
	if unicode.In(r, unspacedScripts...) {
		return isInWord(r)
	}
	return strings.ContainsRune("ー〆〱〲〳〴〵〼", r) // Unicode gives these Japanese letters to no script.
}
