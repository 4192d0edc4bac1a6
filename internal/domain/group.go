package domain

import (
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
)

// Group is a set of users, and a list of the blogs that they have put into it.
type Group struct {
	GroupHead
	GroupProfile
	// ExternalID is the group's id in the app's own system, or empty.
	ExternalID string
	CreatedAt  clock.Millis
	// MemberCount counts its members, admins included, and RequestCount those who have asked to join.
	MemberCount, RequestCount int
}

// GroupHead is a group without its text. It is enough to decide who may read its blogs.
type GroupHead struct {
	ID ident.GroupID
	// IsPrivate keeps its blogs and its members from all but the members.
	IsPrivate bool
	// Deleted hides the group from everyone. Its row stays for ever, so that no other group gets its id.
	Deleted bool
}

// Exists reports whether a group, which may be nil, exists and is not deleted.
func (g *GroupHead) Exists() bool { return g != nil && !g.Deleted }

// GroupProfile is what a group says about itself.
type GroupProfile struct {
	Name                   string
	Description, AvatarURL *string
	Metadata               string // a JSON object that only the app's backend sets, or empty
}

// Equal compares by value.
func (p GroupProfile) Equal(other GroupProfile) bool {
	return p.Name == other.Name && p.Metadata == other.Metadata &&
		equalOptional(p.Description, other.Description) && equalOptional(p.AvatarURL, other.AvatarURL)
}

// Size is the number of bytes in the profile's text.
func (p GroupProfile) Size() int {
	size := len(p.Name) + len(p.Metadata)
	for _, text := range []*string{p.Description, p.AvatarURL} {
		if text != nil {
			size += len(*text)
		}
	}
	return size
}

// GroupRole is what a user is in a group. Its values are stored, so they never change.
type GroupRole string

// The roles. NoRole is that of a user who has no row in the group.
const (
	NoRole    GroupRole = ""
	Admin     GroupRole = "ADMIN"
	Member    GroupRole = "MEMBER"
	Requested GroupRole = "REQUESTED"
	Banned    GroupRole = "BANNED"
)

// IsMember reports whether the role is that of a member, which an admin is too.
func (r GroupRole) IsMember() bool { return r == Admin || r == Member }

// Membership is one user's role in one group.
type Membership struct {
	ID    int64
	User  ident.UserID
	Group ident.GroupID
	Role  GroupRole
	// Since is when the user joined, asked to join or was banned.
	Since clock.Millis
}

// Memberships are what a node keeps of one user's roles.
type Memberships struct {
	// Chosen are all but the bans, in no stated order. Some of their groups may have been deleted.
	Chosen []Membership
	// HasBans says whether there are any bans. They are not listed, because other people decide how many there are.
	HasBans bool
}

// GroupStanding is a group together with a viewer's role in it.
type GroupStanding struct {
	GroupHead
	Role GroupRole
}

// Standings holds one viewer's standings, by group. It has none for a group that is deleted.
type Standings map[ident.GroupID]GroupStanding

// In returns the standings that it has for some groups, in the same order.
func (s Standings) In(groups []ident.GroupID) []GroupStanding {
	var found []GroupStanding
	for _, id := range groups {
		if standing, exists := s[id]; exists {
			found = append(found, standing)
		}
	}
	return found
}
