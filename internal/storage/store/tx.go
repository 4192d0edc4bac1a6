package store

import (
	"context"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/database"
)

// Tx is a transaction. It keeps the users, groups, blogs and comments that it has locked in memory, and its
// methods update those values together with their rows. A row must be locked before it is changed.
//
// Locks are taken in this order, which keeps deadlocks rare: the deployment, users, groups, blogs, comments,
// other rows, mailboxes, and last the lanes of the change log. The rows of one table are locked in the
// order of their ids; on a sharded database, by lane first. MySQL runs at READ COMMITTED, so whatever
// is read after taking a lock is current.
type Tx struct {
	cacheableQueries
	// Now is the time at which the transaction acquired the locks that were passed to Write.
	Now clock.Millis
	// Deployment is set once the deployment is locked.
	Deployment Deployment

	handleHold time.Duration
	sqlTx      *database.Tx
	// preparedConn is the same connection as prepared, with the method for statements that return no rows.
	preparedConn database.Conn

	// These say what has been locked so far.
	stage    lockStage
	users    map[ident.UserID]*domain.User
	groups   map[ident.GroupID]*domain.Group
	blogs    map[ident.BlogID]*domain.Blog
	comments map[ident.CommentID]*domain.Comment

	// claimed are the uploads that ClaimUploads has given out.
	claimed []domain.UploadName

	// These are appended to the change log just before the commit.
	changes []Change
	events  []domain.Event

	finalSteps []func() error // queued by BeforeCommit
}

// Locks names the rows that Write locks before it calls its function. Every field is optional.
// A batch job that finds its rows inside the transaction passes none, and calls the Lock methods of Tx.
type Locks struct {
	Deployment DeploymentLock
	// Viewer is the user who makes the change. Write fails if their account is deleted.
	Viewer ident.UserID
	User   ident.UserID
	Groups []ident.GroupID
	Blog   ident.BlogID
}

// ErrAccountDeleted is returned to a viewer whose account was deleted after their request had been authenticated.
var ErrAccountDeleted = fault.New(fault.Unauthenticated, "the account has been deleted")

// Write runs fn in a transaction that holds the locks. After a deadlock or a long wait for a lock it runs
// fn again, so fn must have no effect outside tx, and must overwrite any results of an earlier attempt.
func (s *Store) Write(ctx context.Context, locks Locks, fn func(tx *Tx) error) error {
	users := sortedNonZero([]ident.UserID{locks.Viewer, locks.User})
	var tx *Tx
	run := func(conn *database.Tx) error {
		tx = s.newTx(conn)
		if err := tx.takeLocks(ctx, locks, users); err != nil {
			return err
		}
		tx.Now = s.now()
		if err := fn(tx); err != nil {
			return err
		}
		for _, step := range tx.finalSteps {
			if err := step(); err != nil {
				return err
			}
		}
		return tx.appendToLog(ctx, &s.own)
	}
	first := locksOn(usersTable.Name, users...)
	first = append(first, locksOn(groupsTable.Name, sortedNonZero(locks.Groups)...)...)
	if locks.Blog != 0 {
		first = append(first, locksOn(blogsTable.Name, locks.Blog)...)
	}
	if err := s.db.Write(ctx, run, first...); err != nil {
		return err
	}
	if s.Committed != nil && len(tx.changes) > 0 {
		s.Committed(tx.changes)
	}
	return nil
}

func (s *Store) newTx(conn *database.Tx) *Tx {
	prepared := conn.Prepared()
	return &Tx{
		cacheableQueries: cacheableQueries{newQueries(s.db, conn, prepared)},
		sqlTx:            conn,
		preparedConn:     prepared,
		handleHold:       s.HandleHold,
		users:            map[ident.UserID]*domain.User{},
	}
}

// TryOptionalWrite runs a write that a read can do without, and reports whether it was made.
// It returns no error if the database is read-only, full or blocked.
func (s *Store) TryOptionalWrite(ctx context.Context, write func(context.Context) error) (bool, error) {
	return s.db.TryOptionalWrite(ctx, write)
}

// IsUnavailable reports whether a write failed because the database was unreachable, blocked or read-only.
func IsUnavailable(err error) bool { return database.IsUnavailable(err) }

// YieldToOtherWriters pauses a job between two of its transactions, given how long the last one took.
// SQLite's write lock has no queue, so other processes need a gap to get it. On MySQL it returns at once.
func (s *Store) YieldToOtherWriters(lastWrite time.Duration) {
	if !s.db.IsMySQL() {
		time.Sleep(lastWrite / 4)
	}
}

// User returns a locked user, or nil if they do not exist or are deleted.
func (tx *Tx) User(id ident.UserID) *domain.User {
	u := tx.users[id]
	if u == nil || u.Deleted {
		return nil
	}
	return u
}

// Group returns a locked group, or nil if it does not exist or is deleted.
func (tx *Tx) Group(id ident.GroupID) *domain.Group {
	g := tx.groups[id]
	if g == nil || g.Deleted {
		return nil
	}
	return g
}

// Blog returns a locked blog, or nil if it does not exist.
func (tx *Tx) Blog(id ident.BlogID) *domain.Blog { return tx.blogs[id] }

// Comment returns a locked comment, deleted or not, or nil if it does not exist.
func (tx *Tx) Comment(id ident.CommentID) *domain.Comment { return tx.comments[id] }

// BeforeCommit queues a step whose locks come late in the lock order. Write runs the steps in order, after its
// function has succeeded and before it appends to the change log. An error from a step rolls the transaction back.
func (tx *Tx) BeforeCommit(step func() error) { tx.finalSteps = append(tx.finalSteps, step) }

// Emit adds an event to the transaction's record in the change log.
func (tx *Tx) Emit(e domain.Event) { tx.events = append(tx.events, e) }

// changed adds a change to the transaction's record in the change log.
func (tx *Tx) changed(kind Kind, owner ident.UserID, key int64) {
	tx.changes = append(tx.changes, Change{Kind: kind, Owner: owner, Key: key})
}

// changedEverything makes every node empty its cache once the transaction has committed.
func (tx *Tx) changedEverything() {
	tx.changes = append(tx.changes, Change{Kind: Everything})
}
