package main

import (
	"fmt"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/database"
)

const (
	groupPostMutation = "mutation Post($text: String!, $group: ID!) {" +
		" createBlog(input: {content: $text, groupIds: [$group]}) { __typename blog { " + blogFields + " } } }"
	deleteGroupMutation = "mutation Delete($id: ID!) { deleteGroup(input: {groupId: $id}) { deletedId } }"
)

// smallGroupSize is the number of members, or of blogs, in the group with which a large one is compared.
const smallGroupSize = 10

// compareGroupPosts times createBlog, one at a time, in a small group and in one that the whole crowd has joined.
func (b *bench) compareGroupPosts() {
	data := b.usersDataset(b.Crowd)
	sizes := []int{smallGroupSize, b.Crowd}
	for i, members := range sizes {
		data.addGroup(i+1, true)
		data.addMembers(i+1, members)
	}
	data.recountGroups()
	s := data.startFanline("hybrid", "--rate-limits=false")

	var loads []*load
	for i, members := range sizes {
		input := vars{"text": blogText(seededRandom()), "group": ident.GroupID(i + 1).Global()}
		post := s.clientWithID(1).request(groupPostMutation, input)
		lastMember := s.clientWithID(members)
		loads = append(loads, s.newLoad(fmt.Sprintf("createBlog, %d members", members), 1, func() []request {
			posted := ident.ParseBlog(must(s.ask(post)).Get("blog.id").Str)
			newest := lastMember.request("{ feed(first: 1, filter: {includeGroups: true}) { nodes { id } } }", nil)
			requireBlogs(lastMember, blogIDsIn(must(s.ask(newest)).Get("nodes.#.id")), []ident.BlogID{posted})
			return []request{post}
		}))
	}
	b.measureInTurn(loads...)
	compareLatency(loads[1], loads[0])
}

// compareGroupDeletions times deleteGroup on a small group, and on one with a tenth as many blogs as the crowd has
// members. Each deletion waits for the erasure of the one before, which would otherwise slow the small group's too.
func (b *bench) compareGroupDeletions() {
	manyBlogs := b.Crowd / 10
	data := b.usersDataset(max(manyBlogs, smallGroupSize))
	start := clock.System().Add(-clock.Day)
	var lastGroup int
	addGroups := func(count, blogs int) <-chan ident.GroupID {
		ids := make(chan ident.GroupID, count)
		for range count {
			lastGroup++
			data.addGroup(lastGroup, true)
			data.addMembers(lastGroup, smallGroupSize)
			data.addSeries(blogSeries{author: 1, count: blogs, start: start, audience: domain.Nobody, group: lastGroup})
			ids <- ident.GroupID(lastGroup)
		}
		return ids
	}
	small, large, empty := addGroups(b.Rounds, smallGroupSize), addGroups(b.Rounds, manyBlogs), addGroups(2*b.Rounds, 0)
	data.addGroupEntries()
	data.recountGroups()
	s := data.startFanline("hybrid", "--rate-limits=false")

	var longestErasure time.Duration
	deletionsOf := func(groups <-chan ident.GroupID, blogs int) *load {
		return &load{name: fmt.Sprintf("deleteGroup, %d blogs", blogs), run: func() result {
			s.deleteGroup(<-empty) // The first write after a pause is slower, so it is not timed.
			ms := s.deleteVerified(<-groups)
			deletedAt := time.Now()
			s.awaitEmpty("user_groups WHERE erasing")
			longestErasure = max(longestErasure, time.Since(deletedAt))
			return result{rate: 1000 / ms, p50: ms, p99: ms}
		}}
	}
	few, many := deletionsOf(small, smallGroupSize), deletionsOf(large, manyBlogs)
	b.measureInTurn(few, many)
	compareLatency(many, few)
	fmt.Printf("Erasing a group's rows in the background took at most %.1f s.\n", longestErasure.Seconds())
	data.command("check")
}

// deleteGroup deletes a group as its admin, and returns the milliseconds that this took.
func (s *server) deleteGroup(group ident.GroupID) float64 {
	deletion := s.clientWithID(1).request(deleteGroupMutation, vars{"id": group.Global()})
	start := time.Now()
	answer := must(s.ask(deletion))
	ms := millisecondsSince(start)
	if answer.Get("deletedId").Str != group.Global() {
		failf("group %d was not deleted: %s", group, answer.Raw)
	}
	return ms
}

// deleteVerified is deleteGroup, and requires that a member can read the group's last blog only until then.
func (s *server) deleteVerified(group ident.GroupID) float64 {
	const lastBlog = "SELECT blog_id FROM group_entries WHERE group_id = ? ORDER BY created_at DESC LIMIT 1"
	blog := must(database.Column[ident.BlogID](s.bench.ctx, s, lastBlog, group))[0]
	opens := func(user int) bool {
		lookUp := s.clientWithID(user).request("query($id: ID!) { blog(id: $id) { id } }", vars{"id": blog.Global()})
		return must(s.ask(lookUp)).IsObject()
	}
	const author, member = 1, 2
	openedBefore := opens(member)
	ms := s.deleteGroup(group)
	if !openedBefore || opens(member) || !opens(author) {
		failf("blog %d should be left to its author when group %d is deleted, and not before", blog, group)
	}
	return ms
}
