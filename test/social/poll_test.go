package social_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
)

func TestVotesAreCountedUntilThePollEnds(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada, bob := w.User("ada"), w.User("bob")
		single, multiple := w.PostPoll(ada, false), w.PostPoll(ada, true)
		assert.Empty(t, w.EventsOf(func() {
			assert.Empty(t, bob.Vote(single, 0, 0)+bob.Vote(single, 0)+ada.Vote(single, 2)+bob.Vote(multiple, 1, 0))
		}))
		assert.Equal(t, "1* 0 1 by 2", bob.Poll(single))
		assert.Equal(t, "1* 1* 0 by 1", bob.Poll(multiple))
		assert.Equal(t, "1 1 0 by 1", w.Visitor().Poll(multiple))

		for _, places := range [][]int{{0, 1}, {3}, {-1}, {10}} {
			assert.Equal(t, "INVALID options", bob.Vote(single, places...), places)
		}
		assert.Equal(t, "INVALID blogId", bob.Vote(ada.Post("no poll"), 0))
		assert.Empty(t, bob.Vote(bob.Repost(single), 1)+ada.Vote(single))
		ada.MustMutate("updateBlog", vars{"blogId": single, "content": "Which?"}, "")
		ada.MustMutate("updateBlog", vars{"blogId": single, "content": ""}, "")
		assert.Equal(t, "0 1* 0 by 1", bob.Poll(single))

		ada.SetAudience("NOBODY", multiple)
		assert.Equal(t, "NOT_FOUND blogId", bob.Vote(multiple, 2))
		assert.Empty(t, bob.Vote(multiple), "a vote can be withdrawn all the same")
		assert.Equal(t, "NOT_FOUND blogId", bob.Vote(multiple))
		assert.Equal(t, "0 0 0 by 0", ada.Poll(multiple))

		w.Advance(24*time.Hour - time.Millisecond)
		assert.Equal(t, `{"isClosed":false}`, bob.SeesBlog(single, "poll { isClosed }"))
		w.Advance(time.Millisecond)
		assert.Equal(t, `{"isClosed":true}`, bob.SeesBlog(single, "poll { isClosed }"))
		assert.Equal(t, "INVALID blogId", bob.Vote(single, 0))
		assert.Equal(t, "INVALID blogId", bob.Vote(single))
		w.RequireClean()
	})
}

func TestBadPollIsRefused(t *testing.T) {
	w := harness.RedisWorld(t, "--banned-terms="+harness.WriteFile(t, "terms.txt", "rude\n"))
	ada := w.User("ada")
	post := func(length time.Duration, options ...string) string {
		poll := vars{"options": options, "endsAt": w.Clock().Add(length).Time()}
		return ada.Refusal("createBlog", vars{"content": "", "poll": poll})
	}
	const month = 30 * 24 * time.Hour
	for _, options := range [][]string{
		{"a"}, strings.Split("abcdefghijk", ""), {"a", " "}, {"a", "a "}, {"é", "e\u0301"}, {"a", harness.Emoji(101)},
	} {
		assert.Equal(t, "INVALID poll", post(time.Hour, options...), options)
	}
	assert.Equal(t, "INVALID poll", post(0, "a", "b"))
	assert.Equal(t, "INVALID poll", post(month+time.Millisecond, "a", "b"))
	assert.Regexp(t, " poll$", post(time.Hour, "a", "so rude"))
	assert.Zero(t, w.Count("blogs"))
	assert.Empty(t, post(month, append(strings.Split("abcdefghi", ""), harness.Emoji(100))...))
}

func TestReportKeepsThePollsOptions(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, bob := w.User("ada"), w.User("bob")
	blog := w.PostPoll(ada, false)
	bob.Report(blog, "x")
	bob.Report(blog, "x")
	ada.ToBlogs("deleteBlog", blog)
	reports := w.Backend().Must("{ reports(kinds: [BLOG]) { nodes { evidence { pollOptions } } } }")
	assert.Equal(t, `[["a","b","c"]]`, reports.Get("nodes.#.evidence.pollOptions").Raw)
}
