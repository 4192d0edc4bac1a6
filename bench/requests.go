package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"fanline/internal/config"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/social/account/jwtauth"
	"fanline/internal/storage/database"
)

// The operations, with __typename wherever Apollo would add it.
const (
	blogFields     = "__typename id title content imageUrls createdAt likeCount viewerHasLiked"
	userFields     = "__typename id handle displayName avatarUrl"
	blogWithAuthor = blogFields + " author { " + userFields + " }"
	pageInfoFields = "pageInfo { __typename hasNextPage endCursor }"

	feedQuery = "query Feed($after: String) { feed(first: 20, after: $after) { __typename" +
		" edges { __typename cursor node { " + blogWithAuthor + " } } " + pageInfoFields + " } }"
	profileQuery = "query Profile($id: ID) { user(id: $id) { " + userFields +
		" bio followerCount followingCount blogCount viewerIsFollowing" +
		" blogs(first: 10) { __typename nodes { " + blogFields + " } } } }"
	postMutation = "mutation Post($text: String!) { createBlog(input: {content: $text})" +
		" { __typename blog { " + blogFields + " } } }"
	likeMutation = "mutation Like($id: ID!) { likeBlog(input: {blogId: $id})" +
		" { __typename blog { __typename id likeCount viewerHasLiked } } }"
	deleteMutation = "mutation Delete($id: ID!) { deleteBlog(input: {blogId: $id}) { __typename } }"
)

// feedPageSize is the number of blogs that feedQuery asks for.
const feedPageSize = 20

var auth = config.Auth{JWTSecret: rand.Text() + rand.Text()}

// client is a signed-in user. Fanline knows them by the token, and the baselines by the id.
type client struct {
	id    ident.UserID
	token string
}

type request struct {
	from client
	body []byte
}

type vars = map[string]any

func (c client) request(query string, variables vars) request {
	return request{from: c, body: must(json.Marshal(vars{"query": query, "variables": variables}))}
}

func (c client) post(text string) request { return c.request(postMutation, vars{"text": text}) }

func (c client) like(blog ident.BlogID) request {
	return c.request(likeMutation, vars{"id": blog.Global()})
}

func (c client) deleteBlog(blog ident.BlogID) request {
	return c.request(deleteMutation, vars{"id": blog.Global()})
}

// storedUser holds the two ids of a user in a dataset.
type storedUser struct {
	id         ident.UserID
	externalID string
}

func (u storedUser) signIn() client {
	return client{id: u.id, token: must(jwtauth.Mint(auth, u.externalID, "", time.Now(), 24*time.Hour))}
}

func (d *dataset) usersWhere(condition string) []storedUser {
	columns := func(u *storedUser) []any { return []any{&u.id, &u.externalID} }
	query := "SELECT id, external_id FROM " + d.qualified("users") + " WHERE " + condition + " ORDER BY external_id"
	return must(database.Select(d.bench.ctx, d, columns, query))
}

// clientsWhere signs in a sample of the users who meet an SQL condition.
func (d *dataset) clientsWhere(condition string) []client {
	return lists.Map(sample(seededRandom(), d.usersWhere(condition), d.bench.Readers), storedUser.signIn)
}

// clients signs in a sample of all users.
func (d *dataset) clients() []client { return d.clientsWhere("TRUE") }

func (d *dataset) clientWithID(id int) client { return d.clientsWhere(fmt.Sprint("id = ", id))[0] }

// firstPages returns each reader's request for the first page of their feed.
func firstPages(readers []client) []request {
	return lists.Map(readers, func(c client) request { return c.request(feedQuery, nil) })
}

// askAll sends each request once. The answers are in the order of the requests.
func (s *server) askAll(requests []request) []gjson.Result {
	answers := make([]gjson.Result, len(requests))
	var group errgroup.Group
	group.SetLimit(s.bench.Connections)
	for i, r := range requests {
		group.Go(func() (err error) {
			answers[i], err = s.ask(r)
			return err
		})
	}
	check(group.Wait())
	return answers
}

// deepPageOffset is how many entries come before a deep page. That is past a default inbox, which holds 120.
const deepPageOffset = 200

// deepPages returns requests for the page at deepPageOffset. It takes up to 2,000
// of the readers, and leaves out those whose feeds do not go that far.
func (s *server) deepPages(readers []client) []request {
	const skip100 = "query($after: String) { feed(first: 100, after: $after) { pageInfo { hasNextPage endCursor } } }"
	type walk struct {
		reader client
		cursor string
	}
	nextPages := func(walks []walk, query string) []request {
		return lists.Map(walks, func(w walk) request { return w.reader.request(query, vars{"after": w.cursor}) })
	}
	walks := lists.Map(lists.FirstN(readers, 2000), func(c client) walk { return walk{reader: c} })
	for range deepPageOffset / 100 {
		var unfinished []walk
		for i, page := range s.askAll(nextPages(walks, skip100)) {
			if page.Get("pageInfo.hasNextPage").Bool() {
				cursor := page.Get("pageInfo.endCursor").Str
				unfinished = append(unfinished, walk{reader: walks[i].reader, cursor: cursor})
			}
		}
		walks = unfinished
	}
	return nextPages(walks, feedQuery)
}

// mixedRequests returns a function that makes 60% feed reads, 30% profile reads, 5% posts and
// 5% likes of recent blogs. Each call gives new requests, so likes do not repeat.
func (d *dataset) mixedRequests(clients []client) func() []request {
	const requestsPerSecond = 10_000
	random := seededRandom()
	newest := "SELECT id FROM " + d.qualified("blogs") + " ORDER BY id DESC LIMIT 5000"
	recent := must(database.Column[ident.BlogID](d.bench.ctx, d, newest))
	return func() []request {
		requests := make([]request, requestsPerSecond*int(d.bench.Duration.Seconds()))
		for i := range requests {
			from := pick(random, clients)
			switch percent := random.IntN(100); {
			case percent < 60:
				requests[i] = from.request(feedQuery, nil)
			case percent < 90:
				requests[i] = from.request(profileQuery, vars{"id": pick(random, clients).id.Global()})
			case percent < 95:
				requests[i] = from.post(d.bench.textOfPosts(random))
			default:
				requests[i] = from.like(pick(random, recent))
			}
		}
		return requests
	}
}
