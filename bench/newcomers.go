package main

import (
	"encoding/json"
	"fmt"
	"time"

	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
	"fanline/internal/storage/store"
)

// newReaderLoad reads first pages for users who have a current inbox, but who are not in the
// node's cache. The cache does hold their followees' rows and blogs, as a busy node's would.
// The users read one after another, and each is evicted from the cache after their read.
func (s *server) newReaderLoad(readers []client) *load {
	newcomers := s.addTwins(readers)
	s.bench.onCleanup(s.removeTwins)
	pages := firstPages(newcomers)
	s.verifyPages(pages, 0)

	// Each operation waits for the change log once, so this metric counts operations.
	served := func() int { return int(s.metric("fanline_log_wait_seconds_count")) }
	var servedBeforeRun, evicted int
	evictAnswered := func() {
		// The margin spares the readers whose requests may still be in progress.
		answered := served() - servedBeforeRun - 2*s.bench.Connections
		var done []client
		for evicted < answered {
			done = append(done, newcomers[evicted%len(newcomers)])
			evicted++
		}
		s.evictFromCache(done)
	}
	reads := s.fixedLoad("new reader", pages).withBackground(100*time.Millisecond, evictAnswered)
	return &load{name: reads.name, run: func() result {
		s.askAll(pages)
		s.evictFromCache(newcomers)
		servedBeforeRun = served()
		evicted = 0
		return reads.run()
	}}
}

// twinOffset is what a twin's id is greater by than the original's.
const twinOffset = 1_000_000_000

// addTwins adds a twin of each reader, with the same feed and likes. Nobody follows
// a twin, so no other user's page brings one into the cache.
func (d *dataset) addTwins(readers []client) []client {
	originals := database.List(lists.Map(readers, func(c client) ident.UserID { return c.id }))
	d.exec(`INSERT INTO users (id, handle, handle_key, display_name, external_id, created_at, following_count)
		SELECT id + ?, CONCAT('twin', id), CONCAT('twin', id), '', CONCAT('twin', id), created_at, following_count + 1
		FROM users WHERE id IN `+originals, twinOffset)
	// A twin also follows the original, whose own blogs are part of the original's feed.
	d.exec(`INSERT INTO follows (follower_id, followee_id, created_at)
		SELECT follower_id + ?, followee_id, 0 FROM follows WHERE follower_id IN `+originals+`
		UNION ALL SELECT id + ?, id, 0 FROM users WHERE id IN `+originals, twinOffset, twinOffset)
	d.exec(`INSERT INTO likes (user_id, blog_id, created_at)
		SELECT user_id + ?, blog_id, 0 FROM likes WHERE user_id IN `+originals, twinOffset)
	return d.clientsWhere(fmt.Sprint("id > ", twinOffset))
}

func (d *dataset) removeTwins() {
	for _, table := range []string{"likes", "notification_actors", "notifications", "mailboxes"} {
		d.exec("DELETE FROM "+d.qualified(table)+" WHERE user_id > ?", twinOffset)
	}
	d.exec("DELETE FROM "+d.qualified("follows")+" WHERE follower_id > ?", twinOffset)
	d.exec("DELETE FROM "+d.qualified("users")+" WHERE id > ?", twinOffset)
}

// evictFromCache makes the nodes drop their cache entries for the users. It appends
// a record to lane 0 of the change log, which says that all their rows have changed.
func (d *dataset) evictFromCache(users []client) {
	lanes := d.qualified("write_log_lanes")
	advanceLane := "UPDATE " + lanes + " SET number = number + 1, token = token + 1 WHERE id = 0"
	insertRecord := "INSERT INTO " + d.qualified("write_log") + ` (id, lane, token, previous_token, created_at, body)
		SELECT number, id, token, token - 1, ?, ? FROM ` + lanes + " WHERE id = 0"
	kinds := []store.Kind{"users", "follows", "likes", "mutes", "blocks", "hides", "reposts", "bookmarks", "mailboxes"}
	if d.binary == d.bench.Binary {
		kinds = append(kinds, store.Memberships) // An older build would empty its whole cache for this kind.
	}

	var record store.RecordBody
	for _, user := range users {
		for _, kind := range kinds {
			record.Changes = append(record.Changes, store.Change{Kind: kind, Owner: user.id, Key: int64(user.id)})
		}
	}
	body := string(must(json.Marshal(record)))
	ctx := d.bench.ctx
	check(d.Write(ctx, func(tx *database.Tx) error {
		if _, err := tx.ExecContext(ctx, advanceLane); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, insertRecord, time.Now().UnixMilli(), body)
		return err
	}))
}
