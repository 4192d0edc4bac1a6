package visibility

import (
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/reason"
)

// Scope is the purpose for which a viewer gets a blog. Each scope has its own rule.
// Scopes can be joined with |, and then allow what any one of them does.
type Scope uint16

const (
	// Readable blogs may be opened by id. Either their audience or one of their groups admits the viewer.
	Readable Scope = 1 << iota
	// OnProfile blogs are those that are readable without the help of a group.
	OnProfile
	// Recommendable blogs may be shown to a viewer who did not ask for them.
	Recommendable
	// Tagged blogs are the recommendable ones that may stand in a tag's list.
	Tagged
	// Searchable blogs are the recommendable ones, and those that would be but that only a group admits the viewer.
	Searchable
	// Hot blogs are the recommendable ones that are public.
	Hot
	// InFeed blogs are those that the viewer's feed gets from the viewer and their followees.
	InFeed
	// InJoinedGroup blogs are those that it gets from the groups of which they are a member.
	InJoinedGroup
	// InGroup blogs may stand in the list of a group. The caller must check that group with ShowsGroupContent.
	InGroup
	// InManagedGroup is InGroup for a viewer who passes ManagesGroup. A block hides nothing from
	// them, or an author could keep a blog in the group by blocking its admins.
	InManagedGroup
	// Reportable blogs are the readable ones, and those across a block that a mutual could read.
	// Allowing the others would let anyone learn of a user's secret blogs by blocking that user.
	Reportable
	// Existing blogs are all that are not deleted. This scope is for writes such as removing one's own like or
	// comment, which must work even on a blog that the viewer can no longer read. Such a write must check Readable
	// before it returns the blog.
	Existing
	// Moderated blogs are those that a moderator may take down or restore.
	Moderated
)

// inLists are the scopes of the lists that a viewer's own choices thin out: hides, mutes and muted words.
const inLists = Recommendable | Tagged | Searchable | Hot | InFeed | InJoinedGroup | InGroup | InManagedGroup

// HonoursMutedWords reports whether a blog that the scope allows must also be free of the viewer's muted words.
// That takes its text, so it is checked afterwards.
func (s Scope) HonoursMutedWords() bool { return s&inLists != 0 }

const mutual = domain.Follows | domain.FollowedBy

// Needs returns the relations that Allows reads for a blog with an audience and an author, who may be nil,
// so that a caller loads no others.
func (s Scope) Needs(author *domain.User, audience domain.Audience) domain.Relations {
	const byAudience = Readable | OnProfile | Recommendable | Tagged | Searchable | InFeed | Reportable | Existing
	var needs domain.Relations
	if s&^(InFeed|InManagedGroup|Moderated) != 0 {
		needs |= blocked
	}
	if s&inLists != 0 {
		needs |= domain.Mutes | domain.Hides
	}
	if s&byAudience != 0 {
		needs |= audienceNeeds(author, audience)
	}
	if s&InFeed != 0 {
		needs |= domain.Follows
	}
	return needs
}

// NeedsAtMost is Needs for an author who has not been loaded yet. It assumes a private one, which needs the most.
func (s Scope) NeedsAtMost(audience domain.Audience) domain.Relations {
	return s.Needs(&domain.User{Profile: domain.Profile{IsPrivate: true}}, audience)
}

// NeedsGroups reports whether Facts.Groups must be loaded.
func (s Scope) NeedsGroups() bool {
	return s&(Readable|Searchable|InJoinedGroup|InGroup|InManagedGroup|Reportable|Existing) != 0
}

// Allows reports whether the viewer gets the blog for the scope's purpose.
func (s Scope) Allows(f Facts) bool {
	if !Visible(f.Author) || f.Viewer.IsSuspended(f.Now) {
		return false
	}
	for rest := s; rest != 0; rest &= rest - 1 {
		if lowestBit := rest & -rest; f.pass(lowestBit) {
			return true
		}
	}
	return false
}

// pass applies the rule of a single scope.
func (f *Facts) pass(scope Scope) bool {
	switch scope {
	case Readable:
		return f.mayOpen(f.audienceAdmits() || f.anyGroup(isOpenToViewer))
	case OnProfile:
		return f.mayOpen(f.audienceAdmits())
	case Reportable:
		asMutual := *f
		if f.Relations.Any(blocked) {
			asMutual.Relations = mutual
		}
		return asMutual.pass(Readable)
	case Existing:
		return true
	case Moderated:
		return isModerator(f.Viewer)
	default:
		return f.obstacles(scope) == 0
	}
}

// Obstacles returns every reason for which Allows is false, given a single scope of a list.
func (s Scope) Obstacles(f Facts) reason.Set {
	if !Visible(f.Author) {
		return reason.Deleted
	}
	return f.obstacles(s) | reason.ViewerSuspended.If(f.Viewer.IsSuspended(f.Now))
}

