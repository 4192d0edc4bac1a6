package main

import (
	"fmt"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
)

// unlistedSide is an author and their followers. The author's newest blogs, if any, are for NOBODY.
type unlistedSide struct {
	author   int
	unlisted int
	readers  []client
}

// compareUnlistedReads compares reading past an author's many blogs for NOBODY with reading an author who has none.
func (b *bench) compareUnlistedReads() {
	none, many := &unlistedSide{author: 1}, &unlistedSide{author: 2, unlisted: b.Crowd / 20}
	data := b.unlistedDataset(none, many)
	compare := func(name string, newLoad func(name string, side *unlistedSide) *load) {
		past, reference := newLoad(fmt.Sprint(name, ", past ", many.unlisted), many), newLoad(name+", past none", none)
		b.measureInTurn(reference, past)
		compareLatency(past, reference)
	}
	compareProfiles := func(s *server) {
		compare("profile", func(name string, side *unlistedSide) *load {
			return s.warmedLoad(name, 1, side.profiles(s))
		})
	}

	b.scoped(func() {
		s := data.startFanline("warm", "--rate-limits=false")
		compare("feed", func(name string, side *unlistedSide) *load { return s.warmedLoad(name, 1, side.feeds(s)) })
		compareProfiles(s)
	})
	s := data.startFanline("cold", "--rate-limits=false", "--cache-memory=0")
	compare("feed", func(name string, side *unlistedSide) *load {
		errands := lists.Map(side.feeds(s), sending)
		return s.loadOfPasses(name, func() []errand {
			s.exec("UPDATE deployments SET epoch = epoch + 1") // Each read then rebuilds its inbox.
			return errands
		})
	})
	compareProfiles(s)
}

// unlistedDataset gives each side's author the same number of followers and of older public blogs.
func (b *bench) unlistedDataset(none, many *unlistedSide) *dataset {
	const publicBlogs, lastReader = 200, 202
	data := b.usersDataset(max(many.unlisted, lastReader))
	now := clock.System()
	for _, side := range []*unlistedSide{none, many} {
		data.addSeries(blogSeries{author: side.author, count: publicBlogs, start: now.Add(-clock.Day)})
		data.addSeries(blogSeries{
			author: side.author, count: side.unlisted, start: now.Add(-time.Hour), audience: domain.Nobody,
		})
		readers := fmt.Sprintf("id BETWEEN 3 AND %d AND id %% 2 = %d", lastReader, side.author%2)
		data.exec("INSERT INTO follows (follower_id, followee_id, created_at)"+
			" SELECT id, ?, 0 FROM users WHERE "+readers, side.author)
		data.exec("UPDATE users SET following_count = 1 WHERE " + readers)
		data.exec("UPDATE users SET follower_count = ? WHERE id = ?", data.count("users WHERE "+readers), side.author)
		side.readers = data.clientsWhere(readers)
	}
	data.recountGroups()
	data.command("check")
	return data
}

func (side *unlistedSide) feeds(s *server) []request {
	return side.verified(s, firstPages(side.readers), "edges.#.node.id", feedPageSize)
}

func (side *unlistedSide) profiles(s *server) []request {
	const profilePageSize = 10
	author := vars{"id": ident.UserID(side.author).Global()}
	requests := lists.Map(side.readers, func(c client) request { return c.request(profileQuery, author) })
	return side.verified(s, requests, "blogs.nodes.#.id", profilePageSize)
}

// verified returns the requests, after checking that each answer has the author's n newest public blogs at the path.
func (side *unlistedSide) verified(s *server, requests []request, path string, n int) []request {
	const publicBlogs = "SELECT id, created_at FROM blogs WHERE author_id = %d AND audience = 0"
	want := s.newestOf(publicBlogs, ident.UserID(side.author), n)
	for i, answer := range s.askAll(requests) {
		requireBlogs(requests[i].from, blogIDsIn(answer.Get(path)), want)
	}
	return requests
}
