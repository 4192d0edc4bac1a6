package fold

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Tag returns the form in which a tag is compared. It ignores what Case does, a leading #, invisible characters, the
// dot of the Turkish i, and which wave dash a keyboard types. It keeps accents.
func Tag(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) {
		return strings.TrimPrefix(strings.ToLower(s), "#")
	}
	// Case would put a space before each of the Japanese voicing marks that stand alone.
	s = strings.TrimPrefix(Case(voicingMarks.Replace(withoutInvisible(s))), "#")
	var previous rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r == 'ı': // Its capital is I, so a tag in capitals cannot tell it from i.
			r = 'i'
		case r == '\u0307' && previous == 'i': // Case leaves this dot of İ.
			return -1
		case IsWaveDash(r) && (previous == waveDash || IsUnspaced(previous)):
			r = waveDash
		}
		previous = r
		return r
	}, s))
}

var voicingMarks = strings.NewReplacer("\u309b", "\u3099", "\u309c", "\u309a")

const waveDash = '〜'

// IsWaveDash reports whether a character is one of those that lengthen a vowel in casual Japanese.
func IsWaveDash(r rune) bool { return strings.ContainsRune("〜～〰⁓∼~", r) }

// IsFlagTag reports whether a character is one of the invisible ones that make 🏴 the flag of a region.
func IsFlagTag(r rune) bool { return 0xe0020 <= r && r <= 0xe007f }

// withoutInvisible keeps only the invisible characters that change how their neighbours are drawn: those of a flag,
// and a joiner inside an emoji or a word of a script such as Persian.
func withoutInvisible(s string) string {
	var kept strings.Builder
	var previous, joiner rune
	for _, r := range s {
		switch {
		case unicode.Is(unicode.Join_Control, r):
			joiner = r
		case !IsInvisible(r), IsFlagTag(r) && (previous == '🏴' || IsFlagTag(previous)):
			if joiner != 0 && TakesJoiner(previous) && TakesJoiner(r) {
				kept.WriteRune(joiner)
			}
			kept.WriteRune(r)
			previous, joiner = r, 0
		}
	}
	return kept.String()
}

// TakesJoiner reports whether a zero-width joiner or non-joiner can change how a character is drawn.
func TakesJoiner(r rune) bool {
	return r >= utf8.RuneSelf && r != utf8.RuneError && !isCJK(r) &&
		!unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Punct, unicode.White_Space)
}
