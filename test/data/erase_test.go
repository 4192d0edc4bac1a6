//go:build !unsharded

package data_test

import (
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
)

func TestDeletedAccountVanishesAndIsErased(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada, mod, friends := w.SignUp("ada"), w.Moderator("mod"), w.Users("friend", 5)
		blogs := w.PostMany(ada, "ada", 1, 3, time.Second)
		for _, friend := range friends {
			friend.Follow(ada)
			ada.Follow(friend)
			friend.ToBlogs("likeBlog", blogs...)
			ada.ToBlogs("likeBlog", friend.Post("kept"))
			friend.Feed()
		}
		friend, theirs := friends[0], mod.Post("theirs")
		friends[1].ToUsers("muteUser", ada)
		friends[1].ToBlogs("hideBlog", blogs[0])
		friend.Report(blogs[0], "about ada")
		mod.ToBlogs("takeDownBlog", blogs[1])
		ada.ToBlogs("hideBlog", theirs)
		ada.ToBlogs("muteBlogNotifications", theirs)
		ada.React(theirs, "love")
		ada.Vote(w.PostPoll(mod, true), 0, 1)
		ada.Report(theirs, "by ada")
		ada.ToUsers("blockUser", mod)
		ada.Ranked()
		ada.FollowTags("run")
		ada.MuteWords("finale")
		ada.ToUsers("muteReposts", friend)
		friend.ToUsers("muteReposts", ada)
		ada.CreateList("hers", friends...)
		list := friend.CreateList("theirs", ada)

		for _, wrong := range []vars{{}, {"password": "wrong"}} {
			assert.Equal(t, "WRONG_CREDENTIALS password", ada.Refusal("deleteAccount", wrong))
		}
		payload := ada.MustMutate("deleteAccount", vars{"password": harness.Password}, "deletedId viewer { id }")
		assert.Equal(t, `["`+ada.ID+`",null]`, payload.Get("[deletedId,viewer]").Raw)

		gone := func() {
			assert.Equal(t, "UNAUTHENTICATED", ada.ViewerCode())
			assert.Equal(t, "null", friend.Mustf("{ node(id: %q) { id } }", ada.ID).Raw)
			assert.False(t, friend.Opens(blogs[0]))
			assert.Equal(t, words("kept"), friend.Feed())
			assert.Empty(t, friend.List(friend, "followers"))
			assert.Empty(t, friend.List(friend, "mutualFollows"))
			assert.Empty(t, friend.ListMembers(list))
			assert.Len(t, friend.Walk(`searchUsers(prefix: "",`, "handle", 9), 6)
			assert.Len(t, friend.Suggested(), 5)
			assert.Equal(t, "NOT_FOUND userId", friend.Refusal("followUser", vars{"userId": ada.ID}))
			assert.Equal(t, `[{"reason":"by ada","reporter":null}]`,
				mod.Must("{ reports { nodes { reason reporter { id } } } }").Get("nodes").Raw)
		}
		gone()
		w.ErasureBatch = 2
		for range 12 {
			require.True(t, w.EraseStep())
			w.RequireClean()
		}
		w.Erase()
		gone()
		assert.Equal(t, "0 0", friend.Sees(friend, "followerCount followingCount"))
		for _, table := range words("follows likes hides mutes blocks sessions rankings " +
			"followed_tags muted_words repost_mutes list_members votes notification_mutes") {
			assert.Zero(t, w.Count(table), table)
		}
		assert.Equal(t, 1, w.Count("user_lists"))
		assert.Equal(t, []int{6, 7, 2}, []int{w.Count("users"), w.Count("blogs"), w.Count("reports")})
		w.RequireClean()
		assert.NotEqual(t, ada.ID, w.SignUp("ada").ID)
	})
}

// pausingCounter stands in for a node's counter of statements, and pauses before each statement.
type pausingCounter struct{ prometheus.Counter }

