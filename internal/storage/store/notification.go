package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"entgo.io/ent/dialect/sql/sqlgraph"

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
	recipientOf := func(n domain.Notice) ident.UserID { return n.UserID }
	byRecipient := func(a, b domain.Notice) int { return cmp.Compare(a.UserID, b.UserID) }
	sorted := slices.SortedFunc(slices.Values(notices), byRecipient)
	ids := map[ident.UserID]ident.NotificationID{}
	for _, notice := range slices.Concat(inLockOrder(tx.queries, sorted, recipientOf)...) {
		id, err := tx.addActor(ctx, notice, actor)
		if err != nil {
			return nil, fmt.Errorf("notifying a user: %w", err)
		}
		ids[notice.UserID] = id
	}
	return lists.Map(notices, func(n domain.Notice) ident.NotificationID { return ids[n.UserID] }), nil
}

// addActor adds an actor to the notification of a notice. It returns the notification's id, or zero as Notify does.
func (tx *Tx) addActor(ctx context.Context, n domain.Notice, actor ident.UserID) (ident.NotificationID, error) {
	group, hasMailbox, err := tx.lockNotificationGroup(ctx, n.UserID, n.GroupKey(actor, tx.Now), actor)
	if err != nil {
		return 0, err
	}
	if !hasMailbox {
		id, err := tx.addActorToNewMailbox(ctx, n, actor)
		if sqlgraph.IsUniqueConstraintError(err) { // Another write has created the mailbox meanwhile.
			return 0, fmt.Errorf("%w: %w", database.ErrConflict, err)
		}
		return id, err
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
	id, err := tx.putOnTop(ctx, n, actor, group)
	if err != nil {
		return 0, err
	}
	return id, tx.advanceMailbox(ctx, n.UserID)
}

// addActorToNewMailbox is addActor for a user who had no mailbox. It fails with a duplicate key if they have one now.
func (tx *Tx) addActorToNewMailbox(
	ctx context.Context, n domain.Notice, actor ident.UserID,
) (ident.NotificationID, error) {
	group := notificationGroup{sequence: 1}
	tx.changed(Mailboxes, n.UserID, int64(n.UserID))
	rows := [][]any{{n.UserID, n.UserID, group.sequence}}
	if err := tx.insert(ctx, mailboxesTable.Name, mailboxColumns, rows); err != nil {
		return 0, err
	}
	if isUnlockedRecipient(n.Kind) {
		if removed, err := tx.removeMailboxIfDeleted(ctx, n.UserID); err != nil || removed {
			return 0, err
		}
	}
	return tx.putOnTop(ctx, n, actor, group)
}

// putOnTop creates a group's notification or moves it to the top, and gives it the actor.
func (tx *Tx) putOnTop(
	ctx context.Context, n domain.Notice, actor ident.UserID, group notificationGroup,
) (id ident.NotificationID, err error) {
	if id = group.notification; id == 0 {
		id, err = tx.addNotification(ctx, n, n.GroupKey(actor, tx.Now), group.sequence)
	} else {
		const moveToTop = "UPDATE notifications SET position = ?, updated_at = ? WHERE id = ? AND user_id = ?"
		args := []any{group.sequence, tx.Now, id, n.UserID}
		err = tx.sqlTx.Queue(ctx, database.Statement{Text: moveToTop, Args: args, Prepared: true})
	}
	if err != nil {
		return 0, err
	}
	rows := [][]any{{n.UserID, id, actor, group.sequence}}
	return id, tx.insert(ctx, actorsTable.Name, "user_id, notification_id, actor_id, position", rows)
}

// mailboxColumns are those that a new mailbox needs. It has the same id as its user.
const mailboxColumns = "id, user_id, last_position"

// advanceMailbox raises the sequence number of a user's mailbox, which it creates if need be.
func (tx *Tx) advanceMailbox(ctx context.Context, user ident.UserID) error {
	tx.changed(Mailboxes, user, int64(user))
	s := tx.statementFor(1)
	return s.exec(ctx, "INSERT INTO mailboxes ("+mailboxColumns+") VALUES "+s.list(int64(user), int64(user), 1)+
		tx.db.OnDuplicateID()+"last_position = last_position + 1")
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
		if err := tx.lockAhead(ctx, mailboxesTable, []int64{int64(user)}); err != nil {
			return fmt.Errorf("locking a mailbox: %w", err)
		}
		return tx.advanceMailbox(ctx, user)
	})
}

// notificationGroup is what is stored for one of a user's group keys.
type notificationGroup struct {
	sequence     int64                // the number for the action that is being recorded
	notification ident.NotificationID // zero if there is none yet
	updatedAt    clock.Millis
	hasActor     bool
}

// lockNotificationGroup locks a user's mailbox and reads one of their groups, unless they have no mailbox.
// It locks the notification too, which stops SweepNotifications from removing an old one that is about to be updated.
func (tx *Tx) lockNotificationGroup(
	ctx context.Context, user ident.UserID, groupKey string, actor ident.UserID,
) (group notificationGroup, hasMailbox bool, err error) {
	fields := func(g *notificationGroup) []any {
		return []any{&g.sequence, &g.notification, &g.updatedAt, &g.hasActor}
	}
	text := "SELECT m.last_position + 1, COALESCE(n.id, 0), COALESCE(n.updated_at, 0), a.id IS NOT NULL" +
		" FROM mailboxes m" +
		" LEFT JOIN " + tx.db.Index("notifications n", "notifications_group") +
		" ON n.user_id = m.id AND n.group_key = ?" +
		" LEFT JOIN " + tx.db.Index("notification_actors a", "notification_actors_pair") +
		" ON a.actor_id = ? AND a.notification_id = n.id AND a.user_id = m.id" +
		" WHERE m.id = ?" + tx.db.ForUpdate()
	groups, err := database.SelectLocking(ctx, tx.sqlTx, fields, database.LockingQuery{
		Statement: database.Statement{Text: text, Args: []any{groupKey, actor, user}, Prepared: true},
		Locks:     locksOn(mailboxesTable.Name, user),
	})
	if err != nil || len(groups) == 0 {
		return notificationGroup{}, false, err
	}
	return groups[0], true, nil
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
