package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/tags"
)

// sourcesSuite measures what followed tags, lists and muted words cost. Each part has data and servers of its own.
func (b *bench) sourcesSuite() {
	b.runParts(part{"opening", b.compareSourceOpenings}, part{"rows", b.countRowsOfPages})
}

const (
	tagsOfAReader  = 20
	wordsOfAReader = 50
	membersOfAList = 200
	// Each blog has one of so many rare words, so a reader has muted one blog in 20.
	rareWords = 1000
)

var (
	openingWithEverySource = strings.Replace(openingQuery, withReposts,
		"{includeReposts: true, includeGroups: true, includeTags: true}", 1)
	openingOfList = strings.NewReplacer(
		"query Opening", "query Opening($list: ID)", withReposts, "{includeReposts: true, listId: $list}",
	).Replace(openingQuery)
)

// compareSourceOpenings compares the ordinary opening query with that of
// readers who have groups, tags and muted words, and with that of a list.
func (b *bench) compareSourceOpenings() {
	const choosers, others = "membership_count > 0", "membership_count = 0"
	data := b.appDataset(b.standardGraph())
	tagCount := tagsOfAReader * data.count("users") * data.count("users") / data.count("follows")
	data.addWordsAndHashtags(tagCount)
	data.joinGroups()
	data.postToGroups()
	data.recountGroups()
	data.followTagsAndMuteWords(choosers, tagCount)
	data.addLists(others)
	data.command("check")
	choosing, ordinary := data.clientsWhere(choosers), data.clientsWhere(others)

	s := data.startFanline("hybrid", "--rate-limits=false")
	s.verifySourceFeeds(choosing, ordinary)
	reference := s.openingLoad("ordinary", ordinary)
	everySource := s.warmedLoad("tags, groups and words", b.Connections, requestsFrom(choosing, openingWithEverySource))
	list := s.warmedLoad("a list of 200", b.Connections, lists.Map(ordinary, func(c client) request {
		return c.request(openingOfList, vars{"list": listOf(c)})
	}))
	b.measureInTurn(reference, everySource, list)
	compareRate(everySource, reference)
	compareRate(list, reference)
}

// addWordsAndHashtags ends each blog with one of the rare words and one of so many hashtags.
func (d *dataset) addWordsAndHashtags(tagCount int) {
	// CRC32 is linear, so two choices made from one id with it would depend on each other.
	const word, tag = "CONCAT('rare', CRC32(MD5(id)) % ?)", "CONCAT('tag', CRC32(SHA1(id)) % ?)"
	d.exec("UPDATE blogs SET content = CONCAT(content, ' ', "+word+", ' #', "+tag+")", rareWords, tagCount)
	d.exec("INSERT INTO blog_tags (author_id, blog_id, tag_hash, created_at)"+
		" SELECT author_id, id, SHA2("+tag+", 256), created_at FROM blogs ORDER BY id", tagCount)
	d.exec("ANALYZE TABLE blog_tags")
}

// followTagsAndMuteWords gives random tags and rare words to the users who meet an SQL condition.
func (d *dataset) followTagsAndMuteWords(users string, tagCount int) {
	random := seededRandom()
	var followed, muted []string
	for _, user := range d.usersWhere(users) {
		for _, i := range random.Perm(tagCount)[:tagsOfAReader] {
			tag := fmt.Sprint("tag", i)
			followed = append(followed, fmt.Sprintf("(%d, '%s', '%s', 0)", user.id, tag, tags.Hash(tag)))
		}
		for _, i := range random.Perm(rareWords)[:wordsOfAReader] {
			muted = append(muted, fmt.Sprintf("(%d, 'rare%d', 0)", user.id, i))
		}
	}
	d.insertRows("followed_tags (user_id, tag, tag_hash, created_at)", followed)
	d.insertRows("muted_words (user_id, word, created_at)", muted)
	d.exec("UPDATE users SET followed_tag_count = ?, muted_word_count = ? WHERE "+users, tagsOfAReader, wordsOfAReader)
	d.exec("ANALYZE TABLE followed_tags, muted_words")
}

