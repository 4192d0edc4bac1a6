package harness

import "fmt"

// FollowTags follows each tag.
func (c *Client) FollowTags(tags ...string) {
	c.T.Helper()
	for _, tag := range tags {
		c.MustMutate("followTag", Vars{"tag": tag}, "")
	}
}

// MuteWords mutes each word or phrase.
func (c *Client) MuteWords(phrases ...string) {
	c.T.Helper()
	for _, phrase := range phrases {
		c.MustMutate("muteWord", Vars{"word": phrase}, "")
	}
}

// CreateList creates a list, and adds the members in order.
func (c *Client) CreateList(name string, members ...*Client) (id string) {
	c.T.Helper()
	id = c.MustMutate("createList", Vars{"name": name}, "list { id }").Get("list.id").Str
	c.ToList("addToList", id, members...)
	return id
}

// ToList runs addToList or removeFromList on each user.
func (c *Client) ToList(name, list string, users ...*Client) {
	c.T.Helper()
	for _, u := range users {
		c.MustMutate(name, Vars{"listId": list, "userId": u.ID}, "")
	}
}

// ListMembers returns the handles of the members of one of the client's lists.
func (c *Client) ListMembers(list string) (handles []string) {
	c.T.Helper()
	return c.Walk(fmt.Sprintf("node(id: %q) { ... on UserList { members", list), "handle", 2)
}
