package model_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"fanline/test/harness"
)

// These are the simulation's actions and reads about followed tags, lists, muted words and muted reposts.

// retext gives a blog a new title and a new lead. Most have no word that can be muted.
func (s *simulation) retext(t *rapid.T, b *modelBlog) {
	tag := "#" + strings.ToUpper(s.someTag(t)) + " "
	lead := oneOf(t, "", "", tag, tag) + oneOf(t, "", "", "", "", "Finale ", "#finale ", "big twist ", "twist big ")
	b.content, b.lead = lead+strings.TrimPrefix(b.content, b.lead), lead
	b.title = oneOf(t, "", "", "", "", "finales", "big", "the FINALE")
}

// editLead makes an edit that adds or drops hashtags and words, between reads that could leave a stale cache entry.
func (s *simulation) editLead(t *rapid.T) {
	b, viewer := s.someBlog(t), s.someone(t)
	if b.deleted || s.suspended(b.author) {
		return
	}
	s.indexStep(t)
	phrases := s.somePhrases(t)
	read := func() {
		s.checkTagFeeds(t, viewer)
		s.checkSearchFor(t, viewer, phrases)
	}
	s.around(read, func() {
		s.retext(t, b)
		s.as(b.author).MustMutate("updateBlog", vars{"blogId": b.id, "title": b.title, "content": b.content}, "")
	})
}

func (s *simulation) checkTagFeeds(t *rapid.T, viewer int) {
	s.checkTop(t, viewer, harness.FeedFilter{Tag: s.someTag(t)})
	feed := s.feed(viewer, harness.FeedFilter{Tags: true})
	edges := s.reading(t, viewer).
		Must("{ feed(first: 10, filter: {includeTags: true}) { edges { followedTags node { content } } } }").
		Get("edges").Array()
	require.Len(t, edges, min(len(feed), 10))
	for i, edge := range edges {
		require.Equal(t, fmt.Sprint(feed[i].content, s.followedTagsOf(viewer, feed[i])),
			fmt.Sprint(edge.Get("node.content").Str, harness.Texts(edge.Get("followedTags"))))
	}
}

// setChoice runs a mutation such as followTag or unmuteWord, and applies it to the model.
func (s *simulation) setChoice(user int, chosen map[choice]bool, mutation, field, text string) {
	s.as(user).MustMutate(mutation, vars{field: strings.ToUpper(text)}, "")
	if chosen[choice{user, text}] = true; strings.HasPrefix(mutation, "un") {
		delete(chosen, choice{user, text})
	}
}

// toggled returns the mutation that makes a choice, or the one that undoes it.
func toggled(mutation string, isChosen bool) string {
	if isChosen {
		return "un" + mutation
	}
	return mutation
}

func (s *simulation) toggleTag(t *rapid.T) {
	user, tag := s.someone(t), s.someTag(t)
	s.around(func() { s.checkTagFeeds(t, user) }, func() {
		s.setChoice(user, s.followedTags, toggled("followTag", s.followedTags[choice{user, tag}]), "tag", tag)
	})
}

func (s *simulation) toggleWord(t *rapid.T) {
	user, word := s.someone(t), oneOf(t, "finale", "finale", "big twist")
	f := s.someFilter(t, user)
	s.around(func() { s.checkFeed(t, user, f, 7) }, func() {
		s.setChoice(user, s.mutedWords, toggled("muteWord", s.mutedWords[choice{user, word}]), "word", word)
	})
}

// toggleReposts prefers a followee, and has them repost a blog that the reader then reposts too.
// Whether the reader's repost is shown depends on whether the followee's is an occurrence.
func (s *simulation) toggleReposts(t *rapid.T) {
	pair := s.preferPair(t, s.follows, 0)
	user, other := pair[0], pair[1]
	s.repostInTurn(t, other, user)
	s.around(func() { s.checkTop(t, user, harness.FeedFilter{Reposts: true}) }, func() {
		s.as(user).ToUsers(toggled("muteReposts", s.repostMutes[pair]), s.people[other])
		s.repostMutes[pair] = !s.repostMutes[pair]
	})
}

// repostInTurn has each user who can act repost one blog, which is too old to keep their reposts out.
func (s *simulation) repostInTurn(t *rapid.T, users ...int) {
	b := s.passable(t)
	s.Advance(25 * time.Hour)
	for _, user := range slices.DeleteFunc(users, s.suspended) {
		s.repostAs(t, user, b)
		s.Advance(time.Millisecond)
	}
}

