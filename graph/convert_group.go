package graph

import (
	"context"

	"fanline/graph/batch"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/social/group"
)

func idOfGroup(g *domain.Group) ident.GroupID { return g.ID }

func convertGroups(ctx context.Context, rows []*domain.Group) []*model.Group {
	together := batch.New(rows, idOfGroup)
	return lists.Pointers(lists.Map(rows, func(g *domain.Group) model.Group {
		return model.Group{
			ID:          g.ID.Global(),
			ExternalID:  nilIfEmpty(&g.ExternalID),
			Name:        g.Name,
			Description: g.Description,
			AvatarURL:   avatarURL(ctx, g.AvatarURL, true),
			Metadata:    nilIfEmpty(&g.Metadata),
			IsPrivate:   g.IsPrivate,
			CreatedAt:   g.CreatedAt,
			MemberCount: g.MemberCount,
			Row:         g,
			Batch:       together,
		}
	}))
}

func groupConnection(ctx context.Context, page group.Page) *model.GroupConnection {
	nodes := convertGroups(ctx, page.Items)
	edges := newEdges(nodes, page.Cursors, func(node *model.Group, cursor string) model.GroupEdge {
		return model.GroupEdge{Node: node, Cursor: cursor}
	})
	return &model.GroupConnection{Nodes: nodes, Edges: edges, PageInfo: pageInfo(page)}
}
