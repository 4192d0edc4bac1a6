//go:build slow && !unsharded

package data_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"fanline/internal/storage/store"
	"fanline/test/harness"
)

// fewLanes is the most lanes that one transaction of a background job may hold.
const fewLanes = 4

// crowd ends a query for the users whom InsertUsers has added.
const crowd = " FROM users WHERE created_at = 0"

// jobWork is work for one background job, spread over all lanes.
type jobWork struct {
	// inserts create the work. In them, user 1 is about to be deleted, and user 3 is public.
	// Blog 1 and comment 1 are about to be deleted, and each user in the crowd has the blog 1000 + id.
	inserts []string
	// pending is the rows that remain until the job has finished.
	pending string
}

var workOfJobs = map[string]jobWork{
	"erase accounts": {
		inserts: []string{
			"follows (follower_id, followee_id, created_at) SELECT id, 1, 0" + crowd,
			"follows (follower_id, followee_id, created_at) SELECT 1, id, 0" + crowd,
			"mutes (user_id, target_id, created_at) SELECT id, 1, 0" + crowd,
			"likes (user_id, blog_id, created_at) SELECT 1, 1000 + id, 0" + crowd,
			"comment_likes (user_id, comment_id, created_at) SELECT 1, 2000 + id, 0" + crowd,
			"comments (" + commentColumns + ") SELECT 1000 + id, id, 1000 + id, 0, 0, 1, 'x', 0" + crowd,
			"comments (" + commentColumns + ") SELECT 2000 + id, id, 1000 + id, 0, 0, id, 'x', 0" + crowd,
		},
		pending: "users WHERE deleted",
	},
	"erase blogs": {
		inserts: []string{
			"likes (user_id, blog_id, created_at) SELECT id, 1, 0" + crowd,
			"comments (" + commentColumns + ") SELECT 3000 + id, 2, 1, 0, 0, id, 'x', 0" + crowd,
			"comment_likes (user_id, comment_id, created_at) SELECT id, 3000 + id, 0" + crowd,
			"deleted_blogs (id, author_id, blog_id) SELECT 500 + id, id, 500 + id" + crowd,
		},
		pending: "deleted_blogs",
	},
	"erase groups": {
		inserts: []string{
			"user_groups (id, creator_id, name, created_at, deleted, erasing) SELECT id, 0, '', 0, TRUE, TRUE" + crowd,
			"memberships (user_id, group_id, role, created_at) SELECT id, 10, 'MEMBER', 0" + crowd,
			"memberships (user_id, group_id, role, created_at) SELECT 2, id, 'REQUESTED', 0" + crowd,
			"group_entries (group_id, blog_id, created_at, removed) SELECT 10, 1000 + id, 0, TRUE" + crowd,
		},
		pending: "user_groups WHERE erasing",
	},
	"erase comments": {
		inserts: []string{"comment_likes (user_id, comment_id, created_at) SELECT id, 1, 0" + crowd},
		pending: "comments WHERE erasing",
	},
	"approve follow requests": {
		inserts: []string{"follow_requests (user_id, target_id, created_at) SELECT id, 3, 0" + crowd},
		pending: "follow_requests",
	},
	"index names":    {pending: "deployments WHERE unindexed_names > 0"},
	"index hashtags": {pending: "deployments WHERE unindexed_hashtags > 0"},
	"index words":    {pending: "blogs WHERE NOT searchable"},
	"sweep the uses of hashtags": {
		inserts: []string{"hashtag_uses (author_id, blog_id, tag, created_at) SELECT id, 1000 + id, 'tag', 0" + crowd},
		pending: "hashtag_uses",
	},
	"sweep ranked orders": {
		inserts: []string{"rankings (user_id, created_at, entries) SELECT id, 0, ''" + crowd},
		pending: "rankings",
	},
	"sweep sessions": {
		inserts: []string{"sessions (user_id, token_hash, used_at) SELECT id, handle, 0" + crowd},
		pending: "sessions",
	},
	"sweep reports": {
		inserts: []string{
			"reports (reporter_id, user_id, blog_id, reason, created_at, settled_at)" +
				" SELECT id, 2, 2, 'x', 0, 1" + crowd,
		},
		pending: "reports",
	},
	"sweep notifications": {
		inserts: []string{
			"notifications (user_id, kind, group_key, blog_id, comment_id, position, updated_at)" +
				" SELECT id, 'FOLLOW', 'old', 0, 0, 0, 0" + crowd,
		},
		pending: "notifications WHERE updated_at = 0",
	},
	"sweep holds": {
		inserts: []string{"holds (user_id, name, ends_at) SELECT id, handle, 0" + crowd},
		pending: "holds",
	},
}

