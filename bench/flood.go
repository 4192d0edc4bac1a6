package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"fanline/internal/domain/clock"
	"fanline/test/harness/costly"
)

type floodOptions struct {
	Inputs     string `help:"flood sends only the inputs whose names match this regular expression."`
	RateLimits bool   `default:"true" help:"Whether flood's server has rate limits."`
}

const (
	floodConnections = 20
	floodMemoryMB    = 512
	// Bystanders are the ordinary users whose reads are timed. They read one after
	// another, so that none of them reaches the rate limit.
	bystanders     = 20
	bystanderPause = 5 * time.Millisecond

	largeEventsInput = "subscriptions to large events"
)

var longestBlog = strings.Repeat("x", 10_000)

// floodSuite sends each costly request from many connections, and measures what that does to other users.
func (b *bench) floodSuite() {
	chosen := must(regexp.Compile(b.Inputs))
	data := b.newMySQL().fill(b.writeFloodFiles()...)
	// Each input claims an address of its own in X-Forwarded-For, so that it starts with a full rate limit.
	s := data.startFanline("flood", "--trusted-proxies=127.0.0.1", fmt.Sprint("--rate-limits=", b.RateLimits))
	f := s.newFlood(floodMemoryMB)
	for _, input := range costly.Requests() {
		if chosen.MatchString(input.Name) {
			f.floodWithRequest(input)
		}
	}
	if chosen.MatchString(largeEventsInput) {
		subscriber := data.clientsWhere("handle = '" + costly.Author + "'")[0]
		f.floodWithEvents(subscriber, data.clientsWhere("handle LIKE 'poster%'"))
	}
}

// writeFloodFiles returns the flags that import the users, the prolific author with
// mutual follows, and bystanders who follow 200 authors each.
func (b *bench) writeFloodFiles() []string {
	const authors, posters = 400, 100
	users := max(b.Crowd/10, 1000)
	random := seededRandom()
	name := func(kind string, i int) string { return kind + strconv.Itoa(i) }
	minutesAgo := func(n int) string { return formatTime(clock.System().Add(-time.Duration(n) * time.Minute)) }

	usersFlag := b.writeCSV("users", "id,handle", func(write rowWriter) {
		write(costly.Author, costly.Author)
		for kind, count := range map[string]int{"user": users, "bystander": bystanders, "poster": posters} {
			for i := range count {
				write(name(kind, i), name(kind, i))
			}
		}
	})
	followsFlag := b.writeCSV("follows", "user_id,follow_user_id", func(write rowWriter) {
		for i := range min(users, 3000) {
			write(costly.Author, name("user", i))
			write(name("user", i), costly.Author)
		}
		for i := range posters {
			write(costly.Author, name("poster", i))
		}
		for i := range bystanders {
			for _, author := range random.Perm(authors)[:200] {
				write(name("bystander", i), name("user", author))
			}
		}
	})
	blogsFlag := b.writeCSV("blogs", "id,user_id,content,created_at", func(write rowWriter) {
		for i := range 100 {
			write(name("long", i), costly.Author, longestBlog, minutesAgo(i+1))
		}
		for i := range 10 * authors {
			write(name("short", i), name("user", i%authors), blogText(random), minutesAgo(i+1))
		}
	})
	return []string{usersFlag, followsFlag, blogsFlag}
}

// flood is the state of floodSuite.
type flood struct {
	*server
	process     process
	maxMemoryMB int
	lastAddress netip.Addr // the last one that a sender claimed
	bystanders  []client
	restingP50  float64
}

// newFlood times the bystanders' feeds at rest, and prints the head of the table.
func (s *server) newFlood(maxMemoryMB int) *flood {
	f := &flood{
		server:      s,
		process:     onlyChildProcess(),
		maxMemoryMB: maxMemoryMB,
		lastAddress: netip.MustParseAddr("192.0.2.0"),
		bystanders:  s.clientsWhere("handle LIKE 'bystander%'"),
	}
	f.readFeeds(time.Second / 2) // This builds the bystanders' inboxes.
	resting, failures := f.readFeeds(s.bench.Duration)
	check(errors.Join(failures...))
	f.restingP50 = percentile(resting, 50)
	fmt.Printf("At rest, a feed has a p50 of %.2f ms and a p99 of %.1f ms.\n\n", f.restingP50, percentile(resting, 99))

	fmt.Printf("%-32s %-26s %8s %7s %7s %7s %7s %8s\n",
		"input", "a lone one gets", "in ms", "errors", "p50 ms", "p99 ms", "× rest", "peak MB")
	return f
}

