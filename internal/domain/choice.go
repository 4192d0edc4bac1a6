package domain

import "fanline/internal/domain/ident"

// This file has the private choices by which users shape their own feeds.

// FollowedTag is a tag whose blogs a user wants in their feed.
type FollowedTag struct {
	ID int64
	// Tag is the compared form, and Hash what the index of tags holds for it.
	Tag, Hash string
}

// UserList is a private list of users, whose blogs its owner can read as a feed.
type UserList struct {
	ID    ident.ListID
	Owner ident.UserID
	Name  string
}
