package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/database"
)

// This file takes a transaction's locks, and enforces the order that the comment on Tx gives.

// lockStage says how far along the lock order a transaction is. It can skip stages, but never repeat one or go back.
type lockStage int

const (
	deploymentStage lockStage = iota + 1
	usersStage
	groupsStage
	blogsStage
	commentsStage
	mailboxesStage
)

var errLockOrder = errors.New(
	"locks must be taken once each, in the order: deployment, users, groups, blogs, comments, mailboxes")

// advanceTo moves the transaction to a later stage, or fails if that would break the lock order.
func (tx *Tx) advanceTo(stage lockStage) error {
	if tx.hasReached(stage) {
		return errLockOrder
	}
	tx.stage = stage
	return nil
}

func (tx *Tx) hasReached(stage lockStage) bool { return tx.stage >= stage }

// takeLocks takes the locks that were passed to Write. users lists each user that locks names, once.
func (tx *Tx) takeLocks(ctx context.Context, locks Locks, users []ident.UserID) error {
	if locks.Deployment != 0 {
		if err := tx.LockDeployment(ctx, locks.Deployment); err != nil {
			return err
		}
	}
	if len(users) == 1 && len(locks.Groups) == 0 && locks.Blog != 0 && !tx.db.IsSharded() {
		if err := tx.tryLockUserAndBlog(ctx, users[0], locks.Blog); err != nil {
			return err
		}
	}
	// The user and the blog are locked below only if tryLockUserAndBlog has not locked both.
	if len(users) > 0 && !tx.hasReached(usersStage) {
		if err := tx.LockUsers(ctx, users...); err != nil {
			return err
		}
	}
	if locks.Viewer != 0 && tx.User(locks.Viewer) == nil {
		return ErrAccountDeleted
	}
	if len(locks.Groups) > 0 {
		if err := tx.LockGroups(ctx, locks.Groups...); err != nil {
			return err
		}
	}
	if locks.Blog != 0 && !tx.hasReached(blogsStage) {
		return tx.LockBlogs(ctx, locks.Blog)
	}
	return nil
}

// tryLockUserAndBlog locks a user and a blog in one statement, which saves a round trip on writes such as likes.
// If either row is missing, the stage does not advance, and takeLocks goes on to lock them separately.
func (tx *Tx) tryLockUserAndBlog(ctx context.Context, userID ident.UserID, blogID ident.BlogID) error {
	type userAndBlog struct {
		user domain.User
		blog domain.Blog
	}
	fields := func(r *userAndBlog) []any { return append(userFields(&r.user), blogFields(&r.blog)...) }
	query := "SELECT " + userColumns + ", " + blogColumns +
		" FROM " + tx.db.ByID("users u") + tx.db.Join() + tx.db.ByID("blogs b") +
		" WHERE u.id = ? AND b.id = ?" + tx.db.ForUpdate()
	rows, err := database.SelectLocking(ctx, tx.sqlTx, fields, database.LockingQuery{
		Statement: database.Statement{Text: query, Args: []any{userID, blogID}, Prepared: true},
		Locks:     append(locksOn(usersTable.Name, userID), locksOn(blogsTable.Name, blogID)...),
	})
	if err != nil {
		return fmt.Errorf("locking a user and a blog: %w", err)
	}
	if len(rows) == 0 {
		return nil
	}
	tx.users[userID] = &rows[0].user
	tx.blogs = map[ident.BlogID]*domain.Blog{blogID: &rows[0].blog}
	return tx.advanceTo(blogsStage)
}

// LockUsers locks those of the users who exist, deleted or not.
func (tx *Tx) LockUsers(ctx context.Context, ids ...ident.UserID) error {
	users, err := lockableUsers.lock(ctx, tx, lists.As[int64](ids))
	if err != nil {
		return err
	}
	for _, u := range users {
		tx.users[u.ID] = u
	}
	return nil
}

// LockGroups locks those of the groups that exist, deleted or not.
func (tx *Tx) LockGroups(ctx context.Context, ids ...ident.GroupID) error {
	groups, err := lockableGroups.lock(ctx, tx, lists.As[int64](ids))
	if err != nil {
		return err
	}
	tx.groups = lists.ByKey(groups, idOfGroup)
	return nil
}

// LockBlogs locks those of the blogs that exist.
func (tx *Tx) LockBlogs(ctx context.Context, ids ...ident.BlogID) error {
	blogs, err := lockableBlogs.lock(ctx, tx, lists.As[int64](ids))
	if err != nil {
		return err
	}
	tx.blogs = lists.ByKey(blogs, idOfBlog)
	return nil
}

// LockComments locks those of the comments that exist.
func (tx *Tx) LockComments(ctx context.Context, ids ...ident.CommentID) error {
	comments, err := lockableComments.lock(ctx, tx, lists.As[int64](ids))
	if err != nil {
		return err
	}
	tx.comments = lists.ByKey(comments, idOfComment)
	return nil
}

// lockable says how to lock the rows of a table, and how to read each into a T.
type lockable[T any] struct {
	table   *Table
	stage   lockStage
	alias   string // the SQL alias that the field columns uses, such as u
	columns string
	fields  func(*T) []any
}

var (
	lockableUsers = lockable[domain.User]{
		table: usersTable, stage: usersStage, alias: "u", columns: userColumns, fields: userFields,
	}
	lockableGroups = lockable[domain.Group]{
		table: groupsTable, stage: groupsStage, alias: "g", columns: groupColumns, fields: groupFields,
	}
	lockableBlogs = lockable[domain.Blog]{
		table: blogsTable, stage: blogsStage, alias: "b", columns: blogColumns, fields: blogFields,
	}
	lockableComments = lockable[domain.Comment]{
		table: commentsTable, stage: commentsStage, alias: "c", columns: commentColumns, fields: commentFields,
	}
)

