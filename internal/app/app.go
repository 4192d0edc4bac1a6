// Package app wires Fanline's parts into a server. stores.go opens the databases, wire.go builds the use cases
// and the API on top of them, background.go lists the jobs that a node repeats, and serve.go listens.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"fanline/graph"
	"fanline/internal/backend/webhook"
	"fanline/internal/config"
	"fanline/internal/domain/clock"
	"fanline/internal/httpapi"
	"fanline/internal/storage/database"
	"fanline/internal/storage/memory"
	"fanline/internal/storage/redis/inbox"
	"fanline/internal/storage/store"
	"fanline/internal/storage/vitess"
	"fanline/internal/telemetry/tracing"
)

// App is one node. It holds no state that another node would need.
type App struct {
	*Stores
	Services *graph.Resolver
	Inboxes  *inbox.Inboxes
	Worker   *inbox.Worker
	Memory   *memory.Cache // nil if the cache is turned off
	Handler  *httpapi.Server
	// WebhookQueue and WebhookSender are nil without a webhook.
	WebhookQueue  *webhook.Queue
	WebhookSender *webhook.Sender

	settings config.Settings
	log      *slog.Logger
	tracer   *tracing.Tracer // nil without an endpoint
}

// New builds a node, which answers requests but does no background work until
// Run. It stops refreshing JWKS keys when ctx ends.
func New(ctx context.Context, settings config.Settings, now clock.Clock, log *slog.Logger) (*App, error) {
	if err := settings.Check(); err != nil {
		return nil, err
	}
	stores, err := OpenStores(ctx, database.Create, settings.Storage, now, log)
	if err != nil {
		return nil, err
	}
	a := &App{Stores: stores, settings: settings, log: log}
	if a.tracer, err = tracing.New(ctx, log); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	if err := a.wire(ctx); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	if err := a.checkDatabase(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("FANLINE_DATABASE_URL: %w", err), a.Close())
	}
	if a.RedisMonitor != nil {
		_ = a.RedisMonitor.Verify(ctx) // It logs a failure, and Run keeps trying.
	}
	if a.WebhookQueue != nil {
		// A new webhook must get its offset in the change log before the node's first write.
		// After a failure, Run keeps trying and logs why.
		_, _ = a.WebhookQueue.Step(ctx)
	}
	return a, nil
}

// Close sends the last traces, and closes the databases.
func (a *App) Close() error {
	a.tracer.Close()
	return a.Stores.Close()
}

// checkDatabase refuses a database that the node could not serve from, and makes the first catch-up.
func (a *App) checkDatabase(ctx context.Context) error {
	deployment, err := a.Store.Deployment(ctx)
	if err != nil {
		return err
	}
	if deployment.Restoring != "" {
		return store.ErrRestoring
	}
	if err := vitess.CheckCommits(ctx, a.DB); err != nil {
		return err
	}
	return a.Tail.CatchUp(ctx)
}
