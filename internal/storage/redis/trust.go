package redis

import (
	"context"
	"errors"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"fanline/internal/telemetry/tracing"
)

const (
	// timeout is the longest that one call waits on Redis.
	timeout = time.Second
	// slowCall is the wait after which the spare connection is asked whether Redis still answers.
	slowCall = timeout / 4
)

// ErrUntrusted is returned without a call to Redis while Redis is not trusted.
var ErrUntrusted = errors.New("redis is not available")

// Trust lets calls through for d, unless Redis stops answering first.
func (c *Client) Trust(d time.Duration) { c.trustedUntil.Store(new(time.Now().Add(d))) }

// Distrust makes every call fail at once, until the next Trust.
func (c *Client) Distrust() { c.trustedUntil.Store(nil) }

// Trusted reports whether every call goes through, including those on inboxes.
func (c *Client) Trusted() bool { return c.TrustedNow() && c.KeepsInboxes() }

// TrustedNow reports whether Redis is trusted, although its inboxes may be turned off.
func (c *Client) TrustedNow() bool { return c.TrustedFor(0) }

// TrustedFor reports whether Redis is trusted now, and will be for more than d.
func (c *Client) TrustedFor(d time.Duration) bool {
	until := c.trustedUntil.Load()
	return until != nil && time.Until(*until) > d
}

// SetKeepsInboxes turns the calls on inboxes on or off. Other calls are not affected:
// a set that has lost a write also has a stale stamp, and rate limits need not be exact.
func (c *Client) SetKeepsInboxes(on bool) { c.inboxesOff.Store(!on) }

// KeepsInboxes reports whether inboxes are turned on. An outage leaves them on.
func (c *Client) KeepsInboxes() bool { return !c.inboxesOff.Load() }

// allows reports whether the calls of a feature may be sent now.
func (c *Client) allows(f feature) bool {
	if f == inboxes && !c.KeepsInboxes() {
		return false
	}
	return c.TrustedFor(0)
}

// do makes one round trip, if Redis is trusted.
//
// A call that gets no answer ends the trust only if a ping on the spare connection gets none either, since the
// call may be slow because this node is busy. An error reply, such as "out of memory", never ends the trust.
func (c *Client) do(ctx context.Context, f feature, call func(ctx context.Context) error) error {
	if !c.allows(f) {
		c.metrics.RedisFallbacks.Inc()
		return ErrUntrusted
	}
	c.metrics.RedisRoundTrips.Inc()
	callCtx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// The ping starts while a slow call is still waiting, so that it has nearly finished when the call times out.
	earlyPing := time.AfterFunc(slowCall, c.distrustIfSilent)
	span := tracing.Call(ctx, "redis", func() string { return "Redis " + f.name })
	err := call(callCtx)
	span.EndWith(err)
	earlyPing.Stop()
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return err // The caller gave up, which says nothing about Redis.
	}
	c.metrics.RedisFallbacks.Inc()
	c.denials.note(f, err)
	if !Refused(err) {
		c.distrustIfSilent()
	}
	return err
}

// query is Client.do for a call that has a result. It passes on whatever the call returns, even with an error.
func query[T any](ctx context.Context, c *Client, f feature, call func(ctx context.Context) (T, error)) (T, error) {
	var result T
	err := c.do(ctx, f, func(ctx context.Context) error {
		var err error
		result, err = call(ctx)
		return err
	})
	return result, err
}

// distrustIfSilent ends the trust unless Redis answers a ping. Concurrent callers share one ping.
func (c *Client) distrustIfSilent() {
	_, _, _ = c.pings.Do("", func() (any, error) {
		if c.TrustedNow() && !c.answersPing() {
			c.Distrust()
		}
		return nil, nil
	})
}

// answersPing pings every master on the spare connections. An error reply counts as an answer.
func (c *Client) answersPing() bool {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	err := forEachMaster(ctx, c.spare, func(ctx context.Context, master *goredis.Client) error {
		return master.Ping(ctx).Err()
	})
	return err == nil || Refused(err)
}
