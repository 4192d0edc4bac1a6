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
	// Go formats time.RFC3339 several times as fast as any other layout, so the milliseconds replace its final Z.
	t := m.Time()
	buf = t.AppendFormat(append(buf, '"'), time.RFC3339)
	millis := t.Nanosecond() / int(time.Millisecond)
	const digits = "0123456789"
	return append(buf[:len(buf)-1], '.', digits[millis/100], digits[millis/10%10], digits[millis%10], 'Z', '"')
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
