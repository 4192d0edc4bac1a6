package cache

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// timeout is the longest that a request waits on Redis before it turns to SQL.
const timeout = time.Second

// go-redis would print every failed dial. Fanline logs an outage once.
func init() { logging.Disable() }

func newClient(rawURL string) (redis.UniversalClient, error) {
	// The parser's own error would quote the password, and so would go-redis's
	// for a password that has spilled past the host.
	u, err := url.Parse(rawURL)
	if err != nil || u.Host == "" || strings.Contains(u.Path+u.Fragment, "@") || u.User == nil && strings.Contains(u.RawQuery, "@") {
		return nil, errors.New("want redis://host:6379, rediss://, redis+cluster:// or redis+sentinel://, " +
			"with special characters in the password percent-encoded")
	}
	var topology string
	u.Scheme, topology, _ = strings.Cut(u.Scheme, "+")
	switch topology {
	case "":
		o, err := redis.ParseURL(u.String())
		if err != nil {
			return nil, err
		}
		o.ContextTimeoutEnabled, o.DialerRetries, o.MaxRetries = true, 1, cmp.Or(o.MaxRetries, 1)
		return redis.NewClient(o), nil
	case "cluster":
		o, err := redis.ParseClusterURL(u.String())
		if err != nil {
			return nil, err
		}
		if o.ReadOnly || o.RouteByLatency || o.RouteRandomly {
			return nil, errReplicaReads
		}
		o.ContextTimeoutEnabled, o.DialerRetries = true, 1
		return redis.NewClusterClient(o), nil
	case "sentinel":
		o, err := redis.ParseFailoverURL(u.String())
		if err != nil {
			return nil, err
		}
		if o.MasterName == "" {
			return nil, errors.New("redis+sentinel needs ?master_name=NAME")
		}
		if o.ReplicaOnly || o.RouteByLatency || o.RouteRandomly {
			return nil, errReplicaReads
		}
		o.ContextTimeoutEnabled, o.DialerRetries, o.MaxRetries = true, 1, cmp.Or(o.MaxRetries, 1)
		return redis.NewFailoverClient(o), nil
	}
	return nil, fmt.Errorf("unknown kind of Redis %q; want cluster or sentinel", topology)
}

var errReplicaReads = errors.New("reading from replicas is not supported: they lag, and feeds would have gaps")

// Identity names the Redis masters as they run now. It changes whenever one of
// them restarts or is replaced, which is when acknowledged writes can be lost.
// It works while the cache is untrusted.
func (c *Cache) Identity(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var (
		mu      sync.Mutex
		masters []string
	)
	ask := func(ctx context.Context, node *redis.Client) error {
		info, err := node.InfoMap(ctx, "server", "replication").Result()
		if err != nil {
			return err
		}
		if info["Replication"]["role"] != "master" {
			return errors.New("redis is not a master")
		}
		mu.Lock()
		defer mu.Unlock()
		masters = append(masters, info["Server"]["run_id"]+info["Replication"]["master_replid"])
		return nil
	}
	var err error
	switch client := c.client.(type) {
	case *redis.ClusterClient:
		err = client.ForEachMaster(ctx, ask)
	case *redis.Client:
		err = ask(ctx, client)
	}
	if err != nil {
		return "", err
	}
	slices.Sort(masters)
	sum := sha256.Sum256([]byte(strings.Join(masters, " ")))
	return hex.EncodeToString(sum[:16]), nil
}
