// Package reason lists why a blog is in a feed, or is not. The visibility rule and the feed's sources give their
// verdicts as reasons, so the explanation of a feed cannot disagree with the feed.
package reason

import "math/bits"

// Set is a set of reasons. Each constant is a set of one.
type Set uint32

// The reasons for which a source brings a blog.
const (
	OwnBlog Set = 1 << iota
	FollowsAuthor
	OnList
	InGroup
	FollowedTag

	// For has all of the above.
	For Set = 1<<iota - 1
)

// The reasons that keep a blog out.
const (
	NoSource Set = (For + 1) << iota
	RepostsExcluded
	OwnExcluded
	NotMutual
	LacksTag
	Audience
	PrivateAccount
	Blocked
	MutedAuthor
	MutedReposts
	MutedWord
	Hidden
	TakenDown
	AuthorSuspended
	ViewerSuspended
	Deleted
	RepeatedRepost

	// Against has all of the above.
	Against = (For+1)<<iota - 1 - For
)

// If returns the set if a condition holds, and otherwise the empty set.
func (s Set) If(condition bool) Set {
	if condition {
		return s
	}
	return 0
}

// Brings reports whether the set has a reason for a blog, and none against it.
func (s Set) Brings() bool { return s&For != 0 && s&Against == 0 }

// Description is a reason as the API gives it. Codes never change.
type Description struct {
	Code, Message string
	IsAgainst     bool
}

var texts = map[Set]struct{ code, message string }{
	OwnBlog:       {"OWN_BLOG", "it is the reader's own"},
	FollowsAuthor: {"FOLLOWS_AUTHOR", "the reader follows its author"},
	OnList:        {"ON_LIST", "its author is on the list"},
	InGroup:       {"IN_GROUP", "it is in a group that this feed reads"},
	FollowedTag:   {"FOLLOWED_TAG", "it has a tag that the reader follows"},

	NoSource:        {"NO_SOURCE", "none of the users, groups or tags that this feed reads has it"},
	RepostsExcluded: {"REPOSTS_EXCLUDED", "it is a repost, and the filter does not include reposts"},
	OwnExcluded:     {"OWN_EXCLUDED", "the filter excludes the reader's own blogs and reposts"},
	NotMutual:       {"NOT_MUTUAL", "the filter is for mutuals, and its author does not follow the reader"},
	LacksTag:        {"LACKS_TAG", "it is not in the list of the filter's tag"},
	Audience:        {"AUDIENCE", "its audience leaves the reader out"},
	PrivateAccount:  {"PRIVATE_ACCOUNT", "its author's account is private, and the reader does not follow it"},
	Blocked:         {"BLOCKED", "there is a block between the reader and its author"},
	MutedAuthor:     {"MUTED_AUTHOR", "the reader has muted its author"},
	MutedReposts:    {"MUTED_REPOSTS", "the reader has muted its author's reposts"},
	MutedWord:       {"MUTED_WORD", "it, or the blog that it quotes, has a word that the reader has muted"},
	Hidden:          {"HIDDEN", "the reader has hidden it"},
	TakenDown:       {"TAKEN_DOWN", "it is taken down"},
	AuthorSuspended: {"AUTHOR_SUSPENDED", "its author is suspended"},
	ViewerSuspended: {"READER_SUSPENDED", "the reader is suspended, and so has no feed"},
	Deleted:         {"DELETED", "it or its author is deleted"},
	RepeatedRepost:  {"REPEATED_REPOST", "the same blog has another occurrence in the 24 hours before it"},
}

// Describe returns the set's reasons in the order of their declaration.
func (s Set) Describe() []Description {
	descriptions := make([]Description, 0, bits.OnesCount32(uint32(s)))
	for one := Set(1); one&(For|Against) != 0; one <<= 1 {
		if text := texts[one]; s&one != 0 {
			described := Description{Code: text.code, Message: text.message, IsAgainst: one&Against != 0}
			descriptions = append(descriptions, described)
		}
	}
	return descriptions
}
