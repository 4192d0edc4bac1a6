package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"fanline/ent/delivery"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// The change log records a new delivery, but not a finished one. Nodes query for the deliveries
// that remain, and it does no harm if one treats a finished delivery as pending for a while.

// Delivery is a blog or a repost that has not reached every inbox yet.
// The entry of a repost that has been removed has no original.
type Delivery struct {
	ID     int64
	Author ident.UserID
	domain.Entry
	AfterFollower ident.UserID // followers up to this id are done
	Failures      int          // consecutive failed attempts
}

func deliveryFields(d *Delivery) []any {
	return []any{&d.ID, &d.Author, &d.At, &d.Blog, &d.AfterFollower, &d.Failures}
}

// scheduleDeliveries queues a delivery for each blog or repost.
func (tx *Tx) scheduleDeliveries(ctx context.Context, blogs ...*domain.Blog) error {
	rows := make([][]any, len(blogs))
	for i, b := range blogs {
		rows[i] = []any{b.ID, b.AuthorID, b.CreatedAt, tx.Now, tx.Now}
		// The change is keyed by the blog, because an insert of many rows does not return their ids.
		tx.changed(Deliveries, b.AuthorID, int64(b.ID))
	}
	return tx.insert(ctx, deliveriesTable.Name, "blog_id, author_id, created_at, scheduled_at, due_at", rows)
}

func idsOfDeliveries(all []*Delivery) []int64 {
	return lists.Map(all, func(d *Delivery) int64 { return d.ID })
}

// LeaseDeliveries takes up to n deliveries that have been due for at least the given time, those
// that have waited longest first. Other workers cannot take them until the lease has run out.
func (s *Store) LeaseDeliveries(ctx context.Context, n int, dueFor, lease time.Duration) ([]*Delivery, error) {
	due := " FROM " + s.db.Index("deliveries", "deliveries_due") + " WHERE due_at <= ?"
	// This check saves a worker with nothing to do from starting a transaction.
	anyDue, err := database.Column[int64](ctx, s.conn, "SELECT id"+due+" LIMIT 1", s.now().Add(-dueFor))
	if err != nil {
		return nil, fmt.Errorf("looking for due deliveries: %w", err)
	}
	if len(anyDue) == 0 {
		return nil, nil
	}
	query := "SELECT id, author_id, created_at, blog_id, after_follower, failed_tries" + due +
		" ORDER BY due_at, id LIMIT ?" + s.db.SkipLocked()
	var leased []*Delivery
	err = s.Write(ctx, Locks{}, func(tx *Tx) error {
		rows, err := database.Select(ctx, tx.conn, deliveryFields, query, tx.Now.Add(-dueFor), n)
		if err != nil {
			return err
		}
		leased = copyEach(rows)
		if len(leased) == 0 {
			return nil
		}
		ids := idsOfDeliveries(leased)
		return tx.ent.Delivery.Update().Where(delivery.IDIn(ids...)).SetDueAt(tx.Now.Add(lease)).Exec(ctx)
	})
	if err != nil {
		return nil, fmt.Errorf("leasing deliveries: %w", err)
	}
	if err := s.setOriginals(ctx, leased); err != nil {
		return nil, err
	}
	return leased, nil
}

// setOriginals completes the entries of the reposts among some deliveries. It does not
// use the node's cache, which may not know of a repost yet, since a worker waits for no catch-up.
func (s *Store) setOriginals(ctx context.Context, deliveries []*Delivery) error {
	reposts := slices.DeleteFunc(slices.Clone(deliveries), func(d *Delivery) bool { return !d.Blog.IsRepost() })
	heads, err := s.Uncached().BlogHeads(ctx, lists.Map(reposts, func(d *Delivery) ident.BlogID { return d.Blog }))
	if err != nil {
		return err
	}
	for i, head := range heads {
		if head != nil {
			reposts[i].RepostOf = head.RepostOf
		}
	}
	return nil
}

