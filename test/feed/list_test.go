package feed_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
)

func TestListGainsAndLosesAMembersOldBlogsAtOnce(t *testing.T) {
	harness.InEachMode(t, func(t *testing.T, w *harness.World) {
		reader, member := w.User("reader"), w.User("member")
		upsertRun(w, member, "b", 200)
		all := harness.Countdown("b", 200, 1)
		list := newList(reader)
		elsewhere := reader.On(w.AddNode())
		change := func(mutation string) { reader.MustMutate(mutation, vars{"listId": list, "userId": member.ID}, "") }
		assertFeed(elsewhere, ofList(list))

		change("addToList")
		assertFeed(elsewhere, ofList(list), all...)
		change("removeFromList")
		assertFeed(elsewhere, ofList(list))
		change("addToList")
		reader.ToUsers("blockUser", member)
		assertFeed(elsewhere, ofList(list))
		assert.EqualValues(t, 1,
			reader.Mustf("{ node(id: %q) { ... on UserList { memberCount } } }", list).Get("memberCount").Int())
		reader.ToUsers("unblockUser", member)
		assertFeed(elsewhere, ofList(list), all...)
		member.ToUsers("blockUser", reader)
		assertFeed(elsewhere, ofList(list))
	})
}

func TestListHoldsWhatItsMembersLetTheReaderSee(t *testing.T) {
	harness.InEachMode(t, func(_ *testing.T, w *harness.World) {
		reader, followee := w.Pair()
		stranger, private, muted := w.User("stranger"), w.User("private"), w.User("muted")
		private.SetPrivate(true)
		reader.ToUsers("muteUser", muted)
		for _, c := range []*harness.Client{reader, followee, stranger, private, muted} {
			for _, audience := range words("EVERYONE FOLLOWERS NOBODY") {
				c.PostFor(audience, c.ActAs+"/"+audience)
			}
		}
		reader.ToBlogs("hideBlog", stranger.Post("hidden"))
		list, withSelf := newList(reader, followee, stranger, private, muted), newList(reader, reader)
		assertFeed(reader, ofList(list), words("stranger/EVERYONE author/FOLLOWERS author/EVERYONE")...)
		assertFeed(reader, ofList(withSelf), words("reader/NOBODY reader/FOLLOWERS reader/EVERYONE")...)

		assertFeed(followee, ofList(list))
		assertFeed(reader, ofList("malformed"))
		assertFeed(reader, ofList(stranger.ID))
		reader.MustMutate("deleteList", vars{"listId": list}, "")
		assertFeed(reader, ofList(list))
	})
}

func TestSubscriptionToAListFollowsItsMembers(t *testing.T) {
	harness.OnEachBackend(t, func(_ *testing.T, w *harness.World) {
		w.RunInBackground(w.Node)
		reader, followee := w.Pair()
		first, second := w.User("first"), w.User("second")
		list := newList(reader, first)
		newList(reader, second) // Another list of the same reader must not leak into this one.
		filter := filterOf(ofList(list), withReposts)
		live := watchFeed(reader, filter, first)

		reader.Post("own")
		foreign := followee.Post("foreign")
		second.Post("early")
		written := first.Post("written")
		w.Advance(time.Second)
		first.ToBlogs("repostBlog", foreign)
		live.assertGot("written", "first:foreign")
		assertFeed(reader, filter, "first:foreign", "written")
		assertFeed(reader, ofList(list), "written")

		membership := vars{"listId": list, "userId": second.ID}
		reader.On(w.AddNode()).MustMutate("addToList", membership, "")
		w.Advance(time.Second)
		second.Post("joined")
		second.ToBlogs("repostBlog", foreign, written, followee.Post("fresh"))
		live.assertGot("joined", "second:fresh")
		assertFeed(reader, filter, words("second:fresh joined first:foreign written early")...)

		reader.MustMutate("removeFromList", membership, "")
		second.Post("removed")
		live.assertGot()

		third := w.User("third")
		reader.MustMutate("addToList", vars{"listId": list, "userId": third.ID}, "")
		third.Post("on no list before")
		live.assertGot("on no list before")
	})
}
