// Package sheet reads tables from CSV and TSV files as people really save them.
package sheet

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Options say what a file cannot say about itself.
type Options struct {
	Encoding  encoding.Encoding // nil for UTF-8; a byte-order mark overrides it
	Columns   []string          // the names for a file that has no header
	Zone      *time.Location    // for times that have none
	DateOrder string            // "dmy" or "mdy", for dates that end with the year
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

const (
	// The header must lie within the first headBytes.
	headBytes = 64 << 10
	// maxRowBytes keeps an unclosed quote from reading the whole file into memory.
	maxRowBytes = 1 << 20
)

// Reader streams a file's rows.
type Reader struct {
	layout
	Options
	path     string
	file     *os.File
	text     *recorder
	csv      *csv.Reader
	lastLine int
}

// Open finds the wanted columns in a file.
func Open(path string, wanted []Column, o Options) (*Reader, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a plain file; it is read twice, so a pipe or folder will not do", path)
	}
	file, err := os.Open(path) //nolint:gosec // The operator's path.
	if err != nil {
		return nil, err
	}
	r := &Reader{Options: o, path: path, file: file}
	if err := r.start(wanted); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return r, nil
}

func (r *Reader) start(wanted []Column) (err error) {
	raw := bufio.NewReader(r.file)
	var source io.Reader = raw
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" {
		if source, err = gzip.NewReader(raw); err != nil {
			return err
		}
	}
	var decoder transform.Transformer = transform.Nop
	if r.Encoding != nil {
		decoder = r.Encoding.NewDecoder()
	}
	text := bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(decoder)), headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	r.text = &recorder{source: text, onlyCR: bytes.ContainsRune(head, '\r') && !bytes.ContainsRune(head, '\n')}
	if r.layout, err = findLayout(string(r.text.endLines(head)), wanted, r.Columns); err != nil {
		return err
	}
	if _, err := text.Discard(r.skipBytes); err != nil {
		return err
	}
	if r.csv = newCSV(r.text, r.separator); r.Columns != nil {
		r.csv.Comment = '#'
	} else {
		r.csv.TrimLeadingSpace = r.padded()
	}
	return nil
}

func newCSV(text io.Reader, separator rune) *csv.Reader {
	c := csv.NewReader(text)
	c.Comma, c.FieldsPerRecord, c.TrimLeadingSpace = separator, -1, separator == ' '
	return c
}

// Close releases the file.
func (r *Reader) Close() error { return r.file.Close() }

// Next returns the next row that is not empty, a *Problem, or io.EOF.
func (r *Reader) Next() (*Row, error) {
	for {
		cells, line, err := r.record()
		if err != nil {
			return nil, err
		}
		// Files that were joined together repeat their header.
		if filled := width(cells); filled == 0 || slices.EqualFunc(cells, r.header, sameName) {
			continue
		} else if filled > len(r.header) {
			return nil, &Problem{r.path, line, "", fmt.Sprintf(
				"the row has %d cells, not %d; put quotes around text that holds %q", filled, len(r.header), r.separator)}
		}
		if len(cells) < width(r.header) {
			return nil, &Problem{r.path, line, "", fmt.Sprintf(
				"the row has %d cells, not %d; complete or remove it, and put quotes around text that holds a line break", len(cells), width(r.header))}
		}
		return &Row{Line: line, reader: r, cells: cells}, nil
	}
}

func sameName(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }

// width counts cells up to the last that is not blank.
func width(cells []string) int {
	n := len(cells)
	for n > 0 && strings.TrimSpace(cells[n-1]) == "" {
		n--
	}
	return n
}

func (r *Reader) record() (cells []string, line int, _ error) {
	from := r.csv.InputOffset()
	cells, err := r.csv.Read()
	raw := r.text.pending.Next(int(r.csv.InputOffset() - from))
	malformed, ok := errors.AsType[*csv.ParseError](err)
	switch {
	case err == nil:
		line, _ = r.csv.FieldPos(0)
		r.lastLine = r.skipLines + line
		return cells, r.lastLine, nil
	case errors.Is(err, io.EOF):
		return nil, 0, io.EOF
	case !ok:
		return nil, 0, fmt.Errorf("%s, after line %d: %w", r.path, max(r.lastLine, r.skipLines), err)
	}
	line = r.skipLines + malformed.StartLine
	if errors.Is(err, csv.ErrBareQuote) {
		// A quote inside an unquoted cell is text. LazyQuotes for the whole file
		// would also let an unclosed quote swallow the rows after it.
		lazy := newCSV(bytes.NewReader(raw), r.separator)
		lazy.LazyQuotes, lazy.Comment, lazy.TrimLeadingSpace = true, r.csv.Comment, r.csv.TrimLeadingSpace
		if cells, err = lazy.Read(); err == nil {
			return cells, line, nil
		}
	}
	problem := &Problem{r.path, line, "", "a cell starts with a quote but does not end with one; put quotes around the whole cell, and double those inside it"}
	if malformed.Line != malformed.StartLine {
		return nil, 0, errors.New(problem.Error()) // Where the next row starts is not known.
	}
	return nil, 0, problem
}

// recorder keeps what has been read until the CSV reader has made a row of it.
type recorder struct {
	source  io.Reader
	onlyCR  bool // lines end with CR alone, which the CSV reader does not know
	pending bytes.Buffer
}

func (r *recorder) Read(p []byte) (int, error) {
	if r.pending.Len() > maxRowBytes {
		return 0, errors.New("a row is over the limit of 1 MiB; look for a quote that is not closed")
	}
	n, err := r.source.Read(p)
	r.pending.Write(p[:copy(p, r.endLines(p[:n]))])
	return n, err
}

func (r *recorder) endLines(text []byte) []byte {
	if r.onlyCR {
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text
}
