package live

import (
	"context"
	"maps"
	"slices"
	"sync"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/store"
)

// linkIndex says which of the node's subscribers have one kind of link to each target, such as which of them follow
// each author. So a new blog finds its subscribers without SQL.
//
// It may hold a link that has ended, since each event is judged again before it is sent, but it must lack none.
// So a link is added as soon as the change log names it, and removed only after SQL has shown that it is gone.
type linkIndex struct {
	linkKind

	mu sync.Mutex
	// targets has a key for each user who is tracked, even if they have no link. users is its inverse.
	targets sortedSets[ident.UserID, int64]
	users   sortedSets[int64, ident.UserID]
	// changed holds the links that the change log has named, which does not say whether they began or ended.
	changed map[store.Link]bool
	// checking holds the links that takeChanged last returned, less those that may have begun again since.
	checking map[store.Link]bool
	// incomplete holds the users who may have links that the change log did not name.
	incomplete map[ident.UserID]bool
}

// linkKind says what an index holds.
type linkKind struct {
	// topics are those for which a subscription needs its user to be tracked.
	topics Topics
	// change is the kind of change whose Owner is the user, and whose Key is the target.
	change store.Kind
	// relation is set for the links of a link table. Any other link stays until its user is forgotten.
	relation domain.Relations
	load     loadFunc
}

// loadFunc returns the targets of each of some users.
type loadFunc func(ctx context.Context, users []ident.UserID) (map[ident.UserID][]int64, error)

func newLinkIndex(kind linkKind) *linkIndex {
	return &linkIndex{
		linkKind:   kind,
		targets:    sortedSets[ident.UserID, int64]{},
		users:      sortedSets[int64, ident.UserID]{},
		changed:    map[store.Link]bool{},
		checking:   map[store.Link]bool{},
		incomplete: map[ident.UserID]bool{},
	}
}

// track starts to note the changes to a user's links. Load the links afterwards, so that none is missed.
func (x *linkIndex) track(user ident.UserID) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.isTracked(user) {
		x.targets[user] = nil
	}
}

func (x *linkIndex) isTracked(user ident.UserID) bool {
	_, tracked := x.targets[user]
	return tracked
}

// forget undoes track.
func (x *linkIndex) forget(user ident.UserID) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, target := range x.targets[user] {
		x.removeUser(target, user)
		link := store.Link{From: user, To: target}
		delete(x.changed, link)
		delete(x.checking, link)
	}
	delete(x.targets, user)
	delete(x.incomplete, user)
}

func (x *linkIndex) removeUser(target int64, user ident.UserID) {
	x.users.remove(target, user)
	if len(x.users[target]) == 0 {
		delete(x.users, target)
	}
}

// add adds the links of a user who is still tracked.
func (x *linkIndex) add(user ident.UserID, targets []int64) {
	slices.Sort(targets) // Each is then added at the end of the user's set, which moves nothing.
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.isTracked(user) {
		return
	}
	for _, target := range targets {
		x.targets.add(user, target)
		x.users.add(target, user)
	}
}

// of returns, in a new slice, the tracked users who may have a link to a target.
func (x *linkIndex) of(target int64) []ident.UserID {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Clone(x.users[target])
}

// noteChanges acts on the changes of one record.
func (x *linkIndex) noteChanges(changes []store.Change) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, change := range changes {
		switch {
		case change.Kind == x.change && x.isTracked(change.Owner):
			x.targets.add(change.Owner, change.Key)
			x.users.add(change.Key, change.Owner)
			link := store.Link{From: change.Owner, To: change.Key}
			x.changed[link] = true
			delete(x.checking, link)
		case change.Kind == store.Everything && len(x.incomplete) < len(x.targets):
			for user := range x.targets {
				x.incomplete[user] = true
			}
		}
	}
}

// takeIncomplete returns the users whose links must be loaded again, and leaves that to the caller.
func (x *linkIndex) takeIncomplete() []ident.UserID {
	x.mu.Lock()
	defer x.mu.Unlock()
	users := slices.Collect(maps.Keys(x.incomplete))
	clear(x.incomplete)
	return users
}

// takeChanged returns the links that have changed since the last call.
func (x *linkIndex) takeChanged() []store.Link {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.checking, x.changed = x.changed, map[store.Link]bool{}
	return slices.Collect(maps.Keys(x.checking))
}

// removeEnded removes a link from takeChanged that SQL did not have, unless it may have begun again since.
func (x *linkIndex) removeEnded(link store.Link) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.checking[link] {
		return
	}
	x.targets.remove(link.From, link.To)
	x.removeUser(link.To, link.From)
}

// sortedSets holds a set of ids for each id. A sorted slice takes far less memory than a map would.
type sortedSets[Key, Member ~int64] map[Key][]Member

func (s sortedSets[Key, Member]) add(key Key, member Member) {
	if i, found := slices.BinarySearch(s[key], member); !found {
		s[key] = slices.Insert(s[key], i, member)
	}
}

func (s sortedSets[Key, Member]) remove(key Key, member Member) {
	if i, found := slices.BinarySearch(s[key], member); found {
		s[key] = slices.Delete(s[key], i, i+1)
	}
}
