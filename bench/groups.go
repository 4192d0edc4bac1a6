package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// groupsSuite measures what groups and audiences cost. Each part has data and servers of its own.
func (b *bench) groupsSuite() {
	b.runParts(
		part{"opening", b.compareGroupOpenings},
		part{"posting", b.compareGroupPosts},
		part{"deleting", b.compareGroupDeletions},
		part{"unlisted", b.compareUnlistedReads},
	)
}

// groupsOfAMember is how many groups each member of joinGroups is in.
const groupsOfAMember = 20

var openingWithGroups = strings.Replace(openingQuery, withReposts, "{includeReposts: true, includeGroups: true}", 1)

// compareGroupOpenings compares the opening query with and without includeGroups, for members and for other readers.
func (b *bench) compareGroupOpenings() {
	data := b.appDataset(b.standardGraph())
	data.joinGroups()
	data.postToGroups()
	data.recountGroups()
	data.command("check")
	members, outsiders := data.clientsWhere("membership_count > 0"), data.clientsWhere("membership_count = 0")
	data.addReturningReaders()
	data.exec(`INSERT INTO memberships (user_id, group_id, role, created_at)
		SELECT twin.id, group_id, role, 0 FROM users twin JOIN memberships ON user_id = twin.id - ?`, twinOffset)
	data.recountGroups()
	twins := data.clientsWhere(fmt.Sprint("membership_count > 0 AND id > ", twinOffset))

	s := data.startFanline("hybrid", "--rate-limits=false")
	s.verifyGroupFeeds(slices.Concat(members, outsiders, twins))
	s.verifyGroupOpenings(members)

	warm := func(name string, readers []client, query string) *load {
		return s.warmedLoad(name, b.Connections, requestsFrom(readers, query))
	}
	memberWith := warm("20 groups, included", members, openingWithGroups)
	memberWithout := warm("20 groups, left out", members, openingQuery)
	outsiderWith := warm("no group, included", outsiders, openingWithGroups)
	outsiderWithout := warm("no group, left out", outsiders, openingQuery)
	b.measureInTurn(memberWith, memberWithout, outsiderWith, outsiderWithout)
	compareRate(memberWith, memberWithout)
	// A member's own group blogs are in their feed either way, so an outsider's page is the cheaper reference.
	compareRate(memberWith, outsiderWithout)
	compareRate(outsiderWith, outsiderWithout)

	returningWith := s.returningLoad("returning, included", twins, openingWithGroups)
	returningWithout := s.returningLoad("returning, left out", twins, openingQuery)
	b.measureInTurn(returningWith, returningWithout)
	compareRate(returningWith, returningWithout)
}

func requestsFrom(readers []client, query string) []request {
	return lists.Map(readers, func(c client) request { return c.request(query, nil) })
}

// joinGroups puts every other user into random groups, half of which are private.
// A member is in the same share of all groups as they follow of all users.
func (d *dataset) joinGroups() {
	users := d.count("users")
	groups := groupsOfAMember * users * users / d.count("follows")
	for id := 1; id <= groups; id++ {
		d.addGroup(id, id%2 == 0)
	}
	random := seededRandom()
	var rows []string
	for user := 2; user <= users; user += 2 {
		for _, i := range random.Perm(groups)[:groupsOfAMember] {
			rows = append(rows, fmt.Sprintf("(%d, %d, %d, 'MEMBER', 0)", len(rows)+1, user, i+1))
		}
	}
	d.insertRows("memberships (id, user_id, group_id, role, created_at)", rows)
}

// postToGroups adds a blog for NOBODY beside each blog, by a random member in one of their groups.
// After joinGroups, a member so gets as many blogs from their groups as from their followees.
func (d *dataset) postToGroups() {
	d.exec(`INSERT INTO blogs (author_id, content, created_at, day, audience, unlisted, group_ids, confined)
		SELECT m.user_id, b.content, b.created_at, b.day, ?, TRUE, CONCAT('[', g.id, ']'), g.is_private FROM blogs b
		JOIN memberships m ON m.id = 1 + CRC32(b.id) % ?
		JOIN user_groups g ON g.id = m.group_id ORDER BY b.id`, forNobody, d.count("memberships"))
	d.addGroupEntries()
}

// These list the newest blogs of a viewer's groups, and of their feed with groups. They take the viewer's id.
const (
	groupBlogsSQL = `SELECT e.blog_id id, e.created_at FROM group_entries e
		JOIN memberships m ON m.group_id = e.group_id WHERE m.user_id = %[1]d`
	feedWithGroupsSQL = groupBlogsSQL + ` UNION SELECT id, created_at FROM blogs WHERE author_id = %[1]d
		UNION SELECT b.id, b.created_at FROM blogs b
		JOIN follows ON followee_id = author_id WHERE follower_id = %[1]d AND audience = 0`
)

// newestOf returns the first n blogs of a query that selects id and created_at, and has a format verb for a user.
func (d *dataset) newestOf(blogs string, user ident.UserID, n int) []ident.BlogID {
	query := "SELECT id FROM (" + fmt.Sprintf(blogs, user) + ") found ORDER BY created_at DESC, id DESC LIMIT ?"
	return must(database.Column[ident.BlogID](d.bench.ctx, d, query, n))
}

func blogIDsIn(ids gjson.Result) []ident.BlogID {
	return lists.Map(ids.Array(), func(id gjson.Result) ident.BlogID { return ident.ParseBlog(id.Str) })
}

func requireBlogs(viewer client, got, want []ident.BlogID) {
	if !slices.Equal(got, want) {
		failf("user %d got a wrong page:\n got %v\nwant %v", viewer.id, got, want)
	}
}

// verifyGroupFeeds compares a sample of first pages that have groups, but no reposts, with what plain SQL gives.
func (s *server) verifyGroupFeeds(readers []client) {
	query := filteredFeedQuery("{includeGroups: true}", "")
	for _, reader := range sample(seededRandom(), readers, 50) {
		got := blogIDsIn(must(s.ask(reader.request(query, nil))).Get("edges.#.node.id"))
		requireBlogs(reader, got, s.newestOf(feedWithGroupsSQL, reader.id, feedPageSize))
	}
}

// verifyGroupOpenings requires that a sample of opening queries shows the groups' newest blogs, and prints their share.
func (s *server) verifyGroupOpenings(members []client) {
	var entries, fromGroups int
	for _, member := range sample(seededRandom(), members, 50) {
		answer := must(s.answerTo(member.request(openingWithGroups, nil)))
		page := blogIDsIn(gjson.GetBytes(answer, "data.feed.edges.#.node.id"))
		newest := s.newestOf(groupBlogsSQL, member.id, feedPageSize)
		entries += len(page)
		shown := slices.DeleteFunc(page, func(id ident.BlogID) bool { return !slices.Contains(newest, id) })
		requireBlogs(member, shown, newest[:len(shown)])
		fromGroups += len(shown)
	}
	if 4*fromGroups < entries || entries == 0 {
		failf("only %d of the members' %d entries come from groups", fromGroups, entries)
	}
	fmt.Printf("There are %d groups with %d blogs. They give a member %d%% of the opening query's entries.\n",
		s.count("user_groups"), s.count("group_entries"), 100*fromGroups/entries)
}
