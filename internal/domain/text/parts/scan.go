package parts

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Chinese and Japanese keyboards type the full-width signs.
const (
	atSigns   = "@＠"
	hashSigns = "#＃"
)

// candidate is a link, or something that has the form of a mention or a hashtag.
type candidate struct {
	kind       Kind
	start, end int
	key        string // a handle's key, or a folded tag
}

// candidates yields a text's candidates in order. Mentions and hashtags are only looked for between the links.
func candidates(text string) iter.Seq[candidate] {
	return func(yield func(candidate) bool) {
		from := 0
		for start, end := range links(text) {
			if !yieldMentionsAndHashtags(text[:start], from, yield) {
				return
			}
			if !yield(candidate{kind: Link, start: start, end: end}) {
				return
			}
			from = end
		}
		yieldMentionsAndHashtags(text, from, yield)
	}
}

// yieldMentionsAndHashtags yields those that start at or after the offset from. It returns false once yield does.
func yieldMentionsAndHashtags(text string, from int, yield func(candidate) bool) bool {
	for {
		offset := indexOfSign(text[from:])
		if offset < 0 {
			return true
		}
		start := from + offset
		sign, signSize := utf8.DecodeRuneInString(text[start:])
		var found []candidate
		var end int
		switch {
		case sign == '/' || sign == '?':
			end = endOfBareAddress(text, start)
		case isASCIIAlphanumeric(lastRune(text[:start])):
		case isHashSign(sign):
			found, end = readHashtags(text, start)
		default:
			if c, ok := readMention(text, start); ok {
				found, end = []candidate{c}, c.end
			}
		}
		for _, c := range found {
			if !yield(c) {
				return false
			}
		}
		from = max(end, start+signSize)
	}
}

// indexOfSign is strings.IndexAny for atSigns, hashSigns and the signs that can start the path of an address.
// That is several times slower for signs outside ASCII.
func indexOfSign(text string) int {
	for i := range len(text) {
		if !mayStartSign[text[i]] {
			continue
		}
		if r := firstRune(text[i:]); r < utf8.RuneSelf || r == '＠' || r == '＃' {
			return i
		}
	}
	return -1
}

// mayStartSign is a table, which saves several comparisons for each byte. Both full-width signs start with 0xef.
var mayStartSign = [256]bool{'@': true, '#': true, '/': true, '?': true, 0xef: true}

// firstRune returns utf8.RuneError for an empty text, and so does lastRune.
func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

func isInWord(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isASCIIAlphanumeric(r rune) bool {
	return ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') || ('0' <= r && r <= '9')
}

// prefixLength returns the length in bytes of the longest prefix of text whose characters all match.
func prefixLength(text string, matches func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, matches))
}
