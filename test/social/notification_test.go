package social_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/lists"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

func TestRepeatedLikeNotifiesOnce(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ann, bob := w.User("ann"), w.User("bob")
		blog := ann.Post("b")
		events := w.EventsOf(func() {
			for range 20 {
				bob.ToBlogs("likeBlog", blog)
				bob.ToBlogs("unlikeBlog", blog)
			}
			assert.Empty(t, ann.Notifications())
			assert.Zero(t, ann.Unread())
			bob.ToBlogs("likeBlog", blog)
		})
		assert.Equal(t, 1, strings.Count(fmt.Sprint(events), "USER_NOTIFIED"))
		assert.Zero(t, ann.MarkRead(ann.NewestNotification()))
		bob.ToBlogs("unlikeBlog", blog)
		bob.ToBlogs("likeBlog", blog)
		assert.Equal(t, []string{"read LIKE bob b"}, ann.Notifications())
		assert.Equal(t, "", bob.Sees(ann, "unreadNotificationCount"))
	})
}

func TestBlockedActorLeavesTheEntryOnEveryTransport(t *testing.T) {
	w := harness.RedisWorld(t)
	w.RunInBackground(w.Node)
	writer := w.AddNode()
	ann, bob, cat, dan := w.User("ann"), writer.User("bob"), writer.User("cat"), writer.User("dan")
	blog := ann.Post("b")
	var streams []*harness.Stream
	for _, protocol := range harness.Protocols {
		subscription := "subscription { notificationAdded { cursor node { " + harness.NotificationFields + " } } }"
		streams = append(streams, ann.SubscribeTo(subscription, protocol))
	}
	arrives := func(want string) {
		for i, s := range streams {
			edge := s.Edge()
			assert.Equal(t, want, harness.NotificationIn(edge), harness.Protocols[i])
			assert.Equal(t, ann.NewestNotification(), edge.Get("cursor").Str)
		}
	}
	bob.ToBlogs("likeBlog", blog)
	arrives("LIKE bob b")
	cat.ToBlogs("likeBlog", blog)
	arrives("LIKE cat,bob b")
	ann.ToUsers("blockUser", bob)
	assert.Equal(t, []string{"LIKE cat b"}, ann.Notifications())
	dan.ToBlogs("likeBlog", blog)
	arrives("LIKE dan,cat b")
}

func TestAnsweredFollowRequestLeavesTheList(t *testing.T) {
	w := harness.RedisWorld(t)
	ann, askers := w.User("ann"), w.Users("u", 3)
	ann.SetPrivate(true)
	for _, u := range askers {
		u.Follow(ann)
	}
	assert.Equal(t, []string{"FOLLOW_REQUEST u3", "FOLLOW_REQUEST u2", "FOLLOW_REQUEST u1"}, ann.Notifications())
	ann.ToUsers("approveFollowRequest", askers[0])
	ann.ToUsers("rejectFollowRequest", askers[1])
	askers[2].ToUsers("unfollowUser", ann)
	assert.Empty(t, ann.Notifications())
	assert.Zero(t, ann.Unread())
	assert.Equal(t, []string{"FOLLOW_APPROVED ann"}, askers[0].Notifications())
	assert.Empty(t, askers[1].Notifications())
}

func TestReadMarkNeverSwallowsANewerActor(t *testing.T) {
	w := harness.RedisWorld(t)
	ann, fans := w.User("ann"), w.Users("u", 31)
	blog := ann.Post("b")
	fans[0].Follow(ann)
	for _, fan := range fans[:30] {
		fan.ToBlogs("likeBlog", blog)
	}
	seen := ann.NewestNotification()
	w.Advance(-time.Hour) // The order is that of the commits, whatever a node's clock says.
	fans[30].ToBlogs("likeBlog", blog)
	assert.Equal(t, 1, ann.MarkRead(seen))
	assert.Equal(t, []string{"LIKE u31,u30,u29,u28,u27 b", "read FOLLOW u1"}, ann.Notifications())
	assert.Equal(t, words("31"), ann.Walk("notifications(kinds: [LIKE],", "actorCount", 2))

	assert.Zero(t, ann.MarkRead(ann.NewestNotification()))
	assert.Zero(t, ann.MarkRead(seen), "the mark never moves back")
	for _, cursor := range []string{seen, "", ann.Page(nil).End} {
		assert.Equal(t, "BAD_USER_INPUT",
			fans[0].Do(harness.Mutation("markNotificationsRead", ""), vars{"input": vars{"upTo": cursor}}).Code())
	}
	id := ann.Walk("notifications", "id", 2)[0]
	assert.Equal(t, "null", fans[0].Mustf("{ node(id: %q) { id } }", id).Raw)
}

