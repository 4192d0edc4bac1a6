package app

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"fanline/internal/backend/webhook"
	"fanline/internal/domain/lists"
	"fanline/internal/social/notification/notify"
	"fanline/internal/storage/changelog"
	"fanline/internal/storage/redis"
	"fanline/internal/storage/redis/inbox"
	"fanline/internal/storage/redis/trust"
	"fanline/internal/storage/store"
)

// job is work that a node repeats.
type job struct {
	name  string // It completes the warning "cannot ...".
	every time.Duration
	step  step
}

// step does a bounded piece of a job, and reports whether to go on without a pause.
type step func(context.Context) (more bool, err error)

// whole makes a step of a function that always does all of its work.
func whole(do func(context.Context) error) step {
	return func(ctx context.Context) (bool, error) { return false, do(ctx) }
}

// deliveryPause lets blogs gather, so that one step's transactions serve many.
// Nobody waits for it, since reads take undelivered blogs from the outboxes.
const deliveryPause = 250 * time.Millisecond

// Run does the node's background work until ctx ends.
func (a *App) Run(ctx context.Context) {
	var running sync.WaitGroup
	running.Go(func() { a.Services.Live.Run(ctx) })
	running.Go(func() { a.DB.DropRetiredIndexes(ctx, a.log) })
	if a.WebhookSender != nil {
		running.Go(func() { a.WebhookSender.Run(ctx) })
	}
	for _, j := range a.jobs() {
		running.Go(func() { a.repeat(ctx, j) })
	}
	running.Wait()
}

func (a *App) jobs() []job {
	return slices.Concat(a.storageJobs(), a.deliveryJobs(), a.webhookJobs(), a.upkeepJobs())
}

// JobNames returns the names of the jobs that Run repeats.
func (a *App) JobNames() []string {
	return lists.SortedDistinct(lists.Map(a.jobs(), func(j job) string { return j.name }))
}

// storageJobs keep the node in touch with the database and with Redis.
func (a *App) storageJobs() []job {
	jobs := []job{
		{"reach the database", time.Second, whole(a.DB.Ping)},
		{"keep a writer's connection", time.Second, whole(a.DB.KeepWriterReady)},
		{"read the log", changelog.Interval, whole(a.Tail.CatchUpIfIdle)},
	}
	if a.Memory != nil {
		jobs = append(jobs, job{"measure the memory", time.Second, whole(func(context.Context) error {
			a.Memory.Measure()
			return nil
		})})
	}
	if a.RedisMonitor != nil {
		jobs = append(jobs, job{"verify Redis", trust.Interval, whole(func(ctx context.Context) error {
			_ = a.RedisMonitor.Verify(ctx) // It logs its own failures.
			return nil
		})})
	} else {
		jobs = append(jobs, job{"check for other nodes' Redis", trust.Interval, whole(a.RedisClaim.CheckWithoutRedis)})
	}
	return jobs
}

// deliveryJobs push new blogs into inboxes.
func (a *App) deliveryJobs() []job {
	deliver := func(ctx context.Context) (bool, error) {
		progress, err := a.Worker.Step(ctx)
		return progress == inbox.Behind, err
	}
	jobs := []job{
		{"measure the backlog", 5 * time.Second, whole(a.Worker.MeasureBacklog)},
		{"trim the backlog", deliveryPause, whole(a.Inboxes.TrimBacklog)},
		{"record reads of feeds", deliveryPause, a.Inboxes.RecordReads},
	}
	for range a.settings.Workers {
		jobs = append(jobs, job{"deliver blogs", deliveryPause, deliver})
	}
	return jobs
}

// webhookJobs fill the webhook's queue. A node without a webhook still sweeps what a former one left.
func (a *App) webhookJobs() []job {
	sweep := func(ctx context.Context) (bool, error) {
		return webhook.Sweep(ctx, a.Store, a.Services.EventLog, a.Metrics, a.log)
	}
	jobs := []job{{"sweep webhook messages", time.Minute, sweep}}
	if a.WebhookQueue != nil {
		jobs = append(jobs,
			job{"queue events for the webhook", 250 * time.Millisecond, a.WebhookQueue.Step},
			job{"measure the webhook's queue", 5 * time.Second, whole(a.WebhookQueue.Measure)})
	}
	return jobs
}

