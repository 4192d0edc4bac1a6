package model

import (
	"slices"
	"sync"

	"fanline/internal/ident"
)

// Relation is a way in which the viewer can stand to another user.
type Relation int

// The relations.
const (
	Followed Relation = iota // the viewer follows them
	Fan                      // they follow the viewer
	Muted
	Blocked
	relations
)

// Peers are users who were loaded together, such as the authors on one page. The
// first to be asked about a relation loads it for them all, so a page costs one
// lookup with no waiting for a batch to fill. Peers live as long as one response.
type Peers struct {
	IDs     []ident.UserID
	lookups [relations]struct {
		once    sync.Once
		members []ident.UserID
		err     error
	}
}

// Has reports whether one of the peers stands in a relation. load returns all who do.
func (p *Peers) Has(r Relation, id ident.UserID, load func([]ident.UserID) ([]ident.UserID, error)) (bool, error) {
	lookup := &p.lookups[r]
	lookup.once.Do(func() { lookup.members, lookup.err = load(p.IDs) })
	return slices.Contains(lookup.members, id), lookup.err
}
