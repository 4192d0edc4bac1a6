package graph

import (
	"context"
	"slices"

	"fanline/graph/model"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/visibility"
)

// loadNodes returns the object for each global id, or nil for one that is missing or hidden from the caller.
// It makes one look-up for each type.
func (r *Resolver) loadNodes(ctx context.Context, ids []string) ([]model.Node, error) {
	found := map[string]model.Node{}
	users, err := r.Accounts.ByIDs(ctx, idsOfType(ids, ident.ParseUser))
	if err != nil {
		return nil, err
	}
	for _, u := range convertUsers(ctx, lists.NonNil(users)) {
		found[u.ID] = u
	}

	blogs, err := r.Blogs.Load(ctx, readerOf(ctx), visibility.Readable, idsOfType(ids, ident.ParseBlog))
	if err != nil {
		return nil, err
	}
	for _, b := range convertBlogs(ctx, lists.NonNil(blogs)) {
		found[b.ID] = b
	}

	groups, err := r.Groups.ByIDs(ctx, idsOfType(ids, ident.ParseGroup))
	if err != nil {
		return nil, err
	}
	for _, g := range convertGroups(ctx, lists.NonNil(groups)) {
		found[g.ID] = g
	}

	ownLists, err := r.Choices.ListsAmong(ctx, viewerOf(ctx), idsOfType(ids, ident.ParseList))
	if err != nil {
		return nil, err
	}
	for _, list := range convertLists(ownLists) {
		found[list.ID] = list
	}

	reports, err := r.Moderation.ReportsByID(ctx, readerOf(ctx), idsOfType(ids, ident.ParseReport))
	if err != nil {
		return nil, err
	}
	for _, report := range convertReports(ctx, lists.NonNil(reports)) {
		found[report.ID] = report
	}

	comments, err := r.Comments.Load(ctx, readerOf(ctx), idsOfType(ids, ident.ParseComment))
	if err != nil {
		return nil, err
	}
	for _, c := range convertComments(ctx, lists.NonNil(comments)) {
		found[c.ID] = c
	}

	notifications, err := r.Mailboxes.Load(ctx, readerOf(ctx), idsOfType(ids, ident.ParseNotification))
	if err != nil {
		return nil, err
	}
	for _, n := range convertNotifications(ctx, lists.NonNil(notifications)) {
		found[n.ID] = n
	}
	return lists.Map(ids, func(id string) model.Node { return found[id] }), nil
}

// idsOfType parses the global ids that are of one type. parse returns 0 for any other, and those are left out.
func idsOfType[ID ~int64](globalIDs []string, parse func(string) ID) []ID {
	return slices.DeleteFunc(lists.Map(globalIDs, parse), func(id ID) bool { return id == 0 })
}
