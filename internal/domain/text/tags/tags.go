// Package tags gives the forms in which a blog's tags and hashtags are compared and indexed.
package tags

import (
	"strconv"
	"strings"

	"fanline/internal/domain"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/fold"
	"fanline/internal/domain/text/parts"
	"fanline/internal/domain/text/valid"
)

// Parse returns the compared form of a tag that a client names, with or without a leading #.
// It reports false for a text that no blog can have as a tag.
func Parse(s string) (string, bool) {
	if !valid.IsTag(s) && !valid.IsTag(strings.TrimPrefix(s, "#")) {
		return "", false
	}
	return fold.Tag(s), true
}

// Of returns the compared forms of a blog's hashtags and then of the tags that it was given, each once.
func Of(d domain.Draft) []string {
	return lists.Distinct(append(parts.Hashtags(d.Content), lists.Map(d.Tags, fold.Tag)...))
}

// Hash returns what the database holds for a compared form, which can be too long for an index.
func Hash(tag string) string { return domain.Digest(tag) }

// Key shortens a hash to a number. Two tags can share one, so use it only to find candidates.
func Key(hash string) int64 {
	const digits = 13                                 // 52 bits, which any reader of JSON holds exactly
	key, _ := strconv.ParseInt(hash[:digits], 16, 64) // A hash is hexadecimal.
	return key
}
