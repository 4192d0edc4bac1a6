// Package sheet reads tables from CSV and TSV files, including the irregular ones that spreadsheets save, and from
// the text files that MySQL and PostgreSQL export. It refuses a file that it could misread, and does not guess.
//
// Read the files in this order:
//
//   - sheet.go opens a file and returns its rows
//   - row.go and time.go read values from a row
//   - layout.go finds the header, and columns.go matches it to the wanted columns
//   - csv.go splits CSV into records, after csvlayout.go has worked out how it is written
//   - escaped.go splits a database's export into records
//   - detect.go notices an export that is being read as CSV by mistake
package sheet

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Dialect is the way in which a file marks the ends of its cells, and cells that have no value.
type Dialect string

// The dialects. The zero Dialect is read as CSV, but a file that looks like a database's export is refused.
const (
	CSV      Dialect = "csv"
	MySQL    Dialect = "mysql"
	MySQLCSV Dialect = "mysql-csv"
	Postgres Dialect = "postgres"
)

// escaped reports whether the dialect has backslash escapes.
func (d Dialect) escaped() bool { return escapes[d] != nil }

// Options are what the operator says about a file on the command line.
type Options struct {
	Dialect   Dialect
	Encoding  encoding.Encoding // nil for UTF-8; a byte-order mark overrides it
	Zone      *time.Location    // for times that have none
	DateOrder string            // "dmy" or "mdy", for dates that end with the year
	NullWord  string            // "null" or "text": what the word NULL means in a column of text

	// Columns names all the file's columns in order, instead of a header.
	Columns []string
	// Header is "yes" or "no". With Columns, it says whether the file also has a header, which is then skipped.
	Header string
	// Mapping maps a wanted column's Name to its name in the file. An empty name leaves the column out.
	Mapping map[string]string
	// Kept names further columns that the file must have. Row.Kept reads them.
	Kept []string
}

// Problem is a fault in one row. The rows after it can still be read.
type Problem struct {
	Path    string
	Line    int
	Column  string // empty when the whole row is at fault
	Message string
}

func (p *Problem) Error() string {
	if p.Column == "" {
		return fmt.Sprintf("%s, line %d: %s", p.Path, p.Line, p.Message)
	}
	return fmt.Sprintf("%s, line %d, column %s: %s", p.Path, p.Line, p.Column, p.Message)
}

// fatal returns the same message as an error that is not a *Problem. Callers then stop reading the file, even if they
// skip invalid rows.
func (p *Problem) fatal() error { return errors.New(p.Error()) }

const (
	// The header must lie within the first headBytes.
	headBytes = 64 << 10
	// maxRowBytes keeps an unclosed quote from reading the whole file into memory.
	maxRowBytes = 1 << 20
)

// record is a row split into cells.
type record struct {
	line  int
	cells []string
	nulls []int // the indexes of the cells that an escaped dialect marks as NULL
}

// recordReader splits a file into records.
type recordReader interface {
	// next returns a record that has a cell for each named column. Its error is a *Problem, io.EOF, or fatal.
	next() (record, error)
}

// Reader streams a file's rows.
type Reader struct {
	path    string
	wanted  []Column
	options Options

	file    *os.File
	layout  layout
	records recordReader
	// fatalErr is an error that was found while the caller read the last row's cells. Next returns it.
	fatalErr error

	// These are what Notes reports.
	notes               []string
	comments, nullWords tally
}

// tally counts things that are worth a note, and remembers the line of the first.
type tally struct{ count, firstLine int }

func (t *tally) add(line int) {
	if t.count == 0 {
		t.firstLine = line
	}
	t.count++
}

// Open opens a file and finds the wanted columns in it.
func Open(path string, wanted []Column, options Options) (*Reader, error) {
	// Opening a pipe could block, so look first. Any other failure is reported by os.Open.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file; it is read twice, so a pipe or folder will not do", path)
	}
	file, err := os.Open(path) //nolint:gosec // The operator's path.
	if err != nil {
		return nil, err
	}
	r := &Reader{path: path, wanted: wanted, options: options, file: file}
	if err := r.start(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return r, nil
}

// The first bytes of compressed files.
const (
	gzipMagic = "\x1f\x8b"
	zipMagic  = "PK\x03\x04"
)

