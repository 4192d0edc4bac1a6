package sheet

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var testColumns = []Column{
	{Names: []string{"id"}, Required: true, Key: true},
	{Names: []string{"text"}, Required: true},
}

const noValue = "(no value)"

// readTexts returns the text of each row of a file, and the reader's notes. It stops at the first fault.
func readTexts(t *testing.T, file string, o Options) (texts []string, notes string, _ error) {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(file), 0o600))
	r, err := Open(path, testColumns, o)
	if err != nil {
		return nil, "", err
	}
	defer r.Close()
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			return texts, strings.Join(r.Notes(), "\n"), nil
		}
		if err != nil {
			return nil, "", err
		}
		row.ID("id")
		text, ok := row.cell("text").Text()
		if row.Problem != nil {
			return nil, "", row.Problem
		}
		if !ok {
			text = noValue
		}
		texts = append(texts, text)
	}
}

var (
	mysql           = Options{Dialect: MySQL}
	postgres        = Options{Dialect: Postgres}
	named           = Options{Columns: []string{"id", "text"}}
	mysqlNamed      = Options{Dialect: MySQL, Columns: named.Columns}
	namedWithHeader = Options{Columns: named.Columns, Header: "yes"}
)

func TestCellsAreReadAsTheirDialectWritesThem(t *testing.T) {
	const header = "id\ttext\n"
	for name, c := range map[string]struct {
		file    string
		options Options
		want    []string
		note    string
	}{
		"batch escapes": {
			file:    header + "1\ta\\nb\\tc\\\\n\\0\r\n",
			options: mysql,
			want:    []string{"a\nb\tc\\n\x00\r"},
		},
		"outfile escapes": {
			file:    "1\ta\\\nb\\\tc\\\\\n2\t\\\n\n",
			options: mysqlNamed,
			want:    []string{"a\nb\tc\\", "\n"},
		},
		"COPY escapes": {
			file:    header + "1\t\\b\\f\\n\\r\\t\\v\\\\\n",
			options: postgres,
			want:    []string{"\b\f\n\r\t\v\\"},
		},
		"quotes are text": {
			file:    header + "1\t\"a\n2\tb\"\n3\t\"\"\n",
			options: mysql,
			want:    []string{`"a`, `b"`, `""`},
		},
		"NULL and its like": {
			file:    header + "1\t\\N\n2\t\\\\N\n3\t\n4\tNULL\n",
			options: postgres,
			want:    []string{noValue, `\N`, "", "NULL"},
		},
		"the word as no value": {
			file:    header + "1\t NULL\n2\tNULL\n",
			options: Options{Dialect: MySQL, NullWord: "null"},
			want:    []string{" NULL", noValue},
			note:    "no value: 1, from line 3",
		},
		"the word as text": {
			file:    header + "1\tNULL\n",
			options: Options{Dialect: MySQL, NullWord: "text"},
			want:    []string{"NULL"},
		},
		"the word in CSV": {
			file: "id,text\n1,NULL\n",
			want: []string{noValue},
			note: "--null-word text",
		},
		"CRLF": {
			file:    "id\ttext\r\n1\ta\\\r\nb\r\r\n2\t\\N\r\n",
			options: mysql,
			want:    []string{"a\nb\r", noValue},
			note:    "CRLF",
		},
		"no rows": {
			options: mysql,
			note:    "the file is empty",
		},
		"CR around a line feed": {
			file: "id,text\r1,\"a\nb\"\r2,c\r",
			want: []string{"a\nb", "c"},
		},
		"no comments": {
			file:    "1\ta\n#2\tb\n",
			options: mysqlNamed,
			want:    []string{"a", "b"},
		},
		"comments": {
			file:    "1,a\n\n#2,b\n3,c\n#\n",
			options: named,
			want:    []string{"a", "c"},
			note:    "comments: 2, from line 3",
		},
		"a path in CSV": {
			file: "id,text\n1,C:\\new\n2,\\\\host\\table\\\n3,\"C:\\a,b\\\"\n",
			want: []string{`C:\new`, `\\host\table\`, `C:\a,b\`},
		},
		"a path beside NULL": {
			file: "id,text\n1,C:\\new\n2,\\N\n",
			want: []string{`C:\new`, noValue},
		},
		"plain TSV": {
			file: header + "1\ta 5\" C:\\Users\n",
			want: []string{`a 5" C:\Users`},
		},
		"TSV named as CSV": {
			file:    header + "1\tC:\\new\n2\t\"a\"\n",
			options: Options{Dialect: CSV},
			want:    []string{`C:\new`, "a"},
		},
		"a quoted header": {
			file: "\"id\"\t\"text\"\n1\t\"C:\\new\"\n",
			want: []string{`C:\new`},
		},
		"a quoted line break": {
			file: header + "1\t\"a\nb\"\n2\t\"c\"\n",
			want: []string{"a\nb", "c"},
		},
		"commas between tabs": {
			file:    "1\ta, b, c\n",
			options: named,
			want:    []string{"a, b, c"},
		},
		"a title": {
			file: "Posts\nid,text\n1,a\n",
			want: []string{"a"},
			note: "above the header on line 2",
		},
		"a replaced header": {
			file:    "no,body\n1,a\n",
			options: namedWithHeader,
			want:    []string{"a"},
			note:    `the header on line 1: "no,body"`,
		},
		"words for ids": {
			file:    "ada,a\n",
			options: Options{Columns: named.Columns, Header: "no"},
			want:    []string{"a"},
		},
		"a UUID for an id": {
			file:    "f47ac10b-58cc-4372,a\n",
			options: named,
			want:    []string{"a"},
		},
		"a mapping": {
			file:    "text,No,id\nx,1,a\n",
			options: Options{Mapping: map[string]string{"id": "no", "text": "id"}},
			want:    []string{"a"},
			note:    `ignoring the columns "text"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			texts, notes, err := readTexts(t, c.file, c.options)
			require.NoError(t, err)
			assert.Equal(t, c.want, texts)
			assert.Contains(t, notes, c.note)
			assert.Equal(t, c.note == "", notes == "", notes)
		})
	}
}

func TestWhatCouldBeMisreadIsRefused(t *testing.T) {
	const (
		header  = "id\ttext\n"
		dialect = ".*--dialect mysql or --dialect postgres.*; otherwise add --dialect csv"
		outfile = ".*--dialect mysql-csv; otherwise add --dialect csv"
	)
	for name, c := range map[string]struct {
		file    string
		options Options
		want    string
		fatal   bool // whether it ends the file, or only the row
	}{
		"a quote over rows": {
			file:  header + "1\t\"a\n2\tb\n3\tc\"\n",
			want:  "line 2: .*starts with a quote" + dialect,
			fatal: true,
		},
		"a quoted text": {
			file:  header + "1\ta\n2\t\"b\"\n",
			want:  "line 3: " + dialect,
			fatal: true,
		},
		"an open quote": {
			file:  header + "1\t\"a\n" + strings.Repeat("2\tb\n", 1<<19),
			want:  "line 2: " + dialect,
			fatal: true,
		},
		"an escape": {
			file:  header + "1\ta\\nb\n",
			want:  "line 2: .*backslash" + dialect,
			fatal: true,
		},
		"a doubled backslash": {
			file:  header + "1\ta\\\\b\n",
			want:  "line 2: " + dialect,
			fatal: true,
		},
		"NULL": {
			file:  header + "1\t\\N\n",
			want:  "line 2: " + dialect,
			fatal: true,
		},
		"an escaped line break": {
			file:    "1\ta\n2\tb\\\nc\n",
			options: named,
			want:    "line 2: " + dialect,
			fatal:   true,
		},
		"the same in the first row": {
			file:    "1\ta, b\\\nc\n",
			options: named,
			want:    "line 1 " + dialect,
			fatal:   true,
		},
		"an export with no header": {
			file:  "1\t\\N\n",
			want:  "--columns" + dialect,
			fatal: true,
		},
		"ENCLOSED BY with quotes": {
			file:    "1,\"a \\\"b\\\" c\"\n",
			options: named,
			want:    "line 1: " + outfile,
			fatal:   true,
		},
		"ENCLOSED BY with a break": {
			file:    "1,\"a\\\nb\"\n",
			options: named,
			want:    "line 1: " + outfile,
			fatal:   true,
		},
		"ENCLOSED BY with NULL": {
			file:    "1,\"a\\\\b\"\n2,\\N\n",
			options: named,
			want:    "line 2: " + outfile,
			fatal:   true,
		},
		"quotes that may be text": {
			file:    "1,plain\n2,\"quoted\"\n",
			options: Options{Columns: named.Columns, Dialect: MySQLCSV},
			want:    "line 2: .*OPTIONALLY ENCLOSED BY",
			fatal:   true,
		},
		"the word NULL": {
			file:    header + "1\tNULL\n",
			options: mysql,
			want:    "line 2, column text: .*--null-word null.*--null-word text",
			fatal:   true,
		},
		"CSV named as MySQL": {
			file:    "1,a\n2,b\n",
			options: mysqlNamed,
			want:    "line 1 has no tab",
			fatal:   true,
		},
		"too few names": {
			file:    "1\ta\tb\n",
			options: mysqlNamed,
			want:    "line 1 has 3 cells, but --columns names 2",
			fatal:   true,
		},
		"a row like a header": {
			file:    "1\ta\n" + header,
			options: mysql,
			want:    "found no header",
			fatal:   true,
		},
		"lines that end with CR": {
			file:    "id\ttext\tx\r1\ta\tb\r",
			options: mysql,
			want:    "line 1 holds a carriage return",
			fatal:   true,
		},
		"a long row": {
			file:    header + "1\t" + strings.Repeat("a", 1<<20) + "\n",
			options: mysql,
			want:    "line 2: .*1 MiB",
			fatal:   true,
		},
		"an unknown header": {
			file:    "tweet_id,body\n1,a\n",
			options: named,
			want:    "line 1 could be a header.*--header yes",
			fatal:   true,
		},
		"a header with digits": {
			file:    "col1\tcol2\n1\ta\n",
			options: mysqlNamed,
			want:    "line 1 could be a header",
			fatal:   true,
		},
		"a wrong mapping": {
			file:    "id,text\n",
			options: Options{Mapping: map[string]string{"text": "body"}},
			want:    "line 1: the header has no column body",
			fatal:   true,
		},
		"a missing kept column": {
			file:    "id,text\n",
			options: Options{Kept: []string{"shop"}},
			want:    "line 1: the header has no column shop",
			fatal:   true,
		},
		"COPY named as MySQL": {
			file:    header + "1\ta\\\nb\n2\ta\\rb\n",
			options: mysql,
			want:    `line 4: a backslash stands before 'r'`,
		},
		"MySQL named as COPY": {
			file:    header + "1\ta\\\nb\n",
			options: postgres,
			want:    `line 2: a backslash stands before '\\n'`,
		},
		"NULL inside text": {
			file:    header + "1\t\\Nb\n",
			options: mysql,
			want:    `line 2: a backslash stands before 'N'`,
		},
		"raw output": {
			file:    header + "1\ta\nb\n",
			options: mysql,
			want:    "line 3: the row has 1 cells, not 2.*--raw",
		},
		"a file cut short": {
			file:    header + "1\ta",
			options: postgres,
			want:    "line 2: the file ends inside this row",
		},
		"a quoted id": {
			file:    header + "\"1\"\t\"a\"\n",
			options: mysql,
			want:    "line 2, column id: .*ENCLOSED BY",
		},
		"a padded id": {
			file:    header + "1 \ta\n",
			options: mysql,
			want:    "line 2, column id: .*white space",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := readTexts(t, c.file, c.options)
			require.Error(t, err)
			assert.Regexp(t, c.want, err.Error())
			_, onlyTheRow := errors.AsType[*Problem](err)
			assert.Equal(t, c.fatal, !onlyTheRow)
		})
	}
}
