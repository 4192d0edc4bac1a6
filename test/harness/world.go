package harness

import (
	"context"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/app"
	"fanline/internal/config"
	"fanline/internal/domain/clock"
	"fanline/internal/storage/store"
	"fanline/internal/telemetry/logging"
	"fanline/test/harness/testdb"
)

// ServiceToken is the service token of every node.
const ServiceToken = "the-service-token-of-the-test-suite"

// StartOfTime is where the clock of every world starts. It moves only when a test moves it.
var StartOfTime = clock.At(time.Date(2040, 3, 1, 12, 0, 0, 123e6, time.UTC))

// World is one deployment: its databases, its clock and its nodes. It embeds its first node.
type World struct {
	*Node
	TB    testing.TB
	Flags []string     // for each node
	Now   atomic.Int64 // the clock, in milliseconds
	Nodes []*Node

	// A test may change these before it adds a node or runs a command. RedisURL is empty without Redis.
	DatabaseURL, RedisURL, MediaStore string
}

// Tester is what testing.T and rapid.T have in common.
type Tester interface {
	require.TestingT
	Helper()
	Cleanup(func())
	Context() context.Context
}

// NewWorld makes a deployment with one node. The flags go to each of its nodes.
func NewWorld(t testing.TB, backend testdb.Backend, flags ...string) *World {
	if backend.Migrated != nil {
		backend.Database = backend.Migrated
	}
	w := EmptyWorld(t, backend, flags...)
	w.Node = w.AddNode()
	return w
}

// EmptyWorld makes a deployment that has databases, but no tables and no node yet.
func EmptyWorld(t testing.TB, backend testdb.Backend, flags ...string) *World {
	w := &World{TB: groupAware{t}, Flags: flags, DatabaseURL: backend.Database(t), MediaStore: "file:" + t.TempDir()}
	if backend.Redis != nil {
		w.RedisURL = backend.Redis(t)
	}
	w.Now.Store(int64(StartOfTime))
	return w
}

// RedisWorld marks a test as parallel and makes a world with Redis. It is for a test that needs only one backend.
func RedisWorld(t *testing.T, flags ...string) *World {
	t.Parallel()
	return NewWorld(t, testdb.WithRedis, flags...)
}

// StorageFlags returns the flags that name the world's databases.
func (w *World) StorageFlags() []string {
	return []string{"--database-url", w.DatabaseURL, "--redis-url", w.RedisURL}
}

// AddNode starts another server on the world's databases. It has every feature, unless a flag chooses some.
func (w *World) AddNode(flags ...string) *Node { return w.AddNodeWithClock(w.Clock, flags...) }

// AddNodeWithClock is AddNode for a node that does not see the world's time.
func (w *World) AddNodeWithClock(now clock.Clock, flags ...string) *Node {
	var settings config.Settings
	args := slices.Concat(w.StorageFlags(), []string{"--media-store=" + w.MediaStore}, baseFlags, w.Flags, flags)
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--features=") }) {
		args = append(args, "--features="+strings.Join(config.AllFeatures, ","))
	}
	_, err := kong.Must(&settings).Parse(args)
	require.NoError(w.TB, err)
	n := &Node{T: w.TB, Logs: &SyncBuffer{}, peers: &w.Nodes, ErasureBatch: store.ErasureBatch}
	n.App, err = app.New(w.TB.Context(), settings, now, logging.New(n.Logs, settings.Log))
	require.NoError(w.TB, err)
	n.Ent, n.DB.Rehearse = store.EntClient(n.DB, n.DB), rehearses()
	for _, kind := range []store.Kind{store.Users, store.Groups, store.Blogs, store.Comments} {
		n.erasers = append(n.erasers, n.Store.NewEraser(kind, store.EraserOptions{}))
	}
	w.Nodes = append(w.Nodes, n)
	server := httptest.NewServer(n.Handler)
	n.URL = server.URL
	w.TB.Cleanup(func() {
		n.Handler.Drain()
		server.Close()
		n.Handler.WaitForSockets()
		assert.NoError(w.TB, n.Close())
		assert.NotContains(w.TB, n.Logs.String(), "level=ERROR")
	})
	return n
}

// baseFlags are given to every node and to every server process.
var baseFlags = []string{"--service-token=" + ServiceToken, "--rate-limits=false"}

// Clock returns the time that the world's nodes see.
func (w *World) Clock() clock.Millis { return clock.Millis(w.Now.Load()) }

// Advance moves the world's clock.
func (w *World) Advance(d time.Duration) { w.Now.Add(d.Milliseconds()) }

// RunInBackground starts a node's background work, which ends with the test.
func (w *World) RunInBackground(n *Node) {
	n.Running.Store(true)
	var done sync.WaitGroup
	done.Go(func() { n.Run(w.TB.Context()) })
	w.TB.Cleanup(done.Wait)
}

// AddExecutorOnlyNode adds a node that leaves every field to gqlgen.
func (w *World) AddExecutorOnlyNode() *Node {
	n := w.AddNode()
	n.Handler.Engine.ExecutorOnly = true
	return n
}
