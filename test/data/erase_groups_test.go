//go:build !unsharded

package data_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
)

// eraseSlowly erases a row at a time, and requires that the counters are right after each step.
func eraseSlowly(w *harness.World) {
	w.ErasureBatch = 1
	for w.EraseStep() {
		w.RequireClean()
	}
}

func TestErasedAccountLeavesItsGroupsGoing(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada, bob := w.User("ada"), w.User("bob")
		created, joined := ada.CreateGroup("created", true), bob.CreateGroup("joined", false)
		managed, asked := bob.CreateGroup("managed", false), bob.CreateGroup("asked", true)
		banning := bob.CreateGroup("banning", false)
		ada.Join(joined, managed, asked)
		bob.Join(created)
		ada.SetRole(created, "MEMBER", bob)
		bob.SetRole(managed, "ADMIN", ada)
		bob.SetRole(banning, "BANNED", ada)
		bob.PostFor("", "kept", created, joined)
		bob.TakeOut(managed, ada.PostFor("", "gone", created, joined, managed))

		ada.MustMutate("deleteAccount", vars{}, "")
		gone := func() {
			assert.Equal(t, words("kept"), bob.FeedWithGroups())
			assert.Equal(t, words("kept"), bob.GroupBlogs(created))
			for _, group := range []string{created, joined, managed} {
				assert.Equal(t, words("bob"), bob.Members(group))
			}
		}
		gone()
		eraseSlowly(w)
		gone()
		assert.Equal(t, "created 1 MEMBER", bob.SeesGroup(created, "name memberCount viewerRole"))
		for _, group := range []string{joined, managed, asked, banning} {
			assert.Equal(t, "1 0", bob.SeesGroup(group, "memberCount requestCount"))
		}
		assert.Equal(t, []int{5, 2}, []int{w.Count("memberships"), w.Count("group_entries")})
	})
}

func TestErasedBlogLeavesNoEntries(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada := w.User("ada")
		first, second := ada.CreateGroup("first", false), ada.CreateGroup("second", true)
		ada.PostFor("", "kept", first)
		blog := ada.PostFor("EVERYONE", "gone", first, second)
		ada.TakeOut(second, blog)

		ada.ToBlogs("deleteBlog", blog)
		assert.Equal(t, words("kept"), ada.GroupBlogs(first))
		eraseSlowly(w)
		assert.Equal(t, words("kept"), ada.GroupBlogs(first))
		assert.Equal(t, 1, w.Count("group_entries"))
	})
}

func TestErasedGroupLeavesOnlyItsBlogs(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada, bob := w.User("ada"), w.User("bob")
		group := ada.CreateGroup("short lived", true)
		bob.Join(group)
		w.User("asker").Join(group)
		ada.SetRole(group, "MEMBER", bob)
		ada.SetRole(group, "BANNED", w.User("banned"))
		ada.TakeOut(group, bob.PostFor("", "removed", group))
		blog := bob.PostFor("", "listed", group)

		ada.ToGroups("deleteGroup", group)
		eraseSlowly(w)
		for _, table := range words("memberships group_entries group_names") {
			assert.Zero(t, w.Count(table), table)
		}
		assert.Equal(t, words("listed removed"), bob.Feed())
		assert.False(t, ada.Opens(blog))
	})
}

func TestCheckMendsTheCountersOfGroupsAndAudiences(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		ada, bob := w.User("ada"), w.User("bob")
		group := ada.CreateGroup("club", true)
		bob.Join(group)
		w.User("asker").Join(group)
		ada.SetRole(group, "MEMBER", bob)
		ada.SetRole(group, "BANNED", w.User("banned"))
		ada.PostFor("", "shared", group)
		w.Backend().ToBlogs("takeDownBlog", ada.PostFor("NOBODY", "uncounted"))
		w.RequireClean()

		w.SQL("UPDATE users SET unlisted_count = 0, membership_count = 0")
		w.SQL("UPDATE user_groups SET member_count = 9, request_count = 0")
		require.Empty(t, bob.FeedWithGroups(), "a feed trusts the counters")
		const differences = `users 1: unlisted_count is 0, but its rows give 1
users 1: membership_count is 0, but its rows give 1
users 2: membership_count is 0, but its rows give 1
users 3: membership_count is 0, but its rows give 1
user_groups 1: member_count is 9, but its rows give 2
user_groups 1: request_count is 0, but its rows give 1
`
		status, output := w.Command("check")
		assert.Equal(t, 1, status)
		assert.Equal(t, differences+"fanline: differences found: 6; --repair mends them\n", output)

		status, output = w.Command("check", "--repair")
		assert.Zero(t, status)
		assert.Equal(t, differences+"Differences mended: 6.\n", output)
		assert.Equal(t, words("shared"), ada.Feed())
		assert.Equal(t, words("shared"), bob.FeedWithGroups())
		assert.Equal(t, "2 1", ada.SeesGroup(group, "memberCount requestCount"))
		w.RequireClean()
	})
}
