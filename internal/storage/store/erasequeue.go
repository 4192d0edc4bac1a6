package store

import (
	"context"
	"fmt"
	"slices"

	"fanline/ent"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/storage/database"
)

// erasureQueue is where the deleted users, groups, blogs or comments wait for the erasure.
type erasureQueue struct {
	kind Kind
	// The queue is the rows of table that meet the condition queuedIf.
	table    *Table
	queuedIf string
	// index orders the queue. It is empty for the primary key.
	index string
	// idOf returns the id of the user, group, blog or comment that a row of the queue stands for.
	idOf func(row) int64
	// finish is the last step, for rows of one lane to which nothing refers any more.
	finish erasureFunc
}

var erasureQueues = map[Kind]*erasureQueue{
	Users: {
		kind: Users, table: usersTable, queuedIf: "deleted = TRUE", index: "users_by_follower_count",
		idOf: idOfRow, finish: finishUser,
	},
	Groups: {
		kind: Groups, table: groupsTable, queuedIf: "erasing = TRUE", index: "user_groups_erasing",
		idOf: idOfRow, finish: finishGroups,
	},
	Blogs: {
		kind: Blogs, table: deletedBlogsTable, queuedIf: "TRUE",
		idOf: targetOfRow, finish: finishBlogs,
	},
	Comments: {
		kind: Comments, table: commentsTable, queuedIf: "erasing = TRUE", index: "comments_erasing",
		idOf: idOfRow, finish: finishComments,
	},
}

// scheduleErasure adds deleted blogs to the erasure's queue.
func (tx *Tx) scheduleErasure(ctx context.Context, blogs []row) error {
	for chunk := range slices.Chunk(blogs, maxInsertRows) {
		inserts := lists.Map(chunk, func(blog row) *ent.DeletedBlogCreate {
			return tx.ent.DeletedBlog.Create().SetID(blog.id).SetAuthorID(blog.owner).SetBlogID(ident.BlogID(blog.id))
		})
		if err := tx.ent.DeletedBlog.CreateBulk(inserts...).Exec(ctx); err != nil {
			return fmt.Errorf("scheduling an erasure: %w", err)
		}
	}
	queued := lists.Map(blogs, func(blog row) row { return row{id: blog.id, owner: blog.owner, target: blog.id} })
	return tx.added(ctx, deletedBlogsTable, queued...)
}

// queuePage is a part of an erasureQueue.
type queuePage struct {
	rows []row
	// next is the sort key after which the next page starts, or nil if this page is the last.
	next []int64
}

// queuedUsers returns a page of up to n deleted users. Those with the fewest followers come first.
func (q queries) queuedUsers(ctx context.Context, queue *erasureQueue, after []int64, n int) (queuePage, error) {
	order := sortOrder{column: "follower_count", tiebreak: "id", ascending: true}
	query := "SELECT follower_count, id, id FROM " + q.db.Index("users", queue.index) +
		" WHERE " + queue.queuedIf + q.andAfter(order, after) +
		" ORDER BY " + order.String() + " LIMIT ?"
	users, err := database.Select(ctx, q.conn, candidateFields, query, n)
	if err != nil {
		return queuePage{}, fmt.Errorf("finding deleted users: %w", err)
	}
	page := queuePage{
		rows: lists.Map(users, func(u paging.Candidate) row { return row{id: u.ID, owner: ident.UserID(u.ID)} }),
	}
	if len(users) == n {
		page.next = users[n-1].Keys[:]
	}
	return page, nil
}

// queuedByID returns a page of up to n deleted groups, blogs or comments.
func (q queries) queuedByID(ctx context.Context, queue *erasureQueue, after []int64, n int) (queuePage, error) {
	t := queue.table
	from, where := t.Name, queue.queuedIf
	if queue.index != "" {
		from = q.db.Index(t.Name, queue.index)
	}
	if after != nil {
		where += fmt.Sprintf(" AND id > %d", after[0])
	}
	query := "SELECT " + t.rowColumns() + " FROM " + from + " WHERE " + where + " ORDER BY id LIMIT ?"
	rows, err := database.Select(ctx, q.conn, t.rowFields, query, n)
	if err != nil {
		return queuePage{}, fmt.Errorf("finding deleted %s: %w", queue.kind, err)
	}
	page := queuePage{rows: rows}
	if len(rows) == n {
		page.next = []int64{rows[n-1].id}
	}
	return page, nil
}

// areQueued reports whether all the rows are still in the queue.
func (q queries) areQueued(ctx context.Context, queue *erasureQueue, rows []row) (bool, error) {
	query := "SELECT id FROM " + q.db.ByID(queue.table.Name) +
		" WHERE id IN " + database.List(idsOfRows(rows)) + " AND " + queue.queuedIf + q.andOnShardsOf(queue.table, rows)
	ids, err := database.Column[int64](ctx, q.conn, query)
	if err != nil {
		return false, fmt.Errorf("reading the queue of the erasure: %w", err)
	}
	return len(ids) == len(rows), nil
}
