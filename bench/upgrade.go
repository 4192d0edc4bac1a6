package main

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http/httptest"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

const (
	// maxDowntime is the longest that reads or writes may go unanswered during an upgrade.
	maxDowntime = 10 * time.Second
	// upgradeUsers send the requests. They are few, so that each has an inbox when the upgrade begins.
	upgradeUsers = 100
)

// upgradeSuite upgrades from the second release, which --against names, while that serves reads and writes.
func (b *bench) upgradeSuite() {
	released := b.releasedDataset()
	upgraded := *released
	upgraded.binary = b.Binary
	users := lists.FirstN(released.clients(), upgradeUsers)

	var receiver slowReceiver
	receiverServer := httptest.NewServer(&receiver)
	b.onCleanup(receiverServer.Close)
	flags := []string{
		"--rate-limits=false", "--webhook-url=" + receiverServer.URL,
		"--webhook-secret=whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text())),
	}
	b.serverLog = io.Discard // After the fence it logs an error for each request.
	old := released.startFanline("released", flags...)
	b.serverLog = nil
	old.askAll(firstPages(users))

	var answers []string
	b.scoped(func() {
		node := upgraded.upgradeUnderTraffic(old, users, flags)
		node.verifyPages(firstPages(users), 0)
		answers = node.repostsAndBadges(users)
	})
	b.scoped(func() {
		fromSQL := upgraded.startFanline("from SQL", "--feed-mode=pull", "--cache-memory=0", "--workers=0")
		if !slices.Equal(answers, fromSQL.repostsAndBadges(users)) {
			failf("feeds with reposts, or unread counts, differ from those of a node without inboxes or a cache")
		}
	})
	upgraded.command("check", "--redis-url", b.RedisURL)
	fmt.Println("Feeds and unread counts are exact, and fanline check is clean.")

	posted := receiver.accepted.Load()
	work := upgraded.giveEveryJobWork(receiverServer.URL)
	old.verifyChangesNothing(users[0])
	for _, row := range work { // A quick job would have been done before the first checksum.
		if upgraded.count(upgraded.qualified(row)) != 1 {
			failf("the released node has worked on %s", row)
		}
	}
	if receiver.accepted.Load() != posted {
		failf("the released node has posted to the webhook after the fence")
	}
}

// releasedDataset has the standard graph and --crowd blogs, in tables that the other build has made.
// It shares our connections, as in copyForOtherBuild.
func (b *bench) releasedDataset() *dataset {
	start := time.Now()
	d := b.openDataset(b.DatabaseURL)
	d.mysqlName, d.url = b.createMySQLDatabase()
	d.binary = b.Against
	d.command("import", b.writeImportFiles(b.standardGraph(), 0)...)

	users, blogs, random := d.qualified("users"), d.qualified("blogs"), seededRandom()
	rounds := (b.Crowd + d.count(users) - 1) / d.count(users)
	for round := range rounds { // Each user posts once in a round.
		at := clock.System().Add(-time.Duration(rounds-round+1) * time.Hour)
		d.exec("INSERT INTO "+blogs+" (author_id, content, created_at, day)"+
			" SELECT id, ?, ? + id, (? + id) DIV ? FROM "+users, blogText(random), at, at, clock.Day.Milliseconds())
	}
	d.exec("UPDATE "+users+" u SET blog_count = ?, newest_blog_at = (SELECT MAX(created_at) FROM "+blogs+
		" WHERE author_id = u.id AND taken_down = FALSE)", rounds)
	d.exec("ANALYZE TABLE " + users + ", " + blogs + ", " + d.qualified("follows"))
	fmt.Printf("Loaded %d users, %d follows and %d blogs in %.0f s.\n",
		d.count(users), d.count(d.qualified("follows")), d.count(blogs), time.Since(start).Seconds())
	return d
}

