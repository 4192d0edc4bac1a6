package sheet

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Column is a column that a file may have.
type Column struct {
	Names    []string // the first is its own; a file's earliest match here wins
	Required bool
}

// layout is how a file's text is arranged.
type layout struct {
	separator            rune
	header               []string
	positions            map[string]int // by a column's own name
	skipLines, skipBytes int            // what comes before the first row

	// Ignored names the file's other columns.
	Ignored []string
}

var separators = []rune{',', ';', '\t', '|'}

func split(line string, separator rune) []string {
	c := newCSV(strings.NewReader(line), separator)
	c.LazyQuotes = true
	cells, _ := c.Read() // An empty line has none.
	return cells
}

// findLayout takes as the header the first line that names every required column.
func findLayout(head string, wanted []Column, given []string) (layout, error) {
	switch {
	case strings.HasPrefix(head, "PK\x03\x04"):
		return layout{}, errors.New("this is a workbook or a zip file; save the sheet as CSV")
	case strings.Contains(head[:min(len(head), 4)], "\x00"):
		return layout{}, errors.New("the text is not UTF-8; name its encoding, such as --encoding utf-16le")
	case given != nil:
		return givenLayout(head, wanted, given)
	}
	var closest layout
	lines, size := 0, 0
	for line := range strings.Lines(head) {
		lines, size = lines+1, size+len(line)
		for _, separator := range separators {
			l := layout{separator: separator, header: split(line, separator), skipLines: lines, skipBytes: size}
			if err := l.match(wanted); l.missing(wanted) == nil {
				return l, err
			}
			if len(l.positions) > len(closest.positions) {
				closest = l
			}
		}
	}
	if closest.positions != nil {
		return layout{}, fmt.Errorf("line %d: the header has no column %s; rename one, or name them all with --columns",
			closest.skipLines, strings.Join(closest.missing(wanted), " and no column "))
	}
	return layout{}, fmt.Errorf("found no header with the columns %s; for a file that has none, name its columns with --columns",
		strings.Join(closest.missing(wanted), " and "))
}

// givenLayout takes the separator from the first line that is not a comment.
func givenLayout(head string, wanted []Column, given []string) (layout, error) {
	l := layout{separator: ',', header: given}
	if err := l.match(wanted); err != nil {
		return l, err
	}
	if missing := l.missing(wanted); missing != nil {
		return l, fmt.Errorf("--columns lacks %s", strings.Join(missing, " and "))
	}
	var rows []string
	for line := range strings.Lines(head) {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			rows = append(rows, line)
		}
		if len(rows) == 0 {
			l.skipLines, l.skipBytes = l.skipLines+1, l.skipBytes+len(line)
		}
	}
	if len(rows) == 0 {
		return l, nil
	}
	candidates := append(slices.Clone(separators), ' ')
	i := slices.IndexFunc(candidates, func(separator rune) bool { return len(split(head[l.skipBytes:], separator)) >= len(given) })
	if i < 0 {
		return l, fmt.Errorf("line %d has fewer cells than the %d that --columns names; start a comment with #", l.skipLines+1, len(given))
	}
	l.separator = candidates[i]
	// A header that the names replace is words above numbers, or has the same names.
	own := layout{header: split(rows[0], l.separator)}
	_ = own.match(wanted)
	if own.missing(wanted) == nil || len(rows) > 1 && !strings.ContainsFunc(rows[0], unicode.IsDigit) && !strings.ContainsFunc(rows[1], unicode.IsLetter) {
		l.skipLines, l.skipBytes = l.skipLines+1, l.skipBytes+len(rows[0])
		l.Ignored = append(l.Ignored, fmt.Sprintf("(the header on line %d)", l.skipLines))
	}
	return l, nil
}

// padded reports whether the file has a space after each separator, as its header shows.
func (l *layout) padded() bool {
	return l.separator != '\t' && len(l.header) > 1 &&
		!slices.ContainsFunc(l.header[1:], func(cell string) bool { return !strings.HasPrefix(cell, " ") })
}

// plain makes "User ID", "userId" and "user_id" one name.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func (l *layout) match(wanted []Column) (err error) {
	l.positions = map[string]int{}
	names := make([]string, len(l.header))
	for i, cell := range l.header {
		names[i] = plain(cell)
	}
	for _, column := range wanted {
		for _, name := range column.Names {
			if i := slices.Index(names, plain(name)); i >= 0 {
				if names[i], l.positions[column.Names[0]] = "", i; slices.Contains(names, plain(name)) {
					err = fmt.Errorf("two columns are named %s; rename or remove one", name)
				}
				break
			}
		}
	}
	for i, name := range names {
		if name != "" {
			l.Ignored = append(l.Ignored, fmt.Sprintf("%q", strings.TrimSpace(l.header[i])))
		}
	}
	return err
}

func (l *layout) missing(wanted []Column) (names []string) {
	for _, column := range wanted {
		if _, found := l.positions[column.Names[0]]; column.Required && !found {
			names = append(names, strings.Join(column.Names, " or "))
		}
	}
	return names
}
