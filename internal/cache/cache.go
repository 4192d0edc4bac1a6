// Package cache owns every Redis key. Redis only makes Fanline fast: whatever
// is stored here is a stamped copy of SQL, and each caller has an SQL answer for
// when a method fails.
package cache

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"fanline/internal/ident"
	"fanline/internal/metrics"
)

// ErrUntrusted is returned without a call to Redis while Redis is not trusted.
var ErrUntrusted = errors.New("redis is not available")

// Cache is a deployment's part of a Redis server, Cluster or Sentinel group.
type Cache struct {
	client       redis.UniversalClient
	prefix       string
	metrics      *metrics.Metrics
	trustedUntil atomic.Pointer[time.Time]
}

// Open prepares a client without connecting. The cache starts untrusted.
func Open(rawURL, namespace string, m *metrics.Metrics) (*Cache, error) {
	client, err := newClient(rawURL)
	if err != nil {
		return nil, err
	}
	return &Cache{client: client, prefix: "fanline:" + namespace + ":", metrics: m}, nil
}

// Close releases the connections.
func (c *Cache) Close() error { return c.client.Close() }

// Raw gives tests and benchmarks the client, and the prefix of this deployment's keys.
func (c *Cache) Raw() (client redis.UniversalClient, prefix string) { return c.client, c.prefix }

// Trust lets calls through for d, unless one fails to reach Redis first.
func (c *Cache) Trust(d time.Duration) { c.trustedUntil.Store(new(time.Now().Add(d))) }

// Distrust makes every call fail at once, until the next Trust.
func (c *Cache) Distrust() { c.trustedUntil.Store(nil) }

// Trusted reports whether calls go through.
func (c *Cache) Trusted() bool { return c.TrustedFor(0) }

// TrustedFor reports whether the trust has more than d left.
func (c *Cache) TrustedFor(d time.Duration) bool {
	until := c.trustedUntil.Load()
	return until != nil && time.Until(*until) > d
}

// do makes one round trip. A reply that is an error, such as "out of memory",
// costs no waiting and leaves the trust standing; silence ends it.
func (c *Cache) do(ctx context.Context, call func(ctx context.Context) error) error {
	if !c.Trusted() {
		c.metrics.RedisFallbacks.Inc()
		return ErrUntrusted
	}
	c.metrics.RedisRoundTrips.Inc()
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := call(limited)
	if err == nil || ctx.Err() != nil {
		return err
	}
	c.metrics.RedisFallbacks.Inc()
	if _, replied := errors.AsType[redis.Error](err); !replied {
		c.Distrust()
	}
	return err
}

// Keys have no hash tag, so a Cluster spreads users over all its slots.
func (c *Cache) key(kind string, user ident.UserID) string {
	return c.prefix + kind + ":" + strconv.FormatInt(int64(user), 10)
}
