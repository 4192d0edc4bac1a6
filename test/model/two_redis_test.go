//go:build slow || integration

package model_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"fanline/test/harness"
)

// The nodes are on two Redis servers or on none, and disagree on every setting of the feed.
func TestFeedMatchesTheModelOnNodesThatDisagree(t *testing.T) {
	w := harness.RedisWorld(t, "--inbox-size=5", "--celebrity-followers=2")
	second := w.SecondRedis()
	sides := [][]*harness.Node{
		{w.Node, w.AddNode("--inbox-size=2", "--feed-mode=push", "--active-window=1000h")},
		{w.AddNode(second), w.AddNode(second, "--inbox-size=9", "--celebrity-followers=1", "--active-window=1h")},
		{w.AddNode("--redis-url=")},
	}
	judge, runs := w.Moderator("moderator"), 0
	rapid.Check(t, func(t *rapid.T) {
		runs++
		for _, n := range w.Nodes {
			n.T, n.Worker.Batch, n.ErasureBatch = t, 2, 2
		}
		// Runs share the databases, but no users.
		w.SQL("DELETE FROM deliveries")
		w.SQL("UPDATE deployments SET idle_cutoff = 0")
		w.Now.Store(int64(harness.StartOfTime))
		s := &simulation{
			World:  w,
			model:  newModel(w.Clock),
			writer: w.Node,
			usual:  readers{large: sides[0][1], tiny: sides[1][0], none: sides[1][1]},
			judge:  judge,
			prefix: fmt.Sprintf("r%d_", runs),
		}
		s.prepareSearch(t)
		s.populate(t)
		anyNode := func(t *rapid.T) *harness.Node { return w.Nodes[evenly(t, len(w.Nodes))] }
		actions := s.actions()
		t.Repeat(map[string]func(*rapid.T){"a post after another action": func(t *rapid.T) {
			switch evenly(t, 8) {
			case 0:
				harness.CheckRedis(harness.LongEnough, sides[evenly(t, len(sides))]...)
			case 1:
				harness.CheckRedis(1, anyNode(t))
			}
			actions[evenly(t, len(actions))](t)
			s.post(t)
			anyNode(t).Deliver()
			s.checkFeed(t, s.someone(t), harness.FeedFilter{}, 7)
		}})
		s.unsuspend(t)
	})
}
