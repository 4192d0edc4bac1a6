package memory

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
	"unique"

	"github.com/maypok86/otter/v2"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/store"
	"fanline/internal/telemetry/metrics"
)

// Cache is the node's cache.
type Cache struct {
	// BeforeKeeping, if set, is called between loading rows and keeping them. Tests use it to force races.
	BeforeKeeping func()

	store   store.Uncached
	entries *otter.Cache[key, entry]
	metrics *metrics.Metrics
	clock   *expiryClock

	// mu keeps a drop from coming between a load's check of drops and its storing of the entry.
	// Drops hold it exclusively, and loads share it.
	mu    sync.RWMutex
	drops *dropHistory
	// tagGeneration is part of the key of each tag's top, so raising it drops them all.
	tagGeneration atomic.Int64
}

var _ store.CacheableReads = (*Cache)(nil)

// New returns a cache whose entries take about budget bytes at most. It keeps an entry for maxAge at most, which limits
// how long the node shows the old state of a row that was edited by hand, and so left no record in the change log.
func New(s *store.Store, budget uint64, maxAge time.Duration, m *metrics.Metrics) *Cache {
	clock := &expiryClock{start: time.Now()}
	expiry := func(otter.Entry[key, entry]) time.Duration { return lifetime(maxAge) }
	entries := otter.Must(&otter.Options[key, entry]{
		MaximumWeight:    budget,
		Weigher:          weigh,
		ExpiryCalculator: otter.ExpiryWritingFunc(expiry),
		Clock:            clock,
	})
	return &Cache{store: s.Uncached(), entries: entries, metrics: m, clock: clock, drops: newDropHistory()}
}

// lifetime returns a random time in the last fifth of maxAge, so that entries which were loaded together, as after a
// start, do not expire together.
func lifetime(maxAge time.Duration) time.Duration {
	return maxAge - rand.N(maxAge/5) //nolint:gosec // The jitter is no secret.
}

// expiryClock is the otter.Clock by which entries expire. Setting the system's clock does not affect it.
type expiryClock struct {
	start   time.Time
	skipped atomic.Int64 // in nanoseconds
}

func (c *expiryClock) NowNano() int64 { return int64(time.Since(c.start)) + c.skipped.Load() }

func (c *expiryClock) Tick(d time.Duration) <-chan time.Time { return time.Tick(d) }

// Age brings every entry nearer to its expiry, as if some time had passed. It is for tests.
func (c *Cache) Age(d time.Duration) { c.clock.skipped.Add(int64(d)) }

// Measure updates the metric of the memory in use.
func (c *Cache) Measure() { c.metrics.MemoryBytes.Set(float64(c.entries.WeightedSize())) }

// key names a cache entry. Its kind decides which of the other fields are set.
// It has no padding and no string, so that Go hashes and compares it as one piece of memory.
type key struct {
	kind    kind
	variant uint32 // a domain.Relations or a domain.OutboxKind
	id      int64
	text    unique.Handle[string]
}

type kind uint32

func relationKey(k kind, user ident.UserID, relation domain.Relations) key {
	return key{kind: k, variant: uint32(relation), id: int64(user)}
}

// textKey keeps a copy of the text, which may be a substring of a large request.
func textKey(k kind, id int64, text string) key { return key{kind: k, id: id, text: unique.Make(text)} }

const (
	userKind kind = iota
	blogKind
	topKind
	tagTopKind
	relationSetKind
	newestLinksKind
	sessionKind
	commentKind
	commentHeadKind
	oldestCommentsKind
	newestCommentsKind
	blogMentionsKind
	repostsKind
	unreadKind
	groupKind
	membershipsKind
	blogTagsKind
	followedTagsKind
	mutedWordsKind
	listsKind
	listMembersKind
	answerKind

	// No change drops the words of a text, since the key is a hash of the text itself.
	wordsKind

	// No change drops a segment of a mailbox. store.Segment says why an old one is still of use.
	segmentKind

	// Entries of these kinds map a text to an id, and no change drops them.
	// Instead, each read checks them against the entry that the id names.
	handleKind
	externalIDKind
	digestKind
)

// entry is a cached value. For a row that does not exist, the value is a nil pointer.
type entry struct {
	value  any
	size   int           // an estimate, in bytes
	keptAt time.Duration // since the clock's start, so that setting the system's clock does not affect it
}

// These sizes, in bytes, go into the estimates of what entries take.
const (
	// entryOverhead is what otter needs for each entry: its node, its key and its slot in the hash table.
	entryOverhead = 248
	// textOverhead is what package unique needs for the text of a key.
	textOverhead = 128
	idBytes      = 8
	stringHeader = 16
	sliceHeader  = 24
)

// weigh returns how much of the budget an entry takes.
func weigh(k key, e entry) uint32 {
	size := entryOverhead + e.size
	if k.text != (unique.Handle[string]{}) {
		size += textOverhead + len(k.text.Value())
	}
	return uint32(size) //nolint:gosec // An entry is under 1 MB.
}

// find returns the value that is cached under a key, if there is one of that type.
func find[V any](c *Cache, k key) (V, bool) {
	e, _ := c.entries.GetIfPresent(k)
	value, found := e.value.(V)
	return value, found
}
