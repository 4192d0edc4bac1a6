package backend_test

import (
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"fanline/internal/backend/webhook"
	"fanline/internal/domain/lists"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

const webhookSecret = "whsec_dGhlLXdlYmhvb2sta2V5LW9mLXRoZS10ZXN0LXN1aXRl"

// receiver is a backend's endpoint. It holds every post to the library's verifier.
type receiver struct {
	t       *testing.T
	address string
	server  *httptest.Server
	// answer returns the status for an event that has come so many times. 0 never answers.
	answer func(e gjson.Result, times int) int

	mu              sync.Mutex
	tried, accepted []gjson.Result
	retryAfter      string // the header of each answer, unless it is empty
}

func newReceiver(t *testing.T, answer func(e gjson.Result, times int) int) *receiver {
	r := &receiver{t: t, address: harness.ReserveAddress(t), answer: answer}
	r.start()
	t.Cleanup(r.stop)
	return r
}

func acceptAll(gjson.Result, int) int { return http.StatusNoContent }

func (r *receiver) flags() []string {
	return []string{"--webhook-url=" + r.server.URL + "/hook?key=in-the-url", "--webhook-secret=" + webhookSecret}
}

func (r *receiver) stop() {
	r.server.CloseClientConnections()
	r.server.Close()
}

func (r *receiver) start() {
	listener, err := net.Listen("tcp", r.address)
	require.NoError(r.t, err)
	r.server = &httptest.Server{Listener: listener, Config: &http.Server{Handler: r}}
	r.server.Start()
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return // The sender was killed.
	}
	verifier, _ := standardwebhooks.NewWebhook(webhookSecret)
	e := gjson.ParseBytes(body)
	assert.NoError(r.t, verifier.Verify(body, req.Header))
	assert.Equal(r.t, []string{"/hook", "application/json", e.Get("id").Str},
		[]string{req.URL.Path, req.Header.Get("Content-Type"), req.Header.Get("webhook-id")})
	r.mu.Lock()
	r.tried = append(r.tried, e)
	times := lists.Tally(harness.IDsOf(r.tried))[e.Get("id").Str]
	if r.retryAfter != "" {
		w.Header().Set("Retry-After", r.retryAfter)
	}
	r.mu.Unlock()

	status := r.answer(e, times)
	if status == 0 {
		<-req.Context().Done()
		return
	}
	if status/100 == 2 {
		r.mu.Lock()
		r.accepted = append(r.accepted, e)
		r.mu.Unlock()
	}
	w.Header().Set("Location", "/elsewhere")
	w.WriteHeader(status)
}

func (r *receiver) setRetryAfter(header string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.retryAfter = header
}

func (r *receiver) posts() (tried, accepted []gjson.Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.tried), slices.Clone(r.accepted)
}

// await returns the accepted events once there are n different ones. It calls each of meanwhile at every try.
func (r *receiver) await(n int, meanwhile ...func()) (accepted []gjson.Result) {
	harness.Eventually(r.t, "the events have been accepted", func() bool {
		for _, call := range meanwhile {
			call()
		}
		_, accepted = r.posts()
		return len(lists.SortedDistinct(harness.IDsOf(accepted))) >= n
	})
	return accepted
}

// tick moves the clock a little, so that back-offs end long before leases do.
func tick(w *harness.World) { w.Advance(100 * time.Millisecond) }

// createUsers makes one event for each of n new users, whose external ids have a prefix.
func createUsers(w *harness.World, prefix string, n int) {
	item := func(id string) vars { return vars{"externalId": id} }
	w.MustSync("upsertUsers", lists.Map(harness.Countdown(prefix, n, 1), item)...)
}

func awaitEmptyQueue(w *harness.World) {
	harness.Eventually(w.TB, "the queue is empty", func() bool { return w.Count("webhook_messages") == 0 })
}

func TestWebhookGetsEachEventOnce(t *testing.T) {
	t.Parallel()
	r := newReceiver(t, acceptAll)
	w := harness.NewWorld(t, testdb.WithRedis)
	w.Now.Store(time.Now().UnixMilli())
	w.User("before")
	_, cursor := w.EventsAfter("", 100)
	first, second := w.AddNode(r.flags()...), w.AddNode(r.flags()...)
	want := causeEveryEvent(w)
	w.RunInBackground(first)
	w.RunInBackground(second)
	r.await(len(want))
	awaitEmptyQueue(w)

	_, accepted := r.posts()
	assert.ElementsMatch(t, want, lists.Map(accepted, harness.DescribeEvent))
	events, _ := w.EventsAfter(cursor, 100)
	const shared = "[id,type,createdAt,group.nodeId,group.externalId,actor.nodeId,actor.externalId,user.nodeId," +
		"blog.nodeId,blog.externalId,report.nodeId,report.externalId]"
	common := func(e gjson.Result) string { return e.Get(shared).Raw }
	assert.ElementsMatch(t, lists.Map(events, common), lists.Map(accepted, common))
}

