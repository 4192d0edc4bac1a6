// Package upsert lets the app's backend keep users, blogs, comments, likes, follows, groups and memberships
// in sync with its own, and delete what it has deleted. It names them by their external ids, and sends many in one
// call.
//
// The items of a call take effect in order. Each is either applied in full or refused, a refusal does not affect
// the other items, and repeating a call changes nothing.
package upsert

import (
	"fanline/internal/domain/lists"
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
	"fanline/internal/social/comment"
	"fanline/internal/social/group"
	"fanline/internal/storage/store"
)

// MaxItems is how many items one call takes.
const MaxItems = 100

// Service holds the use cases for upserts.
// Each takes an actor, whom its events name: the user for whom the backend acts, or nil.
type Service struct {
	Store      *store.Store
	Accounts   *account.Service
	Blogs      *blog.Service
	Comments   *comment.Service
	Groups     *group.Service
	MaxFollows int
}

// Result is the outcome of one item: a value, or the error with which the item was refused.
type Result[T any] struct {
	Value T
	Err   error
}

// Values returns the value of each result, which is zero for a refused item.
func Values[T any](results []Result[T]) []T {
	return lists.Map(results, func(r Result[T]) T { return r.Value })
}
