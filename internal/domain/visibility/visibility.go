// Package visibility decides who may see what. Its rules are pure functions of facts that the caller has loaded.
// SQL may skip rows early for speed, but nothing reaches a client without passing its rule here:
//
//   - a blog passes Scope.Allows
//   - a comment passes ShowsComment
//   - a list of followers or followees passes ShowsFollows
//   - a group's members pass ShowsGroupContent
//   - a user passes Visible
//
// docs/use/privacy.md has the rules as a table.
package visibility

import (
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
)

// Backend is the viewer for the API fields that only the service token may call. It sees what a moderator sees.
// Its id is zero, so it has no relations and is never an event's actor.
var Backend = &domain.User{IsModerator: true}

// Facts are the inputs of Allows and ShowsFollows.
type Facts struct {
	Viewer *domain.User // nil for a visitor
	Author *domain.User // nil once the account is erased
	Blog   domain.BlogHead
	// Relations are those from the viewer to the author and to the blog. Scope.Needs says which must be loaded.
	Relations domain.Relations
	// Groups are those of the blog's groups that are not deleted. They must be loaded if Scope.NeedsGroups says so.
	Groups []domain.GroupStanding
	Now    clock.Millis
}

// blocked matches a block in either direction.
const blocked = domain.Blocks | domain.BlockedBy

// FollowsNeed returns the relations that ShowsFollows reads for a user, who may be nil.
func FollowsNeed(u *domain.User) domain.Relations {
	if u != nil && u.IsPrivate {
		return domain.Follows
	}
	return 0
}

// ShowsFollows reports whether the viewer may list the followers and followees of f.Author.
func ShowsFollows(f Facts) bool {
	return !f.Viewer.IsSuspended(f.Now) && (f.passesPrivacy() || isModerator(f.Viewer))
}

// passesPrivacy reports whether the author's account is public, is the viewer's own, or is followed by the viewer.
func (f *Facts) passesPrivacy() bool {
	return !f.Author.IsPrivate || f.isOwn() || f.Relations.Any(domain.Follows)
}

func (f *Facts) isOwn() bool { return f.Viewer != nil && f.Viewer.ID == f.Author.ID }

func isModerator(viewer *domain.User) bool { return viewer != nil && viewer.IsModerator }

// Visible reports whether a user, who may be nil, exists and is not deleted. Blocks, privacy and suspensions hide
// what a user has written, but never the user.
func Visible(u *domain.User) bool { return u != nil && !u.Deleted }

// ShowsSuspended reports whether a viewer, who may be nil, sees the whole profiles of suspended users and finds them
// by search.
func ShowsSuspended(viewer *domain.User) bool { return isModerator(viewer) }

// Profile returns a user's profile as a viewer, who may be nil, sees it.
func Profile(viewer, u *domain.User, now clock.Millis) *domain.Profile {
	if !u.IsSuspended(now) || ShowsSuspended(viewer) {
		return &u.Profile
	}
	masked := u.Cleared()
	masked.Metadata = ""
	return &masked
}

// SuggestionNeeds are the relations that Suggestible reads. Any one of them rules a suggestion out.
const SuggestionNeeds = domain.Follows | domain.Requests | domain.Mutes | blocked

// Suggestible reports whether a user may be suggested to a viewer with these relations to them.
func Suggestible(viewer, u *domain.User, relations domain.Relations, now clock.Millis) bool {
	return Visible(u) && !u.IsSuspended(now) && u.ID != viewer.ID && !relations.Any(SuggestionNeeds)
}

// ShowsAccountDetails reports whether a viewer, who may be nil, may see a user's external id and the details of their
// suspension.
func ShowsAccountDetails(viewer, u *domain.User) bool {
	return isModerator(viewer) || (viewer != nil && viewer.ID == u.ID)
}

// ShowsReports reports whether a viewer, who may be nil, may read reports.
func ShowsReports(viewer *domain.User) bool { return isModerator(viewer) }
