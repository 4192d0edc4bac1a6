package blog

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/visibility"
	"fanline/internal/storage/store"
)

// This file has the rules for putting a blog into groups, and reads which blogs are in which groups.

// groupIDsField is the input field in which an author names a blog's groups.
const groupIDsField = "groupIds"

// CheckGroupCount refuses more groups than a blog can be in.
func CheckGroupCount(field string, count int) error {
	if count > domain.MaxBlogGroups {
		return fault.On(field, fault.Invalid, "a blog can be in at most %d groups, not %d", domain.MaxBlogGroups, count)
	}
	return nil
}

// checkAuthorsGroups returns an error unless a locked author may have a blog in some locked groups.
// stored is the blog as it is now, or nil for a new one.
func checkAuthorsGroups(
	ctx context.Context, tx *store.Tx, author ident.UserID, stored *domain.Blog, groups []ident.GroupID,
) error {
	if slices.ContainsFunc(groups, func(id ident.GroupID) bool { return tx.Group(id) == nil }) {
		return fault.On(groupIDsField, fault.NotFound, "there is no such group")
	}
	gained := groups
	if stored != nil {
		gained = lists.Without(groups, stored.Groups)
		removed, err := tx.GroupsThatRemoved(ctx, stored.ID, gained)
		if err != nil {
			return err
		}
		if len(removed) > 0 {
			return fault.On(groupIDsField, fault.NotAllowed, "an admin has taken this blog out of the group")
		}
	}
	roles, err := tx.Roles(ctx, author, gained)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(roles, func(role domain.GroupRole) bool { return !role.IsMember() }) {
		return fault.On(groupIDsField, fault.NotAllowed, "only a group's members can put a blog into it")
	}
	return nil
}

// NewSharing returns the sharing of a new blog, whose groups exist and are locked.
func NewSharing(tx *store.Tx, chosen domain.SharingChange) domain.Sharing {
	isPrivate := func(id ident.GroupID) bool { return tx.Group(id).IsPrivate }
	return domain.NewSharing(chosen, slices.ContainsFunc(chosen.Groups, isPrivate))
}

// checkConfinement refuses a change that would let more people read a confined blog.
func checkConfinement(before, after domain.Sharing, groupsField string) error {
	const reason = "the blog was written for NOBODY in a private group"
	switch {
	case !before.Confined:
		return nil
	case after.Audience != before.Audience:
		return fault.On("audience", fault.Invalid, "%s, so it cannot get a wider audience", reason)
	case len(lists.Without(after.Groups, before.Groups)) > 0:
		return fault.On(groupsField, fault.Invalid, "%s, so it cannot be put into another", reason)
	default:
		return nil
	}
}

// GroupIDs returns, for each blog, those of its groups that the viewer may know it to be in. The viewer may be nil.
func (s *Service) GroupIDs(ctx context.Context, viewer *domain.User, blogs []*View) ([][]ident.GroupID, error) {
	all := slices.Concat(lists.Map(blogs, func(v *View) []ident.GroupID { return v.Groups })...)
	standings, err := store.Standings(ctx, s.Cached, viewer.IDOrZero(), all)
	if err != nil {
		return nil, err
	}
	shown := make([][]ident.GroupID, len(blogs))
	for i, view := range blogs {
		for _, group := range standings.In(view.Groups) {
			if visibility.ShowsGroupOfBlog(viewer, view.BlogHead, group) {
				shown[i] = append(shown[i], group.ID)
			}
		}
	}
	return shown, nil
}

// InGroups returns the requested page of each group's blogs, newest first. The viewer may be nil.
// The page is empty if they may not read the group's blogs.
func (s *Service) InGroups(
	ctx context.Context, viewer *domain.User, groups []ident.GroupID, req paging.Request,
) ([]Page, error) {
	standings, err := store.Standings(ctx, s.Cached, viewer.IDOrZero(), groups)
	if err != nil {
		return nil, err
	}
	var managed, others []int64
	for _, group := range standings.In(groups) {
		if visibility.ManagesGroup(viewer, group.Role) {
			managed = append(managed, int64(group.ID))
		} else if visibility.ShowsGroupContent(viewer, group) {
			others = append(others, int64(group.ID))
		}
	}

	pageOf := map[int64]Page{}
	read := func(scope visibility.Scope, ids []int64) error {
		pages, err := s.source(ctx, viewer, scope, groupBlogsCursor, s.findInGroups(ctx)).Pages(req, ids...)
		for i, page := range pages {
			pageOf[ids[i]] = page
		}
		return err
	}
	if err := read(visibility.InManagedGroup, managed); err != nil {
		return nil, err
	}
	if err := read(visibility.InGroup, others); err != nil {
		return nil, err
	}
	return lists.Map(groups, func(id ident.GroupID) Page { return pageOf[int64(id)] }), nil
}

func (s *Service) findInGroups(ctx context.Context) paging.FindFunc {
	return func(queries []paging.Query, n int) ([][]paging.Candidate, error) {
		found, err := s.Cached.Newest(ctx, lists.Map(queries, func(q paging.Query) store.OutboxQuery {
			outbox := domain.OutboxID{Kind: domain.GroupOutbox, Owner: q.Owner}
			return store.OutboxQuery{OutboxID: outbox, Below: entryOfCursor(q.After)}
		}), n)
		if err != nil {
			return nil, err
		}
		return lists.Map(found, func(entries []domain.Entry) []paging.Candidate {
			return lists.Map(entries, candidateOfEntry)
		}), nil
	}
}
