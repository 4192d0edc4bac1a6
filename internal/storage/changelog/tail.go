package changelog

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"fanline/internal/storage/store"
	"fanline/internal/telemetry/metrics"
	"fanline/internal/telemetry/tracing"
)

const (
	// Interval is the longest that a running node goes without a catch-up.
	Interval = 100 * time.Millisecond
	// maxRecords is the most that one catch-up reads. A node that is further behind skips them.
	maxRecords = 25_000
	// maxRecordsToRetry is the most that a catch-up reads if the one before failed while reading more than that.
	// Otherwise records that take longer than catchUpTimeout to read would stop the node for good.
	maxRecordsToRetry = 5000
	// catchUpTimeout frees the tail from a connection that has gone silent.
	catchUpTimeout = 5 * time.Second
)

// Listener is told what each catch-up finds. Catch-ups never overlap, and those who wait for one go on
// only after the listeners have returned, so the functions must be quick. Any of them may be nil.
// Until the last listener has returned, Tail.Position and Tail.Stamps are those of the catch-up before.
type Listener struct {
	// Records gets the new records, each lane's in order.
	Records func([]Record)
	// Gap is called when records were missed. broken means that the log does not
	// continue from the node's position, as after a restore from a backup.
	Gap func(broken bool)
	// Reload is called when the records do not name every change: in the first catch-up, after a gap, and
	// for a change of the kind store.Everything. It may read SQL. If it fails, the catch-up fails.
	Reload func(context.Context) error
	// Resume is called first when a catch-up reaches the database after one has failed. It gets the time at which
	// the last successful one began. What was read since then may show a write beyond the node's position,
	// and if the database has lost that write meanwhile, neither a record nor a gap will say so.
	Resume func(lastSuccess time.Time)
}

// Tail follows the change log for one node.
type Tail struct {
	reader  *Reader
	metrics *metrics.Metrics
	last    atomic.Pointer[progress]

	// Only the running catch-up uses these.
	failed         bool // whether the last catch-up failed
	longReadFailed bool // whether a read of over maxRecordsToRetry from the present position has failed

	mu        sync.Mutex
	listeners []Listener
	next      *catchUp // the one that has not begun yet, or nil if nobody waits for one
	running   bool     // whether the goroutine that makes catch-ups exists
}

// progress is what a successful catch-up found.
type progress struct {
	position Position
	stamps   store.Stamps
	began    time.Time
}

// catchUp is shared by all who asked for one before it began.
type catchUp struct {
	done      chan struct{}
	listeners []Listener
	err       error // set before done is closed
}

// NewTail returns a tail. Its first catch-up starts it at the end of the log.
func NewTail(reader *Reader, m *metrics.Metrics) *Tail { return &Tail{reader: reader, metrics: m} }

// Listen adds a listener, which hears of the catch-ups that begin from now on.
func (t *Tail) Listen(l Listener) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.listeners = append(t.listeners, l)
}

