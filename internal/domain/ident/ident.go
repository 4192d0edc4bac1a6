// Package ident holds the identifiers of users, blogs and the other objects that clients
// can name, and their opaque form in the API.
package ident

import (
	"encoding/base64"
	"strconv"
	"strings"
)

// No row has the id zero, so zero stands for "none".
type (
	// UserID identifies a user.
	UserID int64
	// BlogID identifies a blog or a repost. Later blogs have larger ids, and so do later reposts.
	BlogID int64
	// ReportID identifies a report.
	ReportID int64
	// CommentID identifies a comment or a reply.
	CommentID int64
	// NotificationID identifies a notification.
	NotificationID int64
	// GroupID identifies a group. No id is ever used again, since blogs keep the ids of deleted groups.
	GroupID int64
	// ListID identifies a list of users.
	ListID int64
)

// RepostBase is added to the id of a row in the reposts table to make a BlogID, so that feeds, cursors and clients
// can treat a repost as a blog. Clients store ids, so it never changes.
const RepostBase BlogID = 1 << 52

// IsRepost reports whether the id is a repost's.
func (id BlogID) IsRepost() bool { return id > RepostBase }

// Global returns the id as clients see it.
func (id UserID) Global() string { return global("User:", int64(id)) }

// Global returns the id as clients see it.
func (id BlogID) Global() string { return global("Blog:", int64(id)) }

// GlobalOfPoll returns the id of the blog's poll as clients see it.
func (id BlogID) GlobalOfPoll() string { return global("Poll:", int64(id)) }

// Global returns the id as clients see it.
func (id ReportID) Global() string { return global("Report:", int64(id)) }

// Global returns the id as clients see it.
func (id CommentID) Global() string { return global("Comment:", int64(id)) }

// Global returns the id as clients see it.
func (id NotificationID) Global() string { return global("Notification:", int64(id)) }

// Global returns the id as clients see it.
func (id GroupID) Global() string { return global("Group:", int64(id)) }

// Global returns the id as clients see it.
func (id ListID) Global() string { return global("UserList:", int64(id)) }

// ParseUser returns the user that a global id names, or zero.
func ParseUser(s string) UserID { return UserID(parse("User:", s)) }

// ParseBlog returns the blog that a global id names, or zero.
func ParseBlog(s string) BlogID { return BlogID(parse("Blog:", s)) }

// ParseReport returns the report that a global id names, or zero.
func ParseReport(s string) ReportID { return ReportID(parse("Report:", s)) }

// ParseComment returns the comment that a global id names, or zero.
func ParseComment(s string) CommentID { return CommentID(parse("Comment:", s)) }

// ParseNotification returns the notification that a global id names, or zero.
func ParseNotification(s string) NotificationID { return NotificationID(parse("Notification:", s)) }

// ParseGroup returns the group that a global id names, or zero.
func ParseGroup(s string) GroupID { return GroupID(parse("Group:", s)) }

// ParseList returns the list that a global id names, or zero.
func ParseList(s string) ListID { return ListID(parse("UserList:", s)) }

// global encodes a text such as "User:42" in base64.
func global(prefix string, id int64) string {
	var buf [32]byte // on the stack, to save an allocation
	plain := append(buf[:0], prefix...)
	plain = strconv.AppendInt(plain, id, 10)
	return base64.RawURLEncoding.EncodeToString(plain)
}

// parse is the inverse of global, and returns zero for anything else. It refuses other spellings of the number,
// such as "User:042", so that one object never has two ids in a client's cache.
func parse(prefix, s string) int64 {
	raw, err := base64.RawURLEncoding.DecodeString(s)
	if err != nil {
		return 0
	}
	id, err := strconv.ParseInt(strings.TrimPrefix(string(raw), prefix), 10, 64)
	if err != nil || id <= 0 || global(prefix, id) != s {
		return 0
	}
	return id
}
