package store

import (
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
)

// This file declares the counters and the tallies that the tables in tables.go name.

// The counters of a user.
var (
	userFollowingCount = &counter{
		column:        "following_count",
		field:         func(r lockedRow) *int { return &r.user.FollowingCount },
		versionColumn: "following_version",
		versionField:  func(r lockedRow) *int64 { return &r.user.FollowingVersion },
	}
	userFollowerCount = &counter{
		column:        "follower_count",
		field:         func(r lockedRow) *int { return &r.user.FollowerCount },
		versionColumn: "followers_version",
		versionField:  func(r lockedRow) *int64 { return &r.user.FollowersVersion },
	}
	userRequestCount = &counter{
		column: "request_count",
		field:  func(r lockedRow) *int { return &r.user.RequestCount },
	}
	userRequesterCount = &counter{
		column: "requester_count",
		field:  func(r lockedRow) *int { return &r.user.RequesterCount },
	}
	userBlogCount = &counter{
		column:       "blog_count",
		field:        func(r lockedRow) *int { return &r.user.BlogCount },
		newestColumn: "newest_blog_at",
		newestField:  func(r lockedRow) *clock.Millis { return &r.user.NewestBlogAt },
	}
	userUnlistedCount = &counter{
		column: "unlisted_count",
		field:  func(r lockedRow) *int { return &r.user.UnlistedCount },
		states: []rowState{unlistedRow},
	}
	userMembershipCount = &counter{
		column: "membership_count",
		field:  func(r lockedRow) *int { return &r.user.MembershipCount },
		states: []rowState{rowState(domain.Admin), rowState(domain.Member), rowState(domain.Requested)},
	}
	userFollowedTagCount = &counter{
		column: "followed_tag_count",
		field:  func(r lockedRow) *int { return &r.user.FollowedTagCount },
	}
	userMutedWordCount = &counter{
		column: "muted_word_count",
		field:  func(r lockedRow) *int { return &r.user.MutedWordCount },
	}
	userRepostMuteCount = &counter{
		column: "repost_mute_count",
		field:  func(r lockedRow) *int { return &r.user.RepostMuteCount },
	}
	userNotificationMuteCount = &counter{
		column: "notification_mute_count",
		field:  func(r lockedRow) *int { return &r.user.NotificationMuteCount },
	}
	userRepostCount = &counter{
		column:       "repost_count",
		field:        func(r lockedRow) *int { return &r.user.RepostCount },
		newestColumn: "newest_repost_at",
		newestField:  func(r lockedRow) *clock.Millis { return &r.user.NewestRepostAt },
	}
)

// The counters of a blog.
var (
	blogLikeCount = &counter{
		column:   "like_count",
		field:    func(r lockedRow) *int { return &r.blog.LikeCount },
		anyState: true,
	}
	blogRepostCount = &counter{
		column: "repost_count",
		field:  func(r lockedRow) *int { return &r.blog.RepostCount },
	}
	blogCommentCount = &counter{
		column: "comment_count",
		field:  func(r lockedRow) *int { return &r.blog.CommentCount },
	}
)

// The tallies of a blog.
var (
	blogReactions = &tally{
		column: "reaction_tally",
		field:  func(b *domain.Blog) *domain.Tally { return &b.NamedLikes },
		keysOf: func(name rowState) []string { return []string{string(name)} },
	}
	blogVotes = &tally{
		column: "vote_tally",
		field:  func(b *domain.Blog) *domain.Tally { return &b.Votes },
		keysOf: func(vote rowState) []string { return domain.Vote(vote).TallyKeys() },
	}
)

// The counters of a comment.
var (
	commentLikeCount = &counter{
		column: "like_count",
		field:  func(r lockedRow) *int { return &r.comment.LikeCount },
	}
	commentReplyCount = &counter{
		column: "reply_count",
		field:  func(r lockedRow) *int { return &r.comment.ReplyCount },
	}
)

// The counters of a group.
var (
	groupMemberCount = &counter{
		column: "member_count",
		field:  func(r lockedRow) *int { return &r.group.MemberCount },
		states: []rowState{rowState(domain.Admin), rowState(domain.Member)},
	}
	groupRequestCount = &counter{
		column: "request_count",
		field:  func(r lockedRow) *int { return &r.group.RequestCount },
		states: []rowState{rowState(domain.Requested)},
	}
)
