package live

import (
	"context"
	"math"

	"github.com/cenkalti/backoff/v5"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/changelog"
	"fanline/internal/storage/store"
)

// This file keeps the hub's indexes of links in step with SQL.

// usersPerReload is how many subscribers' links one statement loads again.
const usersPerReload = 100

// indexes has an index for each way in which a subscriber can be linked to a new blog.
type indexes struct{ follows, memberships, followedTags, listed *linkIndex }

func newIndexes(s *store.Store) indexes {
	ofTable := func(topics Topics, change store.Kind, relation domain.Relations) *linkIndex {
		load := func(ctx context.Context, users []ident.UserID) (map[ident.UserID][]int64, error) {
			return s.RelatedToEach(ctx, users, relation, math.MaxInt32)
		}
		return newLinkIndex(linkKind{topics: topics, change: change, relation: relation, load: load})
	}
	return indexes{
		follows:     ofTable(Blogs|Reposts, store.Follows, domain.Follows),
		memberships: ofTable(GroupBlogs, store.Memberships, domain.HasRole),
		followedTags: newLinkIndex(linkKind{
			topics: TagBlogs, change: store.FollowedTagKeys, load: s.FollowedTagKeys,
		}),
		listed: newLinkIndex(linkKind{
			topics: ListBlogs | ListReposts, change: store.ListedUsers, load: s.ListedByEach,
		}),
	}
}

func (x indexes) all() []*linkIndex {
	return []*linkIndex{x.follows, x.memberships, x.followedTags, x.listed}
}

// loadLinks loads the links of a user whom an index has just begun to track.
func (h *Hub) loadLinks(ctx context.Context, index *linkIndex, user ident.UserID) error {
	ctx, cancel := context.WithTimeout(ctx, h.timeout)
	defer cancel()
	targets, err := index.load(ctx, []ident.UserID{user})
	if err != nil {
		return err
	}
	index.add(user, targets[user])
	return nil
}

// removeEndedLinks checks the links that have changed, and takes those that have ended out of the index.
func (h *Hub) removeEndedLinks(ctx context.Context, index *linkIndex) {
	links := index.takeChanged()
	if len(links) == 0 || index.relation == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, h.timeout)
	defer cancel()
	relations, err := h.store.RelationsBetween(ctx, index.relation, links)
	if err != nil {
		return // At worst a subscriber is passed blogs that are then judged not to be for them.
	}
	for i, link := range links {
		if !relations[i].Any(index.relation) {
			index.removeEnded(link)
		}
	}
}

// reloadIncompleteLinks loads the subscribers' links again after a write that did not name its changes, such as
// an import's. If the database does not answer in time, it ends the subscriptions of those whom it has not reached.
func (h *Hub) reloadIncompleteLinks(ctx context.Context, index *linkIndex) {
	users := index.takeIncomplete()
	for len(users) > 0 {
		chunk := lists.FirstN(users, usersPerReload)
		if err := h.reloadLinks(ctx, index, chunk); err != nil {
			h.end(users, index.topics, errMissed)
			return
		}
		users = users[len(chunk):]
	}
}

func (h *Hub) reloadLinks(ctx context.Context, index *linkIndex, users []ident.UserID) error {
	ctx, cancel := context.WithTimeout(ctx, h.timeout)
	defer cancel()
	targets, err := backoff.Retry(ctx, func() (map[ident.UserID][]int64, error) {
		return index.load(ctx, users)
	}, backoff.WithBackOff(backoff.NewConstantBackOff(changelog.Interval)))
	if err != nil {
		return err
	}
	for user, ids := range targets {
		index.add(user, ids)
	}
	return nil
}
