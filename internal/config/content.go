package config

import (
	"fmt"

	"fanline/internal/domain"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/valid"
)

const maxReactions, maxReactionLength = 20, 32

// Content holds the settings for what users write.
//
//nolint:lll // A struct tag cannot be split across lines.
type Content struct {
	Reactions  []string `env:"FANLINE_REACTIONS" default:"love,laugh,wow,sad,angry" help:"The names that a like can have, besides like."`
	MaxContent int      `env:"FANLINE_MAX_CONTENT" default:"10000" help:"The most characters in a new blog, up to 10000."`
}

// ReactionNames returns all the reactions that can be given, starting with the plain like.
func (c Content) ReactionNames() []string {
	return lists.Distinct(append([]string{domain.PlainLike}, trimItems(c.Reactions)...))
}

func (c Content) check() error {
	named := c.ReactionNames()[1:]
	if len(named) > maxReactions {
		return fmt.Errorf("FANLINE_REACTIONS has %d names; the limit is %d", len(named), maxReactions)
	}
	for _, name := range named {
		if !valid.IsTag(name) || valid.Text("name", name, maxReactionLength) != nil {
			return fmt.Errorf("FANLINE_REACTIONS has %q, but a name is up to %d characters without white space",
				name, maxReactionLength)
		}
	}
	if c.MaxContent < 1 || c.MaxContent > valid.MaxContent {
		return fmt.Errorf("FANLINE_MAX_CONTENT must be from 1 to %d", valid.MaxContent)
	}
	return nil
}
