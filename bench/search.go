package main

import (
	"fmt"
	"strings"
	"time"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/tags"
	"fanline/internal/storage/database"
	"fanline/internal/storage/store"
)

// searchSuite measures searches, and what the index costs.
func (b *bench) searchSuite() {
	b.runParts(part{"pages", b.compareSearches}, part{"writes", b.compareWritesWithSearch})
}

const (
	pageOfBlogs = "{ __typename edges { __typename cursor node { " + blogWithAuthor + " } } " + pageInfoFields + " }"
	searchQuery = "query($text: String!) { searchBlogs(query: $text, first: 20) " + pageOfBlogs + " }"
	taggedQuery = "query($text: String!) { taggedBlogs(tag: $text, first: 20) " + pageOfBlogs + " }"

	searchIsOn = "--features=search"
	corpusTags = 10
)

// searchKind is some searches of one kind. Each search is the phrases that a blog must have.
type searchKind struct {
	name     string
	searches [][]string
}

func (c corpus) searchKinds() []searchKind {
	const each = 5
	kind := func(name string, search func(i int) []string) searchKind {
		k := searchKind{name: name}
		for i := range each {
			k.searches = append(k.searches, search(i))
		}
		return k
	}
	w := c.latin.words
	return []searchKind{
		// One blog in 1,900 has such a word, so that the smaller database fills a page too.
		kind("a rare word", func(i int) []string { return []string{w[3000+i]} }),
		kind("a common word", func(i int) []string { return []string{w[i]} }),
		kind("two common words", func(i int) []string { return []string{w[5+i], w[10+i]} }),
		kind("a phrase", func(i int) []string { return []string{w[i] + " " + w[(i+1)%each]} }),
		kind("a Chinese word", func(i int) []string { return []string{c.chinese.words[100+i]} }),
	}
}

func quotedPhrases(prefix string, phrases []string) string {
	return strings.Join(lists.Map(phrases, func(phrase string) string { return prefix + `"` + phrase + `"` }), " ")
}

// compareSearches times each kind of search, one request at a time, beside taggedBlogs and beside a tenth of the blogs.
func (b *bench) compareSearches() {
	c := newCorpus()
	large, small := b.corpusDataset(c, b.Crowd), b.corpusDataset(c, b.Crowd/10)
	small.indexOnANode()
	small.indexAtFullSpeed()
	large.indexAtFullSpeed()
	big := large.startFanline(fmt.Sprint(b.Crowd), searchIsOn, "--rate-limits=false")
	little := small.startFanline(fmt.Sprint(b.Crowd/10), searchIsOn, "--rate-limits=false")

	var tagPages []request
	for tag := range corpusTags {
		tagPages = append(tagPages, big.clientWithID(1).request(taggedQuery, vars{"text": fmt.Sprint("tag", tag)}))
	}
	loads := []*load{big.warmedLoad("taggedBlogs", 1, tagPages)}
	for _, kind := range c.searchKinds() {
		loads = append(loads, big.searchLoad(kind), little.searchLoad(kind))
	}
	b.measureInTurn(loads...)
	for i := 1; i < len(loads); i += 2 {
		printRatio("mean time", meanTimeOf, loads[i], loads[0])
		printRatio("mean time", meanTimeOf, loads[i], loads[i+1])
	}
	large.timeFullTextIndex(c.searchKinds())
}

// corpusDataset returns a MySQL database with generated blogs, a tenth of which have one of a few tags.
func (b *bench) corpusDataset(c corpus, blogs int) *dataset {
	data, random := b.usersDataset(b.Users), seededRandom()
	start := clock.System().Add(-30 * clock.Day)
	var blogRows, tagRows []string
	for id := 1; id <= blogs; id++ {
		author, at := 1+random.IntN(b.Users), start+clock.Millis(id)
		blogRows = append(blogRows, fmt.Sprintf("(%d, %d, '%s', %d, %d)", id, author, c.text(random), at, at.Day()))
		if tag := random.IntN(10 * corpusTags); tag < corpusTags {
			hash := tags.Hash(fmt.Sprint("tag", tag))
			tagRows = append(tagRows, fmt.Sprintf("(%d, %d, '%s', %d)", id, author, hash, at))
		}
	}
	data.insertRows("blogs (id, author_id, content, created_at, day)", blogRows)
	data.insertRows("blog_tags (blog_id, author_id, tag_hash, created_at)", tagRows)
	data.exec("ANALYZE TABLE blogs, blog_tags")
	return data
}

const waitingBlogs = "blogs WHERE searchable = FALSE"

// indexOnANode shows how fast an idle node indexes, with the rests that it leaves for requests.
func (d *dataset) indexOnANode() {
	d.bench.scoped(func() {
		d.startFanline("indexer", searchIsOn)
		before := d.count(waitingBlogs)
		time.Sleep(d.bench.Duration)
		done := before - d.count(waitingBlogs)
		fmt.Printf("A node indexes %.0f blogs a second.\n", float64(done)/d.bench.Duration.Seconds())
	})
}

