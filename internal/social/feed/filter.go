package feed

import (
	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/tags"
	"fanline/internal/storage/outbox"
)

// Filter changes what a feed holds. The zero value gives the plain feed.
type Filter struct {
	// These three add the authors' reposts, the blogs of the viewer's groups, and those of the tags that they follow.
	IncludeReposts, IncludeGroups, IncludeTags bool
	// MutualsOnly narrows the followees to those who follow the viewer back.
	MutualsOnly bool
	// ExcludeOwn leaves out the viewer's own blogs and reposts, from any source.
	ExcludeOwn bool
	// List, if set, puts that list's members in place of the followees.
	List *ident.ListID
	// Group, if set, makes that group the only source.
	Group *ident.GroupID
	// Tag, if set, keeps only those of the authors' blogs that are in the tag's list.
	Tag *string
}

// Check refuses choices that do not go together.
func (f Filter) Check() error {
	var conflict string
	switch {
	case f.Group != nil && f != Filter{Group: f.Group, ExcludeOwn: f.ExcludeOwn}:
		conflict = "groupId can be combined only with excludeOwn"
	case f.Tag != nil && (f.IncludeReposts || f.IncludeGroups || f.IncludeTags):
		conflict = "tag cannot be combined with includeReposts, includeGroups or includeTags"
	case f.List != nil && (f.IncludeGroups || f.IncludeTags || f.MutualsOnly):
		conflict = "listId cannot be combined with includeGroups, includeTags or mutualsOnly"
	default:
		return nil
	}
	return fault.New(fault.BadUserInput, "filter.%s", conflict)
}

// newReader returns a reader of the sources that the filter chooses.
// It leaves out a source that the viewer's row shows to be empty, which then costs nothing.
func (s *Service) newReader(viewer *domain.User, filter Filter) *reader {
	r := &reader{Service: s, viewer: viewer, filter: filter}
	if filter.Group != nil {
		r.add(&groupSource{Service: s, viewer: viewer, only: filter.Group})
		return r
	}
	r.addAuthors()
	if filter.IncludeGroups && viewer.MembershipCount > 0 {
		r.add(&groupSource{Service: s, viewer: viewer})
	}
	if filter.IncludeTags && viewer.FollowedTagCount > 0 {
		r.add(tagSource{Service: s, viewer: viewer, inLists: map[ident.BlogID]bool{}})
	}
	return r
}

// addAuthors chooses the feed's authors, and adds the sources of what they have written.
func (r *reader) addAuthors() {
	filter, viewer := r.filter, r.viewer
	if filter.List != nil {
		r.authors = &listMembers{
			Service: r.Service, viewer: viewer, id: *filter.List, withReposts: filter.IncludeReposts,
		}
	} else {
		r.authors = &followees{
			Service: r.Service, viewer: viewer, mutualsOnly: filter.MutualsOnly,
			list: outbox.List{Cached: r.Cached, Reader: viewer.ID, WithReposts: filter.IncludeReposts},
		}
	}
	if filter.Tag != nil {
		tag, _ := tags.Parse(*filter.Tag) // A text that is no tag gives the empty one, which no blog has.
		r.add(authorSource{reader: r, kind: domain.AuthorTagOutbox, tag: tags.Hash(tag)})
		return
	}
	r.add(r.sourceOf(domain.BlogOutbox))
	if filter.IncludeReposts {
		r.add(r.sourceOf(domain.RepostOutbox))
	}
	if viewer.UnlistedCount > 0 && !filter.ExcludeOwn {
		r.add(unlistedSource{authorSource{reader: r, kind: domain.UnlistedOutbox}})
	}
}

// sourceOf returns the source of the authors' blogs or of their reposts.
func (r *reader) sourceOf(kind domain.OutboxKind) source {
	pulled := authorSource{reader: r, kind: kind}
	if followees, haveInboxes := r.authors.(*followees); haveInboxes {
		return inboxSource{authorSource: pulled, followees: followees}
	}
	return pulled
}

func (r *reader) add(s source) {
	r.sources = append(r.sources, s)
	r.scope |= s.scope()
}

// checksSources reports whether a candidate that passes the scope may yet be one that no source brings.
// That is so if the filter leaves out some of what an inbox holds, or if the scope allows the blogs of strangers,
// since an inbox can hold those of a user who has just been unfollowed.
func (r *reader) checksSources() bool {
	return r.filter.ExcludeOwn ||
		r.filter.IncludeReposts && r.viewer.RepostMuteCount > 0 ||
		r.filter.IncludeTags && r.viewer.FollowedTagCount > 0
}
