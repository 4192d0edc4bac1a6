// Package banned refuses text that holds a term from the operator's list.
package banned

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"fanline/internal/fault"
)

// Terms are folded terms. The zero value bans nothing.
type Terms []string

// Load reads a file of one term a line. The empty path gives no terms.
func Load(path string) (terms Terms, err error) {
	if path == "" {
		return nil, nil
	}
	raw, err := os.ReadFile(path) //nolint:gosec // The operator's path.
	if err != nil {
		return nil, err
	}
	text, _, err := transform.String(textunicode.BOMOverride(textunicode.UTF8.NewDecoder()), string(raw))
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		if strings.ContainsAny(line, "\uFFFD\x00") {
			return nil, fmt.Errorf("%s, line %d: the text is not UTF-8; save the file as UTF-8", path, i+1)
		}
		if term := fold(line); term != "" {
			terms = append(terms, term)
		}
	}
	return terms, nil
}

// fold also drops invisible characters and evens out white space, either of
// which would let a term through that reads the same.
func fold(s string) string {
	s, _, _ = transform.String(transform.Chain(runes.Remove(runes.In(unicode.Cf)), norm.NFKC, cases.Fold(), norm.NFKC), s)
	return strings.Join(strings.Fields(s), " ")
}

// In reports whether a term occurs anywhere in the text, also inside a word.
func (t Terms) In(text string) bool {
	if len(t) == 0 {
		return false
	}
	text = fold(text)
	return slices.ContainsFunc(t, func(term string) bool { return strings.Contains(text, term) })
}

// Check refuses a field's text, which may be absent, without giving the list away.
func (t Terms) Check(field string, text *string) error {
	if text != nil && t.In(*text) {
		return fault.On(field, fault.BannedTerm, "%s has a term that is not allowed here", field)
	}
	return nil
}
