package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fanline/internal/cli/importer/sheet"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/text/valid"
)

// Kept is a column that Fanline has no field for, and that the operator wants kept as metadata or as tags.
type Kept struct {
	column string
	name   string // the key in the metadata, or the prefix of the tags
	// cellType is how the cells are read. The operator names it, because a file has no types, and guessing one for
	// each cell would make a number of the postcode 10115 and a string of 01067.
	cellType string
}

// The values of Kept.cellType.
const (
	asText    = "text"
	asNumber  = "number"
	asBoolean = "boolean"
	asJSON    = "json"
)

// parseKept reads items of the form [NAME=]COLUMN[:TYPE].
func parseKept(items []string, allowedTypes ...string) ([]Kept, error) {
	var all []Kept
	for _, item := range items {
		name, rest, hasName := strings.Cut(item, "=")
		if !hasName {
			name, rest = "", item
		}
		column, cellType, _ := strings.Cut(rest, ":")
		k := Kept{column: strings.TrimSpace(column), name: strings.TrimSpace(name), cellType: cmp.Or(cellType, asText)}
		if k.column == "" {
			return nil, fmt.Errorf("%q names no column", item)
		}
		if !slices.Contains(allowedTypes, k.cellType) {
			return nil, fmt.Errorf("in %q, the type after the colon must be one of %s",
				item, strings.Join(allowedTypes, ", "))
		}
		all = append(all, k)
	}
	return all, nil
}

// ParseMetadata reads items of the form [KEY=]COLUMN[:TYPE]. The key defaults to the column's name.
func ParseMetadata(items []string) ([]Kept, error) {
	all, err := parseKept(items, asText, asNumber, asBoolean, asJSON)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for i, k := range all {
		key := cmp.Or(k.name, k.column)
		if seen[key] {
			return nil, fmt.Errorf("the key %s is given twice", key)
		}
		seen[key] = true
		all[i].name = key
	}
	return all, nil
}

// ParseTags reads items of the form [PREFIX=]COLUMN[:json].
func ParseTags(items []string) ([]Kept, error) { return parseKept(items, asText, asJSON) }

// readMetadata returns a JSON object of the kept cells that have a value, or "" if none
// has. Numbers are copied as they are written, so that they keep every digit.
func readMetadata(row *sheet.Row, kept []Kept) string {
	var members []string
	for _, k := range kept {
		if value := k.jsonValue(row.Kept(k.column)); value != "" {
			members = append(members, jsonString(k.name)+":"+value)
		}
	}
	if len(members) == 0 {
		return ""
	}
	metadata := "{" + strings.Join(members, ",") + "}"
	const wholeRow = "" // No single column is at fault if the object is too large.
	failIfInvalid(row, wholeRow, valid.Metadata("metadata", metadata))
	return metadata
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

// jsonValue returns a cell as JSON, or "" if it has no value or is invalid.
func (k Kept) jsonValue(cell sheet.Cell) string {
	if k.cellType == asText {
		text, hasValue := cell.Text()
		if !hasValue {
			return ""
		}
		return jsonString(text)
	}
	text := cell.Scalar()
	if text == "" {
		return ""
	}
	switch k.cellType {
	case asNumber:
		if !jsonNumber.MatchString(text) {
			cell.Fail("%.40q is not a number such as 4 or -1234.5; correct it, or keep the column as text", text)
			return ""
		}
		return text
	case asBoolean:
		return strconv.FormatBool(cell.Bool())
	default: // asJSON
		var compact bytes.Buffer
		if err := json.Compact(&compact, []byte(text)); err != nil {
			cell.Fail("%.40q is not JSON; correct it, or keep the column as text", text)
			return ""
		}
		return compact.String()
	}
}

// jsonString returns text as a JSON string, without the escapes for HTML that would count towards the size limit.
func jsonString(text string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}

// readTags returns the tags that the kept cells give, without repeats.
func readTags(row *sheet.Row, kept []Kept) []string {
	var tags []string
	for _, k := range kept {
		cell := row.Kept(k.column)
		for _, tag := range k.tagValues(cell) {
			if k.name != "" {
				tag = k.name + ":" + tag
			}
			if slices.Contains(tags, tag) {
				continue
			}
			tags = append(tags, tag)
			// Checking after each tag tells which cell is at fault.
			if refusal, ok := errors.AsType[*fault.Error](valid.Tags("tags", tags)); ok {
				cell.Fail("%s", refusal.Message)
				return nil
			}
		}
	}
	return tags
}

// tagValues returns a cell's tags without their prefix: its text, or the elements of its JSON array.
func (k Kept) tagValues(cell sheet.Cell) []string {
	if k.cellType == asJSON {
		text := cell.Scalar()
		if text == "" {
			return nil
		}
		values, err := parseTagArray(text)
		if err != nil {
			cell.Fail("%.40q is not a JSON array of strings or numbers", text)
			return nil
		}
		return values
	}
	label := cell.Label()
	if label == "" {
		return nil
	}
	if strings.HasPrefix(label, "[") || strings.HasPrefix(label, "{") {
		cell.Fail("%.40q looks like a list; export it as a JSON array, and keep it with --tag %s:json", label, k.column)
		return nil
	}
	return []string{label}
}

// parseTagArray returns the strings and numbers of a JSON array. It skips nulls and empty strings.
func parseTagArray(text string) ([]string, error) {
	var elements []json.RawMessage
	if err := json.Unmarshal([]byte(text), &elements); err != nil {
		return nil, err
	}
	var values []string
	for _, element := range elements {
		if jsonNumber.Match(element) {
			values = append(values, string(element))
			continue
		}
		var value string
		if err := json.Unmarshal(element, &value); err != nil {
			return nil, err
		}
		if value != "" {
			values = append(values, value)
		}
	}
	return values, nil
}
