// Package words cuts texts into words, and finds phrases in them. words.go compares, cut.go cuts and folds,
// emoji.go reads emoji, and filter.go spares most comparisons. query.go and term.go serve search.
//
// Words are cut by Unicode's rules (UAX 29), and each emoji is a word. Case, width, invisible characters, accents on
// Latin letters and a final 's are ignored. In the scripts that are written without spaces, a run of characters matches
// wherever it occurs, but not across a gap or punctuation that the phrase lacks.
package words

import (
	"strings"
	"unsafe"
)

// Text is the words of some texts. It is immutable, and its zero value has no words.
type Text struct {
	words  string // Each word has a space on either side, and a line break ends each text.
	filter filter
}

// Of cuts texts into words. No phrase matches across two of them.
func Of(texts ...string) Text {
	var joined []byte
	var keys []key
	for _, text := range texts {
		for _, w := range cut(text) {
			joined = append(append(joined, ' '), w.text...)
			keys = appendKeys(keys, w)
		}
		joined = append(joined, " \n"...)
	}
	return Text{words: string(joined), filter: newFilter(keys)}
}

// Size returns about how many bytes of memory t takes.
func (t Text) Size() int { return int(unsafe.Sizeof(t)) + len(t.words) + t.filter.size() }

// Phrase is words that must stand together and in order. Its zero value is in no text.
type Phrase struct {
	// pieces are what Text.words must hold, one after the other. A new piece starts at each gap between two unspaced
	// runs, since a text need not have that gap.
	pieces []string
	keys   []key
}

// ParsePhrase cuts s into words. It reports false if there are none.
func ParsePhrase(s string) (Phrase, bool) {
	all := cut(s)
	if len(all) == 0 {
		return Phrase{}, false
	}
	return phraseOf(all), true
}

// phraseOf takes at least one word.
func phraseOf(all []word) Phrase {
	var p Phrase
	var piece []byte
	for i, w := range all {
		switch {
		case !w.isRun || (i > 0 && !all[i-1].isRun):
			piece = append(piece, ' ')
		case i > 0:
			p.pieces = append(p.pieces, string(piece))
			piece = piece[:0]
		}
		piece = append(piece, w.text...)
		p.keys = appendKeys(p.keys, w)
	}
	if !all[len(all)-1].isRun {
		piece = append(piece, ' ')
	}
	p.pieces = append(p.pieces, string(piece))
	return p
}

// String returns the form in which p is compared: its folded words, with a space between them.
// It can be longer than what was parsed.
func (p Phrase) String() string { return strings.Trim(strings.Join(p.pieces, " "), " ") }

// Has reports whether one of the texts holds p. It does not allocate.
func (t Text) Has(p Phrase) bool {
	if len(p.pieces) == 0 || !t.filter.mayHave(p.keys) {
		return false
	}
	first := p.pieces[0]
	for rest := t.words; ; {
		i := strings.Index(rest, first)
		if i < 0 {
			return false
		}
		if startsWith(rest[i+len(first):], p.pieces[1:]) {
			return true
		}
		rest = rest[i+1:]
	}
}

// startsWith reports whether words starts with the pieces, each with or without a space before it.
func startsWith(words string, pieces []string) bool {
	for _, piece := range pieces {
		var ok bool
		if words, ok = strings.CutPrefix(strings.TrimPrefix(words, " "), piece); !ok {
			return false
		}
	}
	return true
}
