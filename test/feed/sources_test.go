package feed_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
)

// This file has what the tests of tags, lists and muted words share. A filter is the text between its braces.

const (
	withTags    = "includeTags: true"
	withGroups  = "includeGroups: true"
	withReposts = "includeReposts: true"
	withoutOwn  = "excludeOwn: true"
)

func filterOf(choices ...string) string { return strings.Join(choices, ", ") }
func ofList(id string) string           { return fmt.Sprintf("listId: %q", id) }
func ofTag(tag string) string           { return fmt.Sprintf("tag: %q", tag) }

func followTags(c *harness.Client, tags ...string) {
	c.T.Helper()
	for _, tag := range tags {
		c.MustMutate("followTag", vars{"tag": tag}, "")
	}
}

func muteWords(c *harness.Client, phrases ...string) {
	c.T.Helper()
	for _, phrase := range phrases {
		c.MustMutate("muteWord", vars{"word": phrase}, "")
	}
}

func newList(owner *harness.Client, members ...*harness.Client) (id string) {
	owner.T.Helper()
	id = owner.MustMutate("createList", vars{"name": "list"}, "list { id }").Get("list.id").Str
	for _, member := range members {
		owner.MustMutate("addToList", vars{"listId": id, "userId": member.ID}, "")
	}
	return id
}

// create creates a blog from a whole input.
func create(c *harness.Client, input vars) (id string) {
	c.T.Helper()
	return c.MustMutate("createBlog", input, "blog { id }").Get("blog.id").Str
}

// postTagged creates a blog whose tags are not part of its content.
func postTagged(c *harness.Client, content string, tags ...string) (id string) {
	c.T.Helper()
	return create(c, vars{"content": content, "tags": tags})
}

// postTaggedInGroup creates a blog that its author, a group and the tag "x" can each bring into a feed.
func postTaggedInGroup(c *harness.Client, content, group string) (id string) {
	c.T.Helper()
	return create(c, vars{"content": content, "audience": "EVERYONE", "tags": words("x"), "groupIds": words(group)})
}

// upsertRun writes prefix1 up to prefix+count in that order. more is as for harness.BlogItem.
func upsertRun(w *harness.World, author *harness.Client, prefix string, count int, more ...any) {
	names := harness.Countdown(prefix, count, 1)
	slices.Reverse(names)
	for chunk := range slices.Chunk(names, 100) {
		w.MustSync("upsertBlogs", lists.Map(chunk, func(name string) vars {
			return harness.BlogItem(name, author.ActAs, slices.Concat([]any{"content", name}, more)...)
		})...)
	}
}

// assertFeed checks a whole feed by walking it downwards and upwards in full pages, and by counting it.
func assertFeed(c *harness.Client, filter string, want ...string) {
	c.T.Helper()
	size := 3
	if len(want) > 30 {
		size = 70
	}
	walk := func(args, goesOn, nextCursor string) (pages [][]string) {
		query := fmt.Sprintf("query($size: Int, $cursor: String) { feed(%s, filter: {%s}) { nodes { %s }"+
			" pageInfo { goesOn: %s next: %s } } }", args, filter, harness.EntryFields, goesOn, nextCursor)
		for cursor := ""; ; {
			page := c.Must(query, vars{"size": size, "cursor": cursor})
			entries := lists.Map(page.Get("nodes").Array(), harness.EntryIn)
			if pages = append(pages, entries); !page.Get("pageInfo.goesOn").Bool() {
				return pages
			}
			require.Len(c.T, entries, size, "a page of {%s} was short before the end", filter)
			cursor = page.Get("pageInfo.next").Str
		}
	}
	down := walk("first: $size, after: $cursor", "hasNextPage", "endCursor")
	assert.Equal(c.T, want, slices.Concat(down...), "downwards under {%s}", filter)
	up := walk("last: $size, before: $cursor", "hasPreviousPage", "startCursor")
	slices.Reverse(up)
	assert.Equal(c.T, want, slices.Concat(up...), "upwards under {%s}", filter)
	count := c.Mustf(`{ newFeedCount(before: "", filter: {%s}) }`, filter).Int()
	assert.EqualValues(c.T, min(len(want), 100), count, "the count under {%s}", filter)
}

// watch is a subscription to a feed. The world must run its node in the background.
type watch struct {
	*harness.Stream
	// marker is someone whose blogs with the tag "x" are in that feed.
	marker *harness.Client
}

func watchFeed(c *harness.Client, filter string, marker *harness.Client) watch {
	c.T.Helper()
	query := fmt.Sprintf("subscription { feedBlogAdded(filter: {%s}) { node { %s } } }", filter, harness.EntryFields)
	return watch{c.SubscribeTo(query, "sse"), marker}
}

