package main

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"fanline/internal/domain/ident"
)

// traffic is the clients of upgradeSuite. Like a load balancer, it moves them to the new node once that listens.
type traffic struct {
	old     *server
	target  atomic.Pointer[server]
	stopped atomic.Bool
	clients sync.WaitGroup

	mu            sync.Mutex
	reads, writes answerTimes
	written       []string // for each answered write, a table and a WHERE clause that finds its row
	failure       error    // the first of the new node
}

// startTraffic starts two clients that read and two that write.
func startTraffic(old *server, users []client) *traffic {
	t := &traffic{old: old}
	t.target.Store(old)
	for first, visit := range []func(client){t.read, t.write, t.read, t.write} {
		t.clients.Go(func() {
			for i := first; !t.stopped.Load(); i += 3 {
				visit(users[i%len(users)])
				time.Sleep(5 * time.Millisecond)
			}
		})
	}
	return t
}

func (t *traffic) moveTo(node *server) { t.target.Store(node) }

func (t *traffic) stop() {
	t.stopped.Store(true)
	t.clients.Wait()
}

// send returns the id of the blog in the answer, or zero if there is none.
func (t *traffic) send(r request, times *answerTimes) ident.BlogID {
	node := t.target.Load()
	answer, err := node.ask(r)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		if node != t.old {
			t.failure = cmp.Or(t.failure, err)
		}
		return 0
	}
	if node == t.old {
		times.old = append(times.old, time.Now())
	} else {
		times.upgraded = append(times.upgraded, time.Now())
	}
	return ident.ParseBlog(answer.Get("blog.id").Str)
}

func (t *traffic) read(c client) { t.send(c.request(feedQuery, nil), &t.reads) }

// write posts a blog, and likes and reposts the one before it, which is usually another user's.
func (t *traffic) write(c client) {
	const repostMutation = "mutation($id: ID!) { repostBlog(input: {blogId: $id}) { blog { id } } }"
	blog := t.send(c.post("during the upgrade"), &t.writes)
	if blog == 0 {
		return
	}
	t.expect("blogs", "author_id = %d AND id = %d", c.id, blog)
	if liked := t.send(c.like(blog-1), &t.writes); liked != 0 {
		t.expect("likes", "user_id = %d AND blog_id = %d", c.id, liked)
	}
	if reposted := t.send(c.request(repostMutation, vars{"id": (blog - 1).Global()}), &t.writes); reposted != 0 {
		t.expect("reposts", "user_id = %d AND blog_id = %d", c.id, reposted)
	}
}

func (t *traffic) expect(table, where string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.written = append(t.written, t.old.qualified(table)+" WHERE "+fmt.Sprintf(where, args...))
}

// answerTimes says when each of the two nodes answered, in order.
type answerTimes struct{ old, upgraded []time.Time }

func (a answerTimes) countBetween(from, to time.Time) (count int) {
	for _, at := range a.old {
		if at.After(from) && at.Before(to) {
			count++
		}
	}
	return count
}

// report prints the time in which neither node answered, and fails if that or any other pause is too long.
func (a answerTimes) report(kind string) {
	if len(a.old) == 0 || len(a.upgraded) == 0 {
		failf("a node has answered no %s", kind)
	}
	between, before, after := a.upgraded[0].Sub(a.old[len(a.old)-1]), longestPause(a.old), longestPause(a.upgraded)
	fmt.Printf("Neither node answered %s for %.2f s. The longest pause was %.2f s before that, and %.2f s after.\n",
		kind, between.Seconds(), before.Seconds(), after.Seconds())
	if max(between, before, after) > maxDowntime {
		failf("%s went unanswered for over %s", kind, maxDowntime)
	}
}

func longestPause(times []time.Time) (longest time.Duration) {
	for i := 1; i < len(times); i++ {
		longest = max(longest, times[i].Sub(times[i-1]))
	}
	return longest
}
