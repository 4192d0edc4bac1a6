package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"fanline/ent"
	"fanline/ent/webhook"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// Webhook gives access to what is stored for one URL: its offset within the events, and its queue of jobs.
// No node caches either, so their changes need no record in the change log, and lock no lane.
//
// All nodes work on the same rows, and a frozen node keeps its locks for some seconds. So a transaction here skips
// the offset or the jobs that another has locked, and its caller comes back to them.
type Webhook struct {
	store   *Store
	urlHash string
}

// Webhook returns the stored state of a URL.
func (s *Store) Webhook(url string) Webhook { return Webhook{store: s, urlHash: domain.Digest(url)} }

// WebhookJob is an event on its way to a webhook.
type WebhookJob struct {
	ID        int64
	EventID   string
	Body      string
	CreatedAt clock.Millis // the time of the event
	Failures  int
}

// Offset returns the offset up to which events have been queued. A new webhook starts at ifNew.
func (w Webhook) Offset(ctx context.Context, ifNew string) (string, error) {
	stored, err := w.store.ent.Webhook.Query().Where(webhook.URLHash(w.urlHash)).First(ctx)
	if ent.IsNotFound(err) {
		return w.create(ctx, ifNew)
	}
	if err != nil {
		return "", fmt.Errorf("reading the webhook's offset: %w", err)
	}
	return stored.Place, nil
}

// create adds the webhook's row and returns its offset. If another node adds the row first, its offset wins.
func (w Webhook) create(ctx context.Context, offset string) (string, error) {
	err := w.store.Write(ctx, Locks{}, func(tx *Tx) error {
		return tx.ent.Webhook.Create().SetURLHash(w.urlHash).SetPlace(offset).Exec(ctx)
	})
	if IsDuplicate(err) {
		return w.Offset(ctx, offset)
	}
	if err != nil {
		return "", fmt.Errorf("adding the webhook: %w", err)
	}
	return offset, nil
}

// Enqueue adds the jobs for the events between two offsets, and stores the second offset.
// It does nothing, and returns false, if another node has advanced the offset from the first or is doing so.
func (w Webhook) Enqueue(ctx context.Context, from, to string, jobs []WebhookJob) (bool, error) {
	var advanced bool
	err := w.store.Write(ctx, Locks{}, func(tx *Tx) error {
		query := "SELECT place FROM webhooks WHERE url_hash = ?" + tx.db.SkipLocked()
		stored, err := database.Column[string](ctx, tx.conn, query, w.urlHash)
		if err != nil {
			return fmt.Errorf("locking the webhook's offset: %w", err)
		}
		advanced = slices.Contains(stored, from)
		if !advanced {
			return nil
		}
		if err := tx.ent.Webhook.Update().Where(webhook.URLHash(w.urlHash)).SetPlace(to).Exec(ctx); err != nil {
			return fmt.Errorf("advancing the webhook's offset: %w", err)
		}
		// due_at stays zero, so that first attempts go before all retries.
		rows := lists.Map(jobs, func(j WebhookJob) []any { return []any{w.urlHash, j.EventID, j.Body, j.CreatedAt} })
		return tx.insert(ctx, webhookJobsTable.Name, "url_hash, event, body, event_at", rows)
	})
	if err != nil {
		return false, err
	}
	return advanced, nil
}

func idsOfWebhookJobs(jobs []WebhookJob) []int64 {
	return lists.Map(jobs, func(j WebhookJob) int64 { return j.ID })
}

// Lease takes up to n jobs that are due. Other nodes cannot take them until the lease has run out.
// If jobs are due during a pause, it returns a WebhookPausedError.
func (w Webhook) Lease(ctx context.Context, n int, lease time.Duration) ([]WebhookJob, error) {
	s := w.store
	fromDueJobs := " FROM " + s.db.Index("webhook_messages", "webhook_messages_due") +
		" WHERE url_hash = ? AND due_at <= ?" +
		" ORDER BY due_at, id LIMIT ?"
	// This check saves a sender with nothing to do from starting a transaction.
	due, err := database.Count(ctx, s.conn, "SELECT 1"+fromDueJobs, w.urlHash, s.now(), 1)
	if err != nil {
		return nil, fmt.Errorf("looking for due webhook jobs: %w", err)
	}
	if due == 0 {
		return nil, nil
	}
	pausedUntil, err := w.pausedUntil(ctx, s.conn, "")
	if err != nil {
		return nil, err
	}
	if pausedUntil > s.now() {
		return nil, WebhookPausedError{Until: pausedUntil}
	}

	fields := func(j *WebhookJob) []any { return []any{&j.ID, &j.EventID, &j.Body, &j.CreatedAt, &j.Failures} }
	query := "SELECT id, event, body, event_at, failures" + fromDueJobs + s.db.SkipLocked()
	var leased []WebhookJob
	err = s.Write(ctx, Locks{}, func(tx *Tx) error {
		jobs, err := database.Select(ctx, tx.conn, fields, query, w.urlHash, tx.Now, n)
		if err != nil {
			return err
		}
		leased = jobs
		if len(jobs) == 0 {
			return nil
		}
		update := "UPDATE " + tx.db.ByID("webhook_messages") + " SET due_at = ?" +
			" WHERE id IN " + database.List(idsOfWebhookJobs(jobs))
		return tx.exec(ctx, update, tx.Now.Add(lease))
	})
	if err != nil {
		return nil, fmt.Errorf("leasing webhook jobs: %w", err)
	}
	return leased, nil
}

