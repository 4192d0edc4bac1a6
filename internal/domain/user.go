package domain

import (
	"crypto/sha256"
	"encoding/hex"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
)

// User is an account. It does not include the password hash, which only logging in reads.
type User struct {
	ID ident.UserID
	Profile
	// ExternalID is the user's id in the app's own system, or nil.
	ExternalID  *string
	IsModerator bool
	CreatedAt   clock.Millis
	// ProfileFromJWTDisabled stops a JWT's claims from filling in the profile, even if the profile is blank.
	ProfileFromJWTDisabled bool
	// Deleted hides the user from everyone. The row stays until the erasure has removed all that refers to it.
	Deleted bool

	Suspension Suspension
	// Pins are the blogs that the user has pinned, latest first. Some may have been deleted since.
	Pins []ident.BlogID
	// MutedKinds are the kinds of notification that the user has turned off.
	MutedKinds []NotificationKind

	FollowerCount, FollowingCount, BlogCount int
	// UnlistedCount counts the user's blogs for Nobody, which BlogCount leaves out.
	UnlistedCount int
	// MembershipCount counts the groups that the user is in or has asked to join.
	MembershipCount int
	// These let a request skip a feature that the user does not use.
	FollowedTagCount, MutedWordCount, RepostMuteCount, NotificationMuteCount int
	// RequestCount counts the pending follow requests that the user has sent.
	RequestCount int
	// RequesterCount counts the pending follow requests that the user has received.
	RequesterCount int

	// FollowingVersion is part of the stamp of the user's inbox and set of followees in Redis.
	// Raising it invalidates both.
	FollowingVersion int64
	// FollowersVersion does the same for the user's set of followers.
	FollowersVersion int64
	// NewestBlogAt and NewestRepostAt are upper bounds on the times of the user's blogs and reposts.
	NewestBlogAt, NewestRepostAt clock.Millis
	RepostCount                  int
	// FeedReadAt is roughly when the user last read their feed.
	FeedReadAt clock.Millis
	// IdleCutoff is set on an author with so many followers that deliveries skip the idle ones.
	// A follower whose FeedReadAt is earlier may be missing this author's blogs from their inbox.
	IdleCutoff clock.Millis
}

// IDOrZero returns the id of a user who may be nil.
func (u *User) IDOrZero() ident.UserID {
	if u == nil {
		return 0
	}
	return u.ID
}

// Suspension is a ban on a user. Nothing clears it when it expires, so ask User.IsSuspended whether it is in force.
// The zero value means no suspension.
type Suspension struct {
	At, Until clock.Millis
	Reason    string
}

// UntilLifted is the Until of a suspension that never expires.
const UntilLifted clock.Millis = 1<<53 - 1

// IsSuspended reports whether a user, who may be nil, is suspended at a time.
func (u *User) IsSuspended(now clock.Millis) bool { return u != nil && now < u.Suspension.Until }

// Profile is what users say about themselves.
type Profile struct {
	Handle         ident.Handle
	DisplayName    string
	AvatarURL, Bio *string
	Metadata       string // a JSON object that only the app's backend sets, or empty
	// IsPrivate keeps the user's blogs and follow lists from all but their followers.
	IsPrivate bool
	// OnlyFromJWT is true while the profile has only what a JWT's claims gave. An import may then fill in the rest.
	OnlyFromJWT bool
}

// Cleared returns the profile with no avatar, no bio, and the handle as its display name.
func (p Profile) Cleared() Profile {
	p.DisplayName, p.AvatarURL, p.Bio, p.OnlyFromJWT = string(p.Handle), nil, nil, false
	return p
}

// BlankProfile returns the profile of an account that is known only by its external id.
func BlankProfile() Profile {
	handle := ident.GenerateHandle()
	return Profile{Handle: handle, DisplayName: string(handle)}
}

// IsBlank reports whether the profile was generated and never filled in. It ignores Metadata and IsPrivate.
func (p Profile) IsBlank() bool {
	return p.HasGeneratedName() && p.AvatarURL == nil && p.Bio == nil
}

// HasGeneratedName reports whether the handle and the display name are still those of a BlankProfile.
func (p Profile) HasGeneratedName() bool {
	return p.DisplayName == string(p.Handle) && p.Handle.IsGenerated()
}

// Equal compares what two profiles show.
func (p Profile) Equal(other Profile) bool {
	return p.Handle == other.Handle &&
		p.DisplayName == other.DisplayName &&
		equalOptional(p.AvatarURL, other.AvatarURL) &&
		equalOptional(p.Bio, other.Bio) &&
		p.Metadata == other.Metadata &&
		p.IsPrivate == other.IsPrivate
}

// NilIfEmpty returns a pointer to text, or nil if text is empty.
func NilIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// equalOptional reports whether a and b are both nil, or point to equal strings.
func equalOptional(a, b *string) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

// Session is a log-in with a password.
type Session struct {
	ID     int64
	User   ident.UserID
	UsedAt clock.Millis
}

// ExternalAccount is the result of looking up an external id.
type ExternalAccount struct {
	User *User // nil if no account has the id
	// DeletedAt is when an account with the id was last deleted, or nil.
	DeletedAt *clock.Millis
}

// Digest returns the SHA-256 of a text, in hex. It is stored instead of a value that is looked up but never read
// back, such as a session's token.
func Digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
