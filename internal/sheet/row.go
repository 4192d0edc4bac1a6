package sheet

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"fanline/internal/clock"
)

// Row is one row of a file. Its methods read a column by its own name, and keep the first fault.
type Row struct {
	Line    int
	Problem *Problem

	reader *Reader
	cells  []string
}

// Fail records a fault in a column.
func (r *Row) Fail(column, format string, args ...any) {
	if r.Problem != nil {
		return
	}
	if i, ok := r.reader.positions[column]; ok {
		column = strings.TrimSpace(r.reader.header[i])
	}
	r.Problem = &Problem{r.reader.path, r.Line, column, fmt.Sprintf(format, args...)}
}

// Text returns a cell as it is written, or "" for NULL and for a column that the file lacks.
func (r *Row) Text(column string) string {
	i, ok := r.reader.positions[column]
	if !ok {
		return ""
	}
	switch text := r.cells[i]; {
	case strings.TrimSpace(text) == "NULL" || strings.TrimSpace(text) == `\N`:
	case !utf8.ValidString(text):
		r.Fail(column, "the text is not UTF-8; save the file as UTF-8, or name its encoding, such as --encoding gbk or --encoding windows-1252")
	case r.reader.Encoding != nil && strings.ContainsRune(text, utf8.RuneError):
		r.Fail(column, "the text is not in the encoding that --encoding names; name the right one")
	default:
		return text
	}
	return ""
}

// Word is Text without the space around it.
func (r *Row) Word(column string) string { return strings.TrimSpace(r.Text(column)) }

// reformatted matches what a spreadsheet or a data frame makes of a whole number:
// 1.23E+17, 17.0, 1,234, ="17" and '17.
var reformatted = regexp.MustCompile(`^(\d+([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|\d+[.,]0+|\d{1,3}([,.' \x{a0}\x{202f}]\d{3})+|="\d+"|'\d+)$`)

// ID returns a cell that must hold another system's identifier.
func (r *Row) ID(column string) string {
	id := r.Word(column)
	switch {
	case id == "":
		r.Fail(column, "the id is missing; fill it in or remove the row")
	case strings.ContainsFunc(id, func(c rune) bool { return !unicode.IsPrint(c) }):
		r.Fail(column, "the id %.40q holds an invisible character; remove it", id)
	case strings.ContainsAny(id, `.,+'" `) && reformatted.MatchString(id):
		r.Fail(column, "%.40q looks like an id that a spreadsheet reformatted; export it again from its source, with the column as text", id)
	}
	return id
}

// Time returns the instant in a cell, or otherwise if it is empty.
func (r *Row) Time(column string, otherwise clock.Millis) clock.Millis {
	text := r.Word(column)
	if text == "" || strings.EqualFold(text, "null") || strings.HasPrefix(text, "0000-00-00") {
		return otherwise
	}
	t, err := r.reader.parseTime(text)
	if err != nil {
		r.Fail(column, "%.40q %s", text, err)
	}
	return clock.At(t)
}
