package backend_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"fanline/internal/domain"
	"fanline/internal/domain/lists"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// causeEveryEvent makes each type of event, and returns their descriptions in order. It also does things that make
// none.
func causeEveryEvent(w *harness.World) (want []string) {
	w.Now.Store(time.Now().UnixMilli()) // The import has the machine's clock.
	did := func(events ...string) {
		want = append(want, events...)
		w.Advance(time.Second)
	}
	ada, bob := w.User("ada"), w.User("bob")
	did("USER_CREATED ada>ada", "USER_UPDATED ada>ada", "USER_CREATED bob>bob", "USER_UPDATED bob>bob")
	bob.Follow(ada, ada)
	did("USER_FOLLOWED bob>ada", "USER_NOTIFIED bob>ada")
	id := w.Sync("upsertBlogs", "blog { id }", harness.BlogItem("1", "ada"))[0].Get("blog.id").Str
	did("BLOG_CREATED >ada 1")
	ada.MustMutate("updateBlog", vars{"blogId": id, "content": "edited"}, "")
	did("BLOG_UPDATED ada>ada 1")
	for _, name := range words("likeBlog likeBlog unlikeBlog unlikeBlog hideBlog") {
		bob.ToBlogs(name, id)
	}
	did("BLOG_LIKED bob>ada 1", "USER_NOTIFIED bob>ada 1", "BLOG_UNLIKED bob>ada 1")
	comment := bob.Comment(id, "first")
	did("COMMENT_CREATED bob>bob 1", "USER_NOTIFIED bob>ada 1")
	for range 2 {
		bob.MustMutate("updateComment", vars{"commentId": comment, "content": "edited"}, "")
	}
	w.Backend().ToComments("takeDownComment", comment, comment)
	w.Backend().ToComments("approveComment", comment, comment)
	ada.ToComments("deleteComment", comment)
	did("COMMENT_UPDATED bob>bob 1", "COMMENT_TAKEN_DOWN >bob 1",
		"COMMENT_RESTORED >bob 1", "COMMENT_DELETED ada>bob 1")
	for _, name := range words("repostBlog repostBlog unrepostBlog unrepostBlog bookmarkBlog") {
		bob.ToBlogs(name, id)
	}
	did("BLOG_REPOSTED bob>ada 1", "USER_NOTIFIED bob>ada 1", "BLOG_UNREPOSTED bob>ada 1")
	bob.Report(id, "spam")
	did("REPORT_CREATED bob>ada 1")
	w.Backend().ToBlogs("takeDownBlog", id, id)
	w.Backend().ToBlogs("approveBlog", id, id)
	did("BLOG_TAKEN_DOWN >ada 1", "BLOG_RESTORED >ada 1")
	ada.ToUsers("muteUser", bob)
	ada.ToUsers("blockUser", bob)
	did("USER_UNFOLLOWED bob>ada", "USER_BLOCKED ada>bob")
	require.NotEmpty(w.TB, bob.Refusal("followUser", vars{"userId": ada.ID}))
	ada.ToUsers("unblockUser", bob)
	ada.ToUsers("unmuteUser", bob)
	did("USER_UNBLOCKED ada>bob")
	ada.SetPrivate(true)
	did("USER_UPDATED ada>ada")
	bob.Follow(ada)
	did("FOLLOW_REQUESTED bob>ada", "USER_NOTIFIED bob>ada")
	group := ada.CreateGroup("club", true)
	did("GROUP_CREATED ada>", "GROUP_JOINED ada>ada")
	ada.MustMutate("updateGroup", vars{"groupId": group, "name": "renamed"}, "")
	bob.Join(group, group)
	ada.SetRole(group, "MEMBER", bob, bob)
	bob.ToGroups("leaveGroup", group, group)
	ada.ToGroups("deleteGroup", group)
	did("GROUP_UPDATED ada>", "GROUP_JOIN_REQUESTED bob>bob", "GROUP_JOINED ada>bob", "GROUP_LEFT bob>bob",
		"GROUP_DELETED ada>")
	w.Suspend(bob, 0)
	w.Backend().ToUsers("unsuspendUser", bob, bob)
	did("USER_SUSPENDED >bob", "USER_UNSUSPENDED >bob")
	ada.ToBlogs("deleteBlog", id)
	did("BLOG_DELETED ada>ada 1")
	w.MustImport("--blogs", harness.WriteFile(w.TB, "blogs.csv", "id,user_id,content\n2,bob,x\n3,new,y\n"))
	bob.MustMutate("deleteAccount", vars{}, "")
	did("USER_DELETED bob>bob")
	w.Erase()
	return want
}

