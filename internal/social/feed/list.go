package feed

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/reason"
	"fanline/internal/domain/visibility"
)

// listMembers are the authors of a list's feed. There are none if the list is not the viewer's.
type listMembers struct {
	*Service
	viewer      *domain.User
	id          ident.ListID
	withReposts bool

	loaded []domain.Outbox // nil until the outboxes are loaded
}

func (*listMembers) scope() visibility.Scope { return visibility.Recommendable }

func (l *listMembers) members(ctx context.Context) ([]ident.UserID, error) {
	own, err := l.Cached.Lists(ctx, l.viewer.ID)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(own, func(list domain.UserList) bool { return list.ID == l.id })
	if i < 0 {
		return nil, nil
	}
	members, err := l.Cached.ListMembers(ctx, own[i:i+1])
	if err != nil {
		return nil, err
	}
	return lists.Map(members[0], func(c paging.Candidate) ident.UserID { return ident.UserID(c.ID) }), nil
}

func (l *listMembers) reasons(ctx context.Context, users []ident.UserID) ([]reason.Set, error) {
	members, err := l.members(ctx)
	if err != nil {
		return nil, err
	}
	isOnList := func(user ident.UserID) reason.Set { return reason.OnList.If(slices.Contains(members, user)) }
	return lists.Map(users, isOnList), nil
}

// outboxes leaves out the members of whom the viewer could get nothing, so that no read passes over all their blogs.
func (l *listMembers) outboxes(ctx context.Context) ([]domain.Outbox, error) {
	if l.loaded != nil {
		return l.loaded, nil
	}
	members, err := l.members(ctx)
	if err != nil {
		return nil, err
	}
	users, err := l.Cached.Users(ctx, members)
	if err != nil {
		return nil, err
	}
	users = lists.NonNil(users)
	allowed, err := l.Blogs.AllowsBlogsOf(ctx, l.viewer, l.scope(), users)
	if err != nil {
		return nil, err
	}
	l.loaded = make([]domain.Outbox, 0, len(users))
	for i, user := range users {
		if allowed[i] {
			l.loaded = domain.AppendOutboxes(l.loaded, user, l.withReposts)
		}
	}
	return l.loaded, nil
}
