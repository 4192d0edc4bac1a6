package storage_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	executable "fanline/graph/generated"
	"fanline/internal/storage/store"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// audit runs writes through requireLogged, and remembers what they have covered.
type audit struct {
	*harness.World
	mutations, tables map[string]bool
}

func (a audit) write(what string, write func()) {
	a.TB.Helper()
	for _, table := range requireLogged(a.World, what, write) {
		a.tables[table] = true
	}
}

func (a audit) mutate(c *harness.Client, name string, input vars) {
	a.TB.Helper()
	a.mutations[name] = true
	a.write(name, func() { c.MustMutate(name, input, "") })
}

func (a audit) runCommand(args ...string) {
	a.TB.Helper()
	a.write(fmt.Sprint("the command ", args), func() {
		status, output := a.Command(args...)
		require.Zero(a.TB, status, output)
	})
}

// eraseAll audits each step by itself, so that one step's record cannot stand in for another's.
func (a audit) eraseAll() {
	a.TB.Helper()
	queues := []string{"users WHERE deleted", "user_groups WHERE erasing", "deleted_blogs", "comments WHERE erasing"}
	for slices.ContainsFunc(queues, func(queue string) bool { return a.Count(queue) > 0 }) {
		for _, table := range changedTables(a.World, "a step of the erasure", func() { a.EraseStep() }) {
			a.tables[table] = true
		}
	}
}

// A row that changes without a record stays stale in every other node's memory.
func TestEveryWriteIsInTheChangeLog(t *testing.T) {
	a := audit{
		harness.RedisWorld(t, "--celebrity-followers=2", "--jwt-secret="+harness.JWTSecret, "--password-auth"),
		map[string]bool{},
		map[string]bool{},
	}
	a.accounts()
	a.relations()
	a.blogs()
	a.answers()
	a.comments()
	a.audiences()
	a.groups()
	a.choices()
	a.readsAndJobs()
	a.imports()
	a.upserts()
	a.groupUpserts()
	a.answerUpserts()
	a.privacyAndModeration()
	a.deletions()

	for _, field := range executable.NewExecutableSchema(executable.Config{}).Schema().Mutation.Fields {
		assert.True(t, a.mutations[field.Name], "add the mutation %s to this test", field.Name)
	}
	for _, table := range store.Tables {
		assert.True(t, a.tables[table.Name] || unlogged[table.Name] != "", "add a write to %s to this test", table.Name)
	}
	a.RequireClean()
}

func (a audit) accounts() {
	credentials := vars{"handle": "ada", "password": harness.Password}
	a.mutate(a.Visitor(), "signUp", credentials)
	a.mutate(a.Visitor(), "logIn", credentials)
	ada, leaving := harness.LogIn(a.Visitor(), "ada", harness.Password), harness.LogIn(a.Visitor(),
		"ada", harness.Password)
	a.mutations["logOut"] = true
	a.write("logOut", func() { leaving.Must("mutation { logOut { userErrors { code } } }") })
	a.mutate(ada, "changePassword",
		vars{"currentPassword": harness.Password, "newPassword": "another " + harness.Password})
	a.mutate(ada, "updateProfile", vars{"handle": "lovelace", "bio": "x"})
	for _, command := range words("promote demote reset-password") {
		a.runCommand("user", command, "lovelace")
	}
	a.write("a first request with Act-As", func() { a.ActingAs("backend").Must("{ viewer { id } }") })
	a.write("a first request with a JWT", func() { a.Bearer(a.JWT(vars{"sub": "provider"})).Must("{ viewer { id } }") })
}

func (a audit) relations() {
	bob, cat := a.User("bob"), a.User("cat")
	for _, name := range words("followUser unfollowUser muteUser unmuteUser followUser") {
		a.mutate(bob, name, vars{"userId": cat.ID})
	}
	a.mutate(cat, "removeFollower", vars{"userId": bob.ID})
	bob.Follow(cat)
	cat.Follow(bob)
	a.mutate(bob, "blockUser", vars{"userId": cat.ID})
	a.mutate(bob, "unblockUser", vars{"userId": cat.ID})
}

