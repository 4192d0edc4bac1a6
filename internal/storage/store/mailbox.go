package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// This file reads the notifications in a user's mailbox, and their actors.

const (
	// noticeColumns selects a notification from the table notifications, aliased as n, except for whether it is read.
	noticeColumns = "n.id, n.user_id, n.kind, n.blog_id, n.comment_id, n.position, n.updated_at"
	// notificationColumns selects a whole notification.
	notificationColumns = noticeColumns +
		", n.position <= COALESCE((SELECT read_position FROM mailboxes m WHERE m.id = n.user_id), 0)" +
		", (SELECT kind_marks FROM mailboxes k WHERE k.id = n.user_id)"
)

// noticeFields returns the destinations of noticeColumns, and of one more column.
func noticeFields(n *domain.Notification, last any) []any {
	return []any{&n.ID, &n.UserID, (*string)(&n.Kind), &n.BlogID, &n.CommentID, &n.Sequence, &n.UpdatedAt, last}
}

func notificationFields(n *domain.Notification) []any {
	return append(noticeFields(n, &n.IsRead), readByKind{n})
}

// Notifications returns the notification for each id, and nil for one that does not exist.
func (q queries) Notifications(ctx context.Context, ids []ident.NotificationID) ([]*domain.Notification, error) {
	query := func(list string) string {
		return "SELECT " + notificationColumns + " FROM " + q.db.ByID("notifications n") + " WHERE n.id IN " + list
	}
	rows, err := selectByIDs(ctx, q, notificationFields, query, ids)
	if err != nil {
		return nil, fmt.Errorf("reading notifications: %w", err)
	}
	idOf := func(n *domain.Notification) ident.NotificationID { return n.ID }
	return lists.Align(ids, copyEach(rows), idOf), nil
}

// NotificationQuery chooses some of a user's notifications.
type NotificationQuery struct {
	User  ident.UserID
	Below int64                     // a sequence number, or zero to start at the newest
	Kinds []domain.NotificationKind // nil for all, and never empty
	// Beyond leaves out what these marks have reached. It needs Kinds.
	Beyond domain.ReadMarks
}

// ListNotifications returns up to n notifications, from the highest sequence number down.
func (q queries) ListNotifications(ctx context.Context, want NotificationQuery, n int) ([]*domain.Notification, error) {
	query := q.notificationList(notificationColumns, want, n)
	if len(want.Kinds) > 1 {
		query = q.db.Union(slices.Repeat([]string{query}, len(want.Kinds)))
	}
	var args []any
	for _, kind := range want.Kinds {
		args = append(args, string(kind), want.Beyond.Of(kind))
	}
	rows, err := database.Select(ctx, q.conn, notificationFields, query, args...)
	if err != nil {
		return nil, fmt.Errorf("listing notifications: %w", err)
	}
	slices.SortFunc(rows, func(a, b domain.Notification) int { return cmp.Compare(b.Sequence, a.Sequence) })
	return copyEach(lists.FirstN(rows, n)), nil
}

// notificationList returns a query for one range of an index. If kinds are wanted, it takes one, and its mark.
func (q queries) notificationList(columns string, want NotificationQuery, n int) string {
	index, where := "notifications_list", fmt.Sprintf("n.user_id = %d", want.User)
	if want.Kinds != nil {
		index = "notifications_by_kind"
		where += " AND n.kind = ? AND n.position > ?"
	}
	if want.Below != 0 {
		where += fmt.Sprintf(" AND n.position < %d", want.Below)
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s ORDER BY n.position DESC LIMIT %d",
		columns, q.db.Index("notifications n", index), where, n)
}

// Actor is one of the users whose actions a notification groups. They may have undone the action since.
type Actor struct {
	User     ident.UserID
	Sequence int64
}

// ActorQuery asks for a notification's actors.
type ActorQuery struct {
	Notification ident.NotificationID
	Below        int64 // a sequence number, or zero to start at the latest
}

type actorRow struct {
	notification ident.NotificationID
	Actor
}

const actorColumns = "notification_id, position, actor_id"

func actorFields(r *actorRow) []any { return []any{&r.notification, &r.Sequence, &r.User} }

