package domain

import (
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
)

// Comment is a top-level comment on a blog, or a reply under one. Replies are nested only one level deep.
type Comment struct {
	CommentHead
	Content string
	// ExternalID is the comment's id in the app's own system, or empty.
	ExternalID     string
	TakeDownReason string
}

// CommentHead is a comment without its text. It is enough to decide who sees the comment, and whom it concerns.
type CommentHead struct {
	ID ident.CommentID
	// Thread is the list that the comment is in.
	Thread
	// BlogAuthorID is the blog's author. The comment's row is stored with that user's rows.
	BlogAuthorID ident.UserID
	// AuthorID is zero once the comment is deleted.
	AuthorID ident.UserID
	// ReplyToID is the comment that a reply answers: its parent, or another reply.
	ReplyToID ident.CommentID
	Mentions  Mentions

	CreatedAt             clock.Millis
	EditedAt              clock.Millis // zero if it was never edited
	ReplyCount, LikeCount int
	// Deleted marks a comment whose author and text are gone. Its row stays for as long as it has replies.
	Deleted   bool
	TakenDown bool
}

// Thread names a list of comments: a blog's top-level ones, or the replies under one of them.
type Thread struct {
	BlogID   ident.BlogID
	ParentID ident.CommentID // zero for the top level
}

// Replies returns the thread that a reply to this comment goes into.
func (c *Comment) Replies() Thread {
	if c.ParentID != 0 {
		return c.Thread // A reply to a reply goes under the same top-level comment.
	}
	return Thread{BlogID: c.BlogID, ParentID: c.ID}
}

// Mentions records the users whom a text mentions. It is stored as JSON.
type Mentions struct {
	// Users maps each mentioned handle, in lower case, to the user who had it when the mention was first written.
	Users map[string]ident.UserID `json:"users,omitempty"`
	// Notified lists everyone who was due a notification for any version of the text, so that no edit repeats one.
	Notified []ident.UserID `json:"told,omitempty"`
}

// Includes reports whether the current version of the text mentions a user.
func (m Mentions) Includes(user ident.UserID) bool {
	for _, id := range m.Users {
		if id == user {
			return true
		}
	}
	return false
}

// Size estimates the number of bytes that the mentions take in memory.
func (m Mentions) Size() int {
	const bytesPerMapEntry, bytesPerID = 96, 8
	return bytesPerMapEntry*len(m.Users) + bytesPerID*len(m.Notified)
}