const commentColumns = "id, host_id, blog_id, parent_id, reply_to_id, author_id, content, created_at"

// jobsWithoutWork says, for each of the other jobs, why the test gives it no work.
var jobsWithoutWork = map[string]string{
	"reach the database":           "it only reads",
	"keep a writer's connection":   "it only reads",
	"read the log":                 "it only reads",
	"measure the memory":           "it only reads",
	"measure the backlog":          "it only reads",
	"measure the webhook's queue":  "it only reads",
	"measure the search backlog":   "it only reads",
	"refresh trends":               "it only reads",
	"trim the backlog":             "it only reads",
	"verify Redis":                 "it writes only the deployment",
	"check for other nodes' Redis": "it writes only the deployment",
	"shrink SQLite's WAL":          "it changes no row",
	"sweep the log":                "it deletes one lane's records at a time, and adds none",
	"sweep uploads":                "its table is not logged",
	"sweep webhook messages":       "its table is not logged",
	"queue events for the webhook": "its tables are not logged",
	"record reads of feeds":        "each transaction changes one user",
	"deliver blogs":                "it is tested with the deliveries",
}

func TestEveryBackgroundJobIsCheckedForItsLanes(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		// The node does not run, so it posts nothing.
		n := w.AddNode("--webhook-url=http://127.0.0.1:1", "--webhook-secret=whsec_"+strings.Repeat("A", 44))
		for _, name := range n.JobNames() {
			_, hasWork := workOfJobs[name]
			assert.True(t, hasWork || jobsWithoutWork[name] != "", "add work for the job %q to workOfJobs", name)
		}
		assert.Subset(t, n.JobNames(), slices.Collect(maps.Keys(workOfJobs)))
	})
}

// The records of one transaction share a token, so the change log shows how many lanes each has held.
func TestBackgroundJobsHoldFewLanes(t *testing.T) {
	w := harness.RedisWorld(t)
	star, host, _ := w.User("star"), w.User("host"), w.User("public")
	blog := host.Post("deleted")
	comment := host.Comment(host.Post("kept"), "deleted")
	w.Deliver()
	w.InsertUsers(store.Lanes)
	w.SQL("INSERT INTO blogs (id, author_id, content, created_at, day) SELECT 1000 + id, id, '#tag', 0, 0" + crowd)
	w.SQL("UPDATE deployments SET unindexed_names = 9999, unindexed_hashtags = 9999")
	for _, work := range workOfJobs {
		for _, insert := range work.inserts {
			w.SQL("INSERT INTO " + insert)
		}
	}
	w.Command("check", "--repair") // It sets the counters.
	w.RequireClean()
	host.ToBlogs("deleteBlog", blog)
	host.ToComments("deleteComment", comment)
	star.MustMutate("deleteAccount", vars{}, "")

	w.Advance(time.Second)
	for name, work := range workOfJobs {
		assert.Positive(t, w.Count(work.pending), "there is no work for the job %q", name)
	}
	w.RunInBackground(w.Node)
	// The erasure of accounts queues work for the other erasures, so it has to be seen finished before them.
	for _, name := range append([]string{"erase accounts"}, slices.Collect(maps.Keys(workOfJobs))...) {
		harness.Eventually(t, name+" has finished", func() bool { return w.Count(workOfJobs[name].pending) == 0 })
	}

	const wide = "(SELECT token FROM write_log WHERE created_at = %d GROUP BY token HAVING COUNT(*) > %d) t"
	assert.Positive(t, w.Count(fmt.Sprintf(wide, w.Clock(), 0)))
	assert.Zero(t, w.Count(fmt.Sprintf(wide, w.Clock(), fewLanes)), "transactions that held too many lanes")
	assert.Equal(t, store.Lanes, w.Count("follows WHERE followee_id = 3"))
	w.RequireClean()
}
