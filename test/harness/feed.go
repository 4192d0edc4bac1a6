package harness

import (
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Page is a page of the feed, with blogs named by their content.
type Page struct {
	Blogs, Cursors       []string
	HasNext, HasPrevious bool
	Start, End, MinTime  string
	Offset               int
}

// FeedFilter is the filter argument of the feed.
type FeedFilter struct {
	Reposts    bool   `json:"includeReposts"`
	Mutuals    bool   `json:"mutualsOnly"`
	Groups     bool   `json:"includeGroups"`
	GroupID    string `json:"groupId,omitempty"`
	Tags       bool   `json:"includeTags"`
	ListID     string `json:"listId,omitempty"`
	Tag        string `json:"tag,omitempty"`
	ExcludeOwn bool   `json:"excludeOwn"`
}

// EntryFields selects what EntryIn needs.
const EntryFields = "content author { handle } repostOf { content }"

// EntryIn names a blog by its content, and a repost as "handle:content".
func EntryIn(node gjson.Result) string {
	if original := node.Get("repostOf"); original.IsObject() {
		return node.Get("author.handle").Str + ":" + original.Get("content").Str
	}
	return node.Get("content").Str
}

// entriesIn applies EntryIn to a list of blogs.
func entriesIn(nodes gjson.Result) (all []string) {
	for _, node := range nodes.Array() {
		all = append(all, EntryIn(node))
	}
	return all
}

// FeedQuery asks for one page of the feed, with every argument as a variable.
const FeedQuery = `query($first: Int, $after: String, $last: Int, $before: String,
	$scroll: ScrollInput, $filter: FeedFilter) {
	feed(first: $first, after: $after, last: $last, before: $before, scroll: $scroll, filter: $filter) {
		edges { cursor node { ` + EntryFields + ` } }
		pageInfo { hasNextPage hasPreviousPage startCursor endCursor }
		minTime offset
	}
}`

// Page reads one page of the feed.
func (c *Client) Page(args Vars) Page {
	c.T.Helper()
	feed := c.Must(FeedQuery, args)
	info := feed.Get("pageInfo")
	return Page{
		entriesIn(feed.Get("edges.#.node")), Texts(feed.Get("edges.#.cursor")),
		info.Get("hasNextPage").Bool(), info.Get("hasPreviousPage").Bool(),
		info.Get("startCursor").Str, info.Get("endCursor").Str, feed.Get("minTime").Str, int(feed.Get("offset").Int()),
	}
}

// Feed walks the whole feed in pages of three.
func (c *Client) Feed() []string { c.T.Helper(); return c.Walk("feed", "content", 3) }

// Ranked returns the contents of the whole ranked feed.
func (c *Client) Ranked() []string { c.T.Helper(); return c.Walk("rankedFeed", "content", 3) }

// Hot returns the contents of all hot blogs.
func (c *Client) Hot() []string { c.T.Helper(); return c.Walk("hotBlogs", "content", 3) }

// RequireFromInbox reads the top of a feed, and requires that the inbox alone gave it.
func (c *Client) RequireFromInbox(want ...string) {
	c.T.Helper()
	require.Zero(c.T, c.Backlog(), "undelivered blogs would come from SQL")
	pulls := Rise(c.Metrics.Pulls, func() {
		hits := Rise(c.Metrics.InboxHits, func() { require.Equal(c.T, want, c.Page(Vars{"first": len(want)}).Blogs) })
		require.Equal(c.T, 1, hits)
	})
	require.Zero(c.T, pulls)
}
