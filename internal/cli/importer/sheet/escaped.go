package sheet

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// MySQL and PostgreSQL end a cell with a tab and a row with a line feed. A quote is
// plain text, \N alone in a cell is NULL, and a backslash starts an escape.
// MySQLCSV is what INTO OUTFILE writes with another separator, and perhaps with quotes around cells.

// escapes gives the byte that each escape stands for. It lists only those that the
// databases write, so that a file of another dialect is refused and not misread.
var escapes = map[Dialect]map[byte]byte{
	// mysql --batch writes \t and \n. INTO OUTFILE, which mysqldump --tab runs, writes a
	// backslash and then the character itself. Both leave a carriage return as it is.
	MySQL:    {'\\': '\\', '0': 0, 't': '\t', 'n': '\n', '\t': '\t', '\n': '\n'},
	MySQLCSV: {'\\': '\\', '0': 0, '"': '"', '\n': '\n', '\r': '\r', '\t': '\t', ',': ',', ';': ';', '|': '|'},
	Postgres: {'\\': '\\', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'},
}

// escapedRecords is the recordReader for a database's export.
type escapedRecords struct {
	path      string
	text      *bufio.Reader
	dialect   Dialect
	separator rune
	columns   int  // the number of cells in every row
	crlf      bool // lines end with CRLF, so a carriage return before a line feed is not text
	lastLine  int  // the number of the last line that was read
	// With ENCLOSED BY, all text is in quotes. Without it, a quote is text. A file with both cannot be read.
	sawQuotes, sawBareText bool
}

const inNumbersAndTimes = "0123456789+-.e: "

var errQuotesMayBeText = errors.New("some text is in quotes and some is not, so the quotes may be text themselves; " +
	`export the file with OPTIONALLY ENCLOSED BY '"'`)

// startEscaped sets the layout of a database's export from its head, and returns the reader of its records.
func (r *Reader) startEscaped(text *bufio.Reader, head string) (*escapedRecords, error) {
	lineFeeds := strings.Count(head, "\n")
	crlf := lineFeeds > 0 && lineFeeds == strings.Count(head, "\r\n") && r.options.Dialect != MySQLCSV
	if crlf {
		r.note("the lines end with CRLF, as on Windows, so a carriage return at the end of a line is not read as text")
	}
	firstLine, _ := firstTwoLines(head)
	if r.options.Columns == nil && strings.Contains(strings.TrimRight(firstLine, "\r\n"), "\r") {
		return nil, errors.New("line 1 holds a carriage return; end the lines with line feeds, " +
			"or name the columns with --columns if it is not a header")
	}
	if err := r.findEscapedLayout(head, crlf); err != nil {
		looksLikeCSV := !strings.Contains(firstLine, "\t") && strings.ContainsAny(firstLine, ",;|")
		if looksLikeCSV && r.options.Dialect != MySQLCSV {
			return nil, fmt.Errorf("line 1 has no tab; --dialect %s reads the default form of an export, --dialect "+
				"mysql-csv what INTO OUTFILE writes with commas, and --dialect csv other CSV", r.options.Dialect)
		}
		return nil, err
	}
	return &escapedRecords{
		path:      r.path,
		text:      text,
		dialect:   r.options.Dialect,
		separator: r.layout.separator,
		columns:   len(r.layout.columns.header),
		crlf:      crlf,
		lastLine:  r.layout.skippedLines,
	}, nil
}

// findEscapedLayout sets the layout from the header or, if Options.Columns names the columns, from the first row.
func (r *Reader) findEscapedLayout(head string, crlf bool) error {
	if head == "" {
		r.note("the file is empty, as it is when a query finds no rows or an export fails")
		return nil
	}
	separators := []rune{'\t'}
	if r.options.Dialect == MySQLCSV {
		separators = []rune{',', ';', '|', '\t'}
	}
	split := func(text string, separator rune) []string {
		e := escapedRecords{
			text: bufio.NewReader(strings.NewReader(text)), dialect: r.options.Dialect,
			separator: separator, crlf: crlf,
		}
		row, _ := e.read() // Any fault is reported later, when next reads the row.
		return row.cells
	}
	firstLine, secondLine := firstTwoLines(head)
	if r.options.Columns == nil {
		// Only the first line can be the header. A later one that looks like it is a row.
		return r.findHeader(firstLine, separators, split)
	}

	if err := r.useGivenColumns(); err != nil {
		return err
	}
	fits := slices.IndexFunc(separators, func(c rune) bool { return len(split(head, c)) == len(r.options.Columns) })
	r.layout.separator = separators[max(0, fits)]
	cells := split(head, r.layout.separator)
	found, named := len(cells), len(r.options.Columns)
	// If the head has no second line, the first may go on beyond it, with more cells.
	isWhole := secondLine != ""
	if found > named || (found < named && isWhole) {
		return fmt.Errorf("line 1 has %d cells, but --columns names %d; "+
			"name every column, also those that are not imported", found, named)
	}
	return r.skipOwnHeader(head, cells)
}

func (e *escapedRecords) next() (record, error) {
	for {
		row, err := e.read()
		switch {
		case errors.Is(err, io.EOF):
			return record{}, io.EOF
		case err != nil:
			return record{}, fmt.Errorf("%s, line %d: %w", e.path, row.line, err)
		case e.sawQuotes && e.sawBareText:
			return record{}, fmt.Errorf("%s, line %d: %w", e.path, row.line, errQuotesMayBeText)
		case row.fault != "":
			return record{}, &Problem{Path: e.path, Line: row.line, Message: row.fault}
		case row.isEmptyLine():
			continue
		case len(row.cells) != e.columns:
			message := fmt.Sprintf("the row has %d cells, not %d; "+
				"a tab or a line break in its text was not escaped, as after mysql --raw", len(row.cells), e.columns)
			return record{}, &Problem{Path: e.path, Line: row.line, Message: message}
		default:
			return row.record, nil
		}
	}
}

// escapedRow is a record that has not been validated yet.
type escapedRow struct {
	record
	fault string // why the row is invalid, or empty
}

func (r escapedRow) isEmptyLine() bool {
	return len(r.cells) == 1 && r.cells[0] == "" && len(r.nulls) == 0
}

// read returns the next row. It reads an invalid one to its end, so that the rows after it can still be read.
// With an error it returns as much of the row as it has read.
func (e *escapedRecords) read() (escapedRow, error) {
	row := escapedRow{record: record{line: e.lastLine + 1}}
	var cell []byte
	var inQuotes bool
	for size := 0; size <= maxRowBytes; size++ {
		b, isEscaped, err := e.readCharacter()
		rowHasBegun := size > 0 || isEscaped
		if errors.Is(err, io.EOF) && rowHasBegun {
			row.cells = append(row.cells, string(cell))
			row.fault = "the file ends inside this row; if it was not cut short, add a line break at its end"
			return row, nil
		}
		if err != nil {
			return row, err
		}

		switch {
		case isEscaped && b == 'N' && len(cell) == 0 && !inQuotes && e.atEndOfCell():
			row.nulls = append(row.nulls, len(row.cells))
		case isEscaped:
			unescaped, isKnown := escapes[e.dialect][b]
			if !isKnown && row.fault == "" {
				row.fault = fmt.Sprintf("a backslash stands before %q, which --dialect %s does not have; "+
					"name the file's dialect, which is mysql-csv after ENCLOSED BY", b, e.dialect)
			}
			cell = append(cell, unescaped)
		case b == '"' && e.dialect == MySQLCSV && (inQuotes || len(cell) == 0):
			e.sawQuotes = true
			if inQuotes = !inQuotes; !inQuotes && !e.atEndOfCell() && row.fault == "" {
				row.fault = "a quote inside a cell has no backslash before it; export the file without ESCAPED BY"
			}
		case inQuotes:
			cell = append(cell, b)
		case b == '\r' && e.dialect == MySQLCSV && string(e.peek(1)) == "\n": // LINES TERMINATED BY '\r\n'
		case rune(b) == e.separator:
			row.cells = append(row.cells, string(cell))
			cell = cell[:0]
		case b == '\n':
			row.cells = append(row.cells, string(cell))
			return row, nil
		default:
			e.sawBareText = e.sawBareText || !strings.ContainsRune(inNumbersAndTimes, rune(b))
			cell = append(cell, b)
		}
	}
	return row, errors.New("a row is over the limit of 1 MiB; leave its largest columns out of the export")
}

// readCharacter returns the next byte or, if that is a backslash, the byte after it.
func (e *escapedRecords) readCharacter() (b byte, isEscaped bool, err error) {
	b, err = e.readByte()
	if err != nil {
		return 0, false, err
	}
	if b != '\\' {
		return b, false, nil
	}
	b, err = e.readByte()
	return b, true, err
}

// readByte counts lines, and returns a CRLF that ends one as a single line feed.
func (e *escapedRecords) readByte() (byte, error) {
	b, err := e.text.ReadByte()
	if err != nil {
		return 0, err
	}
	if b == '\r' && e.crlf && string(e.peek(1)) == "\n" {
		return e.readByte()
	}
	if b == '\n' {
		e.lastLine++
	}
	return b, nil
}

func (e *escapedRecords) atEndOfCell() bool {
	next := e.peek(2)
	endsWithCRLF := (e.crlf || e.dialect == MySQLCSV) && string(next) == "\r\n"
	return len(next) == 0 || rune(next[0]) == e.separator || next[0] == '\n' || endsWithCRLF
}

// peek returns the next n bytes, or fewer at the end of the file.
func (e *escapedRecords) peek(n int) []byte {
	next, _ := e.text.Peek(n)
	return next
}
