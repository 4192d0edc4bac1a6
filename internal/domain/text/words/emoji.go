package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"

	"fanline/internal/domain/text/fold"
)

const (
	joiner     = "\u200d"
	emojiStyle = "\ufe0f"
	keycap     = "\u20e3"
	blackFlag  = "🏴" // Invisible tag characters turn it into the flag of a region, such as Wales.
)

// startsEmoji reports whether s, whose first character is r, starts with an emoji.
func startsEmoji(s string, r rune) bool {
	if r < utf8.RuneSelf {
		isKey := r == '#' || r == '*' || ('0' <= r && r <= '9')
		return isKey && strings.HasPrefix(strings.TrimPrefix(s[1:], emojiStyle), keycap)
	}
	return isPicture(r)
}

// isPicture reports whether a character is a pictograph, a skin tone or half of a flag.
func isPicture(r rune) bool {
	switch {
	case r == 'ℹ', unicode.Is(unicode.Regional_Indicator, r):
		return true
	case unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number, unicode.Cf):
		return false
	}
	// Neither Go nor the library exports the property Extended_Pictographic. But of the characters that are left,
	// only those and the skin tones continue an emoji after a joiner.
	sequence := "😀" + joiner + string(r)
	return firstGrapheme(sequence) == sequence
}

func firstGrapheme(s string) string {
	all := graphemes.FromString(s)
	all.Next()
	return all.Value()
}

// readEmoji returns the length and the compared form of the emoji that starts s. The form lacks whatever does not
// change which emoji it is, such as variation selectors. A skin tone does change it.
func readEmoji(s string) (length int, form string) {
	// No real emoji is this long, but a run of modifiers can be, and must not be scanned again for each of them.
	const maxBytes = 128
	s = strings.ToValidUTF8(s[:min(len(s), maxBytes)], "")
	_, length = utf8.DecodeRuneInString(s)
	form = s[:length]
	pending := ""
	for _, r := range firstGrapheme(s)[length:] {
		switch c := string(r); {
		case c == joiner:
			pending = joiner
		case isPicture(r):
			form += pending + c
			pending = ""
		case c == keycap, fold.IsFlagTag(r) && strings.HasPrefix(s, blackFlag):
			form += c
		case fold.IsUnspaced(r):
			return length, form // A vowel sign of Thai, for one, belongs to the run that follows.
		}
		length += utf8.RuneLen(r)
	}
	return length, form
}