// addLists gives a list of random members to each user who meets an SQL condition. A list has its owner's id.
func (d *dataset) addLists(owners string) {
	d.exec("INSERT INTO user_lists (id, user_id, name, created_at) SELECT id, id, 'List', 0 FROM users WHERE " + owners)
	random, everyone := seededRandom(), d.usersWhere("TRUE")
	var rows []string
	for _, owner := range d.usersWhere(owners) {
		for _, member := range sample(random, everyone, membersOfAList) {
			rows = append(rows, fmt.Sprintf("(%d, %[1]d, %d, 0)", owner.id, member.id))
		}
	}
	d.insertRows("list_members (user_id, list_id, member_id, created_at)", rows)
	d.exec("ANALYZE TABLE user_lists, list_members")
}

func listOf(owner client) string { return ident.ListID(owner.id).Global() }

// These are for newestOf.
const (
	tagBlogsSQL = `SELECT blog_id id, t.created_at FROM blog_tags t
		JOIN followed_tags f ON f.tag_hash = t.tag_hash WHERE f.user_id = %[1]d`
	everySourceSQL = feedWithGroupsSQL + " UNION " + tagBlogsSQL
	unmutedSQL     = "SELECT b.id, b.created_at FROM (SELECT * FROM (" + everySourceSQL + `) sources
			ORDER BY created_at DESC, id DESC LIMIT 100) newest JOIN blogs b ON b.id = newest.id
		WHERE b.author_id = %[1]d OR NOT EXISTS (
			SELECT 1 FROM muted_words WHERE user_id = %[1]d AND INSTR(b.content, CONCAT(' ', word, ' ')))`
	listBlogsSQL = `SELECT b.id, b.created_at FROM blogs b JOIN list_members m ON m.member_id = b.author_id
		WHERE m.user_id = %[1]d AND (b.audience = 0 OR b.author_id = %[1]d)`
)

// verifySourceFeeds compares a sample of first pages without reposts with what plain
// SQL gives. It requires that groups, tags and muted words all shape those pages, and prints how much.
func (s *server) verifySourceFeeds(choosers, listOwners []client) {
	const sampleSize = 20
	firstPage := func(reader client, filter string) gjson.Result {
		return must(s.ask(reader.request(filteredFeedQuery(filter, ""), nil))).Get("edges.#.node.id")
	}
	for _, owner := range sample(seededRandom(), listOwners, sampleSize) {
		page := blogIDsIn(firstPage(owner, fmt.Sprintf("{listId: %q}", listOf(owner))))
		requireBlogs(owner, page, s.newestOf(listBlogsSQL, owner.id, feedPageSize))
	}
	var entries, fromGroups, fromTags, unmuted int
	for _, reader := range sample(seededRandom(), choosers, sampleSize) {
		page := blogIDsIn(firstPage(reader, "{includeGroups: true, includeTags: true}"))
		requireBlogs(reader, page, s.newestOf(unmutedSQL, reader.id, feedPageSize))
		onPage := func(blogs string) int {
			newest := s.newestOf(blogs, reader.id, feedPageSize)
			return len(slices.DeleteFunc(newest, func(id ident.BlogID) bool { return !slices.Contains(page, id) }))
		}
		entries += len(page)
		fromGroups += onPage(groupBlogsSQL)
		fromTags += onPage(tagBlogsSQL)
		unmuted += onPage(everySourceSQL)
	}
	if 5*min(fromGroups, fromTags) < entries || unmuted == entries {
		failf("of %d entries, groups give %d and tags %d, and %d are muted",
			entries, fromGroups, fromTags, entries-unmuted)
	}
	fmt.Printf("Groups give %d%% of a page's blogs and tags %d%%. Muted words keep out %d%%.\n",
		100*fromGroups/entries, 100*fromTags/entries, 100*(entries-unmuted)/entries)
}