func (pausingCounter) Inc() { time.Sleep(time.Millisecond) }

// The nodes all choose the same rows, and the pauses let each read them before another has deleted them. On MySQL only
// locks then keep a row from being taken off a count twice. SQLite runs one write at a time, so it cannot show that.
func TestErasersOnSeveralNodesCountEachRowOnce(t *testing.T) {
	w := harness.RedisWorld(t)
	star, fans := w.Crowd(12)
	for _, fan := range fans {
		star.ToBlogs("likeBlog", fan.Post("x"))
	}
	star.MustMutate("deleteAccount", vars{}, "")
	erasers := make([]*harness.Node, 4)
	for i := range erasers {
		n := w.AddNode()
		n.ErasureBatch = 3
		n.Metrics.SQLStatements = pausingCounter{n.Metrics.SQLStatements}
		erasers[i] = n
	}
	harness.Parallel(len(erasers), func(i int) { erasers[i].Erase() })
	assert.Equal(t, len(fans), w.Count("users"))
	w.RequireClean()
}

func TestOlderJWTCannotBringAnAccountBack(t *testing.T) {
	w := harness.RedisWorld(t, "--jwt-secret="+harness.JWTSecret)
	for range 2 {
		old, undated := w.Bearer(w.JWT(nil)), w.Bearer(w.JWT(vars{"iat": nil}))
		old.MustMutate("deleteAccount", vars{}, "")
		w.Erase()
		w.Advance(time.Second)
		assert.Equal(t, "UNAUTHENTICATED UNAUTHENTICATED", old.ViewerCode()+" "+undated.ViewerCode())
		assert.Zero(t, w.Count("users"))
	}
}

func TestOlderJWTStaysDeadWhenTheAccountIsMadeAgain(t *testing.T) {
	for name, remake := range map[string]func(*harness.World) *harness.Client{
		"by a new token": func(w *harness.World) *harness.Client { return w.Bearer(w.JWT(nil)) },
		"by Act-As":      func(w *harness.World) *harness.Client { return w.User("subject") },
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.RedisWorld(t, "--jwt-secret="+harness.JWTSecret)
			w.RunInBackground(w.Node)
			old, author := w.Bearer(w.JWT(nil)), w.User("author")
			dead := map[string]*harness.Client{
				"from the second of the deletion": old,
				"from earlier":                    w.Bearer(w.JWT(vars{"iat": w.Clock().Time().Unix() - 60})),
				"with no iat":                     w.Bearer(w.JWT(vars{"iat": nil})),
				"with iat in milliseconds":        w.Bearer(w.JWT(vars{"iat": w.Clock()})),
			}
			old.Follow(author)
			events := old.Subscribe("sse")
			old.MustMutate("deleteAccount", vars{}, "")
			w.Advance(time.Second)
			remake(w).Follow(author)

			for kind, c := range dead {
				assert.Equal(t, "UNAUTHENTICATED", c.ViewerCode(), kind)
			}
			author.Post("for the new account")
			assert.Equal(t, "UNAUTHENTICATED", events.End())
			fresh := w.Bearer(w.JWT(nil))
			assert.Empty(t, fresh.ViewerCode())
			assert.Equal(t, []string{"for the new account"}, fresh.Feed())
		})
	}
}

func TestOlderJWTStaysDeadWhenItsIssuersClockIsAhead(t *testing.T) {
	w := harness.RedisWorld(t, "--jwt-secret="+harness.JWTSecret)
	ahead := w.Bearer(w.JWT(vars{"iat": w.Clock().Time().Unix() + 3}))
	ahead.MustMutate("deleteAccount", vars{}, "")
	assert.Equal(t, "UNAUTHENTICATED", ahead.ViewerCode())
	w.User("subject").MustMutate("deleteAccount", vars{}, "")
	assert.Equal(t, "UNAUTHENTICATED", ahead.ViewerCode(), "a second deletion revives no token")
}
