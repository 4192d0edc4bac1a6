// Package valid checks the text that users write against Fanline's limits.
package valid

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"fanline/internal/fault"
)

// Limits on text are in Unicode code points.
const (
	MinPassword    = 8
	MaxPassword    = 128
	MaxDisplayName = 64
	MaxBio         = 500
	MaxTitle       = 255
	MaxContent     = 10_000
	MaxReason      = 1000
	MaxImages      = 9
	MaxImageURL    = 2048
	// MaxKeyBytes bounds external ids and idempotency keys, which are compared as bytes.
	MaxKeyBytes = 255
)

// Blank reports whether s is empty or only white space.
func Blank(s string) bool { return strings.TrimSpace(s) == "" }

// Text refuses text that is longer than limit.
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
	// Browsers read a backslash as a slash and drop tabs and line breaks, so
	// either could turn a path into another site's address.
	u, err := url.Parse(s)
	if err == nil && !strings.Contains(s, `\`) && !strings.ContainsFunc(s, unicode.IsControl) {
		isPath := strings.HasPrefix(s, "/") && !strings.HasPrefix(s, "//")
		isWeb := (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
		if isPath || isWeb {
			return nil
		}
	}
	return fault.On(field, fault.Invalid, "%s takes an http(s) URL or a path that starts with one /", field)
}

// Blog checks the parts of a blog together.
func Blog(title *string, content string, images []string) error {
	if err := Optional("title", title, MaxTitle); err != nil {
		return err
	}
	if err := Text("content", content, MaxContent); err != nil {
		return err
	}
	if len(images) > MaxImages {
		return fault.On("imageUrls", fault.Invalid, "the blog has %d images; the limit is %d", len(images), MaxImages)
	}
	if Blank(content) && len(images) == 0 {
		return fault.On("content", fault.Invalid, "content may be blank only when the blog has an image")
	}
	for _, image := range images {
		if err := ImageURL("imageUrls", image); err != nil {
			return err
		}
	}
	return nil
}