// upgradeUnderTraffic starts a node of this build beside the released one, and reports what clients have seen.
func (d *dataset) upgradeUnderTraffic(old *server, users []client, flags []string) *server {
	t := startTraffic(old, users)
	d.bench.onCleanup(t.stop)
	time.Sleep(d.bench.Duration)

	began := time.Now()
	node := d.startFanline("this build", flags...)
	listens := time.Now()
	t.moveTo(node)
	d.awaitEmpty("information_schema.statistics WHERE table_schema = '" + d.mysqlName + "'" +
		" AND index_name IN ('blogs_oldest', 'blogs_newest')")
	time.Sleep(d.bench.Duration)
	t.stop()
	check(t.failure)

	fmt.Printf("The new node listened after %.1f s. Meanwhile the released one answered %d reads and %d writes.\n",
		listens.Sub(began).Seconds(), t.reads.countBetween(began, listens), t.writes.countBetween(began, listens))
	t.reads.report("reads")
	t.writes.report("writes")
	for _, row := range t.written {
		if d.count(row) != 1 {
			failf("an answered write is lost: %s", row)
		}
	}
	fmt.Printf("All %d answered writes are there.\n", len(t.written))
	return node
}

// repostsAndBadges asks for the two things of which a released node tells neither the inboxes nor the change log.
func (s *server) repostsAndBadges(users []client) []string {
	var requests []request
	for _, query := range []string{
		"{ feed(first: 50, filter: {includeReposts: true}) { nodes { id } } }",
		"{ viewer { unreadNotificationCount } }",
	} {
		requests = append(requests, lists.Map(users, func(c client) request { return c.request(query, nil) })...)
	}
	return lists.Map(s.askAll(requests), gjson.Result.String)
}

// giveEveryJobWork leaves work that a released node could do without a record in the change log.
// It returns a table and a WHERE clause for each row, which find it for as long as it is untouched.
func (d *dataset) giveEveryJobWork(webhookURL string) []string {
	const deletedUser = 1 << 40
	d.exec("INSERT INTO "+d.qualified("users")+" (id, handle, handle_key, display_name, created_at, deleted)"+
		" VALUES (?, 'gone', 'gone', '', 1, TRUE)", deletedUser)
	d.exec("INSERT INTO "+d.qualified("feed_positions")+" (user_id, feed_cursor) VALUES (?, '')", deletedUser)
	d.exec("INSERT INTO " + d.qualified("deliveries") + " (blog_id, author_id, created_at, due_at) VALUES (1, 1, 1, 1)")
	d.exec("INSERT INTO "+d.qualified("webhook_messages")+" (url_hash, event, body, event_at) VALUES (?, 'e', '{}', 1)",
		domain.Digest(webhookURL))
	d.exec("UPDATE " + d.qualified("deployments") +
		" SET unindexed_names = 100, unindexed_hashtags = 100, recorded_redis = 'another'")
	return []string{
		fmt.Sprint("feed_positions WHERE user_id = ", deletedUser),
		"deliveries WHERE due_at = 1",
		"webhook_messages WHERE event_at = 1 AND due_at = 0",
		"deployments WHERE unindexed_names = 100 AND unindexed_hashtags = 100 AND recorded_redis = 'another'",
	}
}

// verifyChangesNothing sends requests to a released node that is fenced and alone, while its jobs run.
func (s *server) verifyChangesNothing(user client) {
	const everyJobRuns = 65 * time.Second // Only the hourly sweeps are rarer.
	before := s.checksums()
	requests := []request{
		user.request(feedQuery, nil),
		user.request("{ rankedFeed { nodes { id } } }", nil),
		user.request(`mutation { saveFeedPosition(input: {cursor: "x"}) { feedPosition } }`, nil),
		user.post("after the fence"),
		user.like(1),
	}
	for start := time.Now(); time.Since(start) < everyJobRuns; time.Sleep(time.Second) {
		for _, r := range requests {
			if answer, err := s.answerTo(r); err == nil {
				failf("the released node answers after the fence: %s", answer)
			}
		}
	}
	must(s.getFromMetricsPort("/metrics")) // It has been running all along.
	if after := s.checksums(); !maps.Equal(before, after) {
		failf("the released node has changed a table after the fence:\n%v\n%v", before, after)
	}
	fmt.Printf("In %.0f s alone after the fence, the released node answered nothing and changed none of %d tables.\n",
		everyJobRuns.Seconds(), len(before))
}

func (d *dataset) checksums() map[string]string {
	sums := map[string]string{}
	for _, table := range must(database.Column[string](d.bench.ctx, d, "SHOW TABLES FROM "+d.mysqlName)) {
		columns := func(sum *string) []any { return []any{new(string), sum} }
		sums[table] = must(database.Select(d.bench.ctx, d, columns, "CHECKSUM TABLE "+d.qualified(table)))[0]
	}
	return sums
}
