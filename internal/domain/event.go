package domain

import "fanline/internal/domain/ident"

// EventType says what happened. Its values are stored in the change log, so they never change.
type EventType string

// The types of events.
const (
	UserCreated    EventType = "USER_CREATED"
	UserUpdated    EventType = "USER_UPDATED"
	UserDeleted    EventType = "USER_DELETED"
	UserFollowed   EventType = "USER_FOLLOWED"
	UserUnfollowed EventType = "USER_UNFOLLOWED"
	UserBlocked    EventType = "USER_BLOCKED"
	UserUnblocked  EventType = "USER_UNBLOCKED"
	BlogCreated    EventType = "BLOG_CREATED"
	BlogUpdated    EventType = "BLOG_UPDATED"
	BlogDeleted    EventType = "BLOG_DELETED"
	BlogLiked      EventType = "BLOG_LIKED"
	BlogUnliked    EventType = "BLOG_UNLIKED"
	BlogTakenDown  EventType = "BLOG_TAKEN_DOWN"
	BlogRestored   EventType = "BLOG_RESTORED"
	ReportCreated  EventType = "REPORT_CREATED"

	FollowRequested EventType = "FOLLOW_REQUESTED"
	UserSuspended   EventType = "USER_SUSPENDED"
	UserUnsuspended EventType = "USER_UNSUSPENDED"

	CommentCreated   EventType = "COMMENT_CREATED"
	CommentUpdated   EventType = "COMMENT_UPDATED"
	CommentDeleted   EventType = "COMMENT_DELETED"
	CommentTakenDown EventType = "COMMENT_TAKEN_DOWN"
	CommentRestored  EventType = "COMMENT_RESTORED"
	UserNotified     EventType = "USER_NOTIFIED"

	BlogReposted   EventType = "BLOG_REPOSTED"
	BlogUnreposted EventType = "BLOG_UNREPOSTED"

	GroupCreated       EventType = "GROUP_CREATED"
	GroupUpdated       EventType = "GROUP_UPDATED"
	GroupDeleted       EventType = "GROUP_DELETED"
	GroupJoined        EventType = "GROUP_JOINED"
	GroupLeft          EventType = "GROUP_LEFT"
	GroupJoinRequested EventType = "GROUP_JOIN_REQUESTED"
)

// EventTypes lists every type of event.
var EventTypes = []EventType{
	UserCreated, UserUpdated, UserDeleted, UserFollowed, UserUnfollowed, UserBlocked, UserUnblocked,
	BlogCreated, BlogUpdated, BlogDeleted, BlogLiked, BlogUnliked, BlogTakenDown, BlogRestored, ReportCreated,
	FollowRequested, UserSuspended, UserUnsuspended,
	CommentCreated, CommentUpdated, CommentDeleted, CommentTakenDown, CommentRestored, UserNotified,
	BlogReposted, BlogUnreposted,
	GroupCreated, GroupUpdated, GroupDeleted, GroupJoined, GroupLeft, GroupJoinRequested,
}

// Event is something that happened, as subscriptions and webhooks learn of it. It holds ids and no text.
// It includes the external ids because the rows that hold them may be deleted before the event is read.
type Event struct {
	Type EventType `json:"type"`
	// Actor is who did it. It is zero if the service token or a command did.
	Actor ident.UserID `json:"actor,omitempty"`
	// User is whom it was done to. For an event about a blog or a comment, that is its author.
	// It is zero in an event about a group itself.
	User         ident.UserID         `json:"user"`
	Blog         ident.BlogID         `json:"blog,omitempty"`
	Comment      ident.CommentID      `json:"comment,omitempty"`
	Report       ident.ReportID       `json:"report,omitempty"`
	Notification ident.NotificationID `json:"notification,omitempty"`
	Group        ident.GroupID        `json:"group,omitempty"`

	ActorExternalID   string `json:"actorX,omitempty"`
	UserExternalID    string `json:"userX,omitempty"`
	BlogExternalID    string `json:"blogX,omitempty"`
	CommentExternalID string `json:"commentX,omitempty"`
	GroupExternalID   string `json:"groupX,omitempty"`

	NotificationKind NotificationKind `json:"kind,omitempty"`

	// blogAuthor is the blog's author, in an event about a comment. Only LaneOwner reads it, and it is not stored.
	blogAuthor ident.UserID

	// Repost is the id of a new repost, which is what subscribers receive. Blog is then the reposted blog.
	Repost ident.BlogID `json:"repost,omitempty"`
	// Backdated marks a new blog that is too old to be sent to subscribers.
	Backdated bool `json:"backdated,omitempty"`
	// These say which subscribers a new blog may concern. InTags has the short keys of its tags.
	Unlisted bool            `json:"unlisted,omitempty"`
	InGroups []ident.GroupID `json:"inGroups,omitempty"`
	InTags   []int64         `json:"inTags,omitempty"`
}

// UserEvent returns an event about a user. The actor may be nil.
func UserEvent(t EventType, actor, user *User) Event {
	e := Event{Type: t, User: user.ID, UserExternalID: externalIDOf(user)}
	if actor != nil {
		e.Actor, e.ActorExternalID = actor.ID, externalIDOf(actor)
	}
	return e
}

// BlogEvent returns an event about a blog. The actor may be nil.
func BlogEvent(t EventType, actor, author *User, b *Blog) Event {
	e := UserEvent(t, actor, author)
	e.Blog, e.BlogExternalID = b.ID, b.ExternalID
	return e
}

// CommentEvent returns an event about a comment. The actor may be nil.
func CommentEvent(t EventType, actor, author *User, b *Blog, c *Comment) Event {
	e := BlogEvent(t, actor, author, b)
	e.Comment, e.CommentExternalID = c.ID, c.ExternalID
	e.blogAuthor = b.AuthorID
	return e
}

// GroupEvent returns an event about a group itself. The actor may be nil.
func GroupEvent(t EventType, actor *User, g *Group) Event { return MemberEvent(t, actor, &User{}, g) }

// MemberEvent returns an event about a user's role in a group. The actor may be nil.
func MemberEvent(t EventType, actor, member *User, g *Group) Event {
	e := UserEvent(t, actor, member)
	e.Group, e.GroupExternalID = g.ID, g.ExternalID
	return e
}

func externalIDOf(u *User) string {
	if u.ExternalID == nil {
		return ""
	}
	return *u.ExternalID
}

// LaneOwner returns the user whose lane of the change log stores the event. Events in one lane keep their order,
// so the events about one account, one pair of users, or one blog and its comments all return the same user.
// A group has a lane by its own id, which all its events use.
func (e Event) LaneOwner() ident.UserID {
	if e.Group != 0 {
		return ident.UserID(e.Group)
	}
	switch e.Type {
	case UserFollowed, UserUnfollowed, UserBlocked, UserUnblocked, FollowRequested:
		return min(e.Actor, e.User) // The same user whichever of the two acted.
	case UserNotified:
		return e.User
	}
	if e.blogAuthor != 0 {
		return e.blogAuthor
	}
	return e.User
}