func (a audit) blogs() {
	author, reader, moderator := a.User("author"), a.User("reader"), a.Moderator("moderator")
	a.mutate(author, "createBlog", vars{"content": "x", "idempotencyKey": "k"})
	id := author.Post("y")
	a.mutate(author, "updateBlog", vars{"blogId": id, "content": "edited"})
	for _, name := range words("likeBlog unlikeBlog hideBlog unhideBlog likeBlog hideBlog " +
		"repostBlog unrepostBlog repostBlog bookmarkBlog unbookmarkBlog bookmarkBlog") {
		a.mutate(reader, name, vars{"blogId": id})
	}
	for _, verdict := range words("approveBlog takeDownBlog") {
		a.mutate(reader, "reportBlog", vars{"blogId": id, "reason": "spam"})
		a.mutate(moderator, verdict, vars{"blogId": id})
	}
	a.mutate(moderator, "approveBlog", vars{"blogId": id})
	reader.Report(id, "again")
	a.mutate(author, "deleteBlog", vars{"blogId": id})
	a.eraseAll()
}

func (a audit) answers() {
	author, reader := a.User("pollster"), a.User("voter")
	poll := a.PostPoll(author, true)
	for _, reaction := range words("love wow like sad") {
		a.mutate(reader, "likeBlog", vars{"blogId": poll, "reaction": reaction})
	}
	for _, options := range [][]int{{0}, {1, 2}, {}, {2}} {
		a.mutate(reader, "vote", vars{"blogId": poll, "options": options})
	}
	for _, name := range words("pinBlog unpinBlog muteBlogNotifications unmuteBlogNotifications") {
		a.mutate(author, name, vars{"blogId": poll})
	}
	a.mutate(reader, "unlikeBlog", vars{"blogId": poll})
	a.mutate(author, "markNotificationsRead", vars{"upTo": author.NewestNotification(), "kinds": words("LIKE")})
	a.mutate(author, "muteNotificationKind", vars{"kind": "LIKE"})
	a.mutate(author, "unmuteNotificationKind", vars{"kind": "LIKE"})
	comment := reader.Comment(poll, "x")
	for _, reason := range words("first second") {
		a.mutate(a.Backend(), "takeDownComment", vars{"commentId": comment, "reason": reason})
		a.mutate(a.Backend(), "takeDownBlog", vars{"blogId": poll, "reason": reason})
	}
}

func (a audit) comments() {
	author, guest, moderator := a.User("author"), a.User("guest"), a.Backend()
	blog := author.Post("x")
	top := guest.Comment(blog, "top")
	reply := author.Comment(blog, "reply", top)
	a.mutate(guest, "createComment", vars{"blogId": blog, "content": "x"})
	a.mutate(guest, "createComment", vars{"blogId": blog, "content": "x", "replyToId": reply})
	a.mutate(guest, "updateComment", vars{"commentId": top, "content": "edited"})
	for _, name := range words("likeComment unlikeComment likeComment") {
		a.mutate(author, name, vars{"commentId": top})
	}
	a.mutate(guest, "reportComment", vars{"commentId": reply, "reason": "spam"})
	for _, verdict := range words("takeDownComment approveComment") {
		a.mutate(moderator, verdict, vars{"commentId": reply})
	}
	a.mutations["markNotificationsRead"], a.mutations["saveFeedPosition"] = true, true
	position := vars{"cursor": author.Page(nil).End}
	assert.Empty(a.TB, changedTables(a.World, "saveFeedPosition", func() {
		author.MustMutate("saveFeedPosition", position, "")
	}))
	a.write("markNotificationsRead", func() { author.MarkRead(author.NewestNotification()) })
	for _, id := range []string{top, reply} {
		a.mutate(author, "deleteComment", vars{"commentId": id})
		a.eraseAll()
	}
	a.mutate(author, "deleteBlog", vars{"blogId": blog})
	a.eraseAll()
}

