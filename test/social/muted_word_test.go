package social_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
)

func mutedWords(c *harness.Client) []string {
	return harness.Texts(c.Must("{ viewer { mutedWords } }").Get("mutedWords"))
}

func TestSpellingsOfAPhraseAreOneMutedWord(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada := w.User("ada")
		elsewhere := ada.On(w.AddNode())
		assert.Equal(t, "[]", elsewhere.Sees(ada, "mutedWords"))

		assert.Empty(t, w.EventsOf(func() {
			ada.MuteWords("Café Noir ", "🚨", "剧透", "cafe, NOIR!", "noir café", harness.Emoji(100))
		}))
		assert.Equal(t, []string{harness.Emoji(100), "noir café", "剧透", "🚨", "Café Noir "}, mutedWords(elsewhere))

		ada.MustMutate("unmuteWord", vars{"word": harness.Emoji(100)}, "")
		for range 2 {
			payload := ada.MustMutate("unmuteWord", vars{"word": "ＣＡＦＥ noir"}, "user { mutedWords }")
			assert.Equal(t, []string{"noir café", "剧透", "🚨"}, harness.Texts(payload.Get("user.mutedWords")))
		}
		ada.MustMutate("unmuteWord", vars{"word": "noir"}, "")
		assert.Equal(t, []string{"noir café", "剧透", "🚨"}, mutedWords(elsewhere), "a part of a phrase is another word")
		w.RequireClean()
	})
}

func TestWhatHasNoWordCannotBeMuted(t *testing.T) {
	ada := harness.RedisWorld(t).User("ada")
	for _, word := range []string{"", " \n", "#", `"%-`, "\x00", "\u200b", harness.Emoji(101)} {
		for _, name := range words("muteWord unmuteWord") {
			assert.Equal(t, "INVALID word", ada.Refusal(name, vars{"word": word}), "%s %q", name, word)
		}
	}
	assert.Empty(t, mutedWords(ada))
}

func TestLimitOnMutedWords(t *testing.T) {
	w := harness.RedisWorld(t)
	ada := w.User("ada")
	racing := words("same Same SAME sáme #same same!")
	harness.Parallel(len(racing), func(i int) { ada.MuteWords(racing[i]) })
	assert.Len(t, mutedWords(ada), 1)

	ada.MuteWords(harness.Countdown("w", 199, 1)...)
	assert.Equal(t, "LIMIT_REACHED word", ada.Refusal("muteWord", vars{"word": "more"}))
	ada.MuteWords("W1")
	ada.MustMutate("unmuteWord", vars{"word": "w1"}, "")
	ada.MuteWords("more")
	w.RequireClean()
}

func TestOfAllChoicesOnlyAListsNameCanHaveABannedTerm(t *testing.T) {
	w := harness.RedisWorld(t)
	earlier := w.User("ada").CreateList("turnips")
	ada := w.AddNode("--banned-terms=" + harness.WriteFile(t, "banned.txt", "turnip\n")).User("ada")
	for name, field := range map[string]string{
		"muteWord": "word", "unmuteWord": "word", "followTag": "tag", "unfollowTag": "tag",
	} {
		assert.Empty(t, ada.Refusal(name, vars{field: "turnip"}), name)
	}
	assert.Equal(t, "BANNED_TERM name", ada.Refusal("createList", vars{"name": "Turnip"}))
	assert.Equal(t, "BANNED_TERM name", ada.Refusal("updateList", vars{"listId": earlier, "name": "a turnip"}))
	assert.Empty(t, ada.Refusal("updateList", vars{"listId": earlier, "name": "turnips"}), "this changes nothing")
	ada.ToList("addToList", earlier, ada)
}
