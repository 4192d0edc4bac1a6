package feed

import (
	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/visibility"
	"fanline/internal/storage/outbox"
)

// Filter changes what a feed holds. The zero value gives the plain feed.
type Filter struct {
	IncludeReposts bool
	// IncludeGroups adds the blogs of the groups of which the viewer is a member.
	IncludeGroups bool
	// MutualsOnly narrows the followees to those who follow the viewer back.
	MutualsOnly bool
	// Group, if set, makes that group the only source.
	Group *ident.GroupID
}

// Check refuses choices that do not go together.
func (f Filter) Check() error {
	if f.Group != nil && (f.IncludeReposts || f.IncludeGroups || f.MutualsOnly) {
		return fault.New(fault.BadUserInput,
			"filter.groupId cannot be combined with includeReposts, includeGroups or mutualsOnly")
	}
	return nil
}

// newReader returns a reader of the sources that the filter chooses.
// It leaves out a source that the viewer's row shows to be empty, which then costs nothing.
func (s *Service) newReader(viewer *domain.User, filter Filter) *reader {
	r := &reader{Service: s, viewer: viewer, followees: followees{
		Service: s, viewer: viewer, mutualsOnly: filter.MutualsOnly,
		outboxes: outbox.List{Cached: s.Cached, Reader: viewer.ID, WithReposts: filter.IncludeReposts},
	}}
	if filter.Group != nil {
		r.add(&groupSource{Service: s, viewer: viewer, only: filter.Group}, visibility.InGroup)
		return r
	}
	r.add(r.followeeBlogs(), visibility.InFeed)
	if filter.IncludeReposts {
		r.add(r.followeeReposts(), visibility.InFeed)
	}
	if viewer.UnlistedCount > 0 {
		r.add(unlistedSource{Service: s, viewer: viewer}, visibility.InFeed)
	}
	if filter.IncludeGroups && viewer.MembershipCount > 0 {
		r.add(&groupSource{Service: s, viewer: viewer}, visibility.InJoinedGroup)
	}
	return r
}

// add adds a source, with the scope that its blogs must pass.
func (r *reader) add(s source, scope visibility.Scope) {
	r.sources = append(r.sources, s)
	r.scope |= scope
}