// listOf returns a user's list, and creates it with some members if they have none.
func (s *simulation) listOf(t *rapid.T, user int) *modelList {
	if i := slices.IndexFunc(s.userLists, func(l *modelList) bool { return l.owner == user && !l.deleted }); i >= 0 {
		return s.userLists[i]
	}
	id := s.as(user).MustMutate("createList", vars{"name": "a list"}, "list { id }").Get("list.id").Str
	list := &modelList{id: id, owner: user, members: map[int]bool{}}
	s.userLists = append(s.userLists, list)
	for range 3 {
		s.setOnList(list, s.anyone(t), true)
	}
	return list
}

// someListOf is now and then a deleted list, or another user's.
func (s *simulation) someListOf(t *rapid.T, user int) *modelList {
	own := s.listOf(t, user)
	return mostly(t, s.userLists, func(list *modelList) bool { return list == own })
}

func (s *simulation) setOnList(list *modelList, user int, isOn bool) {
	mutation := map[bool]string{true: "addToList", false: "removeFromList"}[isOn]
	s.as(list.owner).MustMutate(mutation, vars{"listId": list.id, "userId": s.people[user].ID}, "")
	if list.members[user] = true; !isOn {
		delete(list.members, user)
	}
}

// aroundList makes a change to a list between two reads of its feed and its members.
func (s *simulation) aroundList(t *rapid.T, list *modelList, change func()) {
	f := harness.FeedFilter{ListID: list.id, Reposts: evenly(t, 2) == 0}
	if !f.Reposts && evenly(t, 3) == 0 {
		f.Tag = s.someTag(t)
	}
	s.around(func() {
		s.checkFeed(t, list.owner, f, 6)
		var want []string
		for _, member := range slices.Sorted(maps.Keys(list.members)) {
			want = append(want, s.people[member].ID)
		}
		const query = "{ node(id: %q) { ... on UserList { members { nodes { id } } } } }"
		got := s.reading(t, list.owner).Mustf(query, list.id)
		require.Equal(t, !list.deleted, got.IsObject())
		if !list.deleted {
			require.ElementsMatch(t, want, harness.Texts(got.Get("members.nodes.#.id")))
		}
	}, change)
}

func (s *simulation) changeList(t *rapid.T) {
	list, user := s.listOf(t, s.someone(t)), s.anyone(t)
	s.aroundList(t, list, func() { s.setOnList(list, user, !list.members[user]) })
}

func (s *simulation) repostOnList(t *rapid.T) {
	list := s.listOf(t, s.someone(t))
	s.repostInTurn(t, shuffled(t, []int{0, 1, 2, 3})...)
	s.checkTop(t, list.owner, harness.FeedFilter{ListID: list.id, Reposts: true, ExcludeOwn: evenly(t, 2) == 0})
}

func (s *simulation) deleteList(t *rapid.T) {
	list := s.listOf(t, s.someone(t))
	s.aroundList(t, list, func() {
		s.as(list.owner).MustMutate("deleteList", vars{"listId": list.id}, "")
		list.deleted = true
	})
}

// checkExplanations compares explainFeed with a feed, for one of its entries and for any blog and any repost.
func (s *simulation) checkExplanations(t *rapid.T, viewer int, f harness.FeedFilter) {
	feed := s.feed(viewer, f)
	var (
		asked []*modelBlog
		query string
	)
	for _, among := range [][]*modelBlog{feed, s.blogs, s.reposts} {
		if len(among) > 0 {
			b := oneOf(t, among...)
			query += fmt.Sprintf(" e%d: explainFeed(userId: %q, blogId: %q, filter: $filter) "+
				"{ isInFeed reasons { code isAgainst } }", len(asked), s.people[viewer].ID, b.id)
			asked = append(asked, b)
		}
	}
	if len(asked) == 0 {
		return
	}
	answer := s.reading(t, serviceToken).Do("query($filter: FeedFilter) {"+query+" }", vars{"filter": f})
	require.Empty(t, answer.Code())
	for i, b := range asked {
		got := answer.Get(fmt.Sprint("data.e", i))
		if !got.IsObject() { // The erasure removes the reposts of a deleted blog.
			require.True(t, b.deleted || b.original != nil && b.original.deleted)
			continue
		}
		isInFeed := slices.Contains(feed, b)
		require.False(t, b.deleted)
		require.Equal(t, isInFeed, got.Get("isInFeed").Bool(), got.Raw)
		require.Equal(t, !isInFeed, got.Get("reasons.#(isAgainst==true)").Exists(), got.Raw)
		require.NotEmpty(t, got.Get("reasons").Array())
	}
}