func TestEveryTypeOfEventHappens(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		want := causeEveryEvent(w)
		events, cursor := w.EventsAfter("", 3)
		require.Equal(t, want, lists.Map(events, harness.DescribeEvent))

		eventType := w.Visitor().Must(`{ __type(name: "EventType") { enumValues { name } } }`)
		inSchema := harness.Texts(eventType.Get("enumValues.#.name"))
		assert.ElementsMatch(t, inSchema,
			lists.SortedDistinct(lists.Map(events, func(e gjson.Result) string { return e.Get("type").Str })))
		assert.ElementsMatch(t, inSchema, lists.Map(domain.EventTypes, func(t domain.EventType) string {
			return string(t)
		}))
		for _, name := range inSchema {
			assert.Contains(t, harness.ReadText(t, "../../docs/use/events.md"), "`"+name+"`")
		}

		followed := events[4]
		assert.Equal(t, time.Second, followed.Get("createdAt").Time().Sub(events[0].Get("createdAt").Time()))
		assert.Equal(t, followed.Get("user.nodeId").Str, followed.Get("user.node.id").Str)
		assert.Equal(t, "null", followed.Get("actor.node").Raw, "the account is gone, but the event keeps its ids")

		likes, _ := w.EventsAfter("", 1, "BLOG_UNLIKED", "BLOG_LIKED")
		assert.Equal(t, harness.IDsOf([]gjson.Result{events[8], events[10]}), harness.IDsOf(likes))
		none, _ := w.EventsAfter(cursor, 5)
		assert.Empty(t, none)
	})
}

func TestEventPagesSplitOneTransaction(t *testing.T) {
	w := harness.RedisWorld(t)
	w.MustSync("upsertBlogs",
		lists.Map(harness.Countdown("b", 40, 1), func(id string) vars { return harness.BlogItem(id, id[:2]) })...)
	whole, _ := w.EventsAfter("", 100)
	require.Len(t, whole, 49)
	for _, size := range []int{1, 2, 7, 49} {
		events, _ := w.EventsAfter("", size)
		assert.Equal(t, harness.IDsOf(whole), harness.IDsOf(events), size)
	}
	empty := w.Backend().Must(harness.EventsQuery, vars{"first": 0})
	assert.True(t, empty.Get("hasMore").Bool())
	rest, _ := w.EventsAfter(empty.Get("cursor").Str, 100)
	assert.Len(t, rest, 49)
}

func TestWalkOfEventsUnderConcurrentWriters(t *testing.T) {
	w := harness.RedisWorld(t)
	w.AddNode()
	const writers, rounds = 6, 10
	users, blog := w.Users("u", writers), w.User("author").Post("shared")
	_, cursor := w.EventsAfter("", 100)
	var (
		walked   []gjson.Result
		finished atomic.Int32
	)
	harness.Parallel(writers+1, func(i int) {
		if i == writers {
			for turn, last := 0, false; !last; turn++ {
				last = finished.Load() == writers
				var events []gjson.Result
				events, cursor = w.Nodes[turn%2].EventsAfter(cursor, 7)
				walked = append(walked, events...)
			}
			return
		}
		defer finished.Add(1)
		for round := range rounds {
			here, there := users[i].On(w.Nodes[round%2]), users[i].On(w.Nodes[1-round%2])
			here.ToBlogs("likeBlog", blog)
			there.ToBlogs("unlikeBlog", blog)
			here.Follow(users[(i+1)%writers])
			there.ToUsers("unfollowUser", users[(i+1)%writers])
			here.Post("new")
		}
	})
	require.Len(t, walked, writers*(rounds*5+2), "a like and a follow each notify once")
	assert.Len(t, lists.SortedDistinct(harness.IDsOf(walked)), len(walked))
	for _, u := range users {
		var likes, follows []string
		for _, e := range walked {
			switch kind := e.Get("type").Str; {
			case e.Get("actor.nodeId").Str != u.ID || kind == "USER_NOTIFIED":
			case kind == "BLOG_CREATED":
				assert.True(t, e.Get("blog.node").IsObject(), "a blog can be read when its event is")
			case e.Get("blog").IsObject():
				likes = append(likes, kind)
			default:
				follows = append(follows, kind)
			}
		}
		assert.Equal(t, slices.Repeat(words("BLOG_LIKED BLOG_UNLIKED"), rounds), likes)
		assert.Equal(t, slices.Repeat(words("USER_FOLLOWED USER_UNFOLLOWED"), rounds), follows)
	}
}

