package domain

import (
	"fmt"
	"time"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
)

// NotificationKind says what a user is notified of. Its values are stored, so they never change.
type NotificationKind string

// The kinds of notifications.
const (
	FollowNotification         NotificationKind = "FOLLOW"
	FollowRequestNotification  NotificationKind = "FOLLOW_REQUEST"
	FollowApprovedNotification NotificationKind = "FOLLOW_APPROVED"
	LikeNotification           NotificationKind = "LIKE"
	CommentLikeNotification    NotificationKind = "COMMENT_LIKE"
	ReplyNotification          NotificationKind = "REPLY"
	CommentNotification        NotificationKind = "COMMENT"
	MentionNotification        NotificationKind = "MENTION"
	RepostNotification         NotificationKind = "REPOST"
	QuoteNotification          NotificationKind = "QUOTE"
)

// NotificationKinds lists every kind.
var NotificationKinds = []NotificationKind{
	FollowNotification, FollowRequestNotification, FollowApprovedNotification, LikeNotification,
	CommentLikeNotification, ReplyNotification, CommentNotification, MentionNotification, RepostNotification,
	QuoteNotification,
}

// RelationOfAction has the relation that each kind of action creates. The action stands while the actor still has it.
// The other kinds of action write a blog or a comment, and stand while that can be read.
var RelationOfAction = map[NotificationKind]Relations{
	FollowNotification:         Follows,
	FollowRequestNotification:  Requests,
	FollowApprovedNotification: FollowedBy,
	LikeNotification:           Likes,
	RepostNotification:         Reposts,
	CommentLikeNotification:    LikesComment,
}

// Notice is the content of a notification: its recipient, its kind, and the blog and comment that it is about, if any.
type Notice struct {
	UserID    ident.UserID
	Kind      NotificationKind
	BlogID    ident.BlogID
	CommentID ident.CommentID
}

// Target returns the other end of the relation that the notice's action creates.
func (n Notice) Target() Target { return Target{User: n.UserID, Blog: n.BlogID, Comment: n.CommentID} }

// GroupKey returns the key by which a user's notices are grouped. Notices with equal keys become one notification,
// as in "Ann and Bob liked your blog". The key is stored, so its format never changes.
func (n Notice) GroupKey(actor ident.UserID, at clock.Millis) string {
	switch n.Kind {
	case FollowNotification:
		return fmt.Sprintf("%s:%d", n.Kind, at.Day())
	case FollowRequestNotification, FollowApprovedNotification:
		return fmt.Sprintf("%s:%d", n.Kind, actor)
	case LikeNotification, CommentLikeNotification, RepostNotification:
		return fmt.Sprintf("%s:%d:%d", n.Kind, n.BlogID, n.CommentID)
	default:
		// The key leaves the kind out, so that a text which both answers and mentions a user notifies them once.
		return fmt.Sprintf("TEXT:%d:%d", n.BlogID, n.CommentID)
	}
}

// Notification is an item in a user's list of notifications. It may group the acts of several users.
type Notification struct {
	ID ident.NotificationID
	Notice
	// Sequence orders a user's notifications. It is raised whenever this one gains an actor, in the order of commits.
	Sequence  int64
	UpdatedAt clock.Millis
	IsRead    bool
}

// RenotifiesAfter reports whether an action that is undone and done again is news, so long after its notification.
// Only a follow request and its approval are, since somebody waits for those.
func (k NotificationKind) RenotifiesAfter(age time.Duration) bool {
	return (k == FollowRequestNotification || k == FollowApprovedNotification) && age > clock.Day
}

// ReadMarks are the sequence numbers up to which a user has read their notifications.
type ReadMarks struct {
	General int64
	// ByKind has the kinds whose own mark is beyond General.
	ByKind map[NotificationKind]int64
}

// Of returns the mark that counts for a kind.
func (m ReadMarks) Of(kind NotificationKind) int64 { return max(m.General, m.ByKind[kind]) }
