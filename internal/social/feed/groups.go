package feed

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/reason"
	"fanline/internal/domain/visibility"
	"fanline/internal/storage/store"
)

// groupSource is the blogs of the viewer's groups, or of one group. They are
// pulled on every read and never pushed, so a post costs the same in a group of any size.
type groupSource struct {
	*Service
	withoutInbox
	viewer *domain.User
	// only, if set, is the one group to read. The viewer need not be a member of it.
	only *ident.GroupID

	ids    []ident.GroupID
	loaded bool
}

func (s *groupSource) scope() visibility.Scope {
	if s.only != nil {
		return visibility.InGroup
	}
	return visibility.InJoinedGroup
}

// groups returns the groups that the source reads.
func (s *groupSource) groups(ctx context.Context) ([]ident.GroupID, error) {
	if s.loaded {
		return s.ids, nil
	}
	load := s.joinedGroups
	if s.only != nil {
		load = s.chosenGroup
	}
	ids, err := load(ctx)
	if err != nil {
		return nil, err
	}
	s.ids, s.loaded = ids, true
	return ids, nil
}

func (s *groupSource) joinedGroups(ctx context.Context) ([]ident.GroupID, error) {
	memberships, err := s.Cached.Memberships(ctx, s.viewer.ID)
	if err != nil {
		return nil, err
	}
	ids := make([]ident.GroupID, 0, len(memberships.Chosen))
	for _, m := range memberships.Chosen {
		if m.Role.IsMember() {
			ids = append(ids, m.Group)
		}
	}
	heads, err := s.Cached.GroupHeads(ctx, ids)
	if err != nil {
		return nil, err
	}
	return lists.Where(ids, lists.Map(heads, (*domain.GroupHead).Exists)), nil
}

func (s *groupSource) chosenGroup(ctx context.Context) ([]ident.GroupID, error) {
	ids := []ident.GroupID{*s.only}
	standings, err := store.Standings(ctx, s.Cached, s.viewer.ID, ids)
	if err != nil {
		return nil, err
	}
	if standing, exists := standings[*s.only]; !exists || !visibility.ShowsGroupContent(s.viewer, standing) {
		return nil, nil
	}
	return ids, nil
}

func (s *groupSource) pull(ctx context.Context, span domain.Span, n int) ([]domain.Entry, error) {
	groups, err := s.groups(ctx)
	if err != nil {
		return nil, err
	}
	return s.Cached.Merge(ctx, lists.Map(groups, domain.OutboxOfGroup), span, n)
}

func (s *groupSource) reasons(ctx context.Context, blogs []domain.BlogHead) ([]reason.Set, error) {
	groups, err := s.groups(ctx)
	if err != nil {
		return nil, err
	}
	isRead := func(id ident.GroupID) bool { return slices.Contains(groups, id) }
	return lists.Map(blogs, func(b domain.BlogHead) reason.Set {
		return reason.InGroup.If(slices.ContainsFunc(b.Groups, isRead))
	}), nil
}
