package domain

import (
	"slices"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
)

// Blog is a post, or a repost of one. In a repost, only BlogHead is set.
type Blog struct {
	BlogHead
	Draft
	Mentions     Mentions
	QuoteOf      ident.BlogID // the blog that it quotes, or zero
	CommentCount int
	// NamedLikes counts the likes by their Reaction, without the plain ones. Votes is for VoteCount and VoterCount.
	NamedLikes, Votes Tally
	TakeDownReason    string
	EditedAt          clock.Millis // zero if it was never edited
	// ExternalID is the blog's id in the app's own system, or empty.
	ExternalID string
}

// BlogHead is a blog without its text. It is enough to check the blog's visibility, and to sort and rank it.
type BlogHead struct {
	ID          ident.BlogID
	AuthorID    ident.UserID
	CreatedAt   clock.Millis
	RepostOf    ident.BlogID // a repost's original, or zero
	LikeCount   int
	RepostCount int
	TakenDown   bool
	Sharing
}

// Entry returns the blog's entry in a feed.
func (b BlogHead) Entry() Entry { return Entry{At: b.CreatedAt, Blog: b.ID, RepostOf: b.RepostOf} }

// Draft is the part of a blog that its author writes.
type Draft struct {
	Title    *string
	Content  string
	Media    []Medium
	Metadata string // a JSON object, or empty
	Tags     []string
	Poll     *Poll // nil if it has none
}

// Equal compares two drafts by value.
func (d Draft) Equal(other Draft) bool {
	return equalOptional(d.Title, other.Title) &&
		d.Content == other.Content &&
		slices.Equal(d.Media, other.Media) &&
		d.Metadata == other.Metadata &&
		slices.Equal(d.Tags, other.Tags) &&
		slices.Equal(d.Poll.Texts(), other.Poll.Texts())
}

// Texts returns what a search and a muted word look at: the title, if there is one, and the content.
func (d Draft) Texts() []string {
	if d.Title == nil {
		return []string{d.Content}
	}
	return []string{*d.Title, d.Content}
}

// Size is the number of bytes in the draft's text.
func (d Draft) Size() int {
	size := len(d.Content) + len(d.Metadata)
	if d.Title != nil {
		size += len(*d.Title)
	}
	for _, medium := range d.Media {
		size += medium.Size()
	}
	for _, tag := range d.Tags {
		size += len(tag)
	}
	for _, option := range d.Poll.Texts() {
		size += len(option)
	}
	return size
}

// DraftChange is an edit to all of a draft but its media and its poll.
// A nil field is left as it is. An empty Title or Metadata clears that field.
type DraftChange struct {
	Title, Content, Metadata *string
	Tags                     []string
}

// With returns the draft after a change.
func (d Draft) With(c DraftChange) Draft {
	if c.Title != nil {
		d.Title = NilIfEmpty(*c.Title)
	}
	if c.Content != nil {
		d.Content = *c.Content
	}
	if c.Metadata != nil {
		d.Metadata = *c.Metadata
	}
	if c.Tags != nil {
		d.Tags = c.Tags
	}
	return d
}

// Authored is a blog with its author. Both are nil for a blog that does not exist.
type Authored struct {
	Blog   *Blog
	Author *User
}
