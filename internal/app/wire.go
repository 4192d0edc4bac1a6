package app

import (
	"context"
	"fmt"
	"strings"

	"fanline/graph"
	"fanline/graph/engine"
	"fanline/internal/backend/events"
	"fanline/internal/backend/upsert"
	"fanline/internal/backend/webhook"
	"fanline/internal/config"
	"fanline/internal/httpapi"
	"fanline/internal/limits/ratelimit"
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
	"fanline/internal/social/choice"
	"fanline/internal/social/comment"
	"fanline/internal/social/feed"
	"fanline/internal/social/follow"
	"fanline/internal/social/group"
	"fanline/internal/social/live"
	"fanline/internal/social/media"
	"fanline/internal/social/moderation"
	"fanline/internal/social/moderation/banned"
	"fanline/internal/social/notification"
	"fanline/internal/social/rank"
	"fanline/internal/social/search"
	"fanline/internal/social/takeout"
	"fanline/internal/social/trend"
	"fanline/internal/storage/memory"
	"fanline/internal/storage/outbox"
	"fanline/internal/storage/redis/inbox"
	"fanline/internal/storage/store"
)

// wire builds the node from the bottom up.
func (a *App) wire(ctx context.Context) error {
	a.Store.HandleHold = a.settings.HandleHold
	cached := a.wireCache()
	inboxDeps := a.InboxDeps(cached, a.settings.Feed)
	a.Inboxes = inbox.New(inboxDeps)
	a.Worker = &inbox.Worker{Deps: inboxDeps, Batch: inbox.DefaultBatch}
	if err := a.wireUseCases(ctx, cached); err != nil {
		return err
	}
	a.Store.Committed = a.afterOwnWrite
	if err := a.wireWebhook(); err != nil {
		return err
	}
	return a.wireAPI()
}

// wireCache returns what answers the cacheable reads: the node's cache, or SQL if that is turned off.
func (a *App) wireCache() store.CacheableReads {
	if a.settings.CacheMemory <= 0 {
		return a.Store.Uncached()
	}
	a.Memory = memory.New(a.Store, uint64(a.settings.CacheMemory), a.settings.CacheMaxAge, a.Metrics)
	a.Tail.Listen(a.Memory.Listener())
	a.DB.OnFailOver(a.Memory.DropAll)
	return a.Memory
}

// afterOwnWrite acts on a write of this node at once, without waiting for the next catch-up.
func (a *App) afterOwnWrite(changes []store.Change) {
	if a.Memory != nil {
		a.Memory.Drop(changes)
	}
	if a.Services.Live.Subscribers() > 0 {
		a.Tail.CatchUpAsync()
	}
}

func (a *App) wireUseCases(ctx context.Context, cached store.CacheableReads) error {
	settings, now := a.settings, a.now
	terms, err := banned.Load(settings.BannedTerms)
	if err != nil {
		return fmt.Errorf("FANLINE_BANNED_TERMS: %w", err)
	}
	reserved, _ := settings.Reserved() // Settings.Check has refused a list with a wrong handle.

	r := &graph.Resolver{}
	r.Accounts = account.New(ctx, account.Deps{
		Store: a.Store, Cached: cached, Auth: settings.Auth, Banned: terms, Reserved: reserved, Now: now,
	}, a.log)
	r.Blogs = &blog.Service{
		Store: a.Store, Cached: cached, Accounts: r.Accounts, Banned: terms, Now: now,
		Reactions: settings.ReactionNames(), MaxContent: settings.MaxContent,
	}
	r.Comments = &comment.Service{Store: a.Store, Cached: cached, Blogs: r.Blogs, Banned: terms, Now: now}
	r.Groups = &group.Service{
		Store: a.Store, Cached: cached, Accounts: r.Accounts, Banned: terms,
		Enabled: settings.HasFeature(config.GroupsFeature),
	}
	r.Choices = &choice.Service{Store: a.Store, Cached: cached, Accounts: r.Accounts, Banned: terms}
	r.Mailboxes = &notification.Service{
		Store: a.Store, Cached: cached, Accounts: r.Accounts, Blogs: r.Blogs, Comments: r.Comments, Now: now,
	}
	r.Follows = &follow.Service{
		Store: a.Store, Cached: cached, Sets: a.FollowSets(cached, settings.Feed),
		Accounts: r.Accounts, MaxFollows: settings.MaxFollows, Now: now,
	}
	r.Feeds = &feed.Service{
		Store: a.Store, Cached: cached, Inboxes: a.Inboxes, Puller: outbox.Puller{Cached: cached, Metrics: a.Metrics},
		Blogs: r.Blogs, Now: now,
	}
	r.Ranks = &rank.Service{
		Store: a.Store, Cached: cached, Blogs: r.Blogs, Feeds: r.Feeds, Follows: r.Follows,
		Weights: settings.Ranking, Now: now,
	}
	cursors, err := search.NewCursors(ctx, a.Store)
	if err != nil {
		return fmt.Errorf("FANLINE_DATABASE_URL: %w", err)
	}
	r.Search = &search.Service{
		Store: a.Store, Cached: cached, Blogs: r.Blogs, Cursors: cursors, Bounds: search.DefaultBounds,
		Enabled: settings.HasFeature(config.SearchFeature),
	}
	r.Trends = trend.New(a.Store, now)
	if r.Media, err = a.newMedia(ctx, cached, r.Blogs); err != nil {
		return err
	}
	r.Takeout = &takeout.Service{Store: a.Store, Cached: cached, Mailboxes: r.Mailboxes, Files: r.Media.Files, Now: now}
	r.Moderation = &moderation.Service{
		Store: a.Store, Accounts: r.Accounts, Blogs: r.Blogs, Comments: r.Comments, Groups: r.Groups, Now: now,
	}
	r.Live = live.New(a.Store, a.Tail, settings.OperationTimeout, a.Metrics)
	if a.Memory != nil {
		r.Live.Preload = a.Memory.Preload
	}
	r.Upserts = &upsert.Service{
		Store: a.Store, Accounts: r.Accounts, Blogs: r.Blogs, Comments: r.Comments, Groups: r.Groups,
		MaxFollows: settings.MaxFollows,
	}
	r.EventLog = &events.Service{ChangeLog: a.ChangeLog, Tail: a.Tail, Retention: settings.EventRetention, Now: now}
	a.Services = r
	return nil
}

