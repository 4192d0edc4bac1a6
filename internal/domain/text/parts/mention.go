package parts

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"fanline/internal/domain/ident"
)

// readMention reads the mention whose @ is at text[start]. It reports false if there is none.
func readMention(text string, start int) (candidate, bool) {
	_, signSize := utf8.DecodeRuneInString(text[start:])
	rest := text[start+signSize:]
	if canEndEmailLocalPart(lastRune(text[:start])) && domainPattern.MatchString(rest) {
		return candidate{}, false // an e-mail address, such as zoé@ann.example
	}
	length, key := readHandle(rest)
	if length == 0 || startsWithAtDomain(rest[length:]) || isEmoticon(key, firstRune(rest[length:])) {
		return candidate{}, false
	}
	return candidate{kind: Mention, start: start, end: start + signSize + length, key: key}, true
}

// isEmoticon reports whether what follows an @ is a mouth and a second eye, as in @_@, @_- and @o@.
func isEmoticon(mouth string, eye rune) bool {
	if strings.Trim(mouth, "_") == "" {
		return strings.ContainsRune(atSigns+"-<>^*=+~", eye)
	}
	return len(mouth) == 1 && strings.ContainsRune(atSigns, eye)
}

// domainPattern matches the start of what follows the @ of an e-mail address.
var domainPattern = regexp.MustCompile(`^(?:[A-Za-z0-9_-]+\.)+[A-Za-z]{2}`)

// canEndEmailLocalPart reports whether a character can stand right before the @ of an e-mail address.
func canEndEmailLocalPart(r rune) bool {
	return isInWord(r) || strings.ContainsRune("._%+-", r)
}

// startsWithAtDomain recognizes the second half of @ann@other.example, which names a user of another server.
func startsWithAtDomain(rest string) bool {
	return strings.HasPrefix(rest, "@") && domainPattern.MatchString(rest[1:])
}

// readHandle returns the length and the key of the handle that starts a text. The length is zero if there is none.
func readHandle(text string) (length int, key string) {
	length = prefixLength(text, func(r rune) bool { return r == '_' || isASCIIAlphanumeric(r) })
	// @annés does not mention Ann, but @annさん does.
	if unicode.In(firstRune(text[length:]), unicode.Latin, unicode.Mn) {
		return 0, ""
	}
	return length, ident.Handle(text[:length]).Key()
}
