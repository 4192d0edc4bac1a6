package main

import "fanline/internal/domain/lists"

// overheadSuite shows what a change costs those who do not use it. It is like versionsSuite, but measures in bursts.
func (b *bench) overheadSuite() {
	data := b.appDataset(b.standardGraph())
	clients, twins := data.clients(), data.addReturningReaders()
	// These loads have few readers, each of whom asks more often than a user may.
	b.compareOverheads(data.forEachBuild().start("--rate-limits=false"), clients, twins)
}

func (b *bench) compareOverheads(servers []*server, clients, twins []client) {
	for _, s := range servers {
		s.verifyPages(firstPages(clients), 0)
	}
	compare := func(name string, connections int, passesOf func(*server) func() []request) {
		if b.Loads.MatchString(name) {
			this, other := servers[0], servers[1]
			b.compareInBursts(connections, this.burstLoad(name, passesOf(this)), other.burstLoad(name, passesOf(other)))
		}
	}
	for _, read := range []struct{ name, query string }{{"plain page", feedQuery}, {"opening query", openingQuery}} {
		compare(read.name+", warm", b.Connections, func(*server) func() []request {
			return always(requestsFrom(clients, read.query))
		})
		compare(read.name+", returning", b.Connections, func(s *server) func() []request {
			return func() []request { return requestsFrom(s.sendAway(twins), read.query) }
		})
	}
	compare(rankedFirstPage, b.Connections, func(*server) func() []request {
		return always(lists.Map(lists.FirstN(clients, rankedReaders), client.rankedPage))
	})
	compare("likeBlog", 1, func(s *server) func() []request {
		s.askAll(firstPages(clients))
		likes := newLikeGenerator(s.dataset, clients, "overhead")
		return func() []request { return likes.notifying()[:200] }
	})
}