// decode returns the file's text, unzipped and in UTF-8.
func (r *Reader) decode() (*bufio.Reader, error) {
	raw := bufio.NewReader(r.file)
	var source io.Reader = raw
	magic, _ := raw.Peek(len(gzipMagic)) // A failure recurs on the next read.
	if string(magic) == gzipMagic {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, err
		}
		source = unzipped
	}
	var decoder transform.Transformer = transform.Nop
	if r.options.Encoding != nil {
		decoder = r.options.Encoding.NewDecoder()
	}
	decoded := transform.NewReader(source, unicode.BOMOverride(decoder))
	return bufio.NewReaderSize(decoded, headBytes), nil
}

// start works out the file's layout from its head, which is its first headBytes, and moves to the first row.
func (r *Reader) start() error {
	text, err := r.decode()
	if err != nil {
		return err
	}
	peeked, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	head := string(peeked)
	if strings.HasPrefix(head, zipMagic) {
		return errors.New("this is a workbook or a zip file; save the sheet as CSV")
	}
	if isJSON(head) {
		return errors.New("this is JSON, and the import reads only tables; export the rows as CSV, " +
			"or convert them, as with jq -r '.[] | [.id, .user_id, .content] | @csv'")
	}
	// UTF-16 and UTF-32 have zero bytes in every ASCII character.
	if strings.Contains(head[:min(len(head), 4)], "\x00") {
		return errors.New("the text is not UTF-8; name its encoding, such as --encoding utf-16le; " + binaryAdvice)
	}

	if r.options.Dialect.escaped() {
		r.records, err = r.startEscaped(text, head)
	} else {
		r.records, err = r.startCSV(text, head)
	}
	if err != nil {
		return err
	}
	_, err = text.Discard(r.layout.skippedBytes)
	return err
}

// isJSON reports whether the head of a file starts with a JSON object or array that has its lines to itself.
func isJSON(head string) bool {
	head = strings.TrimSpace(head)
	if !strings.HasPrefix(head, "[") && !strings.HasPrefix(head, "{") {
		return false
	}
	decoder := json.NewDecoder(strings.NewReader(head))
	if err := decoder.Decode(new(json.RawMessage)); err != nil {
		return errors.Is(err, io.ErrUnexpectedEOF) // It goes on beyond the head.
	}
	restOfLine, _, _ := strings.Cut(head[decoder.InputOffset():], "\n")
	return strings.Trim(restOfLine, ", \r") == ""
}

// Close releases the file.
func (r *Reader) Close() error { return r.file.Close() }

// Next returns the next row that is not empty. After a *Problem, the following rows can still be read.
// Any other error, which is io.EOF after the last row, ends the file.
func (r *Reader) Next() (*Row, error) {
	if r.fatalErr != nil {
		return nil, r.fatalErr
	}
	for {
		rec, err := r.records.next()
		if err != nil {
			return nil, err
		}
		// A file that was concatenated from several repeats its header.
		if !r.layout.isHeader(rec.cells) {
			return &Row{Line: rec.line, reader: r, record: rec}, nil
		}
	}
}

// Has reports whether the file has a wanted column.
func (r *Reader) Has(column string) bool {
	_, found := r.layout.columns.wanted[column]
	return found
}

// OtherColumns returns the names of the columns that are not wanted, even if they are kept.
// If Options.Columns has replaced a header, a column may have a name from each.
func (r *Reader) OtherColumns() []string {
	wanted := slices.Collect(maps.Values(r.layout.columns.wanted))
	var names []string
	for _, header := range [][]string{r.layout.columns.header, r.layout.replacedHeader} {
		for i, name := range header {
			name = strings.TrimSpace(name)
			if !slices.Contains(wanted, i) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (r *Reader) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// Notes describe what the reader has left out or had to interpret so far. None of it is a fault.
func (r *Reader) Notes() []string {
	notes := slices.Clone(r.notes)
	if ignored := r.layout.columns.ignored(); len(ignored) > 0 {
		notes = append(notes, "ignoring the columns "+strings.Join(ignored, ", "))
	}
	if r.comments.count > 0 {
		notes = append(notes, fmt.Sprintf("lines that start with # were skipped as comments: %d, from line %d on",
			r.comments.count, r.comments.firstLine))
	}
	if r.nullWords.count > 0 {
		notes = append(notes, fmt.Sprintf("cells with the word NULL were read as having no value: %d, "+
			"from line %d on; --null-word text keeps the word", r.nullWords.count, r.nullWords.firstLine))
	}
	return notes
}
