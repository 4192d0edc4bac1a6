package main

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// answersSuite measures what reactions and polls cost.
func (b *bench) answersSuite() {
	b.runParts(part{"opening", b.compareOpeningsWithAnswers}, part{"crowds", b.measureCrowdedAnswers})
}

const (
	answerFields = "reactions { reaction count __typename } viewerReaction" +
		" poll { id allowsMultiple endsAt isClosed voterCount" +
		" options { text voteCount viewerHasVoted __typename } __typename }"
	answersQuery = "query($id: ID!) { blog(id: $id) { id " + answerFields + " } }"
	voteMutation = "mutation($id: ID!, $place: Int!) {" +
		" vote(input: {blogId: $id, options: [$place]}) { userErrors { code } } }"
)

var openingWithAnswers = strings.Replace(openingQuery, "likeCount", "likeCount "+answerFields, 1)

// addAnswers names half of the likes, and gives a poll to the blogs that meet a condition. Those who like one vote too.
func (d *dataset) addAnswers(withPoll string) {
	poll := fmt.Sprintf(`{"options":["Monday","Tuesday","Friday"],"endsAt":%d}`, clock.System().Add(clock.Day))
	d.exec("UPDATE blogs SET poll = ? WHERE "+withPoll, poll)
	d.exec("UPDATE likes SET reaction = ELT(1 + CRC32(id) % 6, 'love', 'laugh', 'wow', '', '', '')")
	d.exec(`INSERT INTO votes (user_id, blog_id, choices, created_at)
		SELECT user_id, blog_id, user_id % 3, 0 FROM likes JOIN blogs b ON b.id = blog_id WHERE poll IS NOT NULL`)
	tally := func(column, counts string) {
		d.exec("UPDATE blogs JOIN (SELECT blog_id, JSON_OBJECTAGG(name, n) tally FROM (" + counts + ") counts" +
			" GROUP BY blog_id) tallies ON blog_id = id SET " + column + " = tally")
	}
	tally("reaction_tally",
		"SELECT blog_id, CAST(reaction AS CHAR) name, COUNT(*) n FROM likes WHERE reaction <> '' GROUP BY 1, 2")
	tally("vote_tally", "SELECT blog_id, choices name, COUNT(*) n FROM votes GROUP BY 1, 2"+
		" UNION ALL SELECT blog_id, 'voters', COUNT(*) FROM votes GROUP BY 1")
	d.exec("ANALYZE TABLE likes, votes")
}

// compareOpeningsWithAnswers adds reactions and polls to the opening query. One blog in ten has a poll.
func (b *bench) compareOpeningsWithAnswers() {
	data := b.appDataset(b.standardGraph())
	data.addAnswers("id % 10 = 0")
	data.command("check")
	s, readers := data.startFanline("hybrid", "--rate-limits=false"), data.clients()
	s.describeOpenings(readers)
	b.compareInBursts(b.Connections,
		s.burstLoad("reactions and polls", always(requestsFrom(readers, openingWithAnswers))),
		s.burstLoad("ordinary", always(requestsFrom(readers, openingQuery))))
}

// measureCrowdedAnswers reads a blog with very many answers beside one with few, and then has many users vote at once.
// Its node has no cache, which would hide any difference.
func (b *bench) measureCrowdedAnswers() {
	const few, voters = 10, 200
	many := max(b.Crowd/10, voters)
	data := b.usersDataset(many)
	for id, likers := range map[int]int{1: few, 2: many, 3: 0} {
		data.exec("INSERT INTO blogs (id, author_id, content, created_at, day, like_count) VALUES (?, 1, 'x', 1, 0, ?)",
			id, likers)
		data.exec("INSERT INTO likes (user_id, blog_id, created_at) SELECT id, ?, 0 FROM users WHERE id <= ?", id,
			likers)
	}
	data.addAnswers("TRUE")
	s := data.startFanline("no cache", "--rate-limits=false", "--cache-memory=0")
	readsOf := func(blog ident.BlogID, answers int) *load {
		read := s.clientWithID(few).request(answersQuery, vars{"id": blog.Global()})
		if got := must(s.ask(read)).Get("poll.voterCount").Int(); got != int64(answers) {
			failf("the poll has %d voters, not %d", got, answers)
		}
		return s.warmedLoad(fmt.Sprint(answers, " reactions and votes"), 1, []request{read})
	}
	small, large := readsOf(1, few), readsOf(2, many)
	b.measureInTurn(small, large)
	printRatio("mean time", meanTimeOf, large, small)
	s.voteAtOnce(3, data.clientsWhere(fmt.Sprint("id <= ", voters)))
}

// voteAtOnce sends each user's vote on a connection of its own, and counts the deadlocks.
func (s *server) voteAtOnce(blog ident.BlogID, voters []client) {
	const deadlocksSQL = "SELECT count FROM information_schema.innodb_metrics WHERE name = 'lock_deadlocks'"
	before, start := must(database.Count(s.bench.ctx, s, deadlocksSQL)), time.Now()
	var voting errgroup.Group
	for _, vote := range lists.Map(voters, func(c client) request {
		return c.request(voteMutation, vars{"id": blog.Global(), "place": c.id % 3})
	}) {
		voting.Go(func() error { _, err := s.ask(vote); return err })
	}
	check(voting.Wait())
	took, deadlocks := time.Since(start), must(database.Count(s.bench.ctx, s, deadlocksSQL))-before
	counted := must(s.ask(voters[0].request(answersQuery, vars{"id": blog.Global()}))).Get("poll.voterCount").Int()
	fmt.Printf("%d votes at once took %.1f s, with %d deadlocks and %.0f retries of any kind.\n",
		counted, took.Seconds(), deadlocks, s.metric("fanline_sql_write_retries_total"))
	if deadlocks > 0 || counted != int64(len(voters)) {
		failf("want %d votes and no deadlock", len(voters))
	}
}