func (a audit) audiences() {
	author := a.User("author")
	a.mutate(author, "createBlog", vars{"content": "x", "audience": "NOBODY"})
	id := author.Post("#tagged")
	for _, audience := range words("FOLLOWERS NOBODY MUTUALS NOBODY") {
		a.mutate(author, "updateBlog", vars{"blogId": id, "audience": audience})
	}
	a.mutate(author, "updateBlog", vars{"blogId": id, "whoCanComment": "NOBODY"})
	for _, name := range words("takeDownBlog approveBlog") {
		a.mutate(a.Backend(), name, vars{"blogId": id})
	}
	a.mutate(author, "deleteBlog", vars{"blogId": id})
	a.eraseAll()
}

func (a audit) groups() {
	admin, member := a.User("admin"), a.User("member")
	a.mutate(admin, "createGroup", vars{"name": "first", "idempotencyKey": "k"})
	group, other := admin.CreateGroup("club", false), member.CreateGroup("other", false)
	joinAndLeave := func() {
		for _, name := range words("joinGroup leaveGroup") {
			a.mutate(member, name, vars{"groupId": group})
		}
	}
	joinAndLeave()
	a.mutate(admin, "updateGroup", vars{"groupId": group, "name": "renamed", "isPrivate": true})
	joinAndLeave()
	for _, roles := range []string{"NONE", "BANNED NONE", "MEMBER ADMIN MEMBER BANNED NONE", "MEMBER"} {
		member.Join(group)
		for _, role := range words(roles) {
			a.mutate(admin, "setGroupRole", vars{"groupId": group, "userId": member.ID, "role": role})
		}
	}

	a.mutate(member, "createBlog", vars{"content": "x", "groupIds": []string{group, other}})
	blog := member.Post("y")
	for _, groups := range [][]string{{group}, {other}, {group, other}} {
		a.mutate(member, "updateBlog", vars{"blogId": blog, "groupIds": groups})
	}
	a.mutate(admin, "removeBlogFromGroup", vars{"groupId": group, "blogId": blog})
	a.mutate(member, "deleteBlog", vars{"blogId": blog})
	a.eraseAll()
	a.mutate(member, "reportGroup", vars{"groupId": group, "reason": "x"})
	a.mutate(admin, "deleteGroup", vars{"groupId": group})
	a.eraseAll()
}

func (a audit) choices() {
	chooser, other := a.User("chooser"), a.User("other")
	a.mutate(chooser, "followTag", vars{"tag": "run"})
	a.mutate(chooser, "unfollowTag", vars{"tag": "run"})
	a.mutate(chooser, "muteWord", vars{"word": "finale"})
	a.mutate(chooser, "unmuteWord", vars{"word": "finale"})
	a.mutate(chooser, "muteReposts", vars{"userId": other.ID})
	a.mutate(chooser, "unmuteReposts", vars{"userId": other.ID})

	a.mutate(chooser, "createList", vars{"name": "first"})
	list := chooser.CreateList("second")
	a.mutate(chooser, "updateList", vars{"listId": list, "name": "renamed"})
	for _, name := range words("addToList removeFromList addToList") {
		a.mutate(chooser, name, vars{"listId": list, "userId": other.ID})
	}
	a.mutate(chooser, "deleteList", vars{"listId": list})
}

func (a audit) readsAndJobs() {
	star, idle, active := a.User("star"), a.User("idle"), a.SignUp("active")
	idle.Follow(star)
	active.Follow(star)
	idle.Feed()
	a.RecordReads()
	a.Advance(72 * time.Hour)
	a.write("using an old session", func() { active.Must("{ viewer { id } }") })
	a.write("reading the feed", func() {
		active.Feed()
		a.RecordReads()
	})
	a.PostMany(star, "b", 1, 3, time.Second)
	a.write("delivering", a.Deliver)
	require.Equal(a.TB, 1, a.Count("users WHERE idle_cutoff > 0"), "the delivery passed over an idle follower")

	a.Advance(400 * 24 * time.Hour)
	a.write("sweeping sessions", func() {
		_, err := a.Services.Accounts.SweepSessions(a.TB.Context())
		require.NoError(a.TB, err)
	})
}

