package sheet

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// A database's export often parses as CSV, but gives the wrong text or the wrong rows. So if the operator has named
// no dialect, each row is checked for evidence of an export. Evidence stops the import with a request for --dialect.
// It never changes how a file is read.

const nameTheDialect = "if a database wrote this file, add --dialect mysql or --dialect postgres " +
	"(or --dialect mysql-csv after ENCLOSED BY or TERMINATED BY); otherwise add --dialect csv"

// The kinds of evidence. Each completes a sentence that starts with "the row".
const (
	startsWithQuote = "has a cell that starts with a quote, " +
		"which is text in a database's export and marks a quoted cell in CSV; " + nameTheDialect
	hasEscape = "has a backslash, " +
		"which is an escape in a database's export and text in CSV; " + nameTheDialect
	hasEscapeWithoutTabs = "has backslash escapes in a file that is not separated by tabs; " +
		"if MySQL's INTO OUTFILE wrote it, add --dialect mysql-csv; otherwise add --dialect csv"
)

// escapePattern matches every escape that MySQL or PostgreSQL writes.
var escapePattern = regexp.MustCompile(`\\[\\0Nbfnrtv\t\n]`)

// looksEscaped reports whether a text has both a tab and an escape, as an export does.
func looksEscaped(text string) bool {
	return strings.Contains(text, "\t") && escapePattern.MatchString(text)
}

// exportDetector looks for evidence that a file which is being read as CSV is a database's export.
type exportDetector struct {
	hasTabs bool // the file is separated by tabs
	// provedCSV is set once a file with tabs has used quotes in a way that no export can.
	provedCSV bool
	// In a file without tabs, neither a \N nor an escape is evidence by itself. Both together are.
	sawNull, sawEscape bool
}

// newExportDetector takes the text before the first row, whose last line is usually the header.
func newExportDetector(beforeRows string, separator rune) *exportDetector {
	beforeRows = strings.TrimRight(beforeRows, "\r\n")
	header := beforeRows[strings.LastIndexByte(beforeRows, '\n')+1:]
	headerIsQuoted := strings.HasPrefix(header, `"`) || strings.Contains(header, string(separator)+`"`)
	return &exportDetector{hasTabs: separator == '\t', provedCSV: headerIsQuoted}
}

// check returns the evidence in a row, or "" if it has none. raw is the row as it is written.
func (d *exportDetector) check(raw []byte, cells []string, isMalformed bool) string {
	if d.hasTabs {
		return d.checkWithTabs(raw, cells, isMalformed)
	}
	return d.checkWithoutTabs(raw, cells, isMalformed)
}

func (d *exportDetector) checkWithTabs(raw []byte, cells []string, isMalformed bool) string {
	if !isMalformed && slices.ContainsFunc(cells, isMultilineCSVCell) {
		d.provedCSV = true
	}
	switch {
	case d.provedCSV:
		return ""
	case bytes.HasPrefix(raw, []byte(`"`)) || bytes.Contains(raw, []byte("\t\"")):
		return startsWithQuote
	case bytes.Contains(raw, []byte(`\`)) && escapePattern.Match(raw): // The first test is only for speed.
		return hasEscape
	default:
		return ""
	}
}

// isMultilineCSVCell reports whether a cell has a line break that cannot come from misreading an export. There, a line
// break either follows a backslash or ends the row, and a quote that ran on into the next row would include a tab.
func isMultilineCSVCell(cell string) bool {
	return strings.Contains(cell, "\n") && !strings.ContainsAny(cell, "\t\\")
}

// checkWithoutTabs recognizes an export that was made with another separator, such as FIELDS TERMINATED BY ','.
func (d *exportDetector) checkWithoutTabs(raw []byte, cells []string, isMalformed bool) string {
	if !bytes.Contains(raw, []byte(`\`)) {
		return ""
	}
	if isMalformed && bytes.Contains(raw, []byte(`\"`)) {
		return hasEscapeWithoutTabs
	}
	for _, cell := range cells {
		if cell == `\N` {
			d.sawNull = true
			continue
		}
		if strings.Contains(cell, `\\`) || strings.Contains(cell, `\"`) || strings.Contains(cell, `\0`) {
			d.sawEscape = true
		}
		lineBreaks, escapedLineBreaks := strings.Count(cell, "\n"), strings.Count(cell, "\\\n")
		if lineBreaks > 0 && lineBreaks == escapedLineBreaks {
			return hasEscapeWithoutTabs
		}
	}
	if d.sawNull && d.sawEscape {
		return hasEscapeWithoutTabs
	}
	return ""
}
