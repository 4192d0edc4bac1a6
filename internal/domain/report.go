package domain

import (
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
)

// ReportKind says what a report is about. Its values are stored, so they never change.
type ReportKind string

// The kinds of reports.
const (
	BlogReport    ReportKind = "BLOG"
	UserReport    ReportKind = "USER"
	CommentReport ReportKind = "COMMENT"
	GroupReport   ReportKind = "GROUP"
)

// Outcome says how a report was resolved. Its values are stored, so they never change.
type Outcome string

// The outcomes.
const (
	Dismissed      Outcome = "DISMISSED"
	TakenDown      Outcome = "TAKEN_DOWN"
	ProfileCleared Outcome = "PROFILE_CLEARED"
	Suspended      Outcome = "SUSPENDED"
)

// Report is a complaint about a blog, a comment, a user or a group.
type Report struct {
	ID         ident.ReportID
	Kind       ReportKind
	ReporterID ident.UserID
	// Target is what was reported. For a blog or a comment, Target.User is its author.
	Target    Target
	Reason    string
	Evidence  Evidence
	CreatedAt clock.Millis

	// These are zero while the report is open. ResolverID stays zero if the service token or a command resolves it.
	Outcome    Outcome
	ResolvedAt clock.Millis
	ResolverID ident.UserID
}

// Repeats reports whether a report on the same target as an earlier one has nothing new for a moderator.
func (r *Report) Repeats(earlier *Report) bool {
	draft := r.Evidence.Draft
	draft.Tags = earlier.Evidence.Tags // Tags are no part of the evidence.
	return r.Reason == earlier.Reason && r.Evidence.Handle == earlier.Evidence.Handle &&
		draft.Equal(earlier.Evidence.Draft)
}

// Evidence is a snapshot of what was reported, without its tags. A profile is stored in a Draft too; see EvidenceOf.
type Evidence struct {
	Handle ident.Handle
	Draft
}

// EvidenceOf returns a snapshot of a user's profile. The display name becomes the title, the bio the content,
// and the avatar the only image.
func EvidenceOf(u *User) Evidence {
	draft := Draft{Title: new(u.DisplayName), Media: AvatarMedia(u.AvatarURL), Metadata: u.Metadata}
	if u.Bio != nil {
		draft.Content = *u.Bio
	}
	return Evidence{Handle: u.Handle, Draft: draft}
}

// EvidenceOfGroup is EvidenceOf for a group, which has a name and a description in those places, and no handle.
func EvidenceOfGroup(g *Group) Evidence {
	profile := Profile{DisplayName: g.Name, Bio: g.Description, AvatarURL: g.AvatarURL, Metadata: g.Metadata}
	return EvidenceOf(&User{Profile: profile})
}
