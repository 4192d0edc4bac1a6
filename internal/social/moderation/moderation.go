// Package moderation lets users report blogs, comments, profiles and groups, and lets moderators act on the reports.
//
// A moderator can take down or restore a blog or a comment, suspend a user, clear a profile, or dismiss a report.
// An action on a target also resolves the open reports on it. The callers check that the actor is a moderator.
// The service token and the commands have no user, so they pass visibility.Backend as the moderator.
package moderation

import (
	"fanline/internal/domain/clock"
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
	"fanline/internal/social/comment"
	"fanline/internal/social/group"
	"fanline/internal/storage/store"
)

// Service holds the use cases about moderation.
type Service struct {
	Store    *store.Store
	Accounts *account.Service
	Blogs    *blog.Service
	Comments *comment.Service
	Groups   *group.Service
	Now      clock.Clock
}
