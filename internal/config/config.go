// Package config declares Fanline's settings. Each is a flag and a variable;
// docs/run/settings.md describes them all.
//
// Each group of settings is a struct in a file of its own. The library kong reads the struct tags, and makes the flags
// and the help text from them.
package config

import (
	"cmp"
	"net/url"
	"strings"
)

// Settings are all the settings of a server.
type Settings struct {
	Storage    `embed:"" group:"Storage"`
	Memory     `embed:"" group:"Storage"`
	Media      `embed:"" group:"Storage"`
	Features   `embed:"" group:"Features"`
	Content    `embed:"" group:"Features"`
	Feed       `embed:"" group:"Feeds"`
	Ranking    `embed:"" group:"Ranking" prefix:"rank-" envprefix:"FANLINE_RANK_"`
	Moderation `embed:"" group:"Moderation"`
	Auth       `embed:"" group:"Authentication"`
	Events     `embed:"" group:"Events"`
	HTTP       `embed:"" group:"HTTP"`
	Log        `embed:"" group:"Logs"`
}

// Check returns an error that names the first wrong setting.
func (s Settings) Check() error {
	return cmp.Or(
		s.Memory.check(),
		s.Features.check(),
		s.Content.check(),
		s.checkMedia(),
		s.Feed.check(),
		s.Moderation.check(),
		s.Ranking.check(),
		s.HTTP.check(),
		s.Auth.Check(),
		s.Events.Check(),
	)
}

// trimItems returns the items of a list without the spaces around them, and without the empty ones.
func trimItems(items []string) []string {
	var kept []string
	for _, item := range items {
		trimmed := strings.TrimSpace(item)
		if trimmed != "" {
			kept = append(kept, trimmed)
		}
	}
	return kept
}

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http")
}
