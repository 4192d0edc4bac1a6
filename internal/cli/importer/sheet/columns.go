package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Column is a column that the caller wants from a file.
type Column struct {
	// Names are the column's own name, and then its aliases. The first of them that a header has is used.
	Names    []string
	Required bool
	// Key is set for ids and times. Their values are mostly digits, which tells a row from a header.
	Key bool
	// OnRequest keeps the column from being found in a header. Options.Mapping or Options.Columns must name it.
	OnRequest bool
}

// Name returns the column's own name, by which Row and Options.Mapping refer to it.
func (c Column) Name() string { return c.Names[0] }

// columnMatch is the result of looking for the wanted columns in a header.
type columnMatch struct {
	header []string
	// wanted and kept give the index in the header of each column that was found, by Column.Name and by
	// the name in Options.Kept.
	wanted, kept map[string]int

	missingRequired []string // required columns that the header lacks
	missingNamed    []string // columns that an option names and the header lacks
	duplicate       string   // a needed name that the header has twice

	normalized []string     // the header after NormalizeName
	used       map[int]bool // the indexes in wanted and kept
}

// matchColumns looks for the wanted columns in a header.
func matchColumns(header []string, wanted []Column, options Options) columnMatch {
	m := columnMatch{header: header, wanted: map[string]int{}, kept: map[string]int{}, used: map[int]bool{}}
	for _, name := range header {
		m.normalized = append(m.normalized, NormalizeName(name))
	}
	// Mapped columns go first. With content=title, the file's title must become the content and not also the title.
	for _, column := range wanted {
		if nameInFile := options.Mapping[column.Name()]; nameInFile != "" {
			m.matchNamed(m.wanted, column.Name(), nameInFile)
		}
	}
	for _, column := range wanted {
		_, isMapped := options.Mapping[column.Name()]
		if !isMapped && (!column.OnRequest || options.Columns != nil) {
			m.matchByAlias(column)
		}
	}
	for _, name := range options.Kept {
		m.matchNamed(m.kept, name, name)
	}
	return m
}

// matchNamed sets indexes[key] to the column that an option names.
func (m *columnMatch) matchNamed(indexes map[string]int, key, nameInFile string) {
	i := m.indexOf(nameInFile)
	if i < 0 {
		m.missingNamed = append(m.missingNamed, nameInFile)
		return
	}
	indexes[key] = i
	m.use(i, nameInFile)
}

// matchByAlias gives a wanted column the first of its names that is in the header and not yet used.
func (m *columnMatch) matchByAlias(column Column) {
	for _, name := range column.Names {
		if i := m.indexOf(name); i >= 0 && !m.used[i] {
			m.wanted[column.Name()] = i
			m.use(i, name)
			return
		}
	}
	if column.Required {
		m.missingRequired = append(m.missingRequired, strings.Join(column.Names, " or "))
	}
}

func (m *columnMatch) indexOf(name string) int {
	return slices.Index(m.normalized, NormalizeName(name))
}

// use marks the header's column i as used, and notes its name if a later column has it too.
func (m *columnMatch) use(i int, name string) {
	m.used[i] = true
	if slices.Contains(m.normalized[i+1:], m.normalized[i]) {
		m.duplicate = name
	}
}

// missing returns every column that has to be there and is not.
func (m *columnMatch) missing() []string { return slices.Concat(m.missingRequired, m.missingNamed) }

// ignored returns, in quotes, the names of the header's columns that are not read.
func (m *columnMatch) ignored() []string {
	var names []string
	for i, name := range m.header {
		if !m.used[i] && m.normalized[i] != "" {
			names = append(names, fmt.Sprintf("%q", strings.TrimSpace(name)))
		}
	}
	return names
}

func (m *columnMatch) checkDuplicates() error {
	if m.duplicate != "" {
		return fmt.Errorf("two columns are named %s; rename or remove one", m.duplicate)
	}
	return nil
}

// NormalizeName makes "User ID", "userId" and "user_id" one name.
func NormalizeName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1 // strings.Map drops the character.
	}, name)
}