func TestReceiverFindsTheTargetOfAnEvent(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.WithRedis)
	ada := w.User("ada")
	r := newReceiver(t, func(e gjson.Result, _ int) int {
		assert.Equal(t, "BLOG_CREATED", e.Get("type").Str)
		assert.Equal(t, "new", w.Visitor().SeesBlog(e.Get("blog.nodeId").Str, "content"))
		return http.StatusOK
	})
	sender := w.AddNode(append(r.flags(), "--webhook-events=blog_created, BLOG_DELETED")...)
	w.RunInBackground(sender)
	for range 10 {
		ada.On(sender).ToBlogs("likeBlog", ada.On(sender).Post("new"))
	}
	assert.Len(t, r.await(10), 10)
}

func TestWebhookTriesAgainUntilAnEventIsAccepted(t *testing.T) {
	t.Parallel()
	r := newReceiver(t, func(_ gjson.Result, times int) int {
		return []int{0, http.StatusTemporaryRedirect, http.StatusInternalServerError, http.StatusOK}[min(times, 4)-1]
	})
	w := harness.NewWorld(t, testdb.SQLOnly, append(r.flags(), "--webhook-timeout=300ms")...)
	w.RunInBackground(w.Node)
	w.MustSync("upsertUsers", vars{"externalId": "ada"})
	r.await(1, func() { tick(w) })
	awaitEmptyQueue(w)
	tried, _ := r.posts()
	assert.GreaterOrEqual(t, len(tried), 4)
	assert.Len(t, lists.SortedDistinct(lists.Map(tried, func(e gjson.Result) string { return e.Raw })),
		1, "each try has the same id and body")
	assert.GreaterOrEqual(t, w.Clock().Sub(harness.StartOfTime), 7*time.Second, "the waits are 1, 2 and 4 seconds")
	assert.GreaterOrEqual(t, testutil.ToFloat64(w.Metrics.WebhookFailures), 3.0)
	assert.Contains(t, w.Logs.String(), "cannot deliver an event")
	assert.NotContains(t, w.Logs.String(), "in-the-url")
}

func TestRefusedEventsHoldUpNoOthersAndExpire(t *testing.T) {
	t.Parallel()
	r := newReceiver(t, func(e gjson.Result, _ int) int {
		switch e.Get("user.externalId").Str {
		case "stalls":
			return 0
		case "fine":
			return http.StatusOK
		}
		return http.StatusBadRequest
	})
	w := harness.NewWorld(t, testdb.SQLOnly, append(r.flags(), "--webhook-timeout=1h", "--event-retention=24h")...)
	w.RunInBackground(w.Node)
	w.MustSync("upsertUsers", vars{"externalId": "stalls"})
	createUsers(w, "refused", 100)
	w.Advance(time.Second)
	w.MustSync("upsertBlogs", harness.BlogItem("1", "fine"))
	r.await(2, func() { tick(w) })
	require.NoError(t, w.WebhookQueue.Measure(t.Context()))
	assert.GreaterOrEqual(t, testutil.ToFloat64(w.Metrics.WebhookLag), 1.0)

	harness.Eventually(t, "only the failures are left", func() bool { return w.Count("webhook_messages") == 101 })
	w.Advance(25 * time.Hour)
	// A sweep passes over the rows that the sender has locked at that moment.
	harness.Eventually(t, "the failures have been swept", func() bool {
		_, err := webhook.Sweep(t.Context(), w.Store, w.Services.EventLog, w.Metrics, slog.New(slog.DiscardHandler))
		return assert.NoError(t, err) && w.Count("webhook_messages") == 0
	})
	assert.GreaterOrEqual(t, testutil.ToFloat64(w.Metrics.WebhookExpired), 101.0)
}

func TestWebhookOutlastsAKilledNodeAndARestartedReceiver(t *testing.T) {
	t.Parallel()
	var stalling atomic.Bool
	stalling.Store(true)
	r := newReceiver(t, func(_ gjson.Result, times int) int {
		switch {
		case stalling.Load():
			return 0
		case times == 1:
			return http.StatusServiceUnavailable
		}
		return http.StatusOK
	})
	w := harness.EmptyWorld(t, testdb.WithRedis, r.flags()...)
	doomed, n := harness.StartFanline(t, t.TempDir(), slices.Concat([]string{"serve"}, w.StorageFlags(), w.Flags)...)
	ada := n.User("ada")
	for range 20 {
		ada.Post("while the receiver stalls")
	}
	harness.Eventually(t, "some events are on their way", func() bool { tried, _ := r.posts(); return len(tried) > 0 })
	ada.Post("just before the kill")
	doomed.Kill()
	r.stop()

	// Nothing is written from here on, so no later event makes the nodes look for the earlier ones.
	w.Now.Store(time.Now().UnixMilli())
	w.Node = w.AddNode()
	w.RunInBackground(w.Node)
	w.RunInBackground(w.AddNode())
	harness.Eventually(t, "a post has failed", func() bool {
		w.Advance(time.Second) // The killed node's leases have to run out.
		first, second := w.Nodes[0].Metrics, w.Nodes[1].Metrics
		return testutil.ToFloat64(first.WebhookFailures)+testutil.ToFloat64(second.WebhookFailures) > 0
	})
	stalling.Store(false)
	r.start()
	events, _ := w.EventsAfter("", 100)
	require.Len(t, events, 23)
	accepted := r.await(len(events), func() { w.Advance(time.Second) })
	assert.ElementsMatch(t, harness.IDsOf(events), lists.SortedDistinct(harness.IDsOf(accepted)))
}
