package model

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/fault"
)

func TestDateTimeIsWrittenInUTCToTheMillisecond(t *testing.T) {
	for input, want := range map[string]string{
		"2026-01-31T09:30:00.000Z":       `"2026-01-31T09:30:00.000Z"`,
		"2026-01-31T09:30:00Z":           `"2026-01-31T09:30:00.000Z"`,
		"2026-01-31T01:30:00+02:00":      `"2026-01-30T23:30:00.000Z"`,
		"2026-01-31T09:30:00.123999999Z": `"2026-01-31T09:30:00.123Z"`,
		"1969-12-31T23:59:59.007Z":       `"1969-12-31T23:59:59.007Z"`,
	} {
		instant, err := UnmarshalDateTime(input)
		require.NoError(t, err, input)
		var written strings.Builder
		MarshalDateTime(instant).MarshalGQL(&written)
		assert.Equal(t, want, written.String())
	}
}

func TestMalformedDateTimeIsRefused(t *testing.T) {
	for _, input := range []any{"", "2026-01-31", "2026-01-31T09:30:00", "2026-02-30T00:00:00Z", 1769851800, nil} {
		_, err := UnmarshalDateTime(input)
		assert.True(t, fault.Is(err, fault.BadUserInput), "%v", input)
	}
}

func TestJSONIsReadAsCompactText(t *testing.T) {
	for want, input := range map[string]any{
		`{"a":[],"b":1.50}`: map[string]any{"b": json.Number("1.50"), "a": []any(nil)},
		`{"html":"<a&b>"}`:  map[string]any{"html": "<a&b>"},
		`"no object"`:       "no object",
	} {
		text, err := UnmarshalJSON(input)
		require.NoError(t, err)
		assert.Equal(t, want, text)
	}
}
