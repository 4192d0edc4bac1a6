package social_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
)

func TestMutingRepostsIsPrivateAndLeavesTheRestAlone(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada, others := w.User("ada"), w.Users("u", 4)
		elsewhere := ada.On(w.AddNode())
		ada.Follow(others[0])
		const flags = "viewerIsMutingReposts viewerIsMuting viewerIsFollowing"
		assert.Equal(t, "false false true", elsewhere.Sees(others[0], flags))

		assert.Empty(t, w.EventsOf(func() { ada.ToUsers("muteReposts", append(others, others[0])...) }))
		assert.Equal(t, "true false true", elsewhere.Sees(others[0], flags))
		assert.Equal(t, words("u4 u3 u2 u1"), elsewhere.Walk("repostMutedUsers", "handle", 2))
		assert.Empty(t, ada.Walk("mutedUsers", "handle", 2))
		assert.Empty(t, others[1].Notifications())
		assert.Equal(t, "false false false", others[0].Sees(ada, flags))
		assert.Equal(t, "false false false", w.Visitor().Sees(others[0], flags))

		for range 2 {
			payload := ada.MustMutate("unmuteReposts", vars{"userId": others[0].ID}, "user { viewerIsMutingReposts }")
			assert.Equal(t, "false", payload.Get("user.viewerIsMutingReposts").Raw)
		}
		ada.ToUsers("unmuteUser", others[1])
		others[2].MustMutate("deleteAccount", vars{}, "")
		assert.JSONEq(t, `{"totalCount":2,"nodes":[{"handle":"u4"},{"handle":"u2"}]}`,
			elsewhere.Must("{ repostMutedUsers { totalCount nodes { handle } } }").Raw)
		w.Erase()
		assert.Equal(t, 2, w.Count("repost_mutes"))
		w.RequireClean()
	})
}

func TestBadMutesOfRepostsAreRefused(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, others := w.User("ada"), w.Users("u", 2)
	assert.Equal(t, "INVALID userId", ada.Refusal("muteReposts", vars{"userId": ada.ID}))
	for _, name := range words("muteReposts unmuteReposts") {
		assert.Equal(t, "NOT_FOUND userId", ada.Refusal(name, vars{"userId": ada.Post("no user")}), name)
	}

	w.SQL("UPDATE users SET repost_mute_count = 9999 WHERE handle = 'ada'")
	ada.ToUsers("muteReposts", others[0], others[0])
	assert.Equal(t, "LIMIT_REACHED userId", ada.Refusal("muteReposts", vars{"userId": others[1].ID}))
}
