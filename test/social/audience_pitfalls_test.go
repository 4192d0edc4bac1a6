package social_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
)

// This file has faults that other servers with groups have shipped.

// everyPlace reads each list in which a blog could turn up.
const everyPlace = `query($author: ID!, $blog: ID!, $group: ID!) {
	user(id: $author) { blogs(includeReposts: true) { ...L } }
	blog(id: $blog) { ...B likers { nodes { id } } }
	group(id: $group) { blogs { ...L } }
	feed { nodes { ...B } }
	everything: feed(filter: {includeGroups: true, includeReposts: true}) { nodes { ...B } }
	ofGroup: feed(filter: {groupId: $group}) { nodes { ...B } }
	rankedFeed { nodes { ...B } }
	hotBlogs { ...L }
	taggedBlogs(tag: "route") { ...L }
	searchBlogs(query: "secret") { nodes { ...B } }
	bookmarkedBlogs { ...L }
	likedBlogs { ...L }
	notifications { nodes { blog { ...B } comment { content } } }
}
fragment L on BlogConnection { nodes { ...B } }
fragment B on Blog { content imageUrls }`

func TestPostToAPrivateGroupReachesNobodyOutside(t *testing.T) {
	harness.InEachMode(t, func(t *testing.T, w *harness.World) {
		admin, author := w.User("admin"), w.User("author")
		stranger, follower, removed := w.User("stranger"), w.User("follower"), w.User("removed")
		outsiders := []*harness.Client{stranger, follower, removed}
		group := admin.CreateGroup("club", true)
		w.Backend().SetRole(group, "MEMBER", author, removed)
		follower.Follow(author)
		author.Follow(follower)
		for _, c := range outsiders {
			c.Follow(admin)
			c.Feed()
		}
		w.RunInBackground(w.Node)
		post := func() string {
			w.Advance(time.Second)
			return author.MustMutate("createBlog", vars{
				"content": "secret #route @stranger @follower @removed", "groupIds": words(group),
				"media": []vars{{"url": "/secret.png"}, {"uploadId": author.Upload()}},
			}, "blog { id }").Get("blog.id").Str
		}
		early := post()
		removed.ToBlogs("likeBlog", early)
		removed.ToBlogs("bookmarkBlog", early)
		admin.Comment(early, "secret answer @stranger", removed.Comment(early, "secret question"))
		require.Equal(t, 2, removed.Unread())

		const (
			newBlogs         = "subscription { feedBlogAdded(filter: {includeGroups: true}) { node { content } } }"
			newNotifications = "subscription { notificationAdded { node { blog { content } } } }"
		)
		var streams []*harness.Stream
		for _, c := range outsiders {
			streams = append(streams, c.SubscribeTo(newBlogs, "sse"), c.SubscribeTo(newNotifications, "sse"))
		}
		kept := removed.PictureURLs(early)[2:]
		w.RequireStatus(http.StatusOK, kept...)
		admin.SetRole(group, "NONE", removed)
		w.RequireStatus(http.StatusNotFound, kept...)
		late := post()
		admin.ToBlogs("likeBlog", early, late) // A followee's like is a source of the ranked feed.

		for _, settle := range []func(){func() {}, w.FlushRedis, w.DropCache} {
			settle()
			for _, blog := range []string{early, late} {
				ids := vars{"author": author.ID, "blog": blog, "group": group}
				assert.Contains(t, admin.Do(everyPlace, ids).Body, "secret.png")
				for _, c := range outsiders {
					answer := c.Do(everyPlace, ids)
					require.Empty(t, answer.Code(), answer.Body)
					assert.NotContains(t, answer.Body, "secret", c.ActAs)
					assert.False(t, c.Opens(blog), c.ActAs)
				}
			}
			assert.Zero(t, stranger.Unread()+removed.Unread())
			assert.Equal(t, []string{"FOLLOW author"}, follower.Notifications())
		}
		admin.Post("open @stranger @follower @removed")
		for _, stream := range streams {
			assert.Contains(t, stream.Edge().Raw, "open", "the first event")
		}
	})
}

// requireCountEqualsList requires that a group has these members, in any order, and counts as many.
func requireCountEqualsList(c *harness.Client, group string, members ...string) {
	c.T.Helper()
	require.ElementsMatch(c.T, members, c.Members(group))
	require.Equal(c.T, fmt.Sprintf(`%d {"totalCount":%[1]d}`, len(members)),
		c.SeesGroup(group, "memberCount members { totalCount }"))
}

func TestGroupOutlivesItsOnlyAdmin(t *testing.T) {
	type scene struct {
		*harness.World
		admin, member *harness.Client
		group         string
	}
	t.Parallel()
	for name, c := range map[string]struct {
		goAway  func(scene)
		members string
	}{
		"tries to leave": {func(s scene) {
			require.Equal(s.TB, "INVALID groupId", s.admin.Refusal("leaveGroup", vars{"groupId": s.group}))
			require.Equal(s.TB, "ADMIN", s.admin.SeesGroup(s.group, "viewerRole"))
		}, "admin member"},
		"leaves last": {func(s scene) {
			s.member.ToGroups("leaveGroup", s.group)
			s.admin.ToGroups("leaveGroup", s.group)
			s.member.Join(s.group)
		}, "member"},
		"is suspended": {func(s scene) { s.Suspend(s.admin, 0) }, "admin member"},
		"is deleted":   {func(s scene) { s.admin.MustMutate("deleteAccount", vars{}, "") }, "member"},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.RedisWorld(t)
			admin, member, moderator := w.User("admin"), w.User("member"), w.Moderator("moderator")
			group := admin.CreateGroup("club", true)
			w.Backend().SetRole(group, "MEMBER", member)
			c.goAway(scene{w, admin, member, group})

			moderator.SetRole(group, "ADMIN", member)
			newcomer := w.User("newcomer")
			newcomer.Join(group)
			member.SetRole(group, "MEMBER", newcomer)
			w.Erase()
			requireCountEqualsList(newcomer, group, words(c.members+" newcomer")...)
			w.RequireClean()
		})
	}
}

func TestOneOfTwoAdminsWhoGoAtOnceStays(t *testing.T) {
	w := harness.RedisWorld(t)
	admins, member := []*harness.Client{w.User("ada"), w.AddNode().User("bob")}, w.User("member")
	for round := range 12 {
		group := admins[0].CreateGroup("club", false)
		w.Backend().SetRole(group, "ADMIN", admins[1])
		member.Join(group)
		var refusals [2]string
		harness.Parallel(2, func(i int) {
			if round%2 == 0 {
				refusals[i] = admins[i].Refusal("leaveGroup", vars{"groupId": group})
				return
			}
			input := vars{"groupId": group, "userId": admins[1-i].ID, "role": "NONE"}
			refusals[i] = admins[i].Refusal("setGroupRole", input)
		})
		left := member.Walk(fmt.Sprintf("group(id: %q) { members(role: ADMIN,", group), "handle", 2)
		require.Len(t, left, 1, "round %d: %q", round, refusals)
		assert.Regexp(t, `^(INVALID|NOT_ALLOWED) \w+$`, strings.Join(refusals[:], ""), "exactly one is refused")
		requireCountEqualsList(member, group, left[0], "member")
	}
	w.RequireClean()
}
