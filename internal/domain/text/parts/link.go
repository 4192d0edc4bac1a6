package parts

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"fanline/internal/domain/text/fold"
)

// links yields the start and the end of each http or https URL.
func links(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for from := 0; ; {
			offset := strings.Index(text[from:], "://")
			if offset < 0 {
				return
			}
			colon := from + offset
			scheme := schemeLength(text[from:colon])
			from = colon + len("://")
			if scheme == 0 {
				continue
			}
			authority := authorityLength(text[from:])
			if authority == 0 {
				continue
			}
			from += authority
			from += pathLength(text[from:], endsLink)
			if !yield(colon-scheme, from) {
				return
			}
		}
	}
}

// schemeLength returns the length of the http or https that ends a text, or zero.
func schemeLength(text string) int {
	for _, scheme := range []string{"http", "https"} {
		if len(text) >= len(scheme) && strings.EqualFold(text[len(text)-len(scheme):], scheme) {
			return len(scheme)
		}
	}
	return 0
}

// endOfBareAddress returns the end of an address without a scheme, such as video.example/@ann, whose path or query
// starts at text[start]. If there is none, it returns start. Such an address is no link, but nor does it hold a part.
func endOfBareAddress(text string, start int) int {
	isQuestion := text[start] == '?' && !isASCIIAlphanumeric(firstRune(text[start+1:]))
	if isQuestion || !endsWithHost(text[:start]) {
		return start
	}
	return start + pathLength(text[start:], func(before, r rune, after string) bool {
		return endsLink(before, r, after) || (isASCIIAlphanumeric(before) && fold.IsUnspaced(r))
	})
}

const (
	openingBrackets = "([{"
	closingBrackets = ")]}"
	// maxNesting also keeps a text of many links with open brackets from being read again for each.
	maxNesting = 2
)

// pathLength returns the length of the path, query and fragment that start a text. They end before a character for
// which ends is true, before a bracket that has no partner, and never with the punctuation of a sentence.
func pathLength(text string, ends func(before, r rune, after string) bool) int {
	if !strings.ContainsRune("/?#", firstRune(text)) {
		return 0
	}
	length := 0
	var awaited []byte // the closing brackets
	var before rune
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		i += size
		if ends(before, r, text[i:]) {
			break
		}
		if kind := strings.IndexRune(openingBrackets, r); kind >= 0 {
			if awaited = append(awaited, closingBrackets[kind]); len(awaited) > maxNesting {
				break
			}
		} else if strings.ContainsRune(closingBrackets, r) {
			if len(awaited) == 0 || rune(awaited[len(awaited)-1]) != r {
				break
			}
			awaited = awaited[:len(awaited)-1]
		}
		if len(awaited) == 0 && canEndPath(r) {
			length = i
		}
		before = r
	}
	return length
}

func canEndPath(r rune) bool {
	if r < utf8.RuneSelf {
		return isASCIIAlphanumeric(r) || strings.ContainsRune("/#-_~%$&+="+closingBrackets, r)
	}
	return !unicode.IsPunct(r) && !fold.IsInvisible(r)
}

// endsLink reports whether the character r belongs to the text around a link rather than to its path.
func endsLink(before, r rune, after string) bool {
	switch {
	case r == '\'':
		return fold.IsUnspaced(firstRune(after)) // It closes a quotation.
	case r == '|':
		return strings.HasPrefix(after, "http://") || strings.HasPrefix(after, "https://")
	case r < utf8.RuneSelf:
		return r <= ' ' || strings.ContainsRune("\"<>`\x7f", r)
	case r == '’':
		return !unicode.Is(unicode.Latin, before) || !unicode.Is(unicode.Latin, firstRune(after))
	case unicode.Is(unicode.Join_Control, r):
		return !fold.TakesJoiner(before) || !fold.TakesJoiner(firstRune(after))
	case unicode.IsSpace(r), fold.IsInvisible(r), r == utf8.RuneError:
		return true
	case unicode.IsPunct(r):
		return !isConnector(r) && separates(r)
	}
	// An emoji or another symbol is in the link only where a name or a value starts.
	return !isInWord(r) && before != '/' && before != '=' && (before < utf8.RuneSelf || isInWord(before))
}

// separates reports whether punctuation outside ASCII quotes, brackets or ends a clause. Unlike a hyphen or an en dash,
// that is rare in a path, and many scripts put no space after it.
func separates(r rune) bool {
	kind := width.LookupRune(r).Kind()
	return kind == width.EastAsianWide || kind == width.EastAsianFullwidth || strings.ContainsRune("…‥—―", r) ||
		unicode.In(r, unicode.Ps, unicode.Pe, unicode.Pi, unicode.Pf, unicode.Terminal_Punctuation)
}