const (
	// erasureLease is how long an account waits for another node, when the one that erases it dies or freezes.
	erasureLease = 10 * time.Second
	// upkeepWriteTimeout is how long a lock that one account needs can delay a job's work for the others.
	upkeepWriteTimeout = 3 * time.Second
)

// upkeepJobs finish what requests and upgrades left for later, and delete what has expired.
// No request waits for them, so together they work for only a share of the time.
func (a *App) upkeepJobs() []job {
	approve := func(ctx context.Context) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, upkeepWriteTimeout)
		defer cancel()
		return a.Store.ApproveStep(ctx, notify.Approvals)
	}
	erase := func(kind store.Kind) step {
		eraser := a.Store.NewEraser(kind, store.EraserOptions{Lease: erasureLease, WriteTimeout: upkeepWriteTimeout})
		return func(ctx context.Context) (bool, error) { return eraser.Step(ctx, store.ErasureBatch) }
	}
	jobs := []job{
		{"approve follow requests", time.Second, approve},
		{"erase accounts", time.Second, erase(store.Users)},
		{"erase groups", time.Second, erase(store.Groups)},
		{"erase blogs", time.Second, erase(store.Blogs)},
		{"erase comments", time.Second, erase(store.Comments)},
		{"index names", 5 * time.Second, a.Store.IndexNames},
		{"index hashtags", 5 * time.Second, a.Store.IndexHashtags},
		{"shrink SQLite's WAL", 5 * time.Second, whole(a.DB.ShrinkWAL)},
		{"sweep the log", time.Minute, a.Services.EventLog.Sweep},
		{"sweep ranked orders", time.Minute, a.Services.Ranks.Sweep},
		{"sweep sessions", time.Hour, a.Services.Accounts.SweepSessions},
		{"sweep reports", time.Hour, a.Services.Moderation.Sweep},
		{"sweep notifications", time.Hour, a.Services.Mailboxes.Sweep},
		{"sweep holds", time.Hour, a.Store.SweepHolds},
		{"sweep the uses of hashtags", time.Hour, a.Store.SweepHashtagUses},
		{"refresh trends", time.Minute, whole(a.Services.Trends.Refresh)},
	}
	if a.Services.Media.Files != nil {
		jobs = append(jobs, job{"sweep uploads", 5 * time.Second, a.Services.Media.Sweep})
	}
	if a.Services.Search.Enabled {
		index := func(ctx context.Context) (bool, error) { return a.Store.IndexWords(ctx, store.IndexBatch) }
		jobs = append(jobs,
			job{"index words", 500 * time.Millisecond, index},
			job{"measure the search backlog", 15 * time.Second, whole(a.MeasureSearchBacklog)})
	}
	shared := &pacer{}
	for i := range jobs {
		jobs[i].step = shared.pace(jobs[i].step)
	}
	return jobs
}

// MeasureSearchBacklog updates the metric of the blogs that wait for the search index.
func (a *App) MeasureSearchBacklog(ctx context.Context) error {
	waiting, err := a.Store.CountWaitingForIndex(ctx)
	if err == nil {
		a.Metrics.SearchBacklog.Set(float64(waiting))
	}
	return err
}

// stepTimeout frees a job from a connection that has gone silent.
const stepTimeout = 10 * time.Second

// repeat runs a job until ctx ends. It logs a failure at most twice a minute.
func (a *App) repeat(ctx context.Context, j job) {
	warnings := rate.Sometimes{Interval: 30 * time.Second}
	for ctx.Err() == nil {
		limited, cancel := context.WithTimeout(ctx, stepTimeout)
		more, err := j.step(limited)
		cancel()
		if errors.Is(err, redis.ErrUntrusted) {
			err = nil // The monitor has logged the outage, and the step has backed off.
		}
		if err != nil && ctx.Err() == nil {
			warnings.Do(func() { a.log.WarnContext(ctx, "cannot "+j.name, "error", err) })
		}
		if more && err == nil {
			continue
		}
		select {
		case <-ctx.Done():
		case <-time.After(j.every):
		}
	}
}
