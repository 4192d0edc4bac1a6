package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"fanline/internal/config"
	"fanline/internal/domain/clock"
	"fanline/internal/storage/changelog"
	"fanline/internal/storage/database"
	"fanline/internal/storage/dump"
	"fanline/internal/storage/files"
	"fanline/internal/storage/redis"
	"fanline/internal/storage/redis/followset"
	"fanline/internal/storage/redis/inbox"
	"fanline/internal/storage/redis/trust"
	"fanline/internal/storage/store"
	"fanline/internal/storage/vitess"
	"fanline/internal/telemetry/metrics"
)

// Stores are a deployment's open databases.
type Stores struct {
	DB           *database.DB
	Store        *store.Store
	ChangeLog    *changelog.Reader
	Tail         *changelog.Tail
	Redis        *redis.Client  // nil without Redis
	RedisMonitor *trust.Monitor // nil without Redis
	RedisClaim   *trust.Claim
	Metrics      *metrics.Metrics

	now clock.Clock
}

// OpenStores opens the database, and creates or migrates it as far as the access allows. Redis need not be up.
func OpenStores(
	ctx context.Context, access database.Access, settings config.Storage, now clock.Clock, log *slog.Logger,
) (*Stores, error) {
	if settings.DatabaseConnections < 2 {
		return nil, errors.New("FANLINE_DATABASE_CONNECTIONS must be at least 2")
	}
	s := &Stores{Metrics: metrics.New(), now: now}
	var err error
	s.DB, err = database.OpenWith(ctx, database.Options{
		URL: settings.DatabaseURL, Password: settings.DatabasePassword, Connections: settings.DatabaseConnections,
		Access: access, Metrics: s.Metrics, Log: log, Check: vitess.CheckKeyspace,
	})
	if err != nil {
		return nil, fmt.Errorf("FANLINE_DATABASE_URL: %w", err)
	}
	s.Store = store.New(s.DB, now)
	s.ChangeLog = changelog.NewReader(s.DB, s.Store)
	s.Tail = changelog.NewTail(s.ChangeLog, s.Metrics)
	s.RedisClaim = trust.NewClaim(s.Store, log)
	if settings.RedisURL == "" {
		return s, nil
	}
	deployment, err := s.Store.Deployment(ctx)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.Redis, err = redis.Open(settings.RedisURL, deployment.Namespace, s.Metrics)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("FANLINE_REDIS_URL: %w", err), s.Close())
	}
	s.RedisMonitor = trust.NewMonitor(s.Store, s.ChangeLog, s.Tail, s.Redis, s.RedisClaim, log)
	s.RedisMonitor.MayNotWriteSQL = access == database.Read
	return s, nil
}

// OpenFiles returns the deployment's media store, or nil if it has none.
func OpenFiles(media config.Media, storage config.Storage) (files.Store, error) {
	address := media.MediaStoreAddress(storage)
	if address == "" {
		return nil, nil
	}
	opened, err := files.Open(address)
	if err != nil {
		return nil, fmt.Errorf("FANLINE_MEDIA_STORE: %w", err)
	}
	return opened, nil
}

// Dump returns the database as exports and restores need it.
func (s *Stores) Dump() dump.Database {
	return dump.Database{DB: s.DB, Store: s.Store, ChangeLog: s.ChangeLog}
}

// InboxDeps returns what the inboxes and their worker need.
func (s *Stores) InboxDeps(cached store.CacheableReads, settings config.Feed) inbox.Deps {
	return inbox.Deps{
		Store: s.Store, Cached: cached, Monitor: s.RedisMonitor, Claim: s.RedisClaim,
		Settings: settings, Now: s.now, Metrics: s.Metrics,
	}
}

// FollowSets returns the sets of followees and followers.
func (s *Stores) FollowSets(cached store.CacheableReads, settings config.Feed) *followset.Sets {
	return &followset.Sets{
		Store: s.Store, Cached: cached, Monitor: s.RedisMonitor,
		CelebrityFollowers: settings.CelebrityFollowers, Metrics: s.Metrics,
	}
}

// Close releases every connection.
func (s *Stores) Close() error {
	if s.Redis != nil {
		return errors.Join(s.Redis.Close(), s.DB.Close())
	}
	return s.DB.Close()
}