func (a *App) newMedia(ctx context.Context, cached store.CacheableReads, blogs *blog.Service) (*media.Service, error) {
	fileStore, err := OpenFiles(a.settings.Media, a.settings.Storage)
	if err != nil {
		return nil, err
	}
	key, err := a.Store.Key(ctx, "media URLs")
	if err != nil {
		return nil, fmt.Errorf("FANLINE_DATABASE_URL: %w", err)
	}
	links := media.Links{
		Base: strings.TrimRight(a.settings.PublicURL, "/"), Key: key, PublicReads: a.settings.PublicReads,
	}
	service := media.New(media.Deps{
		Store: a.Store, Cached: cached, Blogs: blogs, Files: fileStore, Links: links, Now: a.now, Log: a.log,
		Enabled: a.settings.HasFeature(config.UploadsFeature),
	})
	if service.Enabled {
		if err := service.Probe(ctx); err != nil {
			return nil, fmt.Errorf("FANLINE_MEDIA_STORE: %w", err)
		}
	}
	return service, nil
}

func (a *App) wireWebhook() error {
	settings := a.settings.Events
	if settings.WebhookURL == "" {
		return nil
	}
	receiver, err := webhook.NewReceiver(settings.WebhookURL, settings.WebhookSecrets(), settings.WebhookTimeout)
	if err != nil {
		return fmt.Errorf("FANLINE_WEBHOOK_SECRET: %w", err)
	}
	stored := a.Store.Webhook(settings.WebhookURL)
	a.WebhookQueue = &webhook.Queue{
		Webhook: stored, Events: a.Services.EventLog, Types: settings.WebhookTypes(), Metrics: a.Metrics, Log: a.log,
	}
	a.WebhookSender = &webhook.Sender{Webhook: stored, Receiver: receiver, Now: a.now, Metrics: a.Metrics, Log: a.log}
	return nil
}

func (a *App) wireAPI() error {
	var limiter *ratelimit.Limiter
	if a.settings.RateLimits {
		limiter = ratelimit.New(a.Redis, a.now)
	}
	api, err := engine.New(a.Services.API(), engine.Options{
		Accounts:     a.Services.Accounts,
		CatchUp:      a.Tail.CatchUp,
		Limiter:      limiter,
		Timeout:      a.settings.OperationTimeout,
		EventsAtOnce: a.settings.DatabaseConnections / 4,
		PublicReads:  a.settings.PublicReads,
		BackendOnly:  a.settings.BackendOnlyNames(),
		Metrics:      a.Metrics,
		Tracer:       a.tracer,
		Log:          a.log,
	})
	if err != nil {
		return err
	}
	a.Handler, err = httpapi.New(httpapi.Options{
		Engine: api, Media: a.Services.Media, Takeout: a.Services.Takeout, Settings: a.settings.HTTP, Ready: a.DB.Ping,
	})
	return err
}
