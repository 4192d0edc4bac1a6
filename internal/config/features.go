package config

import (
	"fmt"
	"slices"
	"strings"
)

// The features that FANLINE_FEATURES can turn on.
const (
	// GroupsFeature lets users and the backend create groups.
	GroupsFeature = "groups"
	// UploadsFeature lets users upload pictures.
	UploadsFeature = "uploads"
	// SearchFeature lets users search blogs, and has the node index them.
	SearchFeature = "search"
)

// AllFeatures are the names that FANLINE_FEATURES accepts.
var AllFeatures = []string{GroupsFeature, UploadsFeature, SearchFeature}

// Features holds the features that are off by default, since they let users fill a disk or need moderating.
//
//nolint:lll // A struct tag cannot be split across lines.
type Features struct {
	EnabledFeatures []string `name:"features" env:"FANLINE_FEATURES" help:"Features to turn on, among groups, uploads and search."`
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
