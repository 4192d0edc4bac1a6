package store

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/lists"
)

// This file decides whose turn it is to be erased. erase.go says what a step does.

const (
	// ErasureBatch is how many rows a step removes at most, and so about how many it locks.
	ErasureBatch = jobBatch
	// batchesPerPlan is how many batches of rows are read at once, to be sorted by lane.
	// It is enough to fill the batches when the rows are spread over all lanes.
	batchesPerPlan = 40
	// batchesPerPage is the same for the queues of groups, blogs and comments.
	batchesPerPage = 10
	// tasksAtOnce is the number of tasks at which an Eraser begins no more. It bounds the memory for plans.
	tasksAtOnce = 16
	// retryPauseFactor makes the pause after a failure last this many times as long as the failed step.
	// So tasks that keep waiting for a lock take only a small share of the time from the others.
	retryPauseFactor = 3
)

// EraserOptions are the limits for an Eraser that runs in the background. A zero duration turns its limit off.
type EraserOptions struct {
	// Lease is how long other nodes leave an account alone after this one has claimed it.
	Lease time.Duration
	// WriteTimeout is the longest that one transaction may take, and so keep the other tasks waiting.
	WriteTimeout time.Duration
}

// Eraser erases the deleted rows of one kind: users, groups, blogs or comments.
//
// It divides its queue into tasks, and works in rounds, in which each task takes one step. A task that fails is
// set aside. All of its state is in memory, and can be lost at any time.
type Eraser struct {
	store        *Store
	queue        *erasureQueue
	lease        lease
	writeTimeout time.Duration

	mu sync.Mutex
	// Each task is in one of three lists: it has yet to take its step in this round, has taken it, or has failed.
	waiting, served, failed []*erasureTask
	// retryAt is when the first of the failed tasks may join a round.
	retryAt time.Time
	// inTask holds the ids of the rows of all the tasks.
	inTask map[int64]bool
	// cursor is where the next page of the queue starts, or nil for its beginning.
	cursor []int64
	// worked is true if a step has been taken since the queue was last read from its beginning.
	worked bool
}

// erasureTask is the erasure of one user, or of some groups, blogs or comments in one lane.
type erasureTask struct {
	queued []row
	plan   []erasureStep
	steps  int // how many it has taken
	// leaseEndsAt is set only for a user.
	leaseEndsAt clock.Millis
}

// NewEraser returns an Eraser for Users, Groups, Blogs or Comments.
func (s *Store) NewEraser(kind Kind, options EraserOptions) *Eraser {
	return &Eraser{
		store:        s,
		queue:        erasureQueues[kind],
		lease:        newLease(options.Lease),
		writeTimeout: options.WriteTimeout,
		inTask:       map[int64]bool{},
	}
}

// Step removes up to batch rows for the task whose turn it is, and reports whether to call it again without a pause.
// After an error, the next call goes on with the other tasks.
func (e *Eraser) Step(ctx context.Context, batch int) (bool, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	more := true
	if len(e.waiting) == 0 {
		var err error
		more, err = e.beginRound(ctx, batch)
		if err != nil {
			return false, err
		}
	}
	for len(e.waiting) > 0 {
		task := e.waiting[0]
		e.waiting = e.waiting[1:]
		began := time.Now()
		outcome, err := e.advance(ctx, task, batch)
		if err != nil {
			e.setAside(task, time.Since(began))
			return false, fmt.Errorf("erasing %s %v: %w", e.queue.kind, lists.Map(task.queued, e.queue.idOf), err)
		}
		if outcome == taskGoesOn {
			e.served = append(e.served, task)
		} else {
			e.forget(task)
		}
		if outcome != taskIsLeased {
			e.worked = true
			return true, nil
		}
	}
	return more || e.isRetryDue(), nil
}

// beginRound lines up the unfinished tasks, one that has failed, and new ones from the next page of the queue.
// It reports whether other pages may have work.
func (e *Eraser) beginRound(ctx context.Context, batch int) (bool, error) {
	e.waiting, e.served = e.served, nil
	if e.isRetryDue() {
		e.waiting = append(e.waiting, e.failed[0])
		e.failed = e.failed[1:]
	}
	if len(e.waiting) >= tasksAtOnce {
		return true, nil
	}

	if e.cursor == nil {
		e.worked = false
	}
	page, taskSize, err := e.readPage(ctx, batch)
	if err != nil {
		return false, err
	}
	e.cursor = page.next
	byLane := make([][]row, Lanes)
	for _, r := range page.rows {
		if !e.inTask[r.id] {
			e.inTask[r.id] = true
			lane := LaneOf(r.owner)
			byLane[lane] = append(byLane[lane], r)
		}
	}
	for _, rows := range byLane {
		e.waiting = append(e.waiting, tasksOf(rows, taskSize)...)
	}
	return e.cursor != nil || e.worked, nil
}