// indexAtFullSpeed takes the indexer's steps without those rests.
func (d *dataset) indexAtFullSpeed() {
	start, waiting, blogs := time.Now(), d.count(waitingBlogs), d.count("blogs")
	indexer := store.New(d.DB, clock.System)
	for more := true; more; {
		more = must(indexer.IndexWords(d.bench.ctx, store.IndexBatch))
	}
	took := time.Since(start)
	d.exec("ANALYZE TABLE search_terms, indexed_blogs")
	const sizes = "SELECT SUM(data_length + index_length) FROM information_schema.tables" +
		" WHERE table_schema = DATABASE() AND table_name IN ('search_terms', 'indexed_blogs')"
	bytes := must(database.Count(d.bench.ctx, d, sizes))
	terms := must(database.Count(d.bench.ctx, d, "SELECT SUM(LENGTH(terms)) DIV 4 FROM indexed_blogs"))
	fmt.Printf("Without rests, %d blogs took %.0f s, or %.0f a second. Each has %.1f terms, in %d bytes.\n",
		waiting, took.Seconds(), float64(waiting)/took.Seconds(), float64(terms)/float64(blogs), bytes/blogs)
}

// searchLoad first requires that each search gives the page that a scan of the texts does.
func (s *server) searchLoad(kind searchKind) *load {
	reader := s.clientWithID(1)
	return s.warmedLoad(kind.name, 1, lists.Map(kind.searches, func(phrases []string) request {
		r := reader.request(searchQuery, vars{"text": quotedPhrases("", phrases)})
		conditions := lists.Map(phrases, func(phrase string) string {
			if phrase[0] > 'z' {
				return "INSTR(content, '" + phrase + "')"
			}
			return "INSTR(CONCAT(' ', content, ' '), ' " + phrase + " ')"
		})
		scan := "SELECT id FROM blogs WHERE " + strings.Join(conditions, " AND ") + " ORDER BY id DESC LIMIT ?"
		want := must(database.Column[ident.BlogID](s.bench.ctx, s, scan, feedPageSize))
		requireBlogs(reader, blogIDsIn(must(s.ask(r)).Get("edges.#.node.id")), want)
		return r
	}))
}

// timeFullTextIndex asks MySQL's own index for the ids of the same pages. It judges nothing and loads no text.
func (d *dataset) timeFullTextIndex(kinds []searchKind) {
	start := time.Now()
	d.exec("CREATE TABLE texts (id bigint PRIMARY KEY, created_at bigint, content longtext) CHARSET utf8mb4")
	d.exec("INSERT INTO texts SELECT id, created_at, content FROM blogs")
	d.exec("ALTER TABLE texts ADD FULLTEXT (content)")
	fmt.Printf("\nMySQL's full-text index, built in %.0f s:\n", time.Since(start).Seconds())
	const query = "SELECT id FROM texts WHERE MATCH (content) AGAINST (? IN BOOLEAN MODE)" +
		" ORDER BY created_at DESC, id DESC LIMIT ?"
	for _, kind := range kinds {
		var found int
		times := lists.Map(kind.searches, func(phrases []string) float64 {
			start, against := time.Now(), quotedPhrases("+", phrases)
			found += len(must(database.Column[ident.BlogID](d.bench.ctx, d, query, against, feedPageSize)))
			return millisecondsSince(start)
		})
		fmt.Printf("%-20s %10.1f ms, %d blogs a page\n", kind.name, percentile(times, 50), found/len(times))
	}
}

// compareWritesWithSearch runs the same writes on a node with search and on one without.
func (b *bench) compareWritesWithSearch() {
	b.textOfPosts = newCorpus().text
	off := b.standardDataset(b.standardGraph())
	on := off.duplicate()
	on.indexAtFullSpeed()
	clients := off.clients()
	with := on.startFanline("search", searchIsOn, "--rate-limits=false")
	without := off.startFanline("no search", "--rate-limits=false")
	for _, newLoad := range []func(*server) *load{
		func(s *server) *load { return s.postsLoad("createBlog", clients) },
		func(s *server) *load { return s.newLoad("mixed", b.Connections, s.mixedRequests(clients)) },
	} {
		// A run ends when its background work has, so that this takes no time from the other node's run.
		drained := func(s *server) *load {
			s.askAll(firstPages(clients))
			l := newLoad(s)
			return &load{name: l.name, run: func() result {
				r := l.run()
				if s == with {
					fmt.Printf("%s: %d blogs wait for the index at the end of a run.\n", l.name, s.count(waitingBlogs))
					s.awaitEmpty(waitingBlogs)
				}
				s.awaitDeliveries()
				return r
			}}
		}
		this, other := drained(with), drained(without)
		b.measureInTurn(this, other)
		compareRate(this, other)
		printRatio("mean time", meanTimeOf, this, other)
	}
}
