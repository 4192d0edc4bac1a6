package store

import (
	"context"
	"fmt"
	"strings"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// A notification groups similar actions, such as the likes of one blog, and has a row for each actor.
//
// Each user has a mailbox, which issues a sequence number for every action and stays locked until the commit.
// So a user's sequence numbers commit in order. The tables call a sequence number a "position".
//
// This file writes notifications, and mailbox.go and unread.go read them. readmark.go says which are read.

// Notify records a locked actor's action for each of the notices, which go to different users. It returns
// the id of each notice's notification, or zero where the actor was already among that notification's actors,
// or where the recipient has just been deleted.
//
// It locks mailboxes, which come late in the lock order. A second call in one transaction fails,
// and so does any later attempt to lock a user, a blog or a comment.
func (tx *Tx) Notify(ctx context.Context, actor ident.UserID, notices []domain.Notice) ([]ident.NotificationID, error) {
	if len(notices) == 0 {
		return nil, nil
	}
	if err := tx.advanceTo(mailboxesStage); err != nil {
		return nil, err
	}
	recipients := lists.Map(notices, func(n domain.Notice) ident.UserID { return n.UserID })
	if err := tx.advanceMailboxes(ctx, recipients); err != nil {
		return nil, fmt.Errorf("locking mailboxes: %w", err)
	}
	ids := make([]ident.NotificationID, len(notices))
	for i, notice := range notices {
		id, err := tx.addActor(ctx, notice, actor)
		if err != nil {
			return nil, fmt.Errorf("notifying a user: %w", err)
		}
		ids[i] = id
	}
	return ids, nil
}

// advanceMailboxes locks the users' mailboxes, creating any that are missing, and raises each one's sequence number.
func (tx *Tx) advanceMailboxes(ctx context.Context, users []ident.UserID) error {
	ownerOf := func(user ident.UserID) ident.UserID { return user }
	for _, group := range inLockOrder(tx.queries, lists.SortedDistinct(users), ownerOf) {
		if err := tx.lockAhead(ctx, mailboxesTable, lists.As[int64](group)); err != nil {
			return err
		}
		for _, user := range group {
			tx.changed(Mailboxes, user, int64(user))
		}
		s := tx.statementFor(len(group))
		// A mailbox has the same id as its user.
		values := lists.Map(group, func(user ident.UserID) string { return s.list(int64(user), int64(user), 1) })
		upsert := "INSERT INTO mailboxes (id, user_id, last_position) VALUES " + strings.Join(values, ",") +
			tx.db.OnDuplicateID() + "last_position = last_position + 1"
		if err := s.exec(ctx, upsert); err != nil {
			return err
		}
	}
	return nil
}

// addActor adds an actor to the notification of a notice, which it creates or moves to the top.
// It returns the notification's id, or zero if the actor was already among its actors.
func (tx *Tx) addActor(ctx context.Context, n domain.Notice, actor ident.UserID) (ident.NotificationID, error) {
	groupKey := n.GroupKey(actor, tx.Now)
	group, err := tx.lockNotificationGroup(ctx, n.UserID, groupKey, actor)
	if err != nil {
		return 0, err
	}
	if group.hasActor {
		if !n.Kind.RenotifiesAfter(tx.Now.Sub(group.updatedAt)) {
			return 0, nil
		}
		const forget = "DELETE FROM notification_actors WHERE actor_id = ? AND notification_id = ? AND user_id = ?"
		if err := tx.exec(ctx, forget, actor, group.notification, n.UserID); err != nil {
			return 0, err
		}
	}
	if group.sequence == 1 && isUnlockedRecipient(n.Kind) {
		removed, err := tx.removeMailboxIfDeleted(ctx, n.UserID)
		if err != nil {
			return 0, err
		}
		if removed {
			return 0, nil
		}
	}
	id := group.notification
	if id == 0 {
		id, err = tx.addNotification(ctx, n, groupKey, group.sequence)
	} else {
		const moveToTop = "UPDATE notifications SET position = ?, updated_at = ? WHERE id = ? AND user_id = ?"
		args := []any{group.sequence, tx.Now, id, n.UserID}
		err = tx.sqlTx.Queue(ctx, database.Statement{Text: moveToTop, Args: args, Prepared: true})
	}
	if err != nil {
		return 0, err
	}
	rows := [][]any{{n.UserID, id, actor, group.sequence}}
	if err := tx.insert(ctx, actorsTable.Name, "user_id, notification_id, actor_id, position", rows); err != nil {
		return 0, err
	}
	return id, nil
}

// A mention or a quote takes no lock on its recipient, or on anything of theirs, before it locks their mailbox. Three
// things keep it from leaving rows for a user whom the erasure has finished:
//
//   - The erasure cannot finish while a write holds a mailbox that exists, since it has to remove that row.
//   - A write that creates a mailbox reads its user again afterwards, and takes the mailbox back if they are deleted.
//   - Deleting a user locks their mailbox, so it waits for a write that has created one and not yet committed.

func isUnlockedRecipient(kind domain.NotificationKind) bool {
	return kind == domain.MentionNotification || kind == domain.QuoteNotification
}

// removeMailboxIfDeleted removes a mailbox that the transaction has just created, unless its user still exists.
func (tx *Tx) removeMailboxIfDeleted(ctx context.Context, user ident.UserID) (bool, error) {
	users, err := tx.Users(ctx, []ident.UserID{user})
	if err != nil {
		return false, err
	}
	if users[0] != nil && !users[0].Deleted {
		return false, nil
	}
	if err := tx.remove(ctx, mailboxesTable, row{id: int64(user), owner: user}); err != nil {
		return false, err
	}
	return true, nil
}

// lockMailboxBeforeCommit makes a transaction that deletes a user lock their mailbox, which it creates if need be.
func (tx *Tx) lockMailboxBeforeCommit(ctx context.Context, user ident.UserID) {
	tx.BeforeCommit(func() error {
		if err := tx.advanceMailboxes(ctx, []ident.UserID{user}); err != nil {
			return fmt.Errorf("locking a mailbox: %w", err)
		}
		return nil
	})
}

// notificationGroup is what is stored for one of a user's group keys.
type notificationGroup struct {
	sequence     int64                // the number that the mailbox has just issued
	notification ident.NotificationID // zero if there is none yet
	updatedAt    clock.Millis
	hasActor     bool
}

// lockNotificationGroup reads a group of a user whose mailbox exists.
// The lock stops SweepNotifications from removing an old notification that is about to be updated.
func (tx *Tx) lockNotificationGroup(
	ctx context.Context, user ident.UserID, groupKey string, actor ident.UserID,
) (notificationGroup, error) {
	fields := func(g *notificationGroup) []any {
		return []any{&g.sequence, &g.notification, &g.updatedAt, &g.hasActor}
	}
	query := "SELECT m.last_position, COALESCE(n.id, 0), COALESCE(n.updated_at, 0), a.id IS NOT NULL" +
		" FROM mailboxes m" +
		" LEFT JOIN " + tx.db.Index("notifications n", "notifications_group") +
		" ON n.user_id = m.id AND n.group_key = ?" +
		" LEFT JOIN " + tx.db.Index("notification_actors a", "notification_actors_pair") +
		" ON a.actor_id = ? AND a.notification_id = n.id AND a.user_id = m.id" +
		" WHERE m.id = ?" + tx.db.ForUpdate()
	groups, err := database.Select(ctx, tx.prepared, fields, query, groupKey, actor, user)
	if err != nil {
		return notificationGroup{}, err
	}
	return groups[0], nil
}

func (tx *Tx) addNotification(
	ctx context.Context, n domain.Notice, groupKey string, sequence int64,
) (ident.NotificationID, error) {
	saved, err := tx.preparedEnt().Notification.Create().
		SetUserID(n.UserID).
		SetKind(string(n.Kind)).
		SetGroupKey(groupKey).
		SetBlogID(n.BlogID).
		SetCommentID(n.CommentID).
		SetPosition(sequence).
		SetUpdatedAt(tx.Now).
		Save(ctx)
	if err != nil {
		return 0, err
	}
	return saved.ID, nil
}

// SweepNotifications deletes some notifications that were last updated before a time, and reports
// whether it found any. If they still have actors, it deletes some of those first.
func (s *Store) SweepNotifications(ctx context.Context, before clock.Millis) (bool, error) {
	old, err := s.selectRows(ctx, notificationsTable, "updated_at < ? LIMIT ?", before, maxListSize)
	if err != nil {
		return false, err
	}
	if len(old) == 0 {
		return false, nil
	}
	err = s.Write(ctx, Locks{}, func(tx *Tx) error {
		// Some may have gained an actor since they were read.
		where := "id IN " + database.List(idsOfRows(old)) + " AND updated_at < ?" + tx.db.ForUpdate()
		stillOld, err := tx.selectRows(ctx, notificationsTable, where, before)
		if err != nil {
			return err
		}
		return tx.eraseRows(ctx, notificationsTable, stillOld, ErasureBatch)
	})
	if err != nil {
		return false, err
	}
	return true, nil
}
