package harness

import (
	"fmt"
	"strings"
	"time"
)

// React gives a blog a named like.
func (c *Client) React(blog, reaction string) {
	c.T.Helper()
	c.MustMutate("likeBlog", Vars{"blogId": blog, "reaction": reaction}, "")
}

// Reactions describes a blog's reactions and the client's own, as in "love:2 like:1 /love".
func (c *Client) Reactions(blog string) string {
	c.T.Helper()
	b := c.Mustf("{ blog(id: %q) { reactions { reaction count } viewerReaction } }", blog)
	var all []string
	for _, given := range b.Get("reactions").Array() {
		all = append(all, fmt.Sprint(given.Get("reaction"), ":", given.Get("count")))
	}
	return strings.Join(append(all, "/"+b.Get("viewerReaction").Str), " ")
}

// PollInput returns a poll with the options a, b and c, which ends in a day.
func (w *World) PollInput(allowsMultiple bool) Vars {
	ends := w.Clock().Add(24 * time.Hour).Time()
	return Vars{"options": Words("a b c"), "endsAt": ends, "allowsMultiple": allowsMultiple}
}

// PostPoll creates a blog that has only such a poll.
func (w *World) PostPoll(author *Client, allowsMultiple bool) (id string) {
	input := Vars{"content": "", "poll": w.PollInput(allowsMultiple)}
	return author.MustMutate("createBlog", input, "blog { id }").Get("blog.id").Str
}

// Vote votes for some places in a blog's poll, and returns the refusal, if any.
func (c *Client) Vote(blog string, places ...int) (refusal string) {
	c.T.Helper()
	return c.Refusal("vote", Vars{"blogId": blog, "options": append([]int{}, places...)})
}

// Poll describes the counts of a blog's poll, with a star for the client's own vote, as in "2* 0 1 by 3".
func (c *Client) Poll(blog string) string {
	c.T.Helper()
	poll := c.Mustf("{ blog(id: %q) { poll { voterCount options { voteCount viewerHasVoted } } } }", blog).Get("poll")
	var counts string
	for _, option := range poll.Get("options").Array() {
		counts += option.Get("voteCount").Raw +
			map[bool]string{true: "* ", false: " "}[option.Get("viewerHasVoted").Bool()]
	}
	return counts + "by " + poll.Get("voterCount").Raw
}

// PinsOf returns the contents of an author's pinned blogs, as the client sees them.
func (c *Client) PinsOf(author *Client) []string {
	c.T.Helper()
	return Texts(c.Mustf("{ user(id: %q) { pinnedBlogs { content } } }", author.ID).Get("pinnedBlogs.#.content"))
}
