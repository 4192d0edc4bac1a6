package social_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
)

func TestReactionIsALikeWithAName(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada, fans := w.User("ada"), w.Users("fan", 3)
		blog := ada.Post("x")
		likers := func(args string) []string {
			path := fmt.Sprintf("blog(id: %q) { likers(order: OLDEST_FIRST, %s", blog, args)
			found := ada.Walk(strings.TrimSpace(path), "handle", 2)
			assert.EqualValues(t, len(found), ada.Must("{"+path+") { totalCount } } }").Get("likers.totalCount").Int())
			return found
		}
		for i, reaction := range words("love like love") {
			w.Advance(time.Second)
			fans[i].React(blog, reaction)
		}
		assert.Equal(t, "love:2 like:1 /love", fans[0].Reactions(blog))
		assert.Equal(t, "love:2 like:1 /like", fans[1].Reactions(blog))
		assert.Equal(t, "love:2 like:1 /", w.Visitor().Reactions(blog))
		assert.Equal(t, "3 true", fans[0].SeesBlog(blog, "likeCount viewerHasLiked"))
		ada.MarkRead(ada.NewestNotification())

		w.Advance(time.Second)
		assert.Empty(t, w.EventsOf(func() {
			fans[0].React(blog, "wow")
			fans[0].ToBlogs("likeBlog", blog)
			fans[2].React(blog, "like")
		}))
		assert.Equal(t, "like:2 wow:1 /wow", fans[0].Reactions(blog))
		assert.Zero(t, ada.Unread())
		assert.Equal(t, words("fan1 fan2 fan3"), likers(""))
		assert.Equal(t, words("fan2 fan3"), likers(`reaction: "like",`))
		assert.Equal(t, words("fan1"), likers(`reaction: "wow",`))
		assert.Empty(t, likers(`reaction: "",`))

		assert.Equal(t, "INVALID reaction", ada.Refusal("likeBlog", vars{"blogId": blog, "reaction": "Love"}))
		ada.ToUsers("blockUser", fans[0])
		assert.Equal(t, "NOT_FOUND blogId", fans[0].Refusal("likeBlog", vars{"blogId": blog, "reaction": "sad"}))
		fans[0].ToBlogs("unlikeBlog", blog)
		assert.Equal(t, "like:2 /", ada.Reactions(blog))
		w.RequireClean()
	})
}

func TestRemovedReactionStaysCounted(t *testing.T) {
	w := harness.RedisWorld(t)
	earlier := w.AddNode("--reactions=🎉,it's")
	ada, bob := earlier.User("ada"), earlier.User("bob")
	blog := ada.Post("x")
	ada.React(blog, "🎉")
	bob.React(blog, "it's")
	later := ada.On(w.AddNode("--reactions="))
	assert.Equal(t, `["like"]`, later.Must("{ settings { reactions } }").Get("reactions").Raw)
	assert.Equal(t, "it's:1 🎉:1 /🎉", later.Reactions(blog))
	assert.Equal(t, words("bob"), later.Walk(fmt.Sprintf(`blog(id: %q) { likers(reaction: "it's",`, blog), "handle", 2))
	assert.Equal(t, "INVALID reaction", later.Refusal("likeBlog", vars{"blogId": blog, "reaction": "it's"}))
}

func TestOneOfManyAnswersSentAtOnceStands(t *testing.T) {
	var names []string
	for i := range 20 {
		names = append(names, fmt.Sprint("r", i))
	}
	w := harness.RedisWorld(t, "--reactions="+strings.Join(names, ","))
	ada := w.User("ada")
	devices, blog := []*harness.Client{ada, ada.On(w.AddNode())}, w.PostPoll(w.User("author"), false)
	harness.Parallel(len(names), func(i int) {
		devices[i%2].React(blog, names[i])
		assert.Empty(t, devices[i%2].Vote(blog, i%3))
	})
	for _, c := range devices {
		given, own, _ := strings.Cut(c.Reactions(blog), " /")
		assert.Equal(t, own+":1", given)
		assert.ElementsMatch(t, words("0 0 1* by 1"), words(c.Poll(blog)))
	}
	w.RequireClean()
}

func TestTalliesFollowAnErasureAndAreChecked(t *testing.T) {
	w := harness.RedisWorld(t)
	ada, fans := w.User("ada"), w.Users("fan", 2)
	blog := w.PostPoll(ada, true)
	for _, fan := range fans {
		fan.React(blog, "love")
		fan.Vote(blog, 0, 2)
	}
	fans[1].MustMutate("deleteAccount", vars{}, "")
	w.Erase()
	describe := func() string { return ada.Reactions(blog) + " " + ada.Poll(blog) }
	assert.Equal(t, "love:1 / 1 0 1 by 1", describe())
	w.RequireClean()

	w.SQL("UPDATE likes SET reaction = 'sad'")
	w.SQL("UPDATE blogs SET vote_tally = NULL")
	status, output := w.Command("check")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "reaction_tally is map[love:1], but its rows give map[sad:1]")
	assert.Contains(t, output, "vote_tally")
	w.Command("check", "--repair")
	assert.Equal(t, "sad:1 / 1 0 1 by 1", describe())
	w.RequireClean()
}

func TestPageOfAnswersCostsTheSameAtAnySize(t *testing.T) {
	w := harness.RedisWorld(t)
	reader, author := w.Pair()
	for range 50 {
		blog := w.PostPoll(author, false)
		reader.React(blog, "love")
		reader.Vote(blog, 1)
	}
	read := func(size int) func() {
		return func() {
			page := reader.Mustf(`{ feed(first: %d) { nodes {
				reactions { reaction count } viewerReaction poll { options { voteCount viewerHasVoted } } } } }`, size)
			require.Len(t, page.Get(`nodes.#(viewerReaction=="love")#.poll.options.#(viewerHasVoted==true)`).Array(),
				size)
		}
	}
	read(50)()
	w.Deliver()
	cold := func(size int) int { w.DropCache(); return w.StatementsBesidesCatchUps(read(size)) }
	assert.Equal(t, cold(5), cold(50))
	assert.Zero(t, w.StatementsBesidesCatchUps(read(50)))
}
