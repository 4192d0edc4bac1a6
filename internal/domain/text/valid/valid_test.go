package valid

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
)

func TestChecksOfOneField(t *testing.T) {
	checkTag := func(field, tag string) error { return Tags(field, []string{tag}) }
	for name, c := range map[string]struct {
		check             func(field, value string) error
		accepted, refused []string
	}{
		"display name": {
			check:    DisplayName,
			accepted: []string{"Ada", "می\u200cخواهم", strings.Repeat("é", MaxDisplayName)},
			refused:  []string{"", " \u200b\u2800", "a\nb", "a\u202eb", "\xff", strings.Repeat("a", MaxDisplayName+1)},
		},
		"key": {
			check:    Key,
			accepted: []string{" ", strings.Repeat("a", MaxKeyBytes)},
			refused:  []string{"", "\xff", strings.Repeat("é", MaxKeyBytes/2+1)},
		},
		"image URL": {
			check:    ImageURL,
			accepted: []string{"https://x.example/a.png", "http://x.example", "/a.png"},
			refused:  []string{"", "a.png", "//x.example", `/\x.example`, "/\t/x.example", "https://", "data:,a"},
		},
		"metadata": {
			check:    Metadata,
			accepted: []string{"", "{}", `{"a":[1]}`},
			refused:  []string{"[]", "null", "{", `{"a":"` + strings.Repeat("a", MaxMetadataBytes) + `"}`},
		},
		"tag": {
			check:    checkTag,
			accepted: []string{"go", "#go", "shop:4", strings.Repeat("é", MaxTag)},
			refused:  []string{"", "#", "a b", "a\x00", strings.Repeat("a", MaxTag+1)},
		},
	} {
		for _, value := range c.accepted {
			assert.NoError(t, c.check("field", value), "%s %.40q", name, value)
		}
		for _, value := range c.refused {
			assert.True(t, fault.Is(c.check("field", value), fault.Invalid), "%s %.40q", name, value)
		}
	}
}

func TestCleanName(t *testing.T) {
	for name, want := range map[string]string{" Ada ": "Ada", "a\r\nb": "a b", "a\u202e\x00b": "ab", "\u200b\n": ""} {
		assert.Equal(t, want, CleanName(name), "%q", name)
	}
}

func TestBlog(t *testing.T) {
	for name, c := range map[string]struct {
		draft        domain.Draft
		invalidField string
	}{
		"only content":    {domain.Draft{Content: "a"}, ""},
		"only a title":    {domain.Draft{Title: new("a")}, ""},
		"only an image":   {domain.Draft{Media: domain.ImagesAt([]string{"/a"})}, ""},
		"only metadata":   {domain.Draft{Metadata: "{}"}, ""},
		"only blanks":     {domain.Draft{Title: new(" "), Content: "\n"}, "content"},
		"a long title":    {domain.Draft{Title: new(strings.Repeat("a", MaxTitle+1))}, "title"},
		"a bad image":     {domain.Draft{Media: domain.ImagesAt([]string{"a"})}, "imageUrls"},
		"too many images": {domain.Draft{Media: slices.Repeat([]domain.Medium{{URL: "/a"}}, MaxImages+1)}, "imageUrls"},
		"too many tags":   {domain.Draft{Content: "a", Tags: slices.Repeat([]string{"a"}, MaxTags+1)}, "tags"},
	} {
		invalidField := ""
		if refusal, ok := errors.AsType[*fault.Error](Blog(c.draft)); ok {
			invalidField = refusal.Field
		}
		assert.Equal(t, c.invalidField, invalidField, name)
	}
}