// Actors returns up to n actors for each query, latest first.
func (q queries) Actors(ctx context.Context, wanted []ActorQuery, n int) (map[ident.NotificationID][]Actor, error) {
	from := q.db.Index("notification_actors", "notification_actors_list")
	selects := lists.Map(wanted, func(want ActorQuery) string {
		where := fmt.Sprintf("notification_id = %d", want.Notification)
		if want.Below != 0 {
			where += fmt.Sprintf(" AND position < %d", want.Below)
		}
		return fmt.Sprintf("SELECT %s FROM %s WHERE %s ORDER BY position DESC LIMIT %d", actorColumns, from, where, n)
	})
	rows, err := selectUnion(ctx, q, actorFields, selects)
	if err != nil {
		return nil, fmt.Errorf("reading the actors of notifications: %w", err)
	}
	slices.SortFunc(rows, func(a, b actorRow) int { return cmp.Compare(b.Sequence, a.Sequence) })
	actors := make(map[ident.NotificationID][]Actor, len(wanted))
	for _, r := range rows {
		actors[r.notification] = append(actors[r.notification], r.Actor)
	}
	return actors, nil
}

// Segment holds a user's notifications in one range of sequence numbers, highest first.
//
// Nothing ever enters a range below a number that has been issued, and a notification that gains an actor leaves its
// range. So a segment of any age has every notification that is still in its range, with all its actors. It may also
// have some that have moved or been deleted since.
type Segment struct {
	Notifications []SegmentItem
	// Next is the number below which the next segment starts, or zero if this is the last.
	Next int64
}

// SegmentItem is a notification in a Segment. Its IsRead is not set.
type SegmentItem struct {
	domain.Notification
	// Actors has all of its actors, in no stated order, unless it is crowded.
	Actors []ident.UserID
	// IsCrowded is true if it has too many actors for a segment to hold. Actors is then empty.
	IsCrowded bool
}

// maxSegmentActors is the most actors that a segment holds for one notification.
const maxSegmentActors = 100

// MailboxSegment implements CacheableReads.
func (q cacheableQueries) MailboxSegment(ctx context.Context, user ident.UserID, below int64, n int) (Segment, error) {
	fields := func(item *SegmentItem) []any { return noticeFields(&item.Notification, &item.IsCrowded) }
	actors := q.db.Index("notification_actors a", "notification_actors_list")
	ofNotification := "a.notification_id = n.id"
	if q.db.IsSharded() { // Vitess runs a correlated subquery only if it can tell that both rows are on one shard.
		ofNotification += " AND a.user_id = n.user_id"
	}
	isCrowded := fmt.Sprintf("(SELECT 1 FROM %s WHERE %s LIMIT 1 OFFSET %d) IS NOT NULL",
		actors, ofNotification, maxSegmentActors)
	query := q.notificationList(noticeColumns+", "+isCrowded, NotificationQuery{User: user, Below: below}, n)
	rows, err := database.Select(ctx, q.conn, fields, query)
	if err != nil {
		return Segment{}, fmt.Errorf("reading a segment of a mailbox: %w", err)
	}

	var segment Segment
	if len(rows) == n {
		// Segments end on round numbers, so that reads which start a little apart go on with the same segments.
		step := int64(max(n/4, 1))
		segment.Next = (rows[n-1].Sequence + step - 1) / step * step
		rows = slices.DeleteFunc(rows, func(r SegmentItem) bool { return r.Sequence < segment.Next })
	}
	var withFewActors []ident.NotificationID
	for _, r := range rows {
		if !r.IsCrowded {
			withFewActors = append(withFewActors, r.ID)
		}
	}
	onShard := q.andOnShardsOf(actorsTable, []row{{owner: user}})
	actorsQuery := func(list string) string {
		return "SELECT " + actorColumns + " FROM " + actors + " WHERE notification_id IN " + list + onShard
	}
	actorRows, err := selectInChunks(ctx, q.queries, actorFields, actorsQuery, withFewActors)
	if err != nil {
		return Segment{}, fmt.Errorf("reading the actors of a segment: %w", err)
	}
	actorsOf := make(map[ident.NotificationID][]ident.UserID, len(rows))
	for _, r := range actorRows {
		actorsOf[r.notification] = append(actorsOf[r.notification], r.User)
	}
	for i := range rows {
		rows[i].Actors = actorsOf[rows[i].ID]
	}
	segment.Notifications = rows
	return segment, nil
}