// assertGot checks all the events since the last call, in any order. It finds their end by posting a blog of its own,
// twice, since a repost can be sent after a blog that was written just after it.
func (s watch) assertGot(want ...string) {
	s.marker.T.Helper()
	var got []string
	for range 2 {
		id := postTagged(s.marker, "marker", "x")
		for {
			entry := harness.EntryIn(s.Edge().Get("node"))
			if entry == "marker" {
				break
			}
			got = append(got, entry)
		}
		s.marker.ToBlogs("deleteBlog", id)
	}
	assert.ElementsMatch(s.marker.T, want, got, "the subscription")
}

func TestFiltersThatDoNotGoTogetherAreRefused(t *testing.T) {
	w := harness.RedisWorld(t)
	w.RunInBackground(w.Node)
	reader := w.User("reader")
	blog := reader.Post("own")
	const mutuals = "mutualsOnly: true"
	group := fmt.Sprintf("groupId: %q", reader.CreateGroup("club", false))
	list, tag := ofList(newList(reader)), ofTag("x")
	forbidden := map[string][]string{
		group: {list, tag, withReposts, withGroups, withTags, mutuals},
		tag:   {withReposts, withGroups, withTags},
		list:  {withGroups, withTags, mutuals},
	}
	choices := []string{group, list, tag, withReposts, withGroups, withTags, mutuals, withoutOwn}
	for i, a := range choices {
		for _, b := range choices[i+1:] {
			filter, want := "filter: {"+filterOf(a, b)+"}", ""
			subscription := "subscription { feedBlogAdded(" + filter + ") { cursor } }"
			if slices.Contains(forbidden[a], b) {
				want = "BAD_USER_INPUT"
				assert.Equal(t, want, reader.StartStreamOf(subscription, "sse").End(), filter)
			} else {
				stream := reader.SubscribeTo(subscription, "sse")
				stream.Close()
				harness.Eventually(t, "the subscription has ended", func() bool { return w.Subscriptions() == 0 })
			}
			assert.Equal(t, want, reader.Do("{ feed("+filter+") { offset } }").Code(), filter)
			assert.Equal(t, want, reader.Do(`{ newFeedCount(before: "", `+filter+") }").Code(), filter)
			explain := fmt.Sprintf("{ explainFeed(userId: %q, blogId: %q, %s) { isInFeed } }", reader.ID, blog, filter)
			assert.Equal(t, want, w.Backend().Do(explain).Code(), filter)
		}
	}
}

func TestExcludeOwnAppliesToEverySource(t *testing.T) {
	harness.InEachMode(t, func(_ *testing.T, w *harness.World) {
		w.RunInBackground(w.Node)
		reader, author := w.Pair()
		group := reader.CreateGroup("club", false)
		followTags(reader, "x")
		list := ofList(newList(reader, reader, author))
		everything := filterOf(withReposts, withGroups, withTags)
		live := watchFeed(reader, filterOf(everything, withoutOwn), author)

		own := postTaggedInGroup(reader, "own", group)
		reader.PostFor("NOBODY", "draft")
		postTagged(author, "other", "x")
		foreign := w.User("stranger").Post("foreign")
		w.Advance(time.Second)
		reader.Repost(foreign)
		w.Advance(time.Second)
		author.Repost(foreign)
		author.Repost(own)

		assertFeed(reader, everything, words("reader:foreign other draft own")...)
		// What is left out is no occurrence, so it keeps no repost out.
		others := words("author:own author:foreign other")
		assertFeed(reader, filterOf(everything, withoutOwn), others...)
		assertFeed(reader, filterOf(list, withReposts, withoutOwn), others...)
		assertFeed(reader, filterOf(ofTag("x"), withoutOwn), "other")
		assertFeed(reader, filterOf(fmt.Sprintf("groupId: %q", group), withoutOwn))
		live.assertGot(others...)
	})
}

func TestMutedRepostsAreLeftOutAndAreNoOccurrence(t *testing.T) {
	harness.InEachMode(t, func(_ *testing.T, w *harness.World) {
		w.RunInBackground(w.Node)
		reader, author := w.Pair()
		quiet := w.User("quiet")
		reader.Follow(quiet)
		list := filterOf(ofList(newList(reader, author, quiet)), withReposts)
		reader.ToUsers("muteReposts", author)
		live := watchFeed(reader, withReposts, quiet)

		foreign := w.User("stranger").Post("foreign")
		author.Post("written")
		w.Advance(time.Second)
		author.Repost(foreign)
		w.Advance(time.Second)
		quiet.Repost(foreign)
		live.assertGot("written", "quiet:foreign")
		assertFeed(reader, withReposts, "quiet:foreign", "written")
		assertFeed(reader, list, "quiet:foreign", "written")

		reader.ToUsers("unmuteReposts", author)
		assertFeed(reader, withReposts, "author:foreign", "written")
		assertFeed(reader, list, "author:foreign", "written")
	})
}
