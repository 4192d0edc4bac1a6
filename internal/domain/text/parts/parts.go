// Package parts splits a text into plain text, mentions, hashtags and links, in time linear in the text's length.
// parts.go has the entry points, and scan.go the scanner behind them, which reads each kind of part with link.go,
// hashtag.go or mention.go. bind.go resolves mentions to users.
//
// The table blog_tags holds what Hashtags returns, so a change to that needs a new database.tagRulesVersion.
package parts

import (
	"iter"
	"strings"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
)

// Kind says what a part is. Its values are those of the GraphQL schema.
type Kind string

// The kinds of parts.
const (
	Text    Kind = "TEXT"
	Mention Kind = "MENTION"
	Hashtag Kind = "HASHTAG"
	Link    Kind = "LINK"
)

// Limit is the most mentions that a text has, and the most hashtags. Further ones are plain text.
const Limit = 20

// Part is a piece of a text.
type Part struct {
	Kind Kind
	Text string
	User ident.UserID // for a mention
	Tag  string       // for a hashtag, in its folded form
}

// Split divides a text into parts, which give the text again when they are joined.
// A handle that is not in mentions is plain text.
func Split(text string, mentions domain.Mentions) []Part {
	var parts []Part
	counts := map[Kind]int{}
	plainStart := 0 // the end of the last part in parts
	for c := range candidates(text) {
		part := Part{Kind: c.kind, Text: text[c.start:c.end]}
		switch c.kind {
		case Mention:
			part.User = mentions.Users[c.key]
			if part.User == 0 {
				continue
			}
		case Hashtag:
			part.Tag = c.key
		}
		counts[c.kind]++
		if c.kind != Link && counts[c.kind] > Limit {
			continue
		}
		if c.start > plainStart {
			parts = append(parts, Part{Kind: Text, Text: text[plainStart:c.start]})
		}
		parts = append(parts, part)
		plainStart = c.end
	}
	if plainStart < len(text) {
		parts = append(parts, Part{Kind: Text, Text: text[plainStart:]})
	}
	return parts
}

// Hashtags returns the folded tags of a text's first Limit hashtags.
func Hashtags(text string) []string {
	var tags []string
	for tag := range keys(text, Hashtag, hashSigns) {
		tags = append(tags, tag)
		if len(tags) == Limit {
			break
		}
	}
	return tags
}

// Handles yields each @handle in a text, in lower case, in order and with repeats. The users need not exist.
func Handles(text string) iter.Seq[string] { return keys(text, Mention, atSigns) }

// keys yields the key of each candidate of one kind. A text with none of that kind's signs is not scanned.
func keys(text string, kind Kind, signs string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !strings.ContainsAny(text, signs) {
			return
		}
		for c := range candidates(text) {
			if c.kind == kind && !yield(c.key) {
				return
			}
		}
	}
}
