package main

import (
	"fmt"
	"slices"
	"time"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/tags"
	"fanline/internal/storage/database"
)

// rareBlogs is how many blogs have the tag "rare". Among 1,000,000, that is one in 10,000.
const rareBlogs = 100

// countRowsOfPages prints how many rows MySQL reads for a page of each kind, among as many blogs as the crowd's size.
func (b *bench) countRowsOfPages() {
	data := b.taggedDataset()
	reader := data.clientWithID(1)
	const (
		byAuthors = "(author_id = 1 OR author_id IN (SELECT followee_id FROM follows))"
		byMembers = "author_id IN (SELECT member_id FROM list_members)"
		common    = "content LIKE '%#common'"
		rare      = "content LIKE '%#rare'"
	)
	feeds := []struct{ name, filter, blogs string }{
		{"plain", "{}", byAuthors},
		{"includeTags, common", "{includeTags: true}", "(" + byAuthors + " OR " + common + ")"},
		{"tag, common", `{tag: "common"}`, byAuthors + " AND " + common},
		{"tag, rare", `{tag: "rare"}`, byAuthors + " AND " + rare},
		{"listId", fmt.Sprintf("{listId: %q}", listOf(reader)), byMembers},
	}
	// One server runs at a time, since the counters are those of the whole database server.
	for _, cache := range []struct {
		name  string
		flags []string
	}{{"without a cache", []string{"--cache-memory=0"}}, {"with a warm cache", nil}} {
		b.scoped(func() {
			s := data.startFanline("hybrid", append(cache.flags, "--rate-limits=false")...)
			places := s.placesInFeed(reader)
			fmt.Printf("\n%-24s", "seeks + rows stepped to")
			for _, place := range places {
				fmt.Printf("%16s", place.name)
			}
			fmt.Println("  ", cache.name)
			for _, feed := range feeds {
				fmt.Printf("%-24s", feed.name)
				for _, place := range places {
					page := reader.request(fmt.Sprintf("{ feed(%s, filter: %s) { nodes { %s } } }",
						place.args, feed.filter, blogWithAuthor), nil)
					want := "SELECT id FROM (SELECT id FROM blogs FORCE INDEX (PRIMARY) WHERE " + feed.blogs +
						place.sql + " LIMIT ?) page ORDER BY id DESC"
					requireBlogs(reader, blogIDsIn(must(s.ask(page)).Get("nodes.#.id")),
						must(database.Column[ident.BlogID](b.ctx, s, want, feedPageSize)))
					reads := s.readsFor(page)
					fmt.Printf("%16s", fmt.Sprint(reads.seeks, " + ", reads.steps))
				}
				fmt.Println()
			}
		})
	}
}

// place is where a page is in a feed, as arguments of the feed and as the end of an SQL query.
type place struct{ name, args, sql string }

func (s *server) placesInFeed(reader client) []place {
	const timeOfBlog = "SELECT created_at FROM blogs WHERE id = ?"
	at := must(database.Column[clock.Millis](s.bench.ctx, s, timeOfBlog, s.bench.Crowd/2))[0]
	jump := fmt.Sprintf("{ feed(first: 1, scroll: {minTime: %q}) { edges { cursor node { id } } } }", formatTime(at))
	middle := must(s.ask(reader.request(jump, nil))).Get("edges.0")
	cursor, id := middle.Get("cursor").Str, ident.ParseBlog(middle.Get("node.id").Str)
	return []place{
		{"newest", "first: 20", " ORDER BY id DESC"},
		{"middle, down", fmt.Sprintf("first: 20, after: %q", cursor), fmt.Sprintf(" AND id < %d ORDER BY id DESC", id)},
		{"middle, up", fmt.Sprintf("last: 20, before: %q", cursor), fmt.Sprintf(" AND id > %d ORDER BY id", id)},
		{"oldest", "last: 20", " ORDER BY id"},
	}
}

