// Package valid checks the text that users write against Fanline's limits. Each check takes the name of the input
// field, and returns a fault.Invalid error about that field.
package valid

import (
	"cmp"
	"encoding/json"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/text/fold"
)

// Limits on text are in Unicode code points.
const (
	MinPassword         = 8
	MaxPassword         = 128
	MaxDisplayName      = 64
	MaxBio              = 500
	MaxTitle            = 255
	MaxContent          = 10_000
	MaxComment          = 2000
	MaxReason           = 1000
	MaxImages           = 9
	MaxImageURL         = 2048
	MaxAlt              = 1500
	MaxTags             = 20
	MaxTag              = 100
	MaxGroupName        = 100
	MaxGroupDescription = 2000
	MaxListName         = 100
	MaxMutedWord        = 100
	// MaxMetadataBytes bounds a JSON object, written without white space.
	MaxMetadataBytes = 8 << 10
	// MaxKeyBytes bounds external ids and idempotency keys, which are compared as bytes.
	MaxKeyBytes = 255
)

// Blank reports whether s has nothing but white space and invisible characters.
func Blank(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsSpace(r) && !fold.IsInvisible(r) })
}

// isForbiddenInName reports whether a character could break a line, or reorder the text around a name.
// Zero-width joiners do neither and are allowed, since emoji and Persian need them.
func isForbiddenInName(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// DisplayName checks a name that a user chose.
func DisplayName(field, s string) error { return name(field, s, MaxDisplayName) }

// ListName checks the name of a list of users.
func ListName(field, s string) error { return name(field, s, MaxListName) }

func name(field, s string, limit int) error {
	if strings.ContainsFunc(s, isForbiddenInName) {
		return fault.On(field, fault.Invalid,
			"%s must not have line breaks, control characters or marks that set the direction of text", field)
	}
	return Required(field, s, limit)
}

// CleanName removes the characters that DisplayName refuses, and turns line breaks into spaces. It is for a name from
// a JWT or a file, which its user cannot correct. It returns "" for a blank name.
func CleanName(s string) string {
	s = strings.ReplaceAll(s, "\r\n", "\n") // One line break becomes one space.
	s = strings.Map(func(r rune) rune {
		switch {
		case !isForbiddenInName(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		default:
			return -1 // strings.Map drops the character.
		}
	}, s)
	if Blank(s) {
		return ""
	}
	return strings.TrimSpace(s)
}

// Text refuses text that is not UTF-8 or has more than limit code points.
func Text(field, s string, limit int) error {
	if !utf8.ValidString(s) {
		return fault.On(field, fault.Invalid, "%s is not valid UTF-8", field)
	}
	if n := utf8.RuneCountInString(s); n > limit {
		return fault.On(field, fault.Invalid, "%s has %d characters; the limit is %d", field, n, limit)
	}
	return nil
}

// Optional is Text for a value that may be absent.
func Optional(field string, s *string, limit int) error {
	if s == nil {
		return nil
	}
	return Text(field, *s, limit)
}

// Required is Text for a value that must not be blank.
func Required(field, s string, limit int) error {
	if Blank(s) {
		return fault.On(field, fault.Invalid, "%s must not be blank", field)
	}
	return Text(field, s, limit)
}

// Key checks an identifier that another system chose.
func Key(field, s string) error {
	if s == "" || len(s) > MaxKeyBytes || !utf8.ValidString(s) {
		return fault.On(field, fault.Invalid, "%s must be 1 to %d bytes of UTF-8", field, MaxKeyBytes)
	}
	return nil
}

// ImageURL accepts an http(s) URL or a path on the app's own site.
func ImageURL(field, s string) error {
	if err := Text(field, s, MaxImageURL); err != nil {
		return err
	}
	if !isWebURLOrPath(s) {
		return fault.On(field, fault.Invalid, "%s takes an http(s) URL or a path that starts with one /", field)
	}
	return nil
}

func isWebURLOrPath(s string) bool {
	// Browsers read a backslash as a slash and drop tabs and line breaks, so
	// either could turn a path into another site's address.
	if strings.Contains(s, `\`) || strings.ContainsFunc(s, unicode.IsControl) {
		return false
	}
	u, err := url.Parse(s)
	if err != nil {
		return false
	}
	isPath := strings.HasPrefix(s, "/") && !strings.HasPrefix(s, "//")
	isWebURL := (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
	return isPath || isWebURL
}

// Metadata accepts the text of a JSON object, and the empty text, which stands for none.
func Metadata(field, text string) error {
	switch {
	case text == "":
		return nil
	case len(text) > MaxMetadataBytes:
		return fault.On(field, fault.Invalid,
			"%s has %d bytes of JSON; the limit is %d", field, len(text), MaxMetadataBytes)
	case text[0] != '{' || !utf8.ValidString(text) || !json.Valid([]byte(text)):
		return fault.On(field, fault.Invalid, "%s must be a JSON object", field)
	}
	return nil
}

// Tags checks the tags of one blog.
func Tags(field string, tags []string) error {
	if len(tags) > MaxTags {
		return fault.On(field, fault.Invalid, "the blog has %d tags; the limit is %d", len(tags), MaxTags)
	}
	for _, tag := range tags {
		if !IsTag(tag) {
			return fault.On(field, fault.Invalid,
				"a tag is 1 to %d characters with no white space or control character, unlike %.40q", MaxTag, tag)
		}
	}
	return nil
}

// IsTag reports whether s is a valid tag.
func IsTag(s string) bool {
	if Text("tag", s, MaxTag) != nil || Blank(fold.Tag(s)) {
		return false
	}
	return !strings.ContainsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
}

// Blog checks a whole draft, and returns the first fault.
func Blog(d domain.Draft) error {
	if len(d.Media) > MaxImages {
		return fault.On("imageUrls", fault.Invalid,
			"the blog has %d images; the limit is %d", len(d.Media), MaxImages)
	}
	err := cmp.Or(
		Optional("title", d.Title, MaxTitle),
		Text("content", d.Content, MaxContent),
		Metadata("metadata", d.Metadata),
		Tags("tags", d.Tags),
		pollOptions(d.Poll),
	)
	if err != nil {
		return err
	}
	hasTitle := d.Title != nil && !Blank(*d.Title)
	if Blank(d.Content) && !hasTitle && len(d.Media) == 0 && d.Metadata == "" && d.Poll == nil {
		return fault.On("content", fault.Invalid,
			"content may be blank only when the blog has an image, a poll, a title or metadata")
	}
	for _, medium := range d.Media {
		if medium.Upload != "" {
			continue
		}
		if err := ImageURL("imageUrls", medium.URL); err != nil {
			return err
		}
	}
	return nil
}

// Group checks a group's profile, apart from its avatar, and returns the first fault.
func Group(p domain.GroupProfile) error {
	return cmp.Or(
		name("name", p.Name, MaxGroupName),
		Optional("description", p.Description, MaxGroupDescription),
		Metadata("metadata", p.Metadata),
	)
}
