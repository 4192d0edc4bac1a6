package harness

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"fanline/internal/domain/lists"
)

// ItemLists names the input field that holds the items of each batch mutation.
var ItemLists = map[string]string{
	"upsertUsers": "users", "upsertBlogs": "blogs", "setFollows": "follows",
	"upsertGroups": "groups", "setMemberships": "memberships", "upsertComments": "comments", "setLikes": "likes",
}

// Sync sends items to a mutation such as upsertBlogs, and returns one result for each.
func (n *Node) Sync(name, selection string, items ...Vars) []gjson.Result {
	n.T.Helper()
	payload := n.Backend().MustMutate(name, Vars{ItemLists[name]: items},
		"results { userErrors { code field message } "+selection+" }")
	require.Len(n.T, payload.Get("results").Array(), len(items))
	return payload.Get("results").Array()
}

// Refusals returns "CODE field" for each item that is refused, and "" for the others.
func (n *Node) Refusals(name string, items ...Vars) []string {
	n.T.Helper()
	return lists.Map(n.Sync(name, "", items...), RefusalIn)
}

// RefusalIn returns "CODE field" of the first user error of a result, or "" if it has none.
func RefusalIn(result gjson.Result) string {
	return strings.TrimSpace(result.Get("userErrors.0.code").Str + " " + result.Get("userErrors.0.field").Str)
}

// MustSync is like Sync, and requires that no item is refused.
func (n *Node) MustSync(name string, items ...Vars) {
	n.T.Helper()
	require.Equal(n.T, make([]string, len(items)), n.Refusals(name, items...))
}

// BlogItem returns an item for upsertBlogs, whose content is its external id. more are names and values in turn.
func BlogItem(id, author string, more ...any) Vars {
	item := Vars{"externalId": id, "authorExternalId": author, "content": id}
	for i := 0; i < len(more); i += 2 {
		item[more[i].(string)] = more[i+1]
	}
	return item
}

// FollowItem returns an item for setFollows.
func FollowItem(follower, followee string, following bool) Vars {
	return Vars{"followerExternalId": follower, "followeeExternalId": followee, "following": following}
}

// CommentItem returns an item for upsertComments, as BlogItem does for upsertBlogs.
func CommentItem(id, blog, author string, more ...any) Vars {
	return BlogItem(id, author, append(more, "blogExternalId", blog)...)
}

// LikeItem returns an item for setLikes.
func LikeItem(user, blog string, liked bool) Vars {
	return Vars{"userExternalId": user, "blogExternalId": blog, "liked": liked}
}

// DeleteSynced calls a mutation such as deleteBlogs, and returns for each external id whether it deleted something.
func (n *Node) DeleteSynced(name string, externalIDs ...string) []bool {
	n.T.Helper()
	payload := n.Backend().Must("mutation($ids: [String!]!) { "+name+
		"(input: {externalIds: $ids}) { deletedIds userErrors { message } } }", Vars{"ids": externalIDs})
	require.Empty(n.T, payload.Get("userErrors").Array())
	return lists.Map(payload.Get("deletedIds").Array(), func(id gjson.Result) bool { return id.Str != "" })
}

// Synced returns fields of the blog with an external id as JSON, or "null".
func (c *Client) Synced(id, fields string) string {
	c.T.Helper()
	query := "query($id: String!) { blogsByExternalId(externalIds: [$id]) { " + fields + " } }"
	return c.Must(query, Vars{"id": id}).Get("0").Raw
}

// EventsQuery asks for one page of events.
const EventsQuery = `query($first: Int, $after: String, $types: [EventType!]) {
	events(first: $first, after: $after, types: $types) {
		cursor hasMore
		events { id type createdAt actor { ...S } user { ...S } blog { ...S } report { ...S } group { ...S } }
	}
}
fragment S on EventSubject { nodeId externalId node { id } }`

// EventsAfter walks to the present, and returns the events and the last cursor.
func (n *Node) EventsAfter(cursor string, size int, types ...string) (all []gjson.Result, _ string) {
	n.T.Helper()
	for {
		page := n.Backend().Must(EventsQuery, Vars{"first": size, "after": cursor, "types": types})
		require.LessOrEqual(n.T, len(page.Get("events").Array()), size)
		all, cursor = append(all, page.Get("events").Array()...), page.Get("cursor").Str
		if !page.Get("hasMore").Bool() {
			return all, cursor
		}
	}
}

// DescribeEvent returns an event's type and the external ids of its actor, user and blog.
func DescribeEvent(e gjson.Result) string {
	description := fmt.Sprintf("%s %s>%s %s", e.Get("type"),
		e.Get("actor.externalId"), e.Get("user.externalId"), e.Get("blog.externalId"))
	return strings.TrimSpace(description)
}

// EventsOf describes the events that a call causes.
func (n *Node) EventsOf(call func()) []string {
	n.T.Helper()
	_, cursor := n.EventsAfter("", 100)
	call()
	events, _ := n.EventsAfter(cursor, 100)
	return lists.Map(events, DescribeEvent)
}

// IDsOf returns the ids of events.
func IDsOf(events []gjson.Result) []string {
	return lists.Map(events, func(e gjson.Result) string { return e.Get("id").Str })
}
