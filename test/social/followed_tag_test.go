package social_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
)

func followedTags(c *harness.Client) []string {
	return harness.Texts(c.Must("{ viewer { followedTags } }").Get("followedTags"))
}

func TestFollowingATagTakesAnySpelling(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada := w.User("ada")
		elsewhere := ada.On(w.AddNode())
		assert.Equal(t, "[]", elsewhere.Sees(ada, "followedTags"))

		assert.Empty(t, w.EventsOf(func() { ada.FollowTags("#Run", "Club:7", "火锅", "RUN", "ｒｕｎ") }))
		assert.Equal(t, words("火锅 club:7 run"), followedTags(elsewhere), "a repeat moves nothing")

		for range 2 {
			payload := ada.MustMutate("unfollowTag", vars{"tag": "#CLUB:7"}, "user { followedTags }")
			assert.Equal(t, words("火锅 run"), harness.Texts(payload.Get("user.followedTags")))
		}
		assert.Equal(t, words("火锅 run"), followedTags(elsewhere))
		w.RequireClean()
	})
}

func TestEachListedTagCanBeUnfollowed(t *testing.T) {
	ada := harness.RedisWorld(t).User("ada")
	ada.FollowTags(strings.Repeat("ß", 100), "##twice", "#"+harness.Emoji(100))
	listed := followedTags(ada)
	assert.Len(t, listed, 3)
	for _, tag := range listed {
		ada.MustMutate("unfollowTag", vars{"tag": tag}, "")
	}
	assert.Empty(t, followedTags(ada))
}

func TestWhatIsNoTagIsRefused(t *testing.T) {
	ada := harness.RedisWorld(t).User("ada")
	for _, tag := range []string{"", "#", " ", "two words", "a\nb", "\x00", "\u200b", harness.Emoji(101)} {
		for _, name := range words("followTag unfollowTag") {
			assert.Equal(t, "INVALID tag", ada.Refusal(name, vars{"tag": tag}), "%s %q", name, tag)
		}
	}
	assert.Empty(t, followedTags(ada))
}

func TestLimitOnFollowedTags(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.User("ada")
	ada.FollowTags(harness.Countdown("t", 97, 1)...)
	racing := harness.Countdown("racing", 8, 1)
	harness.Parallel(len(racing), func(i int) { ada.Refusal("followTag", vars{"tag": racing[i]}) })
	assert.Len(t, followedTags(ada), 100)

	assert.Equal(t, "LIMIT_REACHED tag", ada.Refusal("followTag", vars{"tag": "more"}))
	ada.FollowTags("T1")
	ada.MustMutate("unfollowTag", vars{"tag": "t1"}, "")
	ada.FollowTags("more")
	w.RequireClean()
}
