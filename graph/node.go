package graph

import (
	"context"
	"slices"

	"fanline/graph/model"
	"fanline/internal/blog"
	"fanline/internal/database"
	"fanline/internal/ident"
)

// loadNodes returns an object or nil for each id, with one lookup for each type.
func (r *Resolver) loadNodes(ctx context.Context, ids []string) ([]model.Node, error) {
	found := map[string]model.Node{}
	users, err := r.Accounts.ByIDs(ctx, parseAll(ids, ident.ParseUser))
	if err != nil {
		return nil, err
	}
	for _, u := range shapeUsers(ctx, users) {
		found[u.ID] = u
	}
	views, err := r.Blogs.Load(ctx, viewerOf(ctx), blog.Readable, parseAll(ids, ident.ParseBlog))
	if err != nil {
		return nil, err
	}
	for _, b := range shapeBlogs(ctx, views) {
		found[b.ID] = b
	}
	complaints, err := r.Blogs.ReportsByID(ctx, viewerOf(ctx), parseAll(ids, ident.ParseReport))
	for _, report := range shapeReports(ctx, complaints) {
		found[report.ID] = report
	}
	return database.Pluck(ids, func(id string) model.Node { return found[id] }), err
}

// parseAll returns the ids that are of one type.
func parseAll[ID ~int64](ids []string, parse func(string) ID) []ID {
	return slices.DeleteFunc(database.Pluck(ids, parse), func(id ID) bool { return id == 0 })
}
