package main

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"strings"

	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// The loads of versionsSuite that need data or servers of their own.
const (
	plainReturning   = "plain page, returning"
	openingReturning = "opening query, returning"
	rankedFirstPage  = "rankedFeed"
	postsAlone       = "createBlog, no workers"
)

// versionsSuite compares two builds on the same data. The reads come first, since writes make the data differ.
func (b *bench) versionsSuite() {
	data := b.appDataset(b.standardGraph())
	clients := data.clients()
	var twins []client
	if b.Loads.MatchString(plainReturning) || b.Loads.MatchString(openingReturning) {
		twins = data.addReturningReaders()
	}
	both := data.forEachBuild()

	b.scoped(func() { b.compareWarmReads(both.start(), clients) })
	var differentOrders int
	b.scoped(func() {
		// These loads have few readers, each of whom asks more often than a user may.
		servers := both.start("--rate-limits=false")
		b.compareReturningReads(servers, twins)
		differentOrders = b.compareRankedReads(servers, lists.FirstN(clients, rankedReaders))
	})
	for _, d := range both {
		d.removeTwins() // They would add to each delivery.
	}
	b.scoped(func() { b.compareWrites(both.start(), clients) })
	b.compareBuilds(postsAlone, both.start("--workers=0"), func(s *server, name string) *load {
		return s.postsLoad(name, clients)
	})
	if differentOrders > 0 {
		failf("the builds rank %d pages differently", differentOrders)
	}
}

// compareBuilds measures one load on both builds, unless --loads leaves it out.
func (b *bench) compareBuilds(name string, servers []*server, newLoad func(s *server, name string) *load) {
	if !b.Loads.MatchString(name) {
		return
	}
	this, other := newLoad(servers[0], name), newLoad(servers[1], name)
	b.measureInTurn(this, other)
	compareRate(this, other)
	compareLatency(this, other)
	printRatio("mean time", meanTimeOf, this, other)
}

func (b *bench) compareWarmReads(servers []*server, readers []client) {
	b.compareBuilds("plain page, warm", servers, func(s *server, name string) *load {
		return s.warmLoad(name, readers)
	})
	b.compareBuilds("plain page, one connection", servers, func(s *server, name string) *load {
		return s.warmedLoad(name, 1, firstPages(readers))
	})
	b.compareBuilds("opening query, warm", servers, func(s *server, name string) *load {
		return s.openingLoad(name, readers)
	})
}

func (b *bench) compareReturningReads(servers []*server, twins []client) {
	b.compareBuilds(plainReturning, servers, func(s *server, name string) *load {
		s.verifyPages(firstPages(twins), 0)
		return s.returningLoad(name, twins, feedQuery)
	})
	b.compareBuilds(openingReturning, servers, func(s *server, name string) *load {
		s.describeOpenings(s.sendAway(twins))
		return s.returningLoad(name, twins, openingQuery)
	})
}

// compareRankedReads returns how many pages of a sample the builds rank differently.
func (b *bench) compareRankedReads(servers []*server, readers []client) int {
	if !b.Loads.MatchString(rankedFirstPage) {
		return 0
	}
	pages := lists.Map(readers, client.rankedPage)
	b.compareBuilds(rankedFirstPage, servers, func(s *server, name string) *load {
		s.askAll(pages)
		return s.fixedLoad(name, pages)
	})
	return compareRankedOrders(servers[0], servers[1], lists.FirstN(pages, 50))
}

func (b *bench) compareWrites(servers []*server, clients []client) {
	b.compareBuilds("mixed", servers, func(s *server, _ string) *load {
		s.askAll(firstPages(clients))
		return s.drainedMixedLoad(clients)
	})
	b.compareBuilds("likeBlog", servers, func(s *server, name string) *load {
		s.askAll(firstPages(clients))
		return s.newLoad(name, 1, newLikeGenerator(s.dataset, clients, name).notifying)
	})
	b.compareBuilds("createBlog", servers, func(s *server, name string) *load {
		s.askAll(firstPages(clients))
		return s.postsLoad(name, clients)
	})
	b.compareBuilds("likeBlog, notifying nobody", servers, func(s *server, name string) *load {
		s.askAll(firstPages(clients))
		return s.newLoad(name, 1, newLikeGenerator(s.dataset, clients, name).silent)
	})
}

// drainedMixedLoad waits for each run's deliveries, so that they take no time from the other build's next run.
func (s *server) drainedMixedLoad(clients []client) *load {
	requests := s.newLoad("mixed", s.bench.Connections, s.mixedRequests(clients))
	return &load{name: requests.name, run: func() result {
		r := requests.run()
		s.awaitEmpty(s.qualified("deliveries"))
		return r
	}}
}

// writesPerRun is how many different writes are prepared for one run on one connection.
func (b *bench) writesPerRun() int { return 2000 * int(b.Duration.Seconds()) }

func (s *server) postsLoad(name string, authors []client) *load {
	random := seededRandom()
	return s.newLoad(name, 1, func() []request {
		requests := make([]request, s.bench.writesPerRun())
		for i := range requests {
			requests[i] = pick(random, authors).post(s.bench.textOfPosts(random))
		}
		return requests
	})
}

// likeGenerator makes likes of recent blogs by random users. Each call gives new ones.
type likeGenerator struct {
	data    *dataset
	clients []client
	blogs   []authoredBlog
	random  *rand.Rand
}

type authoredBlog struct {
	id     ident.BlogID
	author ident.UserID
}

// newLikeGenerator takes its seed from the load's name, so that one load does not repeat another's likes.
func newLikeGenerator(data *dataset, clients []client, loadName string) *likeGenerator {
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(loadName))), 0)) //nolint:gosec // No secrets.
	columns := func(blog *authoredBlog) []any { return []any{&blog.id, &blog.author} }
	query := "SELECT id, author_id FROM " + data.qualified("blogs") + " ORDER BY id DESC LIMIT 5000"
	blogs := must(database.Select(data.bench.ctx, data, columns, query))
	return &likeGenerator{data: data, clients: clients, blogs: blogs, random: random}
}

// notifying returns ordinary likes, each of which notifies the blog's author.
func (g *likeGenerator) notifying() []request {
	requests := make([]request, g.data.bench.writesPerRun())
	for i := range requests {
		requests[i] = pick(g.random, g.clients).like(pick(g.random, g.blogs).id)
	}
	return requests
}

// silent returns likes that notify nobody, because it makes each blog's author mute the user who likes it.
func (g *likeGenerator) silent() []request {
	var requests []request
	var mutes []string
	for range g.data.bench.writesPerRun() {
		liker, blog := pick(g.random, g.clients), pick(g.random, g.blogs)
		requests = append(requests, liker.like(blog.id))
		mutes = append(mutes, fmt.Sprintf("(%d, %d, 0)", blog.author, liker.id))
	}
	g.data.exec("INSERT IGNORE INTO " + g.data.qualified("mutes") + " (user_id, target_id, created_at)" +
		" VALUES " + strings.Join(mutes, ","))
	return requests
}
