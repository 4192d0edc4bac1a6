package memory

import (
	"context"
	"math/bits"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/store"
)

// setLimit returns how many ids are cached for one relation of one user. A larger set keeps at most its highest,
// and SQL answers for the rest. A set is loaded again after each change, so those that change often are kept short.
func setLimit(relation domain.Relations) int {
	switch relation {
	case domain.Follows:
		return 20_000
	case domain.Likes, domain.LikesComment, domain.Reposts, domain.Bookmarks, domain.FollowedBy:
		return 1000
	default:
		return 10_000
	}
}

func relationSetKey(user ident.UserID, relation domain.Relations) key {
	return relationKey(relationSetKind, user, relation)
}

func relationSetSize(set *store.RelationSet) int {
	const structBytes = 32
	return structBytes + idBytes*cap(set.Keys)
}

// relationSet holds the ids to which a user has one relation, such as the ids of the blogs that they like.
type relationSet struct {
	relation domain.Relations
	*store.RelationSet
}

func (s relationSet) contains(id int64) bool {
	_, found := slices.BinarySearch(s.Keys, id)
	return found
}

// isTruncated reports whether the set went past setLimit, and so lacks the ids below its Floor.
func (s relationSet) isTruncated() bool { return s.Floor != 0 }

// visitRelations are those that almost every visit of a user needs, for a feed, its flags and the unread count.
const visitRelations = domain.Follows | domain.Mutes | domain.Blocks | domain.BlockedBy |
	domain.Likes | domain.Hides | domain.Reposts | domain.Bookmarks

// relationSets returns a set for each of the wanted relations, in no stated order. It loads all that are missing
// at once, and with them any visitRelations that are, so that a returning reader waits for one statement.
func (c *Cache) relationSets(ctx context.Context, viewer ident.UserID, wanted domain.Relations) ([]relationSet, error) {
	const usualCount = 4
	sets := make([]relationSet, 0, usualCount)
	var missing domain.Relations
	for relation := range wanted.Each() {
		if set, found := find[*store.RelationSet](c, relationSetKey(viewer, relation)); found {
			sets = append(sets, relationSet{relation, set})
		} else {
			missing |= relation
		}
	}
	c.metrics.MemoryHits.Add(float64(len(sets)))
	if missing == 0 {
		return sets, nil
	}

	for relation := range (visitRelations &^ wanted).Each() {
		if _, found := find[*store.RelationSet](c, relationSetKey(viewer, relation)); !found {
			missing |= relation
		}
	}
	misses := bits.OnesCount32(uint32(missing))
	loaded, load, err := loadFromSQL(c, misses, func() (store.ReaderState, error) {
		return c.store.ReaderState(ctx, viewer, missing, setLimit)
	})
	if err != nil {
		return nil, err
	}
	if !loaded.MayHaveUnread {
		load.keep(unreadKey(viewer), []store.UnreadItem(nil), unreadSize(nil))
	}
	for relation, set := range loaded.Sets {
		load.keep(relationSetKey(viewer, relation), &set, relationSetSize(&set))
		if wanted.Any(relation) {
			sets = append(sets, relationSet{relation, &set})
		}
	}
	return sets, nil
}

// setOf picks one relation's set from a result of relationSets that includes it.
func setOf(sets []relationSet, relation domain.Relations) relationSet {
	i := slices.IndexFunc(sets, func(set relationSet) bool { return set.relation == relation })
	return sets[i]
}

// Relations implements store.CacheableReads.
func (c *Cache) Relations(
	ctx context.Context, viewer ident.UserID, wanted domain.Relations, targets []domain.Target,
) ([]domain.Relations, error) {
	relations := make([]domain.Relations, len(targets))
	if viewer == 0 || len(targets) == 0 {
		return relations, nil
	}
	sets, err := c.relationSets(ctx, viewer, wanted)
	if err != nil {
		return nil, err
	}
	// unknown collects the relations for which some target lies in the part that a truncated set lacks.
	var unknown domain.Relations
	for _, set := range sets {
		for i, target := range targets {
			id := target.Key(set.relation)
			if set.contains(id) {
				relations[i] |= set.relation
			} else if id < set.Floor {
				unknown |= set.relation
			}
		}
	}
	if unknown == 0 {
		return relations, nil
	}

	fromSQL, err := c.store.Relations(ctx, viewer, unknown, targets)
	if err != nil {
		return nil, err
	}
	for i := range relations {
		fromCache := relations[i] &^ unknown
		relations[i] = fromCache | fromSQL[i]
	}
	return relations, nil
}