// readPage returns the next page of the queue, and how many of its rows one task may have.
func (e *Eraser) readPage(ctx context.Context, batch int) (page queuePage, taskSize int, err error) {
	if e.queue.kind == Users {
		page, err = e.store.queuedUsers(ctx, e.queue, e.cursor, tasksAtOnce)
		return page, 1, err
	}
	page, err = e.store.queuedByID(ctx, e.queue, e.cursor, batchesPerPage*batch)
	return page, min(batch, maxListSize), err
}

func tasksOf(queued []row, size int) []*erasureTask {
	var tasks []*erasureTask
	for chunk := range slices.Chunk(queued, size) {
		tasks = append(tasks, &erasureTask{queued: chunk})
	}
	return tasks
}

func (e *Eraser) isRetryDue() bool { return len(e.failed) > 0 && !time.Now().Before(e.retryAt) }

// setAside keeps a failed task for later, in two halves, so that the row which makes it fail ends up alone.
func (e *Eraser) setAside(task *erasureTask, took time.Duration) {
	e.failed = append(e.failed, tasksOf(task.queued, (len(task.queued)+1)/2)...)
	e.retryAt = time.Now().Add(retryPauseFactor * took)
}

// forget ends a task. If its rows are still queued, a later page begins it again.
func (e *Eraser) forget(task *erasureTask) {
	for _, r := range task.queued {
		delete(e.inTask, r.id)
	}
}

// taskOutcome is what has become of a task in its turn.
type taskOutcome int

const (
	taskGoesOn taskOutcome = iota + 1
	// taskIsOver means that it has finished, that its rows have left the queue, or that it makes room for others.
	taskIsOver
	// taskIsLeased means that another node works on it.
	taskIsLeased
)

// advance takes a task's next step.
func (e *Eraser) advance(ctx context.Context, task *erasureTask, batch int) (taskOutcome, error) {
	leased, err := e.keepLease(ctx, task)
	if err != nil {
		return 0, err
	}
	if !leased {
		return taskIsLeased, nil
	}
	// Another node may have finished the task, or a fail-over may have undone the deletion, since it was planned.
	queued, err := e.store.areQueued(ctx, e.queue, task.queued)
	if err != nil {
		return 0, err
	}
	if !queued {
		return taskIsOver, nil
	}
	if len(task.plan) == 0 {
		task.plan, err = e.store.planErasure(ctx, e.queue, task.queued, batch)
		if err != nil {
			return 0, err
		}
	}

	step := task.plan[0]
	ctx, cancel := e.limitWrite(ctx)
	defer cancel()
	if err := e.store.Write(ctx, Locks{}, func(tx *Tx) error { return step.run(ctx, tx, step.rows) }); err != nil {
		return 0, err
	}
	task.plan = task.plan[1:]
	task.steps++
	makesRoom := len(task.plan) == 0 && task.steps >= batchesPerPlan
	if step.isLast || makesRoom {
		return taskIsOver, nil
	}
	return taskGoesOn, nil
}

// keepLease reports whether this node may work on a task. It renews a lease of which half is gone.
func (e *Eraser) keepLease(ctx context.Context, task *erasureTask) (bool, error) {
	if e.queue.kind != Users || e.lease.length == 0 || e.store.now().Add(e.lease.length/2) < task.leaseEndsAt {
		return true, nil
	}
	ctx, cancel := e.limitWrite(ctx)
	defer cancel()
	endsAt, err := e.store.takeLease(ctx, e.lease, task.queued[0].owner)
	if err != nil {
		return false, err
	}
	task.leaseEndsAt = endsAt
	return endsAt != 0, nil
}

func (e *Eraser) limitWrite(ctx context.Context) (context.Context, context.CancelFunc) {
	if e.writeTimeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, e.writeTimeout)
}
