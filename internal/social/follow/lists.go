package follow

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/account"
	"fanline/internal/storage/redis/followset"
	"fanline/internal/storage/store"
)

// followList is one of the two lists of follows that every user has.
type followList struct {
	cursor paging.Kind
	links  store.List
	count  func(*domain.User) int
}

var (
	followersList = followList{
		cursor: "followers",
		links:  store.FollowersList,
		count:  func(u *domain.User) int { return u.FollowerCount },
	}
	followingList = followList{
		cursor: "following",
		links:  store.FollowingList,
		count:  func(u *domain.User) int { return u.FollowingCount },
	}
)

// Followers returns the requested page of each user's followers, most recent first.
// The viewer may be nil. A list that they may not read is empty.
func (s *Service) Followers(
	ctx context.Context, viewer *domain.User, users []*domain.User, req paging.Request,
) ([]account.List, error) {
	return s.followPages(ctx, followersList, viewer, users, req)
}

// Following is Followers for the users whom each user follows.
func (s *Service) Following(
	ctx context.Context, viewer *domain.User, users []*domain.User, req paging.Request,
) ([]account.List, error) {
	return s.followPages(ctx, followingList, viewer, users, req)
}

func (s *Service) followPages(
	ctx context.Context, list followList, viewer *domain.User, users []*domain.User, req paging.Request,
) ([]account.List, error) {
	mayList, err := s.mayListFollows(ctx, viewer, users...)
	if err != nil {
		return nil, err
	}
	owners := make([]account.Owner, len(users))
	for i, u := range users {
		if mayList[i] {
			owners[i] = account.Owner{ID: int64(u.ID), Total: account.Counted(list.count(u))}
		} else {
			// No user has the id zero, so this list comes back empty.
			owners[i] = account.Owner{ID: 0, Total: account.Counted(0)}
		}
	}
	return s.Accounts.Linked(ctx, list.cursor, list.links, req, owners...)
}

// mayListFollows reports for each user whether the viewer, who may be nil, may list their followers and followees.
func (s *Service) mayListFollows(ctx context.Context, viewer *domain.User, users ...*domain.User) ([]bool, error) {
	var wanted domain.Relations
	targets := make([]domain.Target, len(users))
	for i, u := range users {
		wanted |= visibility.FollowsNeed(u)
		targets[i] = domain.Target{User: u.ID}
	}
	relations := make([]domain.Relations, len(users))
	if viewer != nil && wanted != 0 {
		var err error
		relations, err = s.Cached.Relations(ctx, viewer.ID, wanted, targets)
		if err != nil {
			return nil, err
		}
	}
	mayList := make([]bool, len(users))
	for i, u := range users {
		facts := visibility.Facts{Viewer: viewer, Author: u, Relations: relations[i], Now: s.Now()}
		mayList[i] = visibility.ShowsFollows(facts)
	}
	return mayList, nil
}

// Requesters lists the users who have asked to follow the viewer, most recent first.
func (s *Service) Requesters(ctx context.Context, viewer *domain.User, req paging.Request) (account.List, error) {
	owner := account.Owner{ID: int64(viewer.ID), Total: account.Counted(viewer.RequesterCount)}
	return account.Only(s.Accounts.Linked(ctx, "requests", store.RequestersList, req, owner))
}

// Muted lists the users whom the viewer mutes, most recent first.
func (s *Service) Muted(ctx context.Context, viewer ident.UserID, req paging.Request) (account.List, error) {
	owner := s.ownerCountedOnDemand(viewer, domain.Mutes)
	return account.Only(s.Accounts.Linked(ctx, "muted", store.MutedList, req, owner))
}

// RepostMuted lists the users whose reposts the viewer mutes, most recent first.
func (s *Service) RepostMuted(ctx context.Context, viewer ident.UserID, req paging.Request) (account.List, error) {
	owner := s.ownerCountedOnDemand(viewer, domain.MutesReposts)
	return account.Only(s.Accounts.Linked(ctx, "repostMuted", store.RepostMutedList, req, owner))
}

// Blocked lists the users whom the viewer blocks, most recent first.
func (s *Service) Blocked(ctx context.Context, viewer ident.UserID, req paging.Request) (account.List, error) {
	owner := s.ownerCountedOnDemand(viewer, domain.Blocks)
	return account.Only(s.Accounts.Linked(ctx, "blocked", store.BlockedList, req, owner))
}

// ownerCountedOnDemand returns a user as the owner of a list that has no stored count, so that its total takes a query.
func (s *Service) ownerCountedOnDemand(user ident.UserID, relation domain.Relations) account.Owner {
	count := func(ctx context.Context) (int, error) { return s.Store.CountRelated(ctx, user, relation) }
	return account.Owner{ID: int64(user), Total: account.CountedOnce(count)}
}

// Mutuals lists the users who follow a user and are followed back.
func (s *Service) Mutuals(ctx context.Context, viewer, u *domain.User, req paging.Request) (account.List, error) {
	list := overlap{cursor: "mutual", owner: u, ownerSet: followset.Followers(u), followedBy: u}
	return s.overlapPage(ctx, viewer, list, req)
}

// Common lists the users whom both the viewer and a user follow.
func (s *Service) Common(ctx context.Context, viewer, u *domain.User, req paging.Request) (account.List, error) {
	list := overlap{cursor: "common", owner: u, ownerSet: followset.Followees(u), followedBy: viewer}
	return s.overlapPage(ctx, viewer, list, req)
}

// Known lists those of a user's followers whom the viewer follows.
func (s *Service) Known(ctx context.Context, viewer, u *domain.User, req paging.Request) (account.List, error) {
	list := overlap{cursor: "known", owner: u, ownerSet: followset.Followers(u), followedBy: viewer}
	return s.overlapPage(ctx, viewer, list, req)
}

// overlap is a list of the users who are in ownerSet and whom followedBy follows. It is ordered by id.
type overlap struct {
	cursor     paging.Kind
	owner      *domain.User
	ownerSet   followset.Set // the owner's followers or followees
	followedBy *domain.User  // nil for a visitor, who follows nobody
}

// overlapPage returns a page of an overlap. It is empty if the viewer may not list the owner's set.
func (s *Service) overlapPage(
	ctx context.Context, viewer *domain.User, list overlap, req paging.Request,
) (account.List, error) {
	const cursorKeys = 1 // the user's id
	size, after, err := req.Parse(list.cursor, cursorKeys)
	if err != nil {
		return account.List{}, err
	}
	empty := account.List{Total: account.Counted(0)}
	if list.followedBy == nil {
		return empty, nil
	}
	mayList, err := s.mayListFollows(ctx, viewer, list.owner)
	if err != nil {
		return account.List{}, err
	}
	if !mayList[0] {
		return empty, nil
	}

	ids, err := s.Sets.Overlap(ctx, followset.Followees(list.followedBy), list.ownerSet)
	if err != nil {
		return account.List{}, err
	}
	total := len(ids)
	if after != nil {
		lastSeen := ident.UserID(after[0])
		ids = slices.DeleteFunc(ids, func(id ident.UserID) bool { return id <= lastSeen })
	}
	slices.Sort(ids)
	cursorOf := func(id ident.UserID) string { return list.cursor.Cursor(int64(id)) }
	page, err := s.Accounts.PageOf(ctx, ids, req, size, cursorOf)
	if err != nil {
		return account.List{}, err
	}
	return account.List{Page: page, Total: account.Counted(total)}, nil
}