// PauseDelivery saves a delivery's progress, and puts it at the back of the queue.
func (tx *Tx) PauseDelivery(ctx context.Context, d *Delivery) error {
	return tx.ent.Delivery.Update().Where(delivery.ID(d.ID)).
		SetAfterFollower(d.AfterFollower).
		SetFailedTries(0).
		SetDueAt(tx.Now).
		Exec(ctx)
}

// RetryDelivery counts a failure, and makes the delivery wait.
func (tx *Tx) RetryDelivery(ctx context.Context, d *Delivery, wait time.Duration) error {
	return tx.ent.Delivery.Update().Where(delivery.ID(d.ID)).AddFailedTries(1).SetDueAt(tx.Now.Add(wait)).Exec(ctx)
}

// EndDeliveries deletes deliveries.
func (tx *Tx) EndDeliveries(ctx context.Context, done []*Delivery) error {
	if len(done) == 0 {
		return nil
	}
	if err := tx.exec(ctx, tx.db.DeleteByIDs(delivery.Table, idsOfDeliveries(done))); err != nil {
		return fmt.Errorf("ending deliveries: %w", err)
	}
	return nil
}

// backlogPageSize is the most deliveries that one statement reads, however many are waiting.
const backlogPageSize = 10_000

// BacklogPage describes some of the waiting deliveries, which follow each other in the order of their ids.
type BacklogPage struct {
	// Authors has the author of each delivery, so it may have repeats.
	Authors []ident.UserID
	// Next is the id after which the next page starts, or zero if this page is the last.
	Next int64

	oldest clock.Millis // when the first of them was scheduled
}

// FirstBacklogPage is BacklogPageAfter for a catch-up. It uses a reserved connection.
func (s *Store) FirstBacklogPage(ctx context.Context) (BacklogPage, error) {
	return s.reserved.BacklogPageAfter(ctx, 0)
}

// BacklogPageAfter returns the page of deliveries that starts after an id.
func (q queries) BacklogPageAfter(ctx context.Context, after int64) (BacklogPage, error) {
	type row struct {
		id          int64
		author      ident.UserID
		scheduledAt clock.Millis
	}
	query := fmt.Sprintf("SELECT id, author_id, scheduled_at FROM %s WHERE id > ? ORDER BY id LIMIT %d",
		q.db.ByID("deliveries"), backlogPageSize)
	fields := func(r *row) []any { return []any{&r.id, &r.author, &r.scheduledAt} }
	rows, err := database.Select(ctx, q.prepared, fields, query, after)
	if err != nil {
		return BacklogPage{}, fmt.Errorf("reading the pending deliveries: %w", err)
	}
	if len(rows) == 0 {
		return BacklogPage{}, nil
	}
	page := BacklogPage{
		Authors: lists.Map(rows, func(r row) ident.UserID { return r.author }),
		oldest:  rows[0].scheduledAt,
	}
	if len(rows) == backlogPageSize {
		page.Next = rows[len(rows)-1].id
	}
	return page, nil
}

// PendingAmong returns those of the blogs that have a delivery waiting. It reads the whole table.
func (q queries) PendingAmong(ctx context.Context, blogs []ident.BlogID) ([]ident.BlogID, error) {
	query := func(list string) string { return "SELECT blog_id FROM deliveries WHERE blog_id IN " + list }
	return selectInChunks(ctx, q, singleField[ident.BlogID], query, blogs)
}

// Backlog returns how many deliveries are waiting, and for how long the first of them has waited.
// Past the first page it counts ids and not rows, so the count may be too high.
func (s *Store) Backlog(ctx context.Context) (count int, age time.Duration, err error) {
	page, err := s.BacklogPageAfter(ctx, 0)
	if err != nil {
		return 0, 0, err
	}
	if len(page.Authors) == 0 {
		return 0, 0, nil
	}
	count, age = len(page.Authors), s.now().Sub(page.oldest)
	if page.Next == 0 {
		return count, age, nil
	}
	lastID, err := database.Count(ctx, s.conn, "SELECT COALESCE(MAX(id), 0) FROM deliveries")
	if err != nil {
		return 0, 0, fmt.Errorf("measuring the backlog: %w", err)
	}
	return count + max(0, lastID-int(page.Next)), age, nil
}
