package paging

import (
	"encoding/base64"
	"strconv"
	"strings"

	"fanline/internal/domain/fault"
)

// Kind names a kind of list. A cursor carries its kind, so it is refused by
// every other list. Clients store cursors: a kind's name and keys never change.
type Kind string

// Cursor encodes a sort key that consists of numbers, as "kind:1:2" in base64.
func (k Kind) Cursor(keys ...int64) string {
	buf := append(make([]byte, 0, 64), k...)
	for _, key := range keys {
		buf = append(buf, ':')
		buf = strconv.AppendInt(buf, key, 10)
	}
	// Unlike EncodeToString, this encodes on the stack.
	return string(base64.RawURLEncoding.AppendEncode(make([]byte, 0, 96), buf))
}

// TextCursor encodes a sort key that is a text.
func (k Kind) TextCursor(key string) string {
	return base64.RawURLEncoding.EncodeToString([]byte(string(k) + ":" + key))
}

// Parse returns the n numbers of a cursor, or nil for the empty cursor.
func (k Kind) Parse(cursor string, n int) ([]int64, error) {
	if cursor == "" {
		return nil, nil
	}
	text, err := k.ParseText(cursor)
	if err != nil {
		return nil, err
	}
	keys := make([]int64, n)
	for i, digits := range strings.SplitN(text, ":", n) {
		key, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || key < 0 {
			return nil, k.Malformed()
		}
		keys[i] = key
	}
	// Encoding the keys again catches too few of them, and other spellings such as "+1".
	if k.Cursor(keys...) != cursor {
		return nil, k.Malformed()
	}
	return keys, nil
}

// ParseText returns the text of a cursor, or "" for the empty cursor.
func (k Kind) ParseText(cursor string) (string, error) {
	if cursor == "" {
		return "", nil
	}
	raw, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil {
		return "", k.Malformed()
	}
	key, ok := strings.CutPrefix(string(raw), string(k)+":")
	if !ok || key == "" {
		return "", k.Malformed()
	}
	return key, nil
}

// Malformed is the error for a cursor that this kind of list did not issue.
func (k Kind) Malformed() error {
	return fault.New(fault.BadUserInput, "the cursor is malformed or does not belong to a %s list", k)
}