// CatchUp waits for a catch-up that begins after the call.
func (t *Tail) CatchUp(ctx context.Context) error {
	defer tracing.Call(ctx, "change log", func() string { return "wait for the change log" }).End()
	start := time.Now()
	c := t.request()
	select {
	case <-c.done:
		t.metrics.LogWait.Observe(time.Since(start).Seconds())
		return c.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// CatchUpAsync asks for a catch-up without waiting for it.
func (t *Tail) CatchUpAsync() { t.request() }

// CatchUpIfIdle calls CatchUp, unless a successful catch-up began within the last half Interval.
func (t *Tail) CatchUpIfIdle(ctx context.Context) error {
	if last := t.last.Load(); last != nil && time.Since(last.began) < Interval/2 {
		return nil
	}
	return t.CatchUp(ctx)
}

// Position returns where the last catch-up ended. Every listener has heard of the records up to there,
// so the node's cache is as new as the position. Like Stamps, it needs a catch-up to have succeeded.
func (t *Tail) Position() *Position { return &t.last.Load().position }

// Stamps returns the deployment's stamps as of the last catch-up.
func (t *Tail) Stamps() store.Stamps { return t.last.Load().stamps }

// request returns a catch-up that has not begun yet, and makes sure that it will run.
func (t *Tail) request() *catchUp {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.next == nil {
		t.next = &catchUp{done: make(chan struct{})}
	}
	if !t.running {
		t.running = true
		go t.serve()
	}
	return t.next
}

// serve makes catch-ups for as long as anyone asks for one. It has a goroutine
// of its own, so that no caller's deadline ends a catch-up that others share.
func (t *Tail) serve() {
	for c := t.begin(); c != nil; c = t.begin() {
		ctx, cancel := context.WithTimeout(context.Background(), catchUpTimeout)
		c.err = t.run(ctx, c.listeners)
		cancel()
		t.failed = c.err != nil
		close(c.done)
	}
}

// begin takes the next catch-up, or returns nil if nobody has asked for one. Whoever asks from now on gets a later one.
func (t *Tail) begin() *catchUp {
	// Requests that are ready to run get their turn first, so that a busy node makes fewer catch-ups for as many.
	runtime.Gosched()
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.next
	if c == nil {
		t.running = false
		return nil
	}
	t.next = nil
	c.listeners = t.listeners
	return c
}

// run makes one catch-up. Its last step publishes how far it got, so that nobody sees that before the listeners do.
func (t *Tail) run(ctx context.Context, listeners []Listener) error {
	t.metrics.CatchUps.Inc()
	began := time.Now()
	head, err := t.reader.Head(ctx)
	if err != nil {
		return err
	}
	reached := &progress{position: head.Position, stamps: head.Stamps, began: began}
	if last := t.last.Load(); last == nil {
		err = t.reload(ctx, listeners, reached)
	} else {
		err = t.continueFrom(ctx, listeners, last, head, reached)
	}
	if err != nil {
		return err
	}
	t.longReadFailed = false
	t.last.Store(reached)
	return nil
}

// continueFrom tells the listeners what has happened between the last successful catch-up and the head.
func (t *Tail) continueFrom(
	ctx context.Context, listeners []Listener, last *progress, head *Head, reached *progress,
) error {
	for _, l := range listeners {
		if t.failed && l.Resume != nil {
			l.Resume(last.began)
		}
	}
	if head.Position == last.position {
		return nil
	}

	var (
		records []Record
		err     error
	)
	behind := head.Position.Since(&last.position)
	tooMany := behind > maxRecords || t.longReadFailed
	if tooMany {
		err = t.reader.Check(ctx, &last.position, &head.Position)
	} else {
		records, err = t.reader.Read(ctx, &last.position, head)
	}
	broken := errors.Is(err, ErrBroken)
	if err != nil && !broken {
		t.longReadFailed = behind > maxRecordsToRetry
		return err
	}
	if tooMany || broken {
		return t.reportGap(ctx, listeners, reached, broken)
	}
	return t.passOn(ctx, listeners, reached, records)
}

// passOn gives the listeners the new records.
func (t *Tail) passOn(ctx context.Context, listeners []Listener, reached *progress, records []Record) error {
	if slices.ContainsFunc(records, Record.ChangesEverything) {
		if err := t.reload(ctx, listeners, reached); err != nil {
			return err
		}
	}
	for _, l := range listeners {
		if l.Records != nil {
			l.Records(records)
		}
	}
	return nil
}

// reportGap tells the listeners that the tail moves past records which it has not read.
func (t *Tail) reportGap(ctx context.Context, listeners []Listener, reached *progress, broken bool) error {
	for _, l := range listeners {
		if l.Gap != nil {
			l.Gap(broken)
		}
	}
	return t.reload(ctx, listeners, reached)
}

// reload has the listeners reload their state, and then renews the stamps in reached.
func (t *Tail) reload(ctx context.Context, listeners []Listener, reached *progress) error {
	for _, l := range listeners {
		if l.Reload == nil {
			continue
		}
		if err := l.Reload(ctx); err != nil {
			return err
		}
	}
	// The stamps are read again after the reload. A worker that drops deliveries changes the stamps, which
	// discards every inbox. With the older stamps, the node would use inboxes that lack those blogs.
	deployment, err := t.reader.store.Deployment(ctx)
	if err != nil {
		return err
	}
	reached.stamps = deployment.Stamps
	return nil
}
