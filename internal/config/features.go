package config

import (
	"fmt"
	"slices"
	"strings"
)

// GroupsFeature lets users and the backend create groups.
const GroupsFeature = "groups"

// AllFeatures are the names that FANLINE_FEATURES accepts. Only GroupsFeature has an effect.
var AllFeatures = []string{GroupsFeature, "uploads", "search"}

// Features holds the features that are off by default, because they let users create things that need moderating.
type Features struct {
	EnabledFeatures []string `name:"features" env:"FANLINE_FEATURES" help:"Features to turn on, such as groups."`
}

// HasFeature reports whether a feature is on.
func (f Features) HasFeature(name string) bool {
	return slices.Contains(trimItems(f.EnabledFeatures), name)
}

func (f Features) check() error {
	for _, name := range trimItems(f.EnabledFeatures) {
		if !slices.Contains(AllFeatures, name) {
			return fmt.Errorf("FANLINE_FEATURES has %q, which is not one of %s", name, strings.Join(AllFeatures, ", "))
		}
	}
	return nil
}
