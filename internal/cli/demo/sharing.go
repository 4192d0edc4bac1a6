package demo

import (
	"context"
	"slices"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/social/group"
)

// club is one of the generated groups. It names users by handle.
type club struct {
	name, description string
	isPrivate         bool
	admin             string
	members           []string
	requesters        []string
}

const (
	repairs   = "Saturday Repairs"
	nightOwls = "Night Owls"
	growers   = "Growers and Keepers"
	welcomers = "Welcome Committee"
	party     = "Street Party Planning"
)

// The demo user is in one public group and in one private one, runs another, and is outside one of each kind.
var clubs = []club{
	{
		name: repairs, description: "Bring what is broken, and somebody will know how.",
		admin: "bikes", members: []string{Handle, "boats", "radio", "pottery"},
	},
	{
		name: nightOwls, description: "What is open after dark.",
		admin: "stars", members: []string{"library", "radio", "cinema"},
	},
	{
		name: growers, description: "Seeds, swarms and spare keys to the roof.", isPrivate: true,
		admin: "garden", members: []string{Handle, "bees", "bakery"}, requesters: []string{"trails"},
	},
	{
		name: welcomers, description: "We show new neighbours around.", isPrivate: true,
		admin: Handle, members: []string{"library"}, requesters: []string{"cinema", "pottery"},
	},
	{
		name: party, description: "It is meant to be a surprise.", isPrivate: true,
		admin: "bakery", members: []string{"cinema", "radio"},
	},
}

// sharedBlog is a blog whose author has chosen who may read it.
type sharedBlog struct {
	author, content string
	audience        domain.Audience
	commenters      domain.Commenters
	groups          []string
}

var sharedBlogs = []sharedBlog{
	{author: "bikes", audience: domain.Nobody, groups: []string{repairs}, content: "Who has our chain whip?"},
	{author: "garden", audience: domain.Nobody, groups: []string{growers}, content: "The roof key is under the thyme."},
	{author: "library", audience: domain.Nobody, groups: []string{nightOwls}, content: "Ghost stories at midnight."},
	{author: "bakery", audience: domain.Nobody, groups: []string{party}, content: "The cake will have six tiers."},
	{author: "trails", audience: domain.Followers, content: "For our followers: the ridge path opens a day early."},
	{author: "radio", groups: []string{repairs, nightOwls}, content: "We mend radios live on air tonight. #repairs"},
	{author: "library", audience: domain.Nobody, groups: []string{welcomers}, content: "The new street maps are here."},
	{author: Handle, audience: domain.Nobody, content: "A note that only I can read: return the atlas."},
	{author: "stars", commenters: domain.AuthorsFollowers, content: "Followers, tell us where to point the telescope."},
	{author: "bees", audience: domain.Nobody, groups: []string{growers}, content: "A swarm has settled in the beans."},
	{author: "boats", audience: domain.Mutuals, content: "For those we follow back: there is room on Sunday's sail."},
	{author: "pottery", audience: domain.Followers, groups: []string{repairs}, content: "Cracked teapots are welcome."},
}

func (c *community) addGroups(ctx context.Context) error {
	for _, club := range clubs {
		if err := c.addGroup(ctx, club); err != nil {
			return err
		}
	}
	return nil
}

func (c *community) addGroup(ctx context.Context, club club) error {
	admin, err := c.services.Accounts.ByID(ctx, c.userIDs[club.admin])
	if err != nil {
		return err
	}
	profile := group.Edit{Name: &club.name, Description: &club.description, IsPrivate: &club.isPrivate}
	created, err := c.services.Groups.Create(ctx, admin.ID, profile, nil)
	if err != nil {
		return err
	}
	c.groupIDs[club.name] = created.ID
	for _, handle := range slices.Concat(club.members, club.requesters) {
		if _, err := c.services.Groups.Join(ctx, c.userIDs[handle], created.ID); err != nil {
			return err
		}
	}
	for _, handle := range club.members { // This changes nothing in a public group.
		if _, err := c.services.Groups.SetRole(ctx, admin, created.ID, c.userIDs[handle], domain.Member); err != nil {
			return err
		}
	}
	return nil
}

func (c *community) addSharedBlog(ctx context.Context, shared sharedBlog) error {
	c.now = c.now.Add(5 * time.Minute)
	post := textPost(shared.content)
	post.Sharing = domain.SharingChange{
		Audience:   &shared.audience,
		Commenters: &shared.commenters,
		Groups:     lists.Map(shared.groups, func(name string) ident.GroupID { return c.groupIDs[name] }),
	}
	_, err := c.services.Blogs.Create(ctx, c.userIDs[shared.author], post)
	return err
}
