// Package blog creates, changes and reads blogs, with their audiences, reposts, reactions, polls, pins,
// hides and bookmarks.
//
// A blog leaves this package as a View, which exists only once the rules of package visibility have allowed the blog
// for one viewer. Reads get their views from Service.Load, and Service.Judge applies the same rules without loading
// any text. Writes to an existing blog go through Service.Change, which locks the blog and applies them inside the
// transaction.
//
// A repost is stored as a blog that points to its original. A like or a comment on a repost goes to the original.
package blog

import (
	"unicode/utf8"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/text/valid"
	"fanline/internal/social/account"
	"fanline/internal/social/moderation/banned"
	"fanline/internal/storage/store"
)

// Service holds the use cases about blogs.
type Service struct {
	Store    *store.Store
	Cached   store.CacheableReads
	Accounts *account.Service
	Banned   banned.Terms
	Now      clock.Clock
	// Reactions are the names that a like can be given, starting with domain.PlainLike.
	Reactions []string
	// MaxContent is the most characters to which a blog's content may grow.
	MaxContent int
}

// ErrNotFound is the error for a mutation on a blog that does not exist, or that the viewer may not read.
var ErrNotFound = fault.On("blogId", fault.NotFound, "there is no such blog")

var errNotAuthor = fault.New(fault.Forbidden, "only its author may change a blog")

// Check returns an error for the first rule that a draft breaks. The ban on terms is one of the rules.
// before is what an edit changes, and is empty for a new blog.
func (s *Service) Check(before, draft domain.Draft) error {
	limit := max(s.MaxContent, utf8.RuneCountInString(before.Content))
	if err := valid.Text("content", draft.Content, limit); err != nil {
		return err
	}
	if err := valid.Blog(draft); err != nil {
		return err
	}
	for _, tag := range draft.Tags {
		if err := s.Banned.Check("tags", &tag); err != nil {
			return err
		}
	}
	for _, medium := range draft.Media {
		if err := s.Banned.Check("media", &medium.Alt); err != nil {
			return err
		}
	}
	for _, option := range draft.Poll.Texts() {
		if err := s.Banned.Check("poll", &option); err != nil {
			return err
		}
	}
	if err := s.Banned.Check("title", draft.Title); err != nil {
		return err
	}
	return s.Banned.Check("content", &draft.Content)
}
