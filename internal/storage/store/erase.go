package store

import (
	"context"
	"slices"

	"fanline/ent/group"
	"fanline/ent/user"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// The erasure is the background job that removes the rows which refer to a deleted user, group, blog or comment.
// It finds them through the references in Tables. This file plans and takes its steps, and eraser.go orders them.
//
// It saves no progress: each plan is made of rows that are still there. A step is a short transaction that reads
// its rows again and leaves every counter correct. So any number of nodes may run the same steps, however old
// their plans are, and a node may stop at any time.

// erasureFunc does the work of a step.
type erasureFunc func(context.Context, *Tx, []row) error

// erasureStep is one transaction of an erasure.
type erasureStep struct {
	run    erasureFunc
	rows   []row
	isLast bool
}

// planErasure returns the next steps for some rows of a queue, of which there is at least one.
// Each works on up to batch rows, in few lanes.
func (q queries) planErasure(ctx context.Context, queue *erasureQueue, queued []row, batch int) ([]erasureStep, error) {
	// The last write that referred to a deleted row may still be committing on another shard.
	// Without this wait, the erasure could finish without that write's rows.
	if err := q.RequireShardCommits(ctx); err != nil {
		return nil, err
	}
	limit := batchesPerPlan * batch
	referrers, err := q.findReferrers(ctx, queue.kind, lists.Map(queued, queue.idOf), limit)
	if err != nil {
		return nil, err
	}
	if !referrers.found() {
		return []erasureStep{{run: queue.finish, rows: queued, isLast: true}}, nil
	}

	run := deleteCommentsOfDeletedUser
	if queue.kind != Users || referrers.table != commentsTable {
		referrers, err = q.firstToErase(ctx, referrers, limit)
		if err != nil {
			return nil, err
		}
		run = func(ctx context.Context, tx *Tx, rows []row) error {
			return tx.eraseIfUnreferenced(ctx, referrers.table, rows)
		}
	}
	batches, err := q.removalBatches(ctx, referrers.table, referrers.rows, batch)
	if err != nil {
		return nil, err
	}
	return lists.Map(batches, func(rows []row) erasureStep { return erasureStep{run: run, rows: rows} }), nil
}

// finishUser removes the own row of one deleted user.
func finishUser(ctx context.Context, tx *Tx, users []row) error {
	id := users[0].owner
	tx.changed(Users, id, int64(id))
	if _, err := tx.ent.User.Delete().Where(user.ID(id)).Exec(ctx); err != nil {
		return err
	}
	return tx.endLease(ctx, id)
}

// finishGroups takes groups off the queue. Their own rows stay.
func finishGroups(ctx context.Context, tx *Tx, groups []row) error {
	ids := lists.As[ident.GroupID](idsOfRows(groups))
	if err := tx.LockGroups(ctx, ids...); err != nil {
		return err
	}
	for _, g := range groups {
		tx.changed(Groups, g.owner, g.id)
	}
	return tx.ent.Group.Update().Where(group.IDIn(ids...)).SetErasing(false).Exec(ctx)
}

// finishBlogs takes blogs off the queue.
func finishBlogs(ctx context.Context, tx *Tx, queued []row) error {
	return tx.remove(ctx, deletedBlogsTable, queued...)
}

// finishComments removes deleted comments.
// A comment that has replies stays, and is queued again whenever one of its replies is removed.
func finishComments(ctx context.Context, tx *Tx, comments []row) error {
	ids := idsOfRows(comments)
	if err := tx.lockForRemoval(ctx, commentsTable, comments); err != nil {
		return err
	}
	if err := tx.setErasing(ctx, ids, false); err != nil {
		return err
	}
	const anyReply = "SELECT r.id FROM comments r" +
		" WHERE r.parent_id = comments.id AND r.host_id = comments.host_id LIMIT 1"
	withoutReplies, err := tx.selectRows(ctx, commentsTable, "id IN "+database.List(ids)+" AND ("+anyReply+") IS NULL")
	if err != nil {
		return err
	}
	if err := tx.remove(ctx, commentsTable, withoutReplies...); err != nil {
		return err
	}
	return tx.setErasing(ctx, lists.Map(withoutReplies, parentOfRow), true)
}

// referringRows are rows of one table that refer to something which is being erased.
type referringRows struct {
	table *Table
	rows  []row
}

func (r referringRows) found() bool { return len(r.rows) > 0 }

// findReferrers returns up to limit rows that must be erased because they refer to one of the ids.
// They all come from the first table that has any. It takes no lock.
func (q queries) findReferrers(ctx context.Context, kind Kind, ids []int64, limit int) (referringRows, error) {
	for _, t := range Tables {
		for _, ref := range t.References() {
			if ref.To != kind || ref.Keep {
				continue
			}
			rows, err := q.selectReferring(ctx, t, ref, ids, limit)
			if err != nil {
				return referringRows{}, err
			}
			if len(rows) > 0 {
				return referringRows{table: t, rows: rows}, nil
			}
		}
	}
	return referringRows{}, nil
}

// selectReferring returns up to limit rows of a table whose reference holds one of the ids.
func (q queries) selectReferring(ctx context.Context, t *Table, ref Reference, ids []int64, limit int) ([]row, error) {
	var all []row
	for chunk := range slices.Chunk(ids, maxListSize) {
		rows, err := q.selectRows(ctx, t, ref.Column+" IN "+database.List(chunk)+" LIMIT ?", limit-len(all))
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
		if len(all) == limit {
			break
		}
	}
	return all, nil
}

// findBlockers returns up to limit rows that must be erased before the given ones, because they refer to them.
func (q queries) findBlockers(ctx context.Context, t *Table, rows []row, limit int) (referringRows, error) {
	if t == blogsTable {
		return referringRows{}, nil // Removing a blog schedules an erasure of its own.
	}
	return q.findReferrers(ctx, Kind(t.Name), idsOfRows(rows), limit)
}

// firstToErase returns the given rows if nothing refers to them, and otherwise up to limit rows that must go first.
func (q queries) firstToErase(ctx context.Context, doomed referringRows, limit int) (referringRows, error) {
	blockers, err := q.findBlockers(ctx, doomed.table, doomed.rows, limit)
	if err != nil {
		return referringRows{}, err
	}
	if blockers.found() {
		return q.firstToErase(ctx, blockers, limit)
	}
	return doomed, nil
}

// eraseRows removes rows that nobody can see any more. If other rows still refer to them, it removes some of those
// instead, and leaves these for a later call. It does not limit its lanes, so a job may use it only on unlogged tables.
func (tx *Tx) eraseRows(ctx context.Context, t *Table, rows []row, batch int) error {
	first, err := tx.firstToErase(ctx, referringRows{table: t, rows: rows}, batch)
	if err != nil {
		return err
	}
	return tx.removeIfPresent(ctx, first.table, first.rows)
}

// eraseIfUnreferenced removes planned rows. It leaves them for the next plan if something has come to refer to them.
func (tx *Tx) eraseIfUnreferenced(ctx context.Context, t *Table, rows []row) error {
	blockers, err := tx.findBlockers(ctx, t, rows, 1)
	if err != nil {
		return err
	}
	if blockers.found() {
		return nil
	}
	return tx.removeIfPresent(ctx, t, rows)
}

// removeIfPresent removes those of the rows that still exist.
func (tx *Tx) removeIfPresent(ctx context.Context, t *Table, rows []row) error {
	if t == indexedBlogsTable {
		return tx.unindexSome(ctx, lists.As[ident.BlogID](idsOfRows(rows)))
	}
	if err := tx.lockForRemoval(ctx, t, rows); err != nil {
		return err
	}
	// Another node may have removed some of the rows since this one read them.
	// They are read again, after that node's commit has finished, so that no counter is lowered twice.
	if err := tx.RequireShardCommits(ctx); err != nil {
		return err
	}
	return tx.removeWhere(ctx, t, "id IN "+database.List(idsOfRows(rows))+tx.andOnShardsOf(t, rows))
}

// deleteCommentsOfDeletedUser deletes comments as if their author had done it, so that other users' replies stay.
func deleteCommentsOfDeletedUser(ctx context.Context, tx *Tx, rows []row) error {
	if err := tx.lockForRemoval(ctx, commentsTable, rows); err != nil {
		return err
	}
	var comments []*domain.Comment
	for _, r := range rows {
		if c := tx.Comment(ident.CommentID(r.id)); c != nil && !c.Deleted {
			comments = append(comments, c)
		}
	}
	return tx.DeleteComments(ctx, comments...)
}

// lockForRemoval locks the users, groups, blogs and comments whose counters count the rows.
// If the rows are blogs or comments themselves, it locks them too.
func (tx *Tx) lockForRemoval(ctx context.Context, t *Table, rows []row) error {
	idsByKind := map[Kind][]int64{Kind(t.Name): idsOfRows(rows)}
	for _, ref := range t.rowReferences() {
		if len(ref.counters) > 0 || (t.tally != nil && ref.To == Blogs) {
			idsByKind[ref.To] = append(idsByKind[ref.To], lists.Map(rows, ref.valueIn)...)
		}
	}
	if err := tx.LockUsers(ctx, lists.As[ident.UserID](idsByKind[Users])...); err != nil {
		return err
	}
	if err := tx.LockGroups(ctx, lists.As[ident.GroupID](idsByKind[Groups])...); err != nil {
		return err
	}
	if err := tx.LockBlogs(ctx, lists.As[ident.BlogID](idsByKind[Blogs])...); err != nil {
		return err
	}
	return tx.LockComments(ctx, lists.As[ident.CommentID](idsByKind[Comments])...)
}
