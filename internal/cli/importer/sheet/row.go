package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"fanline/internal/domain/clock"
)

// Row is one row of a file. Its methods take the Name of a wanted column.
//
// They return no errors. Instead the first fault is recorded in Problem, so read all the columns and then check that.
type Row struct {
	Line    int
	Problem *Problem

	reader *Reader
	record record
}

// Cell is a row's value in one column.
type Cell struct {
	row   *Row
	index int // noColumn if the file lacks the column
}

const noColumn = -1

// cell returns the cell of a wanted column.
func (r *Row) cell(column string) Cell { return r.lookUp(r.reader.layout.columns.wanted, column) }

// Has reports whether the file has a wanted column.
func (r *Row) Has(column string) bool { return r.reader.Has(column) }

// Kept returns the cell of a column that Options.Kept names.
func (r *Row) Kept(name string) Cell { return r.lookUp(r.reader.layout.columns.kept, name) }

func (r *Row) lookUp(indexes map[string]int, name string) Cell {
	index, found := indexes[name]
	if !found {
		return Cell{row: r, index: noColumn}
	}
	return Cell{row: r, index: index}
}

// Fail records a fault in a column, unless the row already has one.
func (r *Row) Fail(column, format string, args ...any) { r.cell(column).Fail(format, args...) }

// Text returns a column's text as it is written, or "" if it has no value.
func (r *Row) Text(column string) string {
	text, _ := r.cell(column).Text()
	return text
}

// Scalar is Cell.Scalar for a wanted column.
func (r *Row) Scalar(column string) string { return r.cell(column).Scalar() }

// Bool returns a column's boolean, or false if it has no value.
func (r *Row) Bool(column string) bool { return r.cell(column).Bool() }

// binaryAdvice is for the bytes that MySQL writes for a column of the type BINARY or BIT.
const binaryAdvice = "if a column is a BINARY, export it as text, as with SELECT LOWER(HEX(id)) AS id"

// Bool returns the cell's boolean, or false if it has no value.
func (c Cell) Bool() bool {
	text := c.Scalar()
	value, err := strconv.ParseBool(strings.ToLower(text))
	switch {
	case text == "" || err == nil:
	case slices.Contains([]string{"\x00", "\x01", `\0`, "0x00", "0x01", "b'0'", "b'1'"}, text):
		c.Fail("%q is how MySQL writes a BIT; export the column as a number, as with SELECT %s + 0 AS %[2]s",
			text, c.problem("").Column)
	default:
		c.Fail("%.40q is not a boolean; write 1, t or true, or else 0, f or false", text)
	}
	return value
}

// Time returns a column's time, or fallback if it has no value.
func (r *Row) Time(column string, fallback clock.Millis) clock.Millis {
	const mysqlZeroDate = "0000-00-00"
	text := r.Scalar(column)
	if text == "" || strings.EqualFold(text, "null") || strings.HasPrefix(text, mysqlZeroDate) {
		return fallback
	}
	t, err := parseTime(text, r.reader.options)
	if err != nil {
		r.Fail(column, "%.40q %s", text, err)
		return fallback
	}
	return clock.At(t)
}

// ID returns a column that must hold another system's identifier.
func (r *Row) ID(column string) string {
	cell := r.cell(column)
	if raw := cell.raw(); !utf8.ValidString(raw) || strings.ContainsFunc(strings.TrimSpace(raw), unicode.IsControl) {
		cell.Fail("the id %.40q is not UTF-8, or holds an invisible character; correct it, or name the file's "+
			"--encoding; if it is a BINARY, export it as text, as with SELECT LOWER(HEX(%s)) AS %[2]s",
			raw, cell.problem("").Column)
	}
	untrimmed, _ := cell.value()
	id := cell.Scalar()
	switch {
	case id == "":
		cell.Fail("the id is missing; fill it in or remove the row")
	case strings.ContainsFunc(id, func(c rune) bool { return !unicode.IsPrint(c) }):
		cell.Fail("the id %.40q holds an invisible character; remove it", id)
	case !cell.inCSV() && id != untrimmed:
		cell.Fail("the id %.40q starts or ends with white space; remove it", untrimmed)
	case !cell.inCSV() && strings.HasPrefix(id, `"`):
		cell.Fail("the id %.40s is in quotes, which this dialect reads as text; "+
			"for a file from ENCLOSED BY, use --dialect mysql-csv", id)
	default:
		cell.refuseReformatted(id)
	}
	return id
}

