package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	uax29 "github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/unicode/norm"

	"fanline/internal/domain/text/fold"
)

// word is a word, an emoji or an unspaced run, in its compared form.
type word struct {
	text  string
	isRun bool // It is in a script that is written without spaces, so any part of it can match.
}

// cut returns a text's words. It takes the emoji out before it folds the rest, which would turn ™ into letters.
func cut(text string) []word {
	text = strings.ToValidUTF8(text, " ")
	var all []word
	start := 0
	for i, r := range text {
		if i < start || !startsEmoji(text[i:], r) {
			continue
		}
		length, form := readEmoji(text[i:])
		all = append(appendFolded(all, foldText(text[start:i])), word{text: form})
		start = i + length
	}
	return appendFolded(all, foldText(text[start:]))
}

// appendFolded takes the unspaced runs out before UAX 29 cuts the rest, which would make one word of "iPhone을".
func appendFolded(all []word, text string) []word {
	for {
		start := strings.IndexFunc(text, fold.IsUnspaced)
		if start < 0 {
			return appendSpaced(all, text)
		}
		rest := strings.TrimLeftFunc(text[start:], func(r rune) bool { return fold.IsUnspaced(r) || unicode.IsMark(r) })
		all = append(appendSpaced(all, text[:start]), word{text: text[start : len(text)-len(rest)], isRun: true})
		text = rest
	}
}

func appendSpaced(all []word, text string) []word {
	// UAX 29 keeps 's with a letter, but cuts it off a digit, an emoji or a run, where its s is no word either.
	wordEnd := -1
	if len(all) > 0 {
		wordEnd = 0
	}
	for tokens := uax29.FromString(text); tokens.Next(); {
		token := tokens.Value()
		if !strings.ContainsFunc(token, isAlphanumeric) {
			continue
		}
		for strings.HasSuffix(token, "'s") {
			token = strings.TrimSuffix(token, "'s")
		}
		if token != "s" || wordEnd < 0 || text[wordEnd:tokens.Start()] != "'" {
			all = append(all, word{text: token})
		}
		wordEnd = tokens.End()
	}
	return all
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// foldText removes the differences that do not count, but for a final 's.
func foldText(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > '~' || (r < ' ' && r != '\n') }) {
		return strings.ToLower(text)
	}
	text = fold.Case(strings.Map(foldSign, text))
	isOnLatin := false
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if !unicode.Is(unicode.Mn, r) || fold.IsUnspaced(r) {
			isOnLatin = unicode.Is(unicode.Latin, r)
			return plainLetter(r)
		}
		if isOnLatin {
			return -1
		}
		return r
	}, norm.NFD.String(text)))
}

// foldSign drops an invisible character, and gives one form to all that people type for an apostrophe.
func foldSign(r rune) rune {
	switch {
	case r >= utf8.RuneSelf && strings.ContainsRune("’‘ʼ´", r):
		return '\''
	case fold.IsInvisible(r):
		return -1
	}
	return r
}

// plainLetter handles the Latin letters whose accent Unicode does not split off, and the dotless i, whose capital is I.
func plainLetter(r rune) rune {
	switch r {
	case 'ı':
		return 'i'
	case 'ø':
		return 'o'
	case 'ł':
		return 'l'
	case 'đ':
		return 'd'
	case 'ħ':
		return 'h'
	}
	return r
}
