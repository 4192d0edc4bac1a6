package main

import (
	"fmt"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/paging"
	"fanline/internal/storage/database"
)

// discoverySuite counts the rows that MySQL reads for a page of a tag, of a search and of the
// hottest blogs of all time. The data has --crowd blogs, by a tenth as many users.
func (b *bench) discoverySuite() {
	data := b.discoveryDataset(b.Crowd / 10)
	s := data.startFanline("no cache", "--cache-memory=0", "--workers=0", "--rate-limits=false")
	for s.count("deployments WHERE unindexed_names > 0") > 0 {
		time.Sleep(time.Second)
	}
	fmt.Printf("%d blogs by %d users. A page has 20 items.\n\n", s.count("blogs"), s.count("users"))
	fmt.Printf("%-44s %10s %8s\n", "", "rows read", "ms")

	viewer := s.clientWithID(firstFollowerID)
	measure := func(query string) (rows, ms float64) {
		const times = 200
		rowsBefore := s.rowsRead()
		start := time.Now()
		for range times {
			must(s.ask(viewer.request(query, nil)))
		}
		return float64(s.rowsRead()-rowsBefore) / times, millisecondsSince(start) / times
	}
	// Every request reads these rows, to catch up with the change log and to find the token's user.
	overhead, _ := measure("{ viewer { id } }")

	middleBlog := int64(b.Crowd / 2)
	taggedCursor := paging.Kind("tagged").Cursor(middleBlog, 0)
	hotCursor := paging.Kind("hot").Cursor(0, middleBlog)
	for _, list := range []struct{ name, field string }{
		{"a tag on half of all blogs", `taggedBlogs(tag: "common")`},
		{"the same, half-way down", fmt.Sprintf(`taggedBlogs(tag: "common", after: %q)`, taggedCursor)},
		{"hottest of all time", "hotBlogs(period: ALL_TIME)"},
		{"the same, half-way down", fmt.Sprintf("hotBlogs(period: ALL_TIME, after: %q)", hotCursor)},
		{"a name that 1 in 2,000 users has", `searchUsers(prefix: "name0007", includeNames: true)`},
		{"a name that 1 in 8 users has", `searchUsers(prefix: "dova", includeNames: true)`},
	} {
		query := "{ " + list.field + " { nodes { id } } }"
		if must(s.ask(viewer.request(query, nil))).Get("nodes.#").Int() == 0 {
			failf("%s finds nothing", list.field)
		}
		rows, ms := measure(query)
		fmt.Printf("%-44s %10.0f %8.2f\n", list.name, rows-overhead, ms)
	}
}

// discoveryDataset gives each user a name and ten tagged blogs. A node has to index the names before it finds them.
func (b *bench) discoveryDataset(users int) *dataset {
	data := b.crowdDataset(users)
	// A name is one of 8 generated first names and one of 2,000 last names.
	data.exec(`UPDATE users SET display_name = CONCAT(
		ELT(1 + id % 8, 'Ala', 'Bero', 'Cimi', 'Dova', 'Elu', 'Fano', 'Gira', 'Hesi'),
		' Name', LPAD(id % 2000, 4, '0'))`)
	data.exec("UPDATE deployments SET unindexed_names = (SELECT MAX(id) FROM users)")
	// The table n only counts from 1 to 10. The blogs of every tenth user have likes.
	data.exec(`INSERT INTO blogs (author_id, content, created_at, day, like_count)
		SELECT u.id, 'text', n.id * ? + u.id, 0, IF(u.id % 10 = 0, u.id * n.id % 997, 0)
		FROM users n, users u WHERE n.id <= 10 AND u.id <= ?`, users, users)
	// Every other blog has the tag "common". The rest share 5,000 other tags.
	data.exec(`INSERT INTO blog_tags (author_id, blog_id, tag_hash, created_at)
		SELECT author_id, id, IF(id % 2 = 0, ?, SHA2(id % 10000, 256)), created_at FROM blogs`, domain.Digest("common"))
	data.analyze()
	return data
}

// rowsRead returns the sum of MySQL's counters of rows that were read.
func (d *dataset) rowsRead() int {
	type counter struct {
		name  string
		value int
	}
	columns := func(c *counter) []any { return []any{&c.name, &c.value} }
	sum := 0
	for _, c := range must(database.Select(d.bench.ctx, d, columns, "SHOW GLOBAL STATUS LIKE 'Handler_read%'")) {
		sum += c.value
	}
	return sum
}
