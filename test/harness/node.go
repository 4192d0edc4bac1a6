package harness

import (
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"

	"fanline/ent"
	"fanline/internal/app"
	"fanline/internal/storage/redis/inbox"
	"fanline/internal/storage/store"
)

// Node is one server. It does no background work unless it is told to run.
type Node struct {
	*app.App
	T       Tester
	URL     string
	Logs    *SyncBuffer
	Running atomic.Bool
	Ent     *ent.Client // for looking at rows
	peers   *[]*Node    // all nodes of its world, itself included

	ErasureBatch int
	erasers      []*store.Eraser
}

// KeepTrust stands in for the Redis monitor of a node whose background work is not running.
func (n *Node) KeepTrust() {
	if n.App != nil && n.Redis != nil && !n.Running.Load() {
		n.Redis.Trust(time.Hour)
	}
}

// RecordReads records the reads of feeds that the node has answered and not yet recorded.
func (n *Node) RecordReads() {
	n.T.Helper()
	for more := true; more; {
		var err error
		more, err = n.Inboxes.RecordReads(n.T.Context())
		require.NoError(n.T, err)
	}
}

// DeliverStep is DeliverStepAtOnce after all nodes have recorded their reads, as running ones soon would.
func (n *Node) DeliverStep() bool {
	n.T.Helper()
	for _, peer := range *n.peers {
		peer.RecordReads()
	}
	return n.DeliverStepAtOnce()
}

// DeliverStepAtOnce lets a worker take one step, and reports whether it found work.
func (n *Node) DeliverStepAtOnce() bool {
	n.T.Helper()
	n.KeepTrust()
	progress, err := n.Worker.Step(n.T.Context())
	require.NoError(n.T, err)
	// A node that still took the blog for pending would hide a push that went wrong.
	for _, peer := range *n.peers {
		require.NoError(n.T, peer.Tail.CatchUp(n.T.Context()))
		require.NoError(n.T, peer.Inboxes.TrimBacklog(n.T.Context()))
	}
	return progress != inbox.Idle
}

// Deliver makes all pending deliveries.
func (n *Node) Deliver() {
	n.T.Helper()
	for worked := true; worked; {
		worked = n.DeliverStep()
	}
}

// EraseStep takes one step each for users, blogs and comments, and reports whether there was something to erase.
// It takes no lease and heeds none.
func (n *Node) EraseStep() bool {
	n.T.Helper()
	worked := false
	for _, eraser := range n.erasers {
		more, err := eraser.Step(n.T.Context(), n.ErasureBatch)
		require.NoError(n.T, err)
		worked = worked || more
	}
	return worked
}

// Erase erases everything that is waiting to be erased.
func (n *Node) Erase() {
	n.T.Helper()
	for worked := true; worked; {
		worked = n.EraseStep()
	}
}

// Backlog counts the pending deliveries.
func (n *Node) Backlog() int { return n.Ent.Delivery.Query().CountX(n.T.Context()) }

// IndexNames runs the job that indexes users' names until it has finished.
func (n *Node) IndexNames() {
	for more := true; more; {
		var err error
		more, err = n.Store.IndexNames(n.T.Context())
		require.NoError(n.T, err)
	}
}

// IndexHashtags runs the job that checks the tags of older blogs, until it has finished.
func (n *Node) IndexHashtags() {
	for more := true; more; {
		var err error
		more, err = n.Store.IndexHashtags(n.T.Context())
		require.NoError(n.T, err)
	}
}

// DropCache empties the node's cache.
func (n *Node) DropCache() {
	if n.Memory != nil {
		n.Memory.DropAll()
	}
}

// Rise returns how much a counter rises during a call.
func Rise(counter prometheus.Counter, call func()) int {
	before := testutil.ToFloat64(counter)
	call()
	return int(testutil.ToFloat64(counter) - before)
}

// StatementsBesidesCatchUps counts a node's SQL statements during a call, without the one that begins each catch-up.
func (n *Node) StatementsBesidesCatchUps(call func()) (statements int) {
	require.NoError(n.T, n.Tail.CatchUp(n.T.Context())) // The records of earlier writes are read now.
	catchUps := Rise(n.Metrics.CatchUps, func() { statements = Rise(n.Metrics.SQLStatements, call) })
	return statements - catchUps
}