func TestPageOfEventsExaminesABoundedNumberOfRecords(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	w.InsertUsers(2500)
	w.SQL(fmt.Sprintf("INSERT INTO write_log (id, lane, token, previous_token, created_at, body) "+
		"SELECT id, 0, id, id - 1, %d, '{}' FROM users", w.Clock()))
	w.SQL("UPDATE write_log_lanes SET number = 2500, token = 2500 WHERE id = 0")
	w.Advance(time.Second)
	w.MustSync("upsertUsers", vars{"externalId": "late"})
	page := w.Backend().Must(harness.EventsQuery, vars{"types": words("BLOG_LIKED")})
	assert.Empty(t, page.Get("events").Array())
	assert.True(t, page.Get("hasMore").Bool())
	events, _ := w.EventsAfter("", 5)
	assert.Equal(t, []string{"USER_CREATED >late"}, lists.Map(events, harness.DescribeEvent))
}

func eventsCode(n *harness.Node, cursor string) string {
	return n.Backend().Do(harness.EventsQuery, vars{"after": cursor}).Code()
}

func sweepLog(n *harness.Node) {
	for more := true; more; {
		var err error
		more, err = n.Services.EventLog.Sweep(n.T.Context())
		require.NoError(n.T, err)
	}
}

func TestEventsExpire(t *testing.T) {
	w := harness.RedisWorld(t, "--event-retention=3h")
	_, start := w.EventsAfter("", 100)
	var slow string // It is renewed, but never moves on.
	for i := range 6 {
		w.MustSync("upsertBlogs", harness.BlogItem(fmt.Sprint(i), fmt.Sprint("u", i%2)))
		if i <= 3 {
			slow = w.Backend().Must(harness.EventsQuery, vars{"first": 0, "after": start}).Get("cursor").Str
		}
		w.Advance(time.Hour)
	}
	assert.Equal(t, "CURSOR_EXPIRED", eventsCode(w.Node, start))
	for range 2 {
		events, _ := w.EventsAfter("", 2)
		assert.Equal(t, []string{"BLOG_CREATED >u1 3", "BLOG_CREATED >u0 4", "BLOG_CREATED >u1 5"},
			lists.Map(events, harness.DescribeEvent))
		sweepLog(w.Node)
	}
	assert.Equal(t, 4, w.Count("write_log"))
	assert.Equal(t, "CURSOR_EXPIRED", eventsCode(w.Node, slow))
	searched := w.User("ada").Must(`{ searchUsers(prefix: "") { edges { cursor } } }`)
	badCursors := []string{"x", start[:len(start)-4], start + "AA", searched.Get("edges.0.cursor").Str}
	for _, cursor := range badCursors {
		assert.Equal(t, "BAD_USER_INPUT", eventsCode(w.Node, cursor), cursor)
	}
}

func TestEventCursorsEndWhenTheDatabaseGoesBackInTime(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	w.User("ada")
	_, before := w.EventsAfter("", 100)
	restore := w.BackUp()
	w.MustSync("upsertBlogs", harness.BlogItem("lost1", "ada"), harness.BlogItem("lost2", "ada"))
	inside := w.Backend().Must(harness.EventsQuery, vars{"first": 1, "after": before}).Get("cursor").Str
	lost, after := w.EventsAfter(before, 100)
	restore()
	for i := range 3 { // The change log is shorter than it was, then as long, then longer.
		assert.Equal(t, "CURSOR_EXPIRED", eventsCode(w.Node, after), i)
		assert.Equal(t, "CURSOR_EXPIRED", eventsCode(w.Node, inside), i)
		w.MustSync("upsertBlogs", harness.BlogItem(fmt.Sprint("new", i), "ada"),
			harness.BlogItem(fmt.Sprint("newer", i), "ada"))
	}
	events, _ := w.EventsAfter(before, 100)
	require.Len(t, events, 6)
	assert.Len(t, lists.SortedDistinct(harness.IDsOf(slices.Concat(lost, events))), 8, "no id is used again")
}
