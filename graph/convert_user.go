package graph

import (
	"context"

	"fanline/graph/batch"
	"fanline/graph/engine"
	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/account"
)

func idOfUser(u *domain.User) ident.UserID { return u.ID }

// convertUsers leaves out of each user what the caller may not see.
func convertUsers(ctx context.Context, rows []*domain.User) []*model.User {
	viewer := viewerOf(ctx)
	reader := readerOf(ctx)
	now := engine.Now(ctx)
	together := batch.New(rows, idOfUser)
	users := make([]model.User, len(rows))
	for i, u := range rows {
		profile := visibility.Profile(reader, u, now)
		users[i] = model.User{
			ID:             u.ID.Global(),
			Handle:         string(profile.Handle),
			DisplayName:    profile.DisplayName,
			AvatarURL:      avatarURL(ctx, profile.AvatarURL, !u.IsSuspended(now)),
			Bio:            profile.Bio,
			Metadata:       nilIfEmpty(&profile.Metadata),
			IsPrivate:      profile.IsPrivate,
			CreatedAt:      u.CreatedAt,
			IsModerator:    u.IsModerator,
			IsSuspended:    u.IsSuspended(now),
			IsViewer:       viewer != nil && viewer.ID == u.ID,
			FollowerCount:  u.FollowerCount,
			FollowingCount: u.FollowingCount,
			BlogCount:      u.BlogCount,
			Row:            u,
			Batch:          together,
		}
		if users[i].IsSuspended && visibility.ShowsAccountDetails(reader, u) {
			users[i].Suspension = convertSuspension(&u.Suspension)
		}
		if engine.MaySeeExternalID(ctx, u) {
			users[i].ExternalID = u.ExternalID
		}
	}
	return lists.Pointers(users)
}

func convertUser(ctx context.Context, u *domain.User) *model.User {
	return convertOne(ctx, u, convertUsers)
}

func convertSuspension(s *domain.Suspension) *model.Suspension {
	if s.Until == domain.UntilLifted {
		return &model.Suspension{Reason: s.Reason}
	}
	return &model.Suspension{Reason: s.Reason, EndsAt: &s.Until}
}

func userConnection(ctx context.Context, page account.List) *model.UserConnection {
	return newUserConnection(page, convertUsers(ctx, page.Items))
}

// userConnections converts several pages, whose users all form one batch.
func userConnections(ctx context.Context, pages []account.List) []*model.UserConnection {
	usersOf := func(page account.List) []*domain.User { return page.Items }
	return convertChildren(ctx, pages, usersOf, convertUsers, newUserConnection)
}

func newUserConnection(page account.List, nodes []*model.User) *model.UserConnection {
	edges := newEdges(nodes, page.Cursors, func(node *model.User, cursor string) model.UserEdge {
		return model.UserEdge{Node: node, Cursor: cursor}
	})
	return &model.UserConnection{Nodes: nodes, Edges: edges, PageInfo: pageInfo(page.Page), Total: page.Total}
}
