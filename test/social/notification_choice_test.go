package social_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
)

func TestKindThatIsOffFallsThroughToTheNext(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, bob := w.User("ada"), w.User("bob")
	blog := ada.Post("x")
	top := ada.Comment(blog, "top")
	for _, kind := range words("REPLY COMMENT MENTION") {
		bob.Comment(blog, "@ada", top)
		assert.Equal(t, kind+" bob @ada", ada.Notifications()[0])
		ada.ToKinds("muteNotificationKind", kind, kind)
	}
	ada.ToKinds("muteNotificationKind", "LIKE", "FOLLOW")
	events := w.EventsOf(func() {
		bob.Comment(blog, "@ada", top)
		bob.Comment(blog, "plain")
		bob.ToBlogs("likeBlog", blog)
		bob.Follow(ada)
	})
	assert.Len(t, events, 4, "one for each act, and no USER_NOTIFIED")

	ada.ToKinds("unmuteNotificationKind", "LIKE", "REPLY", "QUOTE")
	assert.Len(t, ada.Notifications(), 3, "what was missed does not come later")
	assert.Equal(t, `["COMMENT","MENTION","FOLLOW"]`, ada.Sees(ada, "mutedNotificationKinds"))
	assert.Equal(t, "[]", bob.Sees(bob, "mutedNotificationKinds"))
	assert.Empty(t, bob.Sees(ada, "mutedNotificationKinds"))
}

func TestMutedBlogNotifiesOfNothing(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, bob, cat := w.User("ada"), w.User("bob"), w.User("cat")
	blog, other := ada.Post("muted"), ada.Post("other")
	ada.ToBlogs("muteBlogNotifications", blog)
	cat.ToBlogs("muteBlogNotifications", blog)
	assert.Equal(t, "true", ada.SeesBlog(blog, "viewerIsMutingNotifications"))
	assert.Equal(t, "false", bob.SeesBlog(blog, "viewerIsMutingNotifications"))
	comment := cat.Comment(blog, "top")
	bob.ToComments("likeComment", comment)
	bob.Comment(blog, "@ada @cat", comment)
	bob.ToBlogs("repostBlog", blog)
	bob.Quote(blog, "quote")
	bob.ToBlogs("likeBlog", blog, other)
	bob.Quote(blog, "@ada")
	assert.Equal(t, []string{"MENTION bob @ada", "LIKE bob other"}, ada.Notifications())
	assert.Empty(t, cat.Notifications())

	ada.SetAudience("NOBODY", blog)
	cat.ToBlogs("unmuteBlogNotifications", blog)
	ada.SetAudience("EVERYONE", blog)
	bob.Comment(blog, "again", comment)
	assert.Equal(t, []string{"REPLY bob again"}, cat.Notifications())
	w.RequireClean()
}

func TestEachKindHasAReadMark(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada, bob := w.User("ada"), w.User("bob")
		bob.Post("@ada old")
		blog := ada.Post("x")
		for range 104 { // This is more than a node caches.
			bob.Comment(blog, "c")
		}
		upTo := ada.NewestNotification()
		bob.Comment(blog, "late")
		bob.ToBlogs("likeBlog", blog)
		counts := func() []int {
			return []int{ada.Unread(), ada.UnreadOf("COMMENT"), ada.UnreadOf("MENTION LIKE"), ada.UnreadOf("")}
		}
		ada.MarkKindsRead(upTo, "")
		assert.Equal(t, []int{100, 100, 2, 0}, counts())
		ada.MarkKindsRead(upTo, "COMMENT LIKE")
		assert.Equal(t, []int{3, 1, 2, 0}, counts())
		all := ada.Notifications()
		assert.Equal(t, []string{"COMMENT bob late", "read COMMENT bob c", "MENTION bob @ada old"},
			[]string{all[1], all[2], all[len(all)-1]})

		ada.MarkKindsRead(upTo, "MENTION")
		assert.Equal(t, []int{2, 1, 1, 0}, counts())
		assert.Zero(t, w.StatementsBesidesCatchUps(func() { counts() }), "the general mark has moved up")
		assert.Zero(t, ada.MarkRead(ada.NewestNotification()))
	})
}

func TestBadgeChangesOnEveryDevice(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, bob, other := w.User("ada"), w.User("bob"), w.AddNode()
	w.RunInBackground(other)
	const query = "subscription { unreadNotificationCountChanged { unreadNotificationCount } }"
	badge := ada.On(other).SubscribeTo(query, "sse")
	next := func() int64 { return badge.Edge().Get("unreadNotificationCount").Int() }
	bob.Follow(ada)
	assert.EqualValues(t, 1, next())
	bob.Post("@ada")
	assert.EqualValues(t, 2, next())
	ada.MarkKindsRead(ada.NewestNotification(), "FOLLOW")
	assert.EqualValues(t, 1, next())
	ada.MarkRead(ada.NewestNotification())
	assert.Zero(t, next())
}

func TestRepeatedFollowRequestIsHeardAfterADay(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, bob := w.User("ada"), w.User("bob")
	ada.SetPrivate(true)
	unreadAfter := func(pause time.Duration) []int {
		w.Advance(pause)
		bob.Follow(ada)
		requests := ada.Unread()
		ada.MarkRead(ada.NewestNotification())
		ada.ToUsers("approveFollowRequest", bob)
		approvals := bob.Unread()
		bob.MarkRead(bob.NewestNotification())
		bob.ToUsers("unfollowUser", ada)
		return []int{requests, approvals}
	}
	assert.Equal(t, []int{1, 1}, unreadAfter(0))
	assert.Equal(t, []int{0, 0}, unreadAfter(24*time.Hour))
	assert.Equal(t, []int{1, 1}, unreadAfter(time.Millisecond))
	assert.Equal(t, []int{0, 0}, unreadAfter(time.Hour))
	assert.Equal(t, 2, w.Count("notification_actors"))
}
