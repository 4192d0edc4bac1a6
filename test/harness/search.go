package harness

import (
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"fanline/internal/storage/store"
)

// IndexWords runs the indexer until no blog waits for it.
func (n *Node) IndexWords() {
	n.T.Helper()
	for more := true; more; {
		more = n.IndexStep(store.IndexBatch)
	}
}

// IndexStep indexes up to so many blogs, and reports whether more may be waiting.
func (n *Node) IndexStep(blogs int) bool {
	n.T.Helper()
	more, err := n.Store.IndexWords(n.T.Context(), blogs)
	require.NoError(n.T, err)
	return more
}

// SearchQuery selects all that a page of searchBlogs has.
const SearchQuery = `query($query: String!, $authorId: ID, $first: Int, $after: String) {
	searchBlogs(query: $query, authorId: $authorId, first: $first, after: $after) { isComplete
		edges { cursor node { id content } } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } } }`

// SearchPages follows endCursor to the end of a search, and returns its pages.
func (c *Client) SearchPages(args Vars) (pages []gjson.Result) {
	c.T.Helper()
	for more := true; more; {
		page := c.Must(SearchQuery, args)
		pages = append(pages, page)
		more, args["after"] = page.Get("pageInfo.hasNextPage").Bool(), page.Get("pageInfo.endCursor").Str
		require.False(c.T, more && args["after"] == "", "a next page needs a cursor")
	}
	return pages
}

// ContentsOf returns the contents of the blogs on some pages.
func ContentsOf(pages ...gjson.Result) (contents []string) {
	for _, page := range pages {
		contents = append(contents, Texts(page.Get("edges.#.node.content"))...)
	}
	return contents
}

// Search returns the contents of all the blogs that a query finds.
func (c *Client) Search(query string) []string {
	c.T.Helper()
	return ContentsOf(c.SearchPages(Vars{"query": query, "first": 3})...)
}