// sendFunc sends one request of a flood.
type sendFunc func(context.Context) error

// floodWithRequest times a costly request alone, and then floods the server with it.
func (f *flood) floodWithRequest(input costly.Request) {
	var loneTimes []float64
	var answer strings.Builder
	for range 3 {
		answer.Reset()
		start := time.Now()
		check(f.send(f.bench.ctx, input.Body, f.newSenderHeader(), &answer))
		loneTimes = append(loneTimes, millisecondsSince(start))
	}
	outcome := gjson.Get(answer.String(), "@dig:code|0").Str // the first error code at any depth
	if outcome == "" {
		outcome = "an answer"
	}
	loneColumns := fmt.Sprintf("%-26s %8.1f", outcome, percentile(loneTimes, 50))

	header := f.newSenderHeader()
	send := func(ctx context.Context) error { return f.send(ctx, input.Body, header, io.Discard) }
	f.measure(input.Name, loneColumns, slices.Repeat([]sendFunc{send}, floodConnections))
}

// floodWithEvents holds costly subscriptions open, while the subscriber's followees post five long blogs a second.
func (f *flood) floodWithEvents(subscriber client, posters []client) {
	header := f.newSenderHeader()
	header.Set("Authorization", "Bearer "+subscriber.token)
	header.Set("Accept", "text/event-stream")
	body := costly.Subscription()
	subscribe := func(ctx context.Context) error { return f.send(ctx, body, header, io.Discard) }

	posted := 0
	post := func(context.Context) error {
		time.Sleep(time.Second / 5)
		posted++
		_, err := f.ask(posters[posted%len(posters)].post(longestBlog))
		return err
	}
	senders := append(slices.Repeat([]sendFunc{subscribe}, floodConnections), post)
	f.measure(largeEventsInput, "", senders)
}

// measure repeats each of the senders while the bystanders read, and prints a row of the table.
// A bystander's error, or too much memory, ends the suite.
func (f *flood) measure(name, loneColumns string, senders []sendFunc) {
	f.process.resetPeakMemory()
	ctx, stop := context.WithCancel(f.bench.ctx)
	var sending errgroup.Group
	for _, send := range senders {
		sending.Go(func() error {
			for ctx.Err() == nil {
				if err := send(ctx); err != nil && ctx.Err() == nil {
					return fmt.Errorf("sending %s: %w", name, err)
				}
			}
			return nil
		})
	}
	times, failures := f.readFeeds(f.bench.Duration)
	stop()
	check(sending.Wait())

	p99 := percentile(times, 99)
	peakMB := f.process.peakMemoryMB()
	fmt.Printf("%-32s %35s %7d %7.1f %7.1f %7.1f %8d\n",
		name, loneColumns, len(failures), percentile(times, 50), p99, p99/f.restingP50, peakMB)
	if len(failures) > 0 {
		failf("a bystander's feed failed: %w", failures[0])
	}
	if peakMB > f.maxMemoryMB {
		failf("the server took over %d MB", f.maxMemoryMB)
	}
}

// readFeeds reads one bystander's feed after another, and returns how many milliseconds each read took.
func (f *flood) readFeeds(length time.Duration) (times []float64, failures []error) {
	end := time.Now().Add(length)
	for i := 0; time.Now().Before(end); i++ {
		read := f.bystanders[i%len(f.bystanders)].request(feedQuery, nil)
		start := time.Now()
		feed, err := f.ask(read)
		times = append(times, millisecondsSince(start))
		if err != nil {
			failures = append(failures, err)
		} else if feed.Get("edges.#").Int() != feedPageSize {
			failures = append(failures, errors.New("the page is not full"))
		}
		time.Sleep(bystanderPause)
	}
	return times, failures
}

// newSenderHeader returns the headers of a client that the server has not seen yet.
func (f *flood) newSenderHeader() http.Header {
	f.lastAddress = f.lastAddress.Next()
	return http.Header{"Content-Type": {"application/json"}, "X-Forwarded-For": {f.lastAddress.String()}}
}

// floodClient shares no connection with the bystanders, and spends no time on compression.
var floodClient = &http.Client{
	Transport: &http.Transport{MaxIdleConnsPerHost: floodConnections, DisableCompression: true},
}

// send posts a body, and copies the answer whatever its status is.
func (f *flood) send(ctx context.Context, body string, header http.Header, answer io.Writer) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, f.endpoint, strings.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = header
	resp, err := floodClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close() //nolint:errcheck // Only read.
	_, err = io.Copy(answer, resp.Body)
	return err
}