// Fail records a fault in the cell, unless its row already has one.
func (c Cell) Fail(format string, args ...any) {
	if c.row.Problem == nil {
		c.row.Problem = c.problem(fmt.Sprintf(format, args...))
	}
}

func (c Cell) problem(message string) *Problem {
	reader := c.row.reader
	problem := &Problem{Path: reader.path, Line: c.row.Line, Message: message}
	if c.index != noColumn {
		problem.Column = strings.TrimSpace(reader.layout.columns.header[c.index])
	}
	return problem
}

// inCSV reports whether the cell is in a CSV file, and not in a database's export.
func (c Cell) inCSV() bool { return !c.row.reader.options.Dialect.escaped() }

// raw returns the cell's bytes, or "" if the row has no such cell.
func (c Cell) raw() string {
	if cells := c.row.record.cells; c.index != noColumn && c.index < len(cells) {
		return cells[c.index]
	}
	return ""
}

// value returns the cell's text. It returns false if the cell has no value, or if its encoding is wrong.
func (c Cell) value() (text string, ok bool) {
	rec := &c.row.record
	if c.index == noColumn || c.index >= len(rec.cells) || slices.Contains(rec.nulls, c.index) {
		return "", false
	}
	text = rec.cells[c.index]
	if c.inCSV() && (text == "" || strings.TrimSpace(text) == `\N`) {
		return "", false
	}
	if !utf8.ValidString(text) {
		c.Fail("the text is not UTF-8; save the file as UTF-8, or name its encoding, " +
			"such as --encoding gbk or --encoding windows-1252")
		return "", false
	}
	// A decoder replaces the bytes that it does not know with RuneError.
	if c.row.reader.options.Encoding != nil && strings.ContainsRune(text, utf8.RuneError) {
		c.Fail("the text is not in the encoding that --encoding names; name the right one")
		return "", false
	}
	return text, true
}

// Text returns free text as it is written, and false if the cell has no value.
//
// The word NULL could be either text or no value. Options.NullWord decides, and without it the dialect does.
func (c Cell) Text() (text string, ok bool) {
	text, ok = c.value()
	isNullWord := text == "NULL" || (c.inCSV() && strings.TrimSpace(text) == "NULL")
	if !isNullWord {
		return text, ok
	}
	reader := c.row.reader
	meaning, dialect := reader.options.NullWord, reader.options.Dialect
	switch {
	case meaning == "text", meaning == "" && (dialect == Postgres || dialect == MySQLCSV):
		return text, true
	case meaning == "" && dialect == MySQL:
		reader.fatalErr = c.problem("mysql --batch writes the word NULL both for no value and for that text; " +
			"add --null-word null to read it as no value, " +
			"or --null-word text for a file from INTO OUTFILE or mysqldump --tab").fatal()
		return text, true
	default:
		reader.nullWords.add(c.row.Line)
		return "", false
	}
}

// Scalar returns a value such as a number, a time or a URL, without the space around it, or "" if the cell has none.
// The word NULL cannot be such a value, so it always means none.
func (c Cell) Scalar() string {
	text, _ := c.value()
	text = strings.TrimSpace(text)
	if text == "NULL" {
		return ""
	}
	return text
}

// Label returns short text that may be an id, without the space around it, or "" if the cell has none.
func (c Cell) Label() string {
	text, _ := c.Text()
	text = strings.TrimSpace(text)
	if c.inCSV() {
		c.refuseReformatted(text)
	}
	return text
}

// reformattedInteger matches what a spreadsheet or a data frame makes of a whole number.
var reformattedInteger = regexp.MustCompile(`^(` +
	`\d+([.,]\d+)?[eE]\+\d+` + // 1.23E+17
	`|\d[.,]\d+[eE]\d+` + // 1.23e17
	`|\d+[.,]0+` + // 17.0
	`|\d{1,3}([,.' \x{a0}\x{202f}]\d{3})+` + // 1,234
	`|="\d+"` + // ="17"
	`|'\d+` + // '17
	`)$`)

// refuseReformatted records a fault if id looks like a number that has lost its original spelling.
func (c Cell) refuseReformatted(id string) {
	hasPunctuation := strings.ContainsAny(id, `.,+'" `) // Most ids have none, and skip the slower pattern.
	if hasPunctuation && reformattedInteger.MatchString(id) {
		c.Fail("%.40q looks like an id that a spreadsheet reformatted; "+
			"export it again from its source, with the column as text", id)
	}
}