// taggedDataset has blogs by random authors, whose ids rise with their times. Half have the tag "common".
// User 1 follows that tag and some users, and has a list. Their followees wrote all the blogs with the tag "rare".
func (b *bench) taggedDataset() *dataset {
	start := time.Now()
	data := b.usersDataset(b.Users)
	followees := min(b.Follows, b.Users-1)
	data.exec("INSERT INTO follows (follower_id, followee_id, created_at)"+
		" SELECT 1, id, 0 FROM users WHERE id BETWEEN 2 AND ?", 1+followees)
	data.exec("UPDATE users SET follower_count = 1 WHERE id BETWEEN 2 AND ?", 1+followees)
	data.exec("UPDATE users SET following_count = ?, followed_tag_count = 1 WHERE id = 1", followees)
	data.exec("INSERT INTO followed_tags (user_id, tag, tag_hash, created_at) VALUES (1, 'common', ?, 0)",
		tags.Hash("common"))
	data.addLists("id = 1")

	isRare := fmt.Sprintf("n %% %d = 0", max(1, b.Crowd/rareBlogs))
	first := clock.System().Add(-time.Duration(b.Crowd) * time.Second)
	for done := 0; done < b.Crowd; done += b.Users {
		data.exec(`INSERT INTO blogs (id, author_id, content, created_at, day)
			SELECT n, IF(`+isRare+`, 2 + CRC32(MD5(n)) % ?, 1 + CRC32(MD5(n)) % ?),
				CASE WHEN `+isRare+` THEN 'A #rare' WHEN n % 2 = 1 THEN 'A #common' ELSE 'No tag' END, at, at DIV ?
			FROM (SELECT ? + id n, ? + 1000 * id at FROM users) numbers WHERE n <= ? ORDER BY n`,
			followees, b.Users, clock.Day.Milliseconds(), done, first.Add(time.Duration(done)*time.Second), b.Crowd)
	}
	for _, tag := range []string{"common", "rare"} {
		data.exec("INSERT INTO blog_tags (author_id, blog_id, tag_hash, created_at)"+
			" SELECT author_id, id, ?, created_at FROM blogs WHERE content = ? ORDER BY id", tags.Hash(tag), "A #"+tag)
	}
	data.exec(`UPDATE users u
		JOIN (SELECT author_id, COUNT(*) n, MAX(created_at) newest FROM blogs GROUP BY author_id) b
			ON b.author_id = u.id
		SET u.blog_count = b.n, u.newest_blog_at = b.newest`)
	data.exec("ANALYZE TABLE blog_tags")
	data.analyze()
	fmt.Printf("Loaded %d blogs, %d of them tagged, in %.0f s. The reader follows %d users, and lists %d.\n",
		b.Crowd, data.count("blog_tags"), time.Since(start).Seconds(), followees, data.count("list_members"))
	return data
}

// handlerReads are MySQL's counts of the times that it sought a row in an index, and that it stepped to the next one.
type handlerReads struct{ seeks, steps int }

func (d *dataset) handlerReads() (total handlerReads) {
	type counter struct {
		name  string
		value int
	}
	fields := func(c *counter) []any { return []any{&c.name, &c.value} }
	for _, c := range must(database.Select(d.bench.ctx, d, fields, "SHOW GLOBAL STATUS LIKE 'Handler_read%'")) {
		if slices.Contains([]string{"Handler_read_next", "Handler_read_prev", "Handler_read_rnd_next"}, c.name) {
			total.steps += c.value
		} else {
			total.seeks += c.value
		}
	}
	return total
}

// readsFor returns what a request adds to the counters, beyond what reading them does.
func (s *server) readsFor(r request) handlerReads {
	idle := s.fewestReadsDuring(func() {})
	busy := s.fewestReadsDuring(func() { must(s.ask(r)) })
	return handlerReads{busy.seeks - idle.seeks, busy.steps - idle.steps}
}

// fewestReadsDuring takes the least of several calls, since the node's background jobs add to some of them.
func (s *server) fewestReadsDuring(call func()) handlerReads {
	var seeks, steps []int
	for range 7 {
		before := s.handlerReads()
		call()
		after := s.handlerReads()
		seeks, steps = append(seeks, after.seeks-before.seeks), append(steps, after.steps-before.steps)
	}
	return handlerReads{slices.Min(seeks), slices.Min(steps)}
}
