package graph

//go:generate go tool gqlgen generate

import (
	"fanline/internal/backend/events"
	"fanline/internal/backend/upsert"
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
	"fanline/internal/social/choice"
	"fanline/internal/social/comment"
	"fanline/internal/social/feed"
	"fanline/internal/social/follow"
	"fanline/internal/social/group"
	"fanline/internal/social/live"
	"fanline/internal/social/media"
	"fanline/internal/social/moderation"
	"fanline/internal/social/notification"
	"fanline/internal/social/rank"
	"fanline/internal/social/search"
	"fanline/internal/social/takeout"
	"fanline/internal/social/trend"
)

// Resolver gives the resolvers their use cases.
type Resolver struct {
	Accounts   *account.Service
	Follows    *follow.Service
	Blogs      *blog.Service
	Comments   *comment.Service
	Groups     *group.Service
	Choices    *choice.Service
	Mailboxes  *notification.Service
	Feeds      *feed.Service
	Ranks      *rank.Service
	Search     *search.Service
	Trends     *trend.Service
	Media      *media.Service
	Takeout    *takeout.Service
	Moderation *moderation.Service
	Live       *live.Hub
	Upserts    *upsert.Service
	EventLog   *events.Service
}
