package harness

import (
	"fmt"
	"strings"
)

// CreateGroup creates a group, of which the client is the admin.
func (c *Client) CreateGroup(name string, private bool) (id string) {
	c.T.Helper()
	return c.MustMutate("createGroup", Vars{"name": name, "isPrivate": private}, "group { id }").Get("group.id").Str
}

// ToGroups runs a mutation such as leaveGroup on each group.
func (c *Client) ToGroups(name string, ids ...string) {
	c.T.Helper()
	for _, id := range ids {
		c.MustMutate(name, Vars{"groupId": id}, "")
	}
}

// Join joins each public group, and asks to join each private one.
func (c *Client) Join(groups ...string) { c.T.Helper(); c.ToGroups("joinGroup", groups...) }

// SetRole gives each user a role in a group. The service token can add users who have not asked to join.
func (c *Client) SetRole(group, role string, users ...*Client) {
	c.T.Helper()
	for _, u := range users {
		c.MustMutate("setGroupRole", Vars{"groupId": group, "userId": u.ID, "role": role}, "")
	}
}

// PostFor creates a blog with an audience and groups. An empty audience leaves the choice to the server.
func (c *Client) PostFor(audience, content string, groups ...string) (id string) {
	c.T.Helper()
	input := Vars{"content": content, "groupIds": groups}
	if audience != "" {
		input["audience"] = audience
	}
	return c.MustMutate("createBlog", input, "blog { id }").Get("blog.id").Str
}

// SetAudience changes the audience of each blog.
func (c *Client) SetAudience(audience string, blogs ...string) {
	c.T.Helper()
	for _, id := range blogs {
		c.MustMutate("updateBlog", Vars{"blogId": id, "audience": audience}, "")
	}
}

// SetGroups replaces a blog's groups.
func (c *Client) SetGroups(blog string, groups ...string) {
	c.T.Helper()
	c.MustMutate("updateBlog", Vars{"blogId": blog, "groupIds": append([]string{}, groups...)}, "")
}

// TakeOut removes each blog from a group, as its admin does.
func (c *Client) TakeOut(group string, blogs ...string) {
	c.T.Helper()
	for _, id := range blogs {
		c.MustMutate("removeBlogFromGroup", Vars{"groupId": group, "blogId": id}, "")
	}
}

// SeesGroup returns fields of a group as the client sees them, joined by spaces, or "null".
func (c *Client) SeesGroup(id, fields string) string {
	c.T.Helper()
	group := c.Mustf("{ group(id: %q) { %s } }", id, fields)
	if !group.IsObject() {
		return "null"
	}
	return strings.Join(Texts(group.Get("@values")), " ")
}

// GroupBlogs returns the contents of a group's blogs, as the client sees them.
func (c *Client) GroupBlogs(group string) []string {
	c.T.Helper()
	return c.Walk(fmt.Sprintf("group(id: %q) { blogs", group), "content", 2)
}

// Members returns the handles of a group's admins and members, as the client sees them.
func (c *Client) Members(group string) []string {
	c.T.Helper()
	return c.Walk(fmt.Sprintf("group(id: %q) { members", group), "handle", 2)
}

// GroupFeed returns the contents of the whole feed of one group.
func (c *Client) GroupFeed(group string) []string {
	c.T.Helper()
	return c.Walk(fmt.Sprintf("feed(filter: {groupId: %q},", group), "content", 3)
}

// FeedWithGroups returns the contents of the whole feed, with the blogs of the client's groups.
func (c *Client) FeedWithGroups() []string {
	c.T.Helper()
	return c.Walk("feed(filter: {includeGroups: true},", "content", 3)
}
