package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/database"
)

// A mailbox has a general read mark, and one for each kind that has been read further. Reads look only beyond the
// general mark, so it is kept right behind the oldest unread notification even if an app marks only by kind.

const markColumns = "read_position, kind_marks"

func markFields(m *domain.ReadMarks) []any { return []any{&m.General, fromJSON{&m.ByKind}} }

// readByKind scans the column kind_marks, and marks a notification as read if its kind's mark has reached it.
// It must come after the notification's own columns.
type readByKind struct{ *domain.Notification }

func (n readByKind) Scan(src any) error {
	if src == nil {
		return nil
	}
	var marks domain.ReadMarks
	err := fromJSON{&marks.ByKind}.Scan(src)
	n.IsRead = n.IsRead || n.Sequence <= marks.Of(n.Kind)
	return err
}

// ReadMarks returns how far a user has read their notifications.
func (q queries) ReadMarks(ctx context.Context, user ident.UserID) (domain.ReadMarks, error) {
	marks, err := database.Select(ctx, q.conn, markFields, "SELECT "+markColumns+" FROM mailboxes WHERE id = ?", user)
	if err != nil {
		return domain.ReadMarks{}, fmt.Errorf("reading read marks: %w", err)
	}
	return append(marks, domain.ReadMarks{})[0], nil // A user who has never been notified has no mailbox.
}

// MarkRead marks a user's notifications of some kinds as read, up to a sequence number. Nil means all kinds.
// No mark moves back, or beyond the last number that the mailbox has issued.
func (tx *Tx) MarkRead(ctx context.Context, user ident.UserID, kinds []domain.NotificationKind, sequence int64) error {
	type mailbox struct {
		marks domain.ReadMarks
		last  int64
	}
	fields := func(m *mailbox) []any { return append(markFields(&m.marks), &m.last) }
	found, err := lockByIDs(ctx, tx, mailboxesTable.Name, "m", markColumns+", last_position", fields,
		[]int64{int64(user)})
	if err != nil || len(found) == 0 {
		return err
	}
	before, last := found[0].marks, found[0].last
	marks := domain.ReadMarks{General: before.General, ByKind: map[domain.NotificationKind]int64{}}
	for _, kind := range domain.NotificationKinds {
		marks.ByKind[kind] = before.Of(kind)
		if kinds == nil || slices.Contains(kinds, kind) {
			marks.ByKind[kind] = max(before.Of(kind), min(sequence, last))
		}
	}
	hasMoved := func(kind domain.NotificationKind) bool { return marks.Of(kind) > before.Of(kind) }
	if !slices.ContainsFunc(domain.NotificationKinds, hasMoved) {
		return nil
	}
	if marks.General, err = tx.generalMarkFor(ctx, user, marks); err != nil {
		return fmt.Errorf("finding the oldest unread notification: %w", err)
	}
	maps.DeleteFunc(marks.ByKind, func(_ domain.NotificationKind, mark int64) bool { return mark <= marks.General })

	tx.changed(Mailboxes, user, int64(user))
	tx.changed(ReadMarks, user, 0)
	const update = "UPDATE mailboxes SET read_position = ?, kind_marks = ? WHERE id = ?"
	return tx.exec(ctx, update, marks.General, jsonIf(len(marks.ByKind) > 0, marks.ByKind), user)
}

// generalMarkFor returns how far all kinds have been read, given a mark for each. It is never beyond the furthest.
func (tx *Tx) generalMarkFor(ctx context.Context, user ident.UserID, marks domain.ReadMarks) (int64, error) {
	furthest := slices.Max(slices.Collect(maps.Values(marks.ByKind)))
	var selects []string
	for _, kind := range domain.NotificationKinds {
		if marks.Of(kind) < furthest {
			selects = append(selects, fmt.Sprintf(
				"SELECT position - 1 FROM %s WHERE user_id = %d AND kind = '%s' AND position > %d"+
					" ORDER BY position LIMIT 1",
				tx.db.Index("notifications", "notifications_by_kind"), user, kind, marks.Of(kind)))
		}
	}
	behindUnread, err := selectUnion(ctx, tx.queries, singleField[int64], selects)
	return slices.Min(append(behindUnread, furthest)), err
}
