package graph

import (
	"context"

	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/paging"
	"fanline/internal/social/blog"
	"fanline/internal/social/comment"
	"fanline/internal/social/moderation"
)

func convertReports(ctx context.Context, rows []*moderation.Report) []*model.Report {
	var (
		blogViews    []*blog.View
		commentViews []*comment.View
		groupRows    []*domain.Group
		userRows     []*domain.User
	)
	for _, r := range rows {
		blogViews = append(blogViews, r.Blog)
		commentViews = append(commentViews, r.Comment)
		groupRows = append(groupRows, r.Group)
		userRows = append(userRows, r.Reporter, r.User, r.ResolvedBy)
	}
	blogs := convertToMap(ctx, blogViews, convertBlogs)
	comments := convertToMap(ctx, commentViews, convertComments)
	groups := convertToMap(ctx, groupRows, convertGroups)
	users := convertToMap(ctx, userRows, convertUsers)

	reports := make([]*model.Report, len(rows))
	for i, r := range rows {
		reports[i] = &model.Report{
			ID:        r.ID.Global(),
			Kind:      model.ReportKind(r.Kind),
			Reason:    r.Reason,
			CreatedAt: r.CreatedAt,
			Evidence:  convertEvidence(ctx, &r.Evidence),
			Blog:      blogs[r.Blog],
			Comment:   comments[r.Comment],
			Group:     groups[r.Group],
			Reporter:  users[r.Reporter],
			User:      users[r.User],
			SettledBy: users[r.ResolvedBy],
		}
		if r.ResolvedAt != 0 {
			reports[i].Outcome = new(model.ReportOutcome(r.Outcome))
			reports[i].SettledAt = &r.ResolvedAt
		}
	}
	return reports
}

func convertEvidence(ctx context.Context, e *domain.Evidence) *model.ReportEvidence {
	media := convertMedia(ctx, e.Media, false, false)
	return &model.ReportEvidence{
		Handle:      string(e.Handle),
		Title:       e.Title,
		Content:     e.Content,
		Media:       media,
		ImageUrls:   imageURLs(media),
		Metadata:    nilIfEmpty(&e.Metadata),
		PollOptions: e.Poll.Texts(),
	}
}

func reportConnection(ctx context.Context, page paging.Page[*moderation.Report]) *model.ReportConnection {
	nodes := convertReports(ctx, page.Items)
	edges := newEdges(nodes, page.Cursors, func(node *model.Report, cursor string) model.ReportEdge {
		return model.ReportEdge{Node: node, Cursor: cursor}
	})
	return &model.ReportConnection{Nodes: nodes, Edges: edges, PageInfo: pageInfo(page)}
}