func (a audit) privacyAndModeration() {
	owner, asker, moderator := a.User("owner"), a.User("asker"), a.Backend()
	a.mutate(owner, "updateProfile", vars{"isPrivate": true, "bio": "x"})
	for _, verdict := range words("rejectFollowRequest approveFollowRequest") {
		a.mutate(asker, "followUser", vars{"userId": owner.ID})
		a.mutate(owner, verdict, vars{"userId": asker.ID})
	}
	a.User("waiting").Follow(owner)
	a.mutate(owner, "updateProfile", vars{"isPrivate": false})
	a.mutate(asker, "reportUser", vars{"userId": owner.ID, "reason": "x"})
	a.mutate(moderator, "dismissReport",
		vars{"reportId": moderator.Must("{ reports(kinds: [USER]) { nodes { id } } }").Get("nodes.0.id").Str})
	a.mutate(moderator, "suspendUser", vars{"userId": owner.ID, "reason": "x"})
	a.mutate(moderator, "unsuspendUser", vars{"userId": owner.ID})
	a.mutate(moderator, "clearProfile", vars{"userId": owner.ID})
}

// deletions erases an account that has a row on each side of every table.
func (a audit) deletions() {
	leaver, friend, foe := a.User("leaver"), a.SignUp("friend"), a.User("foe")
	for _, pair := range [][2]*harness.Client{{leaver, friend}, {friend, leaver}} {
		from, to := pair[0], pair[1]
		from.Follow(to)
		id := to.Post("x")
		from.Post("y")
		from.Must("{ rankedFeed(first: 1) { pageInfo { endCursor } } }")
		from.ToBlogs("likeBlog", id)
		from.ToBlogs("hideBlog", id)
		from.ToBlogs("repostBlog", id)
		from.ToBlogs("bookmarkBlog", id)
		from.ToBlogs("muteBlogNotifications", id)
		poll := a.PostPoll(to, false)
		from.React(poll, "love")
		from.Vote(poll, 1)
		from.Report(id, "spam")
		from.ToComments("likeComment", to.Comment(id, "reply", from.Comment(id, "top")))
		from.ToUsers("muteUser", to)
		from.ToUsers("muteReposts", to)
		from.FollowTags("run")
		from.MuteWords("finale")
		from.CreateList("list", to, foe)
		open, closed := to.CreateGroup("open", false), to.CreateGroup("closed", true)
		from.Join(open, closed)
		from.PostFor("", "z", open)
		to.TakeOut(open, from.PostFor("", "z", open))
		to.SetRole(to.CreateGroup("strict", false), "BANNED", from)
	}
	shy := a.User("shy")
	shy.SetPrivate(true)
	leaver.SetPrivate(true)
	leaver.Follow(shy)
	shy.Follow(leaver)
	leaver.ToUsers("blockUser", foe)
	foe.ToUsers("blockUser", leaver)
	a.mutate(leaver, "deleteAccount", vars{})
	a.eraseAll()
	a.mutate(friend, "deleteAccount", vars{"password": harness.Password})
	a.eraseAll()
	a.Advance(time.Hour)
	a.mutate(a.User("leaver"), "deleteAccount", vars{}) // This moves the tombstone.
}

func TestRestoreAndRepairLogThatEverythingChanged(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	everything := store.Change{Kind: store.Everything}
	assert.Contains(t, w.ChangesLogged(func() { w.MustImport("../testdata/format1") }), everything)

	damages := []string{"users SET follower_count = 9", "users SET newest_blog_at = 0", "blogs SET like_count = 9"}
	for _, damage := range damages {
		w.SQL("UPDATE " + damage)
		assert.Contains(t, w.ChangesLogged(func() {
			_, output := w.Command("check", "--repair")
			require.Contains(t, output, "Differences mended")
		}), everything, damage)
	}
}

func TestStatementsInsideATransactionAreCounted(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	w.User("ada")
	w.DB.Rehearse = false
	statements := harness.Rise(w.Metrics.SQLStatements, func() {
		require.NoError(t, w.Store.Write(t.Context(), store.Locks{User: 1}, func(tx *store.Tx) error {
			return tx.SetFeedReadAt(t.Context(), tx.User(1), tx.Now)
		}))
	})
	if w.DB.IsMySQL() {
		statements-- // It locks the lane before it raises it.
	}
	assert.Equal(t, 6, statements, "the begin, the lock, the update, the lane, the record and the commit")
}
