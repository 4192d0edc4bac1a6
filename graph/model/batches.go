package model

import (
	"fanline/graph/batch"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/social/blog"
	"fanline/internal/social/comment"
)

// UserBatch is the users who were loaded together with a User.
type UserBatch = batch.Batch[ident.UserID, *domain.User]

// BlogBatch is the blogs that were loaded together with a Blog.
type BlogBatch = batch.Batch[ident.BlogID, *blog.View]

// CommentBatch is the comments that were loaded together with a Comment.
type CommentBatch = batch.Batch[ident.CommentID, *comment.View]

// GroupBatch is the groups that were loaded together with a Group.
type GroupBatch = batch.Batch[ident.GroupID, *domain.Group]

// NodeBatch is the global ids that a page of events names.
type NodeBatch = batch.Batch[string, string]

// UserListBatch is the lists that were loaded together with a UserList.
type UserListBatch = batch.Batch[ident.ListID, domain.UserList]
