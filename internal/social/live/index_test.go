package live

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/store"
)

const (
	author   int64        = 1
	ada, bob ident.UserID = 2, 3
)

func newFollowIndex() *linkIndex {
	return newLinkIndex(linkKind{change: store.Follows, relation: domain.Follows})
}

func followChange(user ident.UserID) []store.Change {
	return []store.Change{{Kind: store.Follows, Owner: user, Key: author}}
}

func TestFollowThatReturnsDuringItsCheckIsKept(t *testing.T) {
	a := newFollowIndex()
	a.track(ada)
	a.noteChanges(followChange(ada))
	ended := a.takeChanged()[0]
	a.noteChanges(followChange(ada))
	a.removeEnded(ended)
	assert.Equal(t, []ident.UserID{ada}, a.of(author))

	a.removeEnded(a.takeChanged()[0])
	assert.Empty(t, a.of(author))
}

func TestFollowThatReturnsBetweenTwoSubscriptionsIsKept(t *testing.T) {
	a := newFollowIndex()
	a.track(ada)
	a.noteChanges(followChange(ada))
	ended := a.takeChanged()[0]
	a.forget(ada)
	a.track(ada)
	a.add(ada, []int64{author})
	a.removeEnded(ended)
	assert.Equal(t, []ident.UserID{ada}, a.of(author))
}

func TestOnlyTrackedUsersTakeMemory(t *testing.T) {
	a := newFollowIndex()
	a.track(ada)
	a.add(ada, []int64{author, int64(bob)})
	a.noteChanges([]store.Change{{Kind: store.Everything}})
	a.noteChanges(followChange(ada))
	a.forget(ada)
	a.add(ada, []int64{author})
	a.noteChanges(followChange(bob))
	assert.Equal(t, newFollowIndex(), a)
}
