package domain

import (
	"slices"

	"fanline/internal/domain/ident"
)

// Audience says who may read a blog through its author. Each one admits the author.
// The values are stored, so they never change. A higher one is narrower.
type Audience int

const (
	// Everyone admits anyone, but on a private account only its followers.
	Everyone Audience = iota
	// Followers admits those who follow the author.
	Followers
	// Mutuals admits those who follow the author and are followed back.
	Mutuals
	// Nobody admits only the author.
	Nobody
)

// Commenters says who besides its author may comment on a blog. The values are stored, so they never change.
type Commenters int

const (
	// AnyReader is whoever may read the blog.
	AnyReader Commenters = iota
	// AuthorsFollowers are those who follow the author.
	AuthorsFollowers
	// AuthorsFollowees are those whom the author follows.
	AuthorsFollowees
	// OnlyAuthor leaves nobody else.
	OnlyAuthor
)

// MaxBlogGroups is the most groups that one blog can be in.
const MaxBlogGroups = 5

// Sharing says who may read a blog and who may comment on it. The zero value lets everyone do both.
type Sharing struct {
	Audience   Audience
	Commenters Commenters
	// Groups let more people read the blog than its audience does. Some of them may have been deleted.
	Groups []ident.GroupID
	// Confined marks a blog that was created for Nobody in a private group. It never gains a group or a wider
	// audience, because that would show what members have commented to people for whom they did not write it.
	Confined bool
}

// IsUnlisted reports whether the blog is for Nobody, which keeps it out of its author's outbox and their count.
func (s Sharing) IsUnlisted() bool { return s.Audience == Nobody }

// Equal compares by value.
func (s Sharing) Equal(other Sharing) bool {
	return s.Audience == other.Audience && s.Commenters == other.Commenters && s.Confined == other.Confined &&
		slices.Equal(s.Groups, other.Groups)
}

// SharingChange is an author's choices for a new or an existing blog. A nil field is left as it is.
type SharingChange struct {
	Audience   *Audience
	Commenters *Commenters
	Groups     []ident.GroupID
}

// With returns the sharing after a change.
func (s Sharing) With(c SharingChange) Sharing {
	if c.Audience != nil {
		s.Audience = *c.Audience
	}
	if c.Commenters != nil {
		s.Commenters = *c.Commenters
	}
	if c.Groups != nil {
		s.Groups = c.Groups
	}
	return s
}

// NewSharing returns the sharing of a new blog. inPrivateGroup says whether any of the change's groups is private.
func NewSharing(c SharingChange, inPrivateGroup bool) Sharing {
	var defaults Sharing
	if len(c.Groups) > 0 {
		defaults.Audience = Nobody
	}
	s := defaults.With(c)
	s.Confined = s.IsUnlisted() && inPrivateGroup
	return s
}