// lock advances the transaction to the table's stage, and locks and returns those of the rows that exist.
func (l lockable[T]) lock(ctx context.Context, tx *Tx, ids []int64) ([]*T, error) {
	if err := tx.advanceTo(l.stage); err != nil {
		return nil, err
	}
	inOrder, err := tx.idsInLockOrder(ctx, l.table, sortedNonZero(ids))
	if err != nil {
		return nil, err
	}
	var locked []*T
	for _, together := range inOrder {
		rows, err := lockByIDs(ctx, tx, l.table.Name, l.alias, l.columns, l.fields, together)
		if err != nil {
			return nil, fmt.Errorf("locking %s: %w", l.table.Name, err)
		}
		locked = append(locked, copyEach(rows)...)
	}
	return locked, nil
}

// lockByIDs locks those rows of a table that exist, given their ids in ascending order, and returns some columns.
// It is how a transaction should take any lock that another may hold, since it never waits for long.
func lockByIDs[T any](
	ctx context.Context, tx *Tx, table, alias, columns string, fields func(*T) []any, ids []int64,
) ([]T, error) {
	var locked []T
	for chunk := range slices.Chunk(ids, maxListSize) {
		rows, err := database.SelectLocking(ctx, tx.sqlTx, fields, tx.lockingQuery(table, alias, columns, chunk))
		if err != nil {
			return nil, err
		}
		locked = append(locked, rows...)
	}
	return locked, nil
}

func (tx *Tx) lockingQuery(table, alias, columns string, ids []int64) database.LockingQuery {
	s := tx.statementFor(len(ids))
	text := "SELECT " + columns + " FROM " + tx.db.ByID(table+" "+alias) +
		" WHERE id IN " + s.list(ids...) + " ORDER BY id" + tx.db.ForUpdate()
	return database.LockingQuery{Statement: s.withText(text), Locks: locksOn(table, ids...)}
}

// lockAhead locks rows that the next statement is about to change. That statement would lock them too, but MySQL
// cannot make it give up in under a second. Use it for rows that the writes of many different users need.
func (tx *Tx) lockAhead(ctx context.Context, t *Table, ids []int64) error {
	if !tx.db.IsMySQL() {
		return nil
	}
	for chunk := range slices.Chunk(ids, maxListSize) {
		if err := tx.sqlTx.QueueLocking(ctx, tx.lockingQuery(t.Name, "t", "id", chunk)); err != nil {
			return err
		}
	}
	return nil
}

// locksOn names the exclusive locks on some rows of a table.
func locksOn[ID ~int64](table string, ids ...ID) []database.Lock {
	return lists.Map(ids, func(id ID) database.Lock { return database.Lock{Table: table, ID: int64(id)} })
}

// idsInLockOrder splits the sorted ids of a table's rows into the groups that one statement may lock, in the order
// in which to lock them. On shards a group is one lane's rows, so it may first have to read the rows' owners.
func (tx *Tx) idsInLockOrder(ctx context.Context, t *Table, ids []int64) ([][]int64, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	if len(ids) == 1 || !tx.db.IsSharded() {
		return [][]int64{ids}, nil
	}
	if Kind(t.Name).ownsItself() {
		return inLockOrder(tx.queries, ids, func(id int64) ident.UserID { return ident.UserID(id) }), nil
	}
	rows, err := tx.selectRows(ctx, t, "id IN "+database.List(ids))
	if err != nil {
		return nil, err
	}
	rowsByID := lists.ByKey(rows, idOfRow)
	return inLockOrder(tx.queries, ids, func(id int64) ident.UserID { return rowsByID[id].owner }), nil
}

// sortedNonZero returns the ids in ascending order, without repeats and without zero, which stands for no row.
func sortedNonZero[ID ~int64](ids []ID) []ID {
	return slices.DeleteFunc(lists.SortedDistinct(ids), func(id ID) bool { return id == 0 })
}

// lockedRow is a user, a group, a blog or a comment that the transaction has locked. Exactly one of them is set.
type lockedRow struct {
	owner   ident.UserID
	user    *domain.User
	group   *domain.Group
	blog    *domain.Blog
	comment *domain.Comment
}

// findLocked returns the locked row that holds a counter, or false if the row does not exist.
// It panics if the transaction has not yet locked rows of that kind, which is a bug in the caller.
func (tx *Tx) findLocked(kind Kind, id int64) (lockedRow, bool) {
	switch {
	case kind == Users && tx.hasReached(usersStage):
		if u := tx.users[ident.UserID(id)]; u != nil {
			return lockedRow{owner: u.ID, user: u}, true
		}
	case kind == Groups && tx.hasReached(groupsStage):
		if g := tx.groups[ident.GroupID(id)]; g != nil {
			return lockedRow{owner: groupOwner(g.ID), group: g}, true
		}
	case kind == Blogs && tx.hasReached(blogsStage):
		if b := tx.blogs[ident.BlogID(id)]; b != nil {
			return lockedRow{owner: b.AuthorID, blog: b}, true
		}
	case kind == Comments && tx.hasReached(commentsStage):
		if c := tx.comments[ident.CommentID(id)]; c != nil {
			return lockedRow{owner: c.BlogAuthorID, comment: c}, true
		}
	default:
		panic("store: a counter in " + kind + " was changed without a lock")
	}
	return lockedRow{}, false
}
