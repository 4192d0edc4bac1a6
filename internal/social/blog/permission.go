package blog

import (
	"cmp"
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/visibility"
)

// This file says whether a viewer may comment on a blog or share it, both to refuse a write and to tell a client ahead.

// Permissions say what a viewer may do with a blog.
type Permissions struct {
	Comment bool
	// Share is true if they may repost it or quote it.
	Share bool
}

// Permissions returns what the viewer, who may be nil, may do with each blog, or with the original of a repost.
func (s *Service) Permissions(ctx context.Context, viewer *domain.User, blogs []*View) ([]Permissions, error) {
	var wanted domain.Relations
	originals := make([]View, len(blogs)) // copies, since the views may have been loaded for another scope or reader
	for i, view := range blogs {
		originals[i] = *cmp.Or(view.Original, view)
		wanted |= visibility.CommentingNeeds(originals[i].Commenters)
	}
	if err := loadFacts(ctx, s.Cached, viewer, visibility.Readable, wanted, originals); err != nil {
		return nil, err
	}
	now := s.Now()
	return lists.Map(originals, func(view View) Permissions {
		facts := view.facts(viewer, now)
		return Permissions{Comment: visibility.MayComment(facts), Share: visibility.MayShare(facts)}
	}), nil
}

// CheckCommenter returns an error unless the viewer may comment on a blog that LockedView has found readable.
func (v *View) CheckCommenter(viewer *domain.User, now clock.Millis) error {
	facts := v.facts(viewer, now)
	if visibility.MayComment(facts) {
		return nil
	}
	facts.Blog.Commenters = domain.AnyReader
	if visibility.MayComment(facts) {
		return fault.On("blogId", fault.NotAllowed, "the author has limited who can comment on this blog")
	}
	return fault.On("blogId", fault.NotAllowed, "you are banned from the group that this blog is in")
}

// checkShareable returns an error on an input field unless the user may repost or quote a blog.
// A nil view stands for a blog that they may not read.
func checkShareable(field string, user *domain.User, view *View, now clock.Millis) error {
	switch {
	case view == nil:
		return fault.On(field, fault.NotFound, "there is no such blog")
	case visibility.MayShare(view.facts(user, now)):
		return nil
	case view.Audience != domain.Everyone:
		return fault.On(field, fault.Invalid, "only a blog for EVERYONE can be reposted or quoted")
	default:
		return fault.On(field, fault.Invalid, "a private account's blog cannot be reposted or quoted")
	}
}