func TestOneTextNotifiesAPersonOnce(t *testing.T) {
	w := harness.RedisWorld(t)
	ann, bob := w.User("ann"), w.User("bob")
	blog := ann.Post("b")
	reply := bob.Comment(blog, "@ann @ANN", ann.Comment(blog, "first"))
	assert.Equal(t, []string{"REPLY bob @ann @ANN"}, ann.Notifications())
	ann.MarkRead(ann.NewestNotification())
	for _, content := range []string{"nobody", "@ann again"} {
		bob.MustMutate("updateComment", vars{"commentId": reply, "content": content}, "")
	}
	assert.Equal(t, []string{"read REPLY bob @ann again"}, ann.Notifications())
}

func TestATextNotifiesAtMostTwentyOverItsLife(t *testing.T) {
	w := harness.RedisWorld(t)
	author := w.User("author")
	w.InsertUsers(1000)
	names := func(from, to int) string { return strings.Join(harness.Countdown("@g", from, to), " ") }
	blog := author.Post(names(5, 1))
	for _, content := range []string{names(1000, 1), names(500, 1), names(40, 21)} {
		author.MustMutate("updateBlog", vars{"blogId": blog, "content": content}, "")
		assert.Equal(t, 20, strings.Count(author.SeesBlog(blog, "parts { kind }"), "MENTION"))
	}
	assert.Equal(t, 20, w.Count("notifications"))
}

func TestNotificationsAreBounded(t *testing.T) {
	w := harness.RedisWorld(t)
	ann, fans := w.User("ann"), w.Users("u", 105)
	blog := ann.Post("b")
	for _, fan := range fans {
		fan.ToBlogs("likeBlog", blog)
		fan.Comment(blog, "c")
	}
	assert.Equal(t, 100, ann.Unread())
	assert.Equal(t, words("100"), ann.Walk("notifications(kinds: [LIKE],", "actorCount", 2))

	w.Advance(89 * clock.Day)
	fans[0].Follow(ann)
	w.Advance(2 * clock.Day)
	assert.Equal(t, []string{"FOLLOW u1"}, ann.Notifications())
	for more := true; more; {
		var err error
		more, err = w.Services.Mailboxes.Sweep(t.Context())
		require.NoError(t, err)
	}
	assert.Equal(t, []int{1, 1}, []int{w.Count("notifications"), w.Count("notification_actors")})
}

func TestCrowdLikesOneAuthorWithoutDeadlocks(t *testing.T) {
	w := harness.RedisWorld(t)
	w.AddNode()
	star, fans := w.User("star"), w.Users("fan", 200)
	blogs := w.PostMany(star, "b", 1, 4, time.Second)
	reader, author := w.Pair()
	author.Post("other")
	retries := harness.Rise(w.Nodes[0].Metrics.WriteRetries, func() {
		assert.Zero(t, harness.Rise(w.Nodes[1].Metrics.WriteRetries, func() {
			harness.Parallel(len(fans)+10, func(i int) {
				if i >= len(fans) {
					assert.Equal(t, words("other"), reader.Feed())
					star.Comment(blogs[i%4], "thanks")
					return
				}
				fans[i].On(w.Nodes[i%2]).ToBlogs("likeBlog", blogs[i/2%4])
			})
		}))
	})
	assert.Zero(t, retries)
	assert.Equal(t, words("50 50 50 50"), star.Walk("notifications", "actorCount", 3))
	w.RequireClean()
}

// Only a moderator can comment on the blog, which its suspended author may not read.
func TestCommentDoesNotNotifyASuspendedAuthor(t *testing.T) {
	w := harness.RedisWorld(t)
	author, moderator := w.User("author"), w.Moderator("moderator")
	blog := author.Post("one")
	w.Suspend(author, 0)
	moderator.Comment(blog, "during the suspension")
	assert.Zero(t, w.Count("notifications"))

	w.Backend().MustMutate("unsuspendUser", vars{"userId": author.ID}, "")
	moderator.Comment(blog, "afterwards")
	assert.Equal(t, 1, author.Unread())
}

// The likes share no user and no blog, so only the mailbox orders them, and it does not exist yet.
func TestSimultaneousFirstNotificationsEachGetTheirOwnPlace(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	author, fans := w.User("author"), w.Users("fan", 12)
	blogs := lists.Map(fans, func(fan *harness.Client) string { return author.Post("for " + fan.ID) })
	var likes harness.Group
	for i, fan := range fans {
		likes.Go(func() { fan.ToBlogs("likeBlog", blogs[i]) })
	}
	likes.Wait()

	assert.Len(t, author.Notifications(), len(fans))
	assert.Equal(t, len(fans), w.Count("(SELECT DISTINCT position FROM notifications) p"))
	assert.Equal(t, len(fans), author.Unread())
	assert.Zero(t, author.MarkRead(author.NewestNotification()))
}
