package account

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain"
	"fanline/internal/domain/attach"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/valid"
	"fanline/internal/social/account/jwtauth"
)

func serviceReserving(handles ...ident.Handle) *Service {
	return &Service{Deps: Deps{Reserved: handles}}
}

func TestAChangeTouchesOnlyItsFields(t *testing.T) {
	before := domain.Profile{Handle: "ada", DisplayName: "Ada", Bio: new("Hello")}
	after, err := serviceReserving().Changed(before, ProfileChange{Bio: new(""), IsPrivate: new(true)})
	require.NoError(t, err)
	assert.Equal(t, domain.Profile{Handle: "ada", DisplayName: "Ada", IsPrivate: true}, after)
}

func TestRulesOnAProfileChange(t *testing.T) {
	s := serviceReserving("admin", "help")
	avatarAt := func(url string) ProfileChange { return ProfileChange{Avatar: attach.AvatarChange{AvatarURL: &url}} }
	for _, c := range []struct {
		name        string
		change      ProfileChange
		blamedField string // empty if the change is allowed
	}{
		{"a malformed handle", ProfileChange{Handle: new("a b")}, "handle"},
		{"a reserved handle", ProfileChange{Handle: new("Admin")}, "handle"},
		{"a reserved handle from the service", ProfileChange{Handle: new("admin"), ByService: true}, ""},
		{"the user's own reserved handle", ProfileChange{Handle: new("HELP")}, ""},
		{"a blank name", ProfileChange{DisplayName: new(" ")}, "displayName"},
		{"a malformed avatar", avatarAt("picture"), "avatarUrl"},
		{"no avatar", avatarAt(""), ""},
		{"too long a bio", ProfileChange{Bio: new(strings.Repeat("a", valid.MaxBio+1))}, "bio"},
		{"metadata that is no object", ProfileChange{Metadata: new("[]")}, "metadata"},
	} {
		_, err := s.Changed(domain.Profile{Handle: "help"}, c.change)
		if c.blamedField == "" {
			assert.NoError(t, err, c.name)
			continue
		}
		refusal, ok := errors.AsType[*fault.Error](err)
		require.True(t, ok, c.name)
		assert.Equal(t, c.blamedField, refusal.Field, c.name)
	}
}

func TestHandleFromClaims(t *testing.T) {
	s := serviceReserving("admin")
	for username, want := range map[string]ident.Handle{
		"ada":             "ada",
		" ada.king-noel ": "ada_king_noel",
		"":                "fallback",
		"ada@example.com": "fallback",
		"Admin":           "fallback",
	} {
		assert.Equal(t, want, s.handleFromClaims(jwtauth.Profile{Username: username}, "fallback"), username)
	}
}
