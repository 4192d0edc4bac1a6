package visibility

import "fanline/internal/domain"

// ShowsGroupContent reports whether a viewer, who may be nil, may read a group's blogs and list its members.
// Everything else about a group is public.
func ShowsGroupContent(viewer *domain.User, g domain.GroupStanding) bool {
	return isOpenToViewer(g) || isModerator(viewer)
}

// isOpenToViewer is ShowsGroupContent for a viewer who is not a moderator. A ban hides nothing that anyone may read.
func isOpenToViewer(g domain.GroupStanding) bool { return !g.IsPrivate || g.Role.IsMember() }

// ManagesGroup reports whether a viewer, who may be nil, may see and do in a group what its admins may.
func ManagesGroup(viewer *domain.User, role domain.GroupRole) bool {
	return role == domain.Admin || isModerator(viewer)
}

// ShowsGroupOfBlog reports whether a viewer, who may be nil, may learn that a blog which they can read is in a group.
func ShowsGroupOfBlog(viewer *domain.User, blog domain.BlogHead, g domain.GroupStanding) bool {
	return ShowsGroupContent(viewer, g) || viewer.IDOrZero() == blog.AuthorID
}

// ShowsMembers reports whether a viewer, who may be nil, may list those who have a role in a group.
func ShowsMembers(viewer *domain.User, g domain.GroupStanding, role domain.GroupRole) bool {
	if role == domain.Requested || role == domain.Banned {
		return ManagesGroup(viewer, g.Role)
	}
	return ShowsGroupContent(viewer, g)
}
