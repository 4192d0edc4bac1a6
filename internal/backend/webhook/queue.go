// Package webhook posts events to the app's backend, at least once each.
//
// A Queue turns the events in the change log into jobs, which are rows that stay until the Receiver accepts them.
// A Sender leases those rows and posts them. Every node runs both in the background, so a slow receiver never delays
// the request that caused an event.
package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"fanline/internal/backend/events"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/storage/changelog"
	"fanline/internal/storage/store"
	"fanline/internal/telemetry/metrics"
)

// eventsPerStep is how many events one transaction queues at most.
const eventsPerStep = 1000

// Queue creates a webhook's jobs from the change log.
// The database holds the offset up to which that has been done, so the queues of all nodes share the work.
type Queue struct {
	Webhook store.Webhook
	Events  *events.Service
	Types   []domain.EventType // nil for all
	Metrics *metrics.Metrics
	Log     *slog.Logger

	reached *events.Offset // an offset that the stored one is known to have reached, or nil
}

// Step creates jobs for a batch of events, and reports whether more are waiting.
// A new URL starts at the end of the change log, so it gets no earlier events.
func (q *Queue) Step(ctx context.Context) (bool, error) {
	end := events.OffsetAt(q.Events.Tail.Position())
	if q.reached != nil && *q.reached == end {
		return false, nil
	}
	from, err := q.storedOffset(ctx)
	if err != nil {
		return false, err
	}
	page, err := q.Events.Read(ctx, from, eventsPerStep, q.Types)
	if errors.Is(err, changelog.ErrBroken) {
		return q.skipGap(ctx, from)
	}
	if err != nil {
		return false, err
	}
	if page.Next.Offset == from {
		// Either there is nothing new, or a write is still committing. Neither calls for another step at once.
		q.reached = &from
		return false, nil
	}
	advanced, err := q.enqueue(ctx, from, page)
	if err != nil {
		return false, fmt.Errorf("queueing events: %w", err)
	}
	if !advanced {
		// The node that came first may have queued less and then stopped, so the next step must look again.
		return false, nil
	}
	q.reached = &page.Next.Offset
	return page.HasMore, nil
}

// storedOffset returns the offset up to which events have been queued, once this node has caught up with it.
func (q *Queue) storedOffset(ctx context.Context) (events.Offset, error) {
	stored, err := q.Webhook.Offset(ctx, encodeOffset(events.OffsetAt(q.Events.Tail.Position())))
	if err != nil {
		return events.Offset{}, err
	}
	cursor, err := events.ParseCursor(stored)
	if err != nil {
		return events.Offset{}, fmt.Errorf("reading the webhook's offset: %w", err)
	}
	if err := q.Events.Tail.CatchUp(ctx); err != nil {
		return events.Offset{}, err
	}
	return cursor.Offset, nil
}

// encodeOffset returns an offset in the form in which it is stored, which is a cursor without a time.
// An offset has only one such form, so Enqueue can compare it with the stored text.
func encodeOffset(offset events.Offset) string { return events.Cursor{Offset: offset}.String() }

// skipGap moves a stored offset from which the change log does not continue to one from which it does, and says
// in the log what was lost. It returns false if another node came first.
func (q *Queue) skipGap(ctx context.Context, from events.Offset) (bool, error) {
	to, lostRecords, err := q.Events.Resume(ctx, from)
	if err != nil {
		return false, fmt.Errorf("finding where the webhook can resume: %w", err)
	}
	advanced, err := q.Webhook.Enqueue(ctx, encodeOffset(from), encodeOffset(to), nil)
	if err != nil {
		return false, err
	}
	if !advanced {
		return false, nil
	}
	if lostRecords > 0 {
		q.Log.WarnContext(ctx, "records of the change log expired before their events were queued for the webhook; "+
			"check FANLINE_EVENT_RETENTION on every node", "records", lostRecords)
	} else {
		q.Log.WarnContext(ctx, "the change log does not continue from the webhook's offset, as after a restore; "+
			"the receiver may get events again")
	}
	return true, nil
}

// payload is the body of the request that posts an event.
type payload struct {
	ID        string           `json:"id"`
	Type      domain.EventType `json:"type"`
	CreatedAt string           `json:"createdAt"`
	events.Refs
	NotificationKind *string `json:"notificationKind"`
}

// enqueue stores a job for each event of a page, and moves the stored offset to the page's end.
// It does neither, and returns false, if another node has moved the offset from the page's start or is doing so.
func (q *Queue) enqueue(ctx context.Context, from events.Offset, page events.Page) (bool, error) {
	jobs := make([]store.WebhookJob, len(page.Events))
	for i, e := range page.Events {
		createdAt := e.CreatedAt.Time().Format(clock.Layout)
		body, err := json.Marshal(payload{
			ID: e.ID, Type: e.Type, CreatedAt: createdAt, Refs: e.Refs(), NotificationKind: e.KindOfNotification(),
		})
		if err != nil {
			return false, err
		}
		jobs[i] = store.WebhookJob{EventID: e.ID, Body: string(body), CreatedAt: e.CreatedAt}
	}
	return q.Webhook.Enqueue(ctx, encodeOffset(from), encodeOffset(page.Next.Offset), jobs)
}

// Measure sets the metric for the age of the oldest event that waits, whether in the change log or as a job.
func (q *Queue) Measure(ctx context.Context) error {
	// The change log is read first, so that an event which is queued meanwhile is not missed in both.
	notQueued, err := q.ageOfOldestNotQueued(ctx)
	if err != nil {
		return err
	}
	queued, err := q.Webhook.Lag(ctx)
	if err != nil {
		return err
	}
	q.Metrics.WebhookLag.Set(max(notQueued, queued).Seconds())
	return nil
}

func (q *Queue) ageOfOldestNotQueued(ctx context.Context) (time.Duration, error) {
	from, err := q.storedOffset(ctx)
	if err != nil {
		return 0, err
	}
	age, err := q.Events.AgeOfNext(ctx, from, q.Types)
	if !errors.Is(err, changelog.ErrBroken) {
		return age, err
	}
	from, _, err = q.Events.Resume(ctx, from)
	if err != nil {
		return 0, err
	}
	return q.Events.AgeOfNext(ctx, from, q.Types)
}

// Sweep deletes a batch of the jobs whose events are past their retention. It returns true if it found any.
// That includes the jobs for URLs that are no longer configured, so a node without a webhook calls it too.
func Sweep(ctx context.Context, s *store.Store, e *events.Service, m *metrics.Metrics, log *slog.Logger) (bool, error) {
	expired, err := s.SweepWebhookJobs(ctx, e.KeptSince())
	if err != nil {
		return false, err
	}
	if expired == 0 {
		return false, nil
	}
	m.WebhookExpired.Add(float64(expired))
	log.WarnContext(ctx, "deleted undelivered webhook jobs that were older than this node's FANLINE_EVENT_RETENTION",
		"jobs", expired, "retention", e.Retention.String())
	return true, nil
}
