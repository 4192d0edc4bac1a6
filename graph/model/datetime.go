// Package model holds the Go types behind the GraphQL schema. gqlgen generates models_gen.go. The other files have the
// custom scalars, and the batches that gqlgen.yml adds to some of the generated types.
package model

import (
	"io"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
)

// MarshalDateTime writes an instant in UTC, to the millisecond.
func MarshalDateTime(m clock.Millis) graphql.Marshaler {
	return graphql.WriterFunc(func(w io.Writer) {
		_, _ = w.Write(AppendDateTime(nil, m))
	})
}

// AppendDateTime appends an instant as a JSON string.
func AppendDateTime(buf []byte, m clock.Millis) []byte {
	buf = append(buf, '"')
	buf = m.Time().AppendFormat(buf, clock.Layout)
	return append(buf, '"')
}

// UnmarshalDateTime reads RFC 3339 in any zone, and drops what is finer than a millisecond.
func UnmarshalDateTime(v any) (clock.Millis, error) {
	text, _ := v.(string) // A value of another type fails to parse below.
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return 0, fault.New(fault.BadUserInput, "a DateTime is written like 2026-01-31T09:30:00.000Z")
	}
	return clock.At(t), nil
}