// obstacles is the rule of each scope of a list.
// Moderators can open blogs that moderation hides, but their lists leave them out like anyone's.
func (f *Facts) obstacles(scope Scope) reason.Set {
	found := reason.AuthorSuspended.If(f.Author.IsSuspended(f.Now)) |
		reason.TakenDown.If(f.Blog.TakenDown) |
		reason.MutedAuthor.If(f.Relations.Any(domain.Mutes)) |
		reason.Hidden.If(f.Relations.Any(domain.Hides))
	isBlocked := reason.Blocked.If(f.Relations.Any(blocked))
	unlessInGroup := func(passes func(domain.GroupStanding) bool) reason.Set {
		return reason.NoSource.If(!f.anyGroup(passes))
	}
	switch scope {
	case Recommendable:
		return found | isBlocked | f.audienceObstacle()
	case Tagged:
		return found | isBlocked | f.audienceObstacle() | reason.Audience.If(f.Blog.IsUnlisted())
	case Searchable:
		return found | isBlocked | f.audienceObstacle().If(!f.anyGroup(isOpenToViewer))
	case Hot:
		return found | isBlocked |
			reason.Audience.If(f.Blog.Audience != domain.Everyone) | reason.PrivateAccount.If(f.Author.IsPrivate)
	case InFeed: // A block ends the follow and forbids a new one, so it needs no check here.
		return found | f.audienceObstacle() | reason.NoSource.If(!f.isOwn() && !f.Relations.Any(domain.Follows))
	case InJoinedGroup:
		return found | isBlocked | unlessInGroup(func(g domain.GroupStanding) bool { return g.Role.IsMember() })
	case InGroup:
		return found | isBlocked |
			unlessInGroup(func(g domain.GroupStanding) bool { return ShowsGroupContent(f.Viewer, g) })
	default: // InManagedGroup
		return found | unlessInGroup(func(g domain.GroupStanding) bool { return ManagesGroup(f.Viewer, g.Role) })
	}
}

func (f *Facts) audienceObstacle() reason.Set {
	switch {
	case f.audienceAdmits():
		return 0
	case f.Blog.Audience == domain.Everyone:
		return reason.PrivateAccount
	default:
		return reason.Audience
	}
}

// audienceAdmits reports whether the viewer may read the blog through its author. It ignores blocks.
func (f *Facts) audienceAdmits() bool {
	switch f.Blog.Audience {
	case domain.Everyone:
		return f.passesPrivacy()
	case domain.Followers:
		return f.isOwn() || f.Relations.Any(domain.Follows)
	case domain.Mutuals:
		return f.isOwn() || f.Relations&mutual == mutual
	default:
		return f.isOwn()
	}
}

// audienceNeeds returns the relations that audienceAdmits reads.
func audienceNeeds(author *domain.User, audience domain.Audience) domain.Relations {
	switch audience {
	case domain.Everyone:
		return FollowsNeed(author)
	case domain.Followers:
		return domain.Follows
	case domain.Mutuals:
		return mutual
	default:
		return 0
	}
}

func (f *Facts) anyGroup(passes func(domain.GroupStanding) bool) bool {
	return slices.ContainsFunc(f.Groups, passes)
}

// mayOpen reports whether the viewer may open the blog, given whether they are admitted to it.
func (f *Facts) mayOpen(isAdmitted bool) bool {
	if f.Relations.Any(blocked) {
		return false
	}
	isOpen := isAdmitted && !f.Author.IsSuspended(f.Now) && (!f.Blog.TakenDown || f.isOwn())
	return isOpen || isModerator(f.Viewer)
}

// OfOriginal returns the scope in which to check the original of a repost. A repost is shown only if it passes s, with
// the reposter as its author, and its original passes this scope. In a feed, the viewer need not follow the
// original's author. No group puts a blog behind a repost.
func (s Scope) OfOriginal() Scope {
	switch {
	case s&inLists != 0:
		return Recommendable
	case s == Readable:
		return OnProfile
	default:
		return s
	}
}

// MayShare reports whether the viewer may repost or quote the blog. It needs the facts that Readable does.
func MayShare(f Facts) bool {
	return f.Viewer != nil && Readable.Allows(f) &&
		f.Blog.Audience == domain.Everyone && (!f.Author.IsPrivate || f.isOwn())
}

// CommentingNeeds returns the relations that MayComment reads, beside those that Readable does.
func CommentingNeeds(commenters domain.Commenters) domain.Relations {
	switch commenters {
	case domain.AuthorsFollowers:
		return domain.Follows
	case domain.AuthorsFollowees:
		return domain.FollowedBy
	default:
		return 0
	}
}

// MayComment reports whether the viewer may write a new comment or reply on the blog.
func MayComment(f Facts) bool {
	if f.Viewer == nil || !Readable.Allows(f) {
		return false
	}
	if f.isOwn() {
		return true
	}
	isChosen := f.Blog.Commenters == domain.AnyReader || f.Relations.Any(CommentingNeeds(f.Blog.Commenters))
	admitsUnbanned := func(g domain.GroupStanding) bool { return isOpenToViewer(g) && g.Role != domain.Banned }
	return isChosen && (f.pass(OnProfile) || f.anyGroup(admitsUnbanned))
}
