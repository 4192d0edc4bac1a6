package database

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"fanline/internal/telemetry/tracing"
)

// traced makes a call that sends some SQL, within a span if the request is traced. The span ends with the first row.
func traced[T any](ctx context.Context, db *DB, text string, call func() (T, error)) (T, error) {
	system := "sqlite"
	if db.IsMySQL() {
		system = "mysql"
	}
	span := tracing.Call(ctx, system, func() string { return summarize(text) })
	result, err := call()
	span.EndWith(err)
	return result, err
}

var (
	verbPattern  = regexp.MustCompile(`SELECT|INSERT|REPLACE|UPDATE|DELETE|BEGIN|COMMIT|ROLLBACK`)
	tablePattern = regexp.MustCompile("(?:FROM|INTO|^UPDATE) `?([a-z_]+)")
)

// summarize returns the verb and the first table of each statement of a batch, as in "UPDATE users; COMMIT".
// The whole text would tell too much, since it may hold the hashes of tags and of words.
func summarize(text string) string {
	var summaries []string
	for statement := range strings.SplitSeq(text, ";\n") {
		summary := cmp.Or(verbPattern.FindString(statement), "SQL")
		if match := tablePattern.FindStringSubmatch(statement); match != nil {
			summary += " " + match[1]
		}
		summaries = append(summaries, summary)
	}
	return strings.Join(summaries, "; ")
}