// WebhookAttempt is what becomes of a job that has been posted once more.
type WebhookAttempt struct {
	JobID    int64
	Accepted bool
	// A job that was not accepted is due again at RetryAt, and has failed Failures times by then.
	RetryAt  clock.Millis
	Failures int
}

// RecordAttempts deletes the jobs that were accepted, and postpones the others.
// It returns the attempts that it left out because another transaction has locked their jobs.
func (w Webhook) RecordAttempts(ctx context.Context, attempts []WebhookAttempt) ([]WebhookAttempt, error) {
	jobID := func(a WebhookAttempt) int64 { return a.JobID }
	byJob, ids := lists.ByKey(attempts, jobID), lists.Map(attempts, jobID)
	query := "SELECT id FROM " + w.store.db.ByID("webhook_messages") +
		" WHERE url_hash = ? AND id IN " + database.List(ids)
	var locked []int64
	err := w.store.Write(ctx, Locks{}, func(tx *Tx) error {
		var err error
		locked, err = database.Column[int64](ctx, tx.conn, query+tx.db.SkipLocked(), w.urlHash)
		if err != nil {
			return fmt.Errorf("locking webhook jobs: %w", err)
		}
		var accepted, refused []int64
		for _, id := range locked {
			if byJob[id].Accepted {
				accepted = append(accepted, id)
			} else {
				refused = append(refused, id)
			}
		}
		if err := tx.postponeWebhookJobs(ctx, refused, byJob); err != nil {
			return err
		}
		return tx.deleteWebhookJobs(ctx, accepted)
	})
	if err != nil {
		return nil, err
	}
	if len(locked) == len(byJob) {
		return nil, nil
	}

	// The other jobs are either locked, or gone because they expired or another node delivered them.
	skipped, err := database.Column[int64](ctx, w.store.conn, query+" AND id NOT IN "+database.List(locked), w.urlHash)
	if err != nil {
		return nil, fmt.Errorf("finding locked webhook jobs: %w", err)
	}
	return lists.Map(skipped, func(id int64) WebhookAttempt { return byJob[id] }), nil
}

func (tx *Tx) postponeWebhookJobs(ctx context.Context, ids []int64, attempts map[int64]WebhookAttempt) error {
	if len(ids) == 0 {
		return nil
	}
	s := tx.statementFor(len(ids))
	dueAt := s.caseByID(ids, func(id int64) string { return s.integer(int64(attempts[id].RetryAt)) })
	failures := s.caseByID(ids, func(id int64) string { return s.integer(int64(attempts[id].Failures)) })
	err := s.exec(ctx, "UPDATE "+tx.db.ByID("webhook_messages")+" SET due_at = "+dueAt+", failures = "+failures+
		" WHERE id IN "+s.list(ids...))
	if err != nil {
		return fmt.Errorf("postponing webhook jobs: %w", err)
	}
	return nil
}

// deleteWebhookJobs deletes jobs that the transaction has locked.
func (tx *Tx) deleteWebhookJobs(ctx context.Context, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	if err := tx.exec(ctx, tx.db.DeleteByIDs(webhookJobsTable.Name, ids)); err != nil {
		return fmt.Errorf("deleting webhook jobs: %w", err)
	}
	return nil
}

// Lag returns the age of the oldest event that waits in the queue, or zero.
func (w Webhook) Lag(ctx context.Context) (time.Duration, error) {
	query := "SELECT event_at FROM " + w.store.db.Index("webhook_messages", "webhook_messages_age") +
		" WHERE url_hash = ?" +
		" ORDER BY event_at LIMIT 1"
	oldest, err := database.Column[clock.Millis](ctx, w.store.conn, query, w.urlHash)
	if err != nil {
		return 0, fmt.Errorf("finding the oldest webhook job: %w", err)
	}
	if len(oldest) == 0 {
		return 0, nil
	}
	return w.store.now().Sub(oldest[0]), nil
}

// SweepWebhookJobs deletes some jobs, of any URL, whose events are from before a time. It returns how many.
func (s *Store) SweepWebhookJobs(ctx context.Context, before clock.Millis) (int, error) {
	query := "SELECT id FROM " + s.db.Index("webhook_messages", "webhook_messages_age") +
		" WHERE event_at < ? LIMIT ?"
	expired, err := database.Column[int64](ctx, s.conn, query, before, maxListSize)
	if err != nil {
		return 0, fmt.Errorf("finding expired webhook jobs: %w", err)
	}
	if len(expired) == 0 {
		return 0, nil
	}
	var locked []int64
	err = s.Write(ctx, Locks{}, func(tx *Tx) error {
		query := "SELECT id FROM " + tx.db.ByID("webhook_messages") + " WHERE id IN " + database.List(expired)
		locked, err = database.Column[int64](ctx, tx.conn, query+tx.db.SkipLocked())
		if err != nil {
			return fmt.Errorf("locking expired webhook jobs: %w", err)
		}
		return tx.deleteWebhookJobs(ctx, locked)
	})
	if err != nil {
		return 0, err
	}
	return len(locked), nil
}
