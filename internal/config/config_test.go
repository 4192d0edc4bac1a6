package config

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, flags string) Settings {
	t.Helper()
	var settings Settings
	_, err := kong.Must(&settings).Parse(strings.Fields(flags))
	require.NoError(t, err)
	return settings
}

func TestCheckNamesTheWrongSetting(t *testing.T) {
	webhookWithKey := func(bytes int) string {
		key := base64.StdEncoding.EncodeToString(make([]byte, bytes))
		return "--webhook-url=https://example.com --webhook-secret=whsec_" + key
	}
	const jwks = "--jwks-url=https://example.com/keys"
	for _, c := range []struct{ flags, wantError string }{
		{"", ""},
		{"--feed-mode=both", "FANLINE_FEED_MODE"},
		{"--celebrity-followers=0", "FANLINE_CELEBRITY_FOLLOWERS"},
		{"--active-window=999ms", "FANLINE_ACTIVE_WINDOW"},
		{"--inbox-size=5000", ""},
		{"--inbox-size=5001", "FANLINE_INBOX_SIZE"},
		{"--inbox-ttl=0s", "FANLINE_INBOX_TTL"},
		{"--cache-max-age=1s", ""},
		{"--cache-max-age=0s", "FANLINE_CACHE_MAX_AGE"},
		{"--cache-max-age=721h", "FANLINE_CACHE_MAX_AGE"},
		{"--workers=0", ""},
		{"--workers=257", "FANLINE_WORKERS"},
		{"--max-follows=0", "FANLINE_MAX_FOLLOWS"},
		{"--reserved-handles=admin,,@help", ""},
		{"--reserved-handles=admin,a.b", "FANLINE_RESERVED_HANDLES"},
		{"--handle-hold=-1s", "FANLINE_HANDLE_HOLD"},
		{"--features=groups,,uploads,search --media-store=file:media", ""},
		{"--features=group", `FANLINE_FEATURES has "group"`},
		{"--rank-likes=0 --rank-repeat=1000", ""},
		{"--rank-likes=-1", "FANLINE_RANK_LIKES"},
		{"--rank-repeat=NaN", "FANLINE_RANK_REPEAT"},
		{"--operation-timeout=0s", "FANLINE_OPERATION_TIMEOUT"},
		{"--client-timeout=0s", "FANLINE_CLIENT_TIMEOUT"},
		{"--heartbeat=0s", "FANLINE_HEARTBEAT"},
		{"--shutdown-delay=-1s", "FANLINE_SHUTDOWN_DELAY"},
		{"--jwt-secret=" + strings.Repeat("s", minSecretBytes), ""},
		{"--jwt-secret=short", "FANLINE_JWT_SECRET"},
		{"--service-token=short", "FANLINE_SERVICE_TOKEN"},
		{"--jwt-audience=app --jwt-audience-claim=sub", "FANLINE_JWT_AUDIENCE_CLAIM cannot be sub"},
		{"--jwt-extra-audiences=other", "need FANLINE_JWT_AUDIENCE"},
		{jwks + " --jwt-issuer=me --jwt-audience=app", ""},
		{jwks + " --jwt-issuer=me", "FANLINE_JWKS_URL needs"},
		{"--jwks-url=example.com/keys", "FANLINE_JWKS_URL must be"},
		{"--event-retention=0s", "FANLINE_EVENT_RETENTION"},
		{"--webhook-events=blog_created", ""},
		{"--webhook-events=BLOG_BURNT", "FANLINE_WEBHOOK_EVENTS"},
		{"--webhook-url=example.com", "FANLINE_WEBHOOK_URL"},
		{webhookWithKey(minWebhookKeyBytes), ""},
		{webhookWithKey(minWebhookKeyBytes - 1), "FANLINE_WEBHOOK_SECRET"},
		{webhookWithKey(minWebhookKeyBytes) + ",whsec_c2hvcnQ=", "FANLINE_WEBHOOK_SECRET"},
		{"--webhook-url=https://example.com --webhook-secret=,", "FANLINE_WEBHOOK_SECRET"},
		{webhookWithKey(minWebhookKeyBytes) + " --webhook-timeout=0s", "FANLINE_WEBHOOK_TIMEOUT"},
	} {
		err := parse(t, c.flags).Check()
		if c.wantError == "" {
			assert.NoError(t, err, c.flags)
		} else {
			assert.ErrorContains(t, err, c.wantError, c.flags)
		}
	}
}

func TestPasswordsAreOnUnlessJWTsAreConfigured(t *testing.T) {
	for flags, want := range map[string]bool{
		"":                                    true,
		"--password-auth=false":               false,
		"--jwt-secret=s":                      false,
		"--jwt-secret=s --password-auth=true": true,
	} {
		assert.Equal(t, want, parse(t, flags).UsesPasswords(), flags)
	}
}

func TestOnlyTheExtraAudiencesAreSplit(t *testing.T) {
	assert.Nil(t, parse(t, "").Audiences())
	assert.Equal(t, []string{"a,b", "c", "d"}, parse(t, "--jwt-audience=a,b --jwt-extra-audiences=c,,d").Audiences())
}

func TestWebhookSecretsAreSplitAtCommasAndSpaces(t *testing.T) {
	for text, want := range map[string][]string{
		"a": {"a"}, "a,b": {"a", "b"}, "a, b,": {"a", "b"}, "a b": {"a", "b"}, "wrap\nped\n": {"wrap\nped"},
	} {
		assert.Equal(t, want, Events{WebhookSecret: text}.WebhookSecrets(), text)
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]Bytes{"0": 0, "256MB": 256_000_000, "2GiB": 2 << 30} {
		assert.Equal(t, want, parse(t, "--cache-memory="+text).CacheMemory, text)
	}
	assert.ErrorContains(t, new(Bytes).UnmarshalText([]byte("plenty")), "FANLINE_CACHE_MEMORY")
}
