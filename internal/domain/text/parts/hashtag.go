package parts

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"fanline/internal/domain/text/fold"
	"fanline/internal/domain/text/valid"
)

// readHashtags reads the names that follow the # at text[start] with only a # between them. It returns those that are
// hashtags, and where the scan goes on.
//
// Weibo closes a hashtag with a second sign, and plain text follows that: "#topic#text", or "#topic#text#topic#".
// In any other chain each name is a hashtag: "#one#two#three".
func readHashtags(text string, start int) (hashtags []candidate, end int) {
	if isEntity(text, start) {
		return nil, start
	}
	var chain []candidate
	isClosed := false
	for end = start; !isClosed; {
		sign, signSize := utf8.DecodeRuneInString(text[end:])
		if !isHashSign(sign) {
			break
		}
		name := readName(text[end+signSize:])
		next := end + signSize + len(name)
		isClosed = name == ""
		if !isClosed {
			chain = append(chain, candidate{kind: Hashtag, start: end, end: next, key: tagOf(name)})
		}
		end = next
	}
	isWeibo := (isClosed && len(chain)%2 == 1) || (!isClosed && len(chain) == 2)
	for i, c := range chain {
		if c.key != "" && (!isWeibo || i%2 == 0) && !startsWithAtDomain(text[c.end:]) {
			hashtags = append(hashtags, c)
		}
	}
	return hashtags, end
}

func isHashSign(r rune) bool { return strings.ContainsRune(hashSigns, r) }

var entityPattern = regexp.MustCompile(`^#[xX][0-9a-fA-F]{1,8};`)

// isEntity reports whether the # at text[start] is that of an HTML entity such as &#x27;, even one escaped twice.
func isEntity(text string, start int) bool {
	before := text[:start]
	return (strings.HasSuffix(before, "&") || strings.HasSuffix(before, "&amp;")) &&
		entityPattern.MatchString(text[start:])
}

// readName returns the start of a text as far as it has the characters of a hashtag.
func readName(text string) string {
	// An editor for right-to-left text may put a direction mark after the sign.
	start := prefixLength(text, func(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) })
	end := 0
	var last rune // the last character before end
	for i, r := range text[start:] {
		next := start + i + utf8.RuneLen(r)
		switch {
		case isTagCharacter(r):
			end, last = next, r
		case !isConnector(r) && !lengthensVowel(last, r, text[min(next, len(text)):]):
			return text[:end]
		}
	}
	return text[:end]
}

// tagOf returns the folded form of a name, or nothing if the name makes no hashtag.
func tagOf(name string) string {
	tag := fold.Tag(name)
	// A combining mark at the start modifies the # itself, as in the keycap emoji.
	if unicode.IsMark(firstRune(name)) || unicode.IsMark(firstRune(tag)) {
		return ""
	}
	isVisibleLetter := func(r rune) bool { return unicode.IsLetter(r) && !fold.IsInvisible(r) }
	if !strings.ContainsFunc(name, isVisibleLetter) || !valid.IsTag(tag) {
		return ""
	}
	return tag
}

func isTagCharacter(r rune) bool {
	return isInWord(r) || unicode.In(r, unicode.Pc, unicode.Join_Control) || r == '゛' || r == '゜'
}

// isConnector reports whether a character stands inside words, but does not end one: the middle dots of Catalan and
// Japanese, the Japanese double hyphen, Hebrew's maqaf, geresh and gershayim, Tibetan's tsheg, the soft hyphen, the
// word joiner and the Mongolian vowel separator.
func isConnector(r rune) bool {
	return r >= utf8.RuneSelf &&
		strings.ContainsRune("\u00b7\u0387\u30fb\uff65\u30a0\u05be\u05f3\u05f4\u0f0b\u0f0c\u00ad\u2060\u180e", r)
}

// lengthensVowel reports whether r stands for the Japanese long-vowel mark ー, which is itself a letter.
// A wave dash does so after any unspaced script. Signs that have other uses do so only between kana.
func lengthensVowel(before, r rune, after string) bool {
	if r != '~' && fold.IsWaveDash(r) {
		return fold.IsUnspaced(before) || isKana(before)
	}
	return strings.ContainsRune("~‐–—―−－─━", r) && isKana(before) && isKana(firstRune(after))
}

func isKana(r rune) bool {
	return unicode.In(r, unicode.Hiragana, unicode.Katakana) || strings.ContainsRune("ーｰﾞﾟ゛゜\u3099\u309a", r)
}
