package graph

import (
	"context"
	"fanline/graph/model"
)

// Settings is the resolver for the settings field.
func (r *queryResolver) Settings(ctx context.Context) (*model.ServerSettings, error) {
	return &model.ServerSettings{
		ID: "settings", HasGroups: r.Groups.Enabled, HasSearch: r.Search.Enabled, HasUploads: r.Media.Enabled,
		Reactions: r.Blogs.Reactions, MaxContentLength: r.Blogs.MaxContent,
	}, nil
}
