package store

import (
	"encoding/json"

	"fanline/internal/domain/lists"
)

// A query is scanned with a "fields" function, such as userFields. Given a value
// to fill, it returns the destination of each selected column, in order.

// singleField is the fields function of a query that selects one column.
func singleField[T any](value *T) []any { return []any{value} }

// textOrEmpty scans a nullable text column. NULL leaves the string empty.
type textOrEmpty string

func (t *textOrEmpty) Scan(src any) error {
	switch text := src.(type) {
	case []byte:
		*t = textOrEmpty(text)
	case string:
		*t = textOrEmpty(text)
	}
	return nil
}

// fromJSON scans a nullable JSON column. NULL leaves the destination as it is.
type fromJSON struct{ destination any }

func (j fromJSON) Scan(src any) error {
	switch text := src.(type) {
	case []byte:
		return json.Unmarshal(text, j.destination)
	case string:
		return json.Unmarshal([]byte(text), j.destination)
	}
	return nil
}

// jsonIf returns the value of a nullable JSON column: that of v if it is set, and otherwise nil.
func jsonIf(isSet bool, v any) *string {
	if !isSet {
		return nil
	}
	text, _ := json.Marshal(v) // What is stored consists of strings and numbers, which cannot fail to encode.
	return new(string(text))
}

// copyEach returns a pointer to a copy of each row. A pointer into the
// slice would keep all the rows in memory for as long as one is cached.
func copyEach[T any](rows []T) []*T {
	return lists.Map(rows, func(row T) *T { return &row })
}
