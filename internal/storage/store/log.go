package store

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
)

// This file appends to the change log. Package changelog reads it.
//
// The log is split into lanes, and a row belongs to the lane of its owner's id. As its last
// step, a transaction locks each lane that it touches until the commit, raises the lane's
// number, and stores a record under that number. So a lane's numbers have no gaps and
// commit in order, neither of which is true of auto-increment ids.
//
// Each record has a random token, and names the token of the record before it. A database
// that went back in time can reach an old number again, but not with the same token.

// Lanes is the number of lanes.
const Lanes = 64

// LaneOf returns the lane of a user's rows.
func LaneOf(user ident.UserID) int { return int(user % Lanes) }

// numberBits is how many of the low bits of a record's id hold its number. The high
// bits hold its lane, so a lane's records lie together and in order.
const numberBits = 48

// RecordID returns the id of a lane's record in the table write_log.
func RecordID(lane int, number int64) int64 { return int64(lane)<<numberBits | number }

// SplitRecordID is the inverse of RecordID.
func SplitRecordID(id int64) (lane int, number int64) {
	return int(id >> numberBits), id & (1<<numberBits - 1)
}

// newToken returns a positive random number that Lua and JavaScript can hold exactly.
func newToken() int64 { return 1 + rand.Int64N(1<<53-1) } //nolint:gosec // It only has to differ.

// Change says that a row, or one of an owner's lists, was added, changed or removed.
type Change struct {
	Kind  Kind         `json:"t"`
	Owner ident.UserID `json:"o,omitempty"`
	// Key is the row's id. For a relation's row, it is the id of the user, blog or comment at the other end.
	Key int64 `json:"k,omitempty"`
	// Text is the key of a list that has no id.
	Text string `json:"x,omitempty"`
}

// RecordBody is what one transaction did in one lane. It is stored as JSON.
type RecordBody struct {
	Changes []Change       `json:"changes,omitempty"`
	Events  []domain.Event `json:"events,omitempty"`
}

// ChangesEverything reports whether the transaction changed more than its record lists.
func (r RecordBody) ChangesEverything() bool {
	return slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Kind == Everything })
}

// OwnRecord is a record that this node has tried to commit. If its lane ends with the same token, it did commit.
type OwnRecord struct {
	Token int64
	At    clock.Millis
	Body  []byte
}

// ownRecords holds the node's last record in each lane.
type ownRecords [Lanes]atomic.Pointer[OwnRecord]

// LastOwnRecord returns this node's last record in a lane, or nil. It saves the node from reading it back.
func (s *Store) LastOwnRecord(lane int) *OwnRecord { return s.own[lane].Load() }

// maxChanges is the most that a transaction lists. Past it, it says that Everything changed.
const maxChanges = 2500

// appendToLog stores the transaction's changes and events. Write calls it just before the commit.
func (tx *Tx) appendToLog(ctx context.Context, own *ownRecords) error {
	bodies := map[int64]string{}
	for lane, record := range tx.recordsByLane() {
		body, err := json.Marshal(record)
		if err != nil {
			return fmt.Errorf("encoding a record of the log: %w", err)
		}
		bodies[int64(lane)] = string(body)
	}
	if len(bodies) == 0 {
		return nil
	}
	lanes := slices.Sorted(maps.Keys(bodies))
	token := newToken()
	locked, err := tx.lockLanes(ctx, lanes)
	if err != nil {
		return fmt.Errorf("locking lanes of the log: %w", err)
	}
	if err := tx.raiseLanes(ctx, lanes, token); err != nil {
		return fmt.Errorf("raising lanes of the log: %w", err)
	}
	if tx.db.IsSharded() {
		err = tx.insertRecordsOnShards(ctx, locked, token, bodies)
	} else {
		err = tx.insertRecords(ctx, lanes, bodies)
	}
	if err != nil {
		return fmt.Errorf("appending to the log: %w", err)
	}
	for lane, body := range bodies {
		own[lane].Store(&OwnRecord{Token: token, At: tx.Now, Body: []byte(body)})
	}
	return nil
}

// laneEnd is the number and the token of a lane's last record.
type laneEnd struct{ id, number, token int64 }

// lockLanes locks lanes, for the reason that lockAhead gives. On shards, it also returns their ends.
func (tx *Tx) lockLanes(ctx context.Context, lanes []int64) ([]laneEnd, error) {
	if !tx.db.IsSharded() {
		return nil, tx.lockAhead(ctx, logLanesTable, lanes)
	}
	fields := func(l *laneEnd) []any { return []any{&l.id, &l.number, &l.token} }
	// The user whose id equals a lane's number belongs to that lane.
	userInLane := func(lane int64) ident.UserID { return ident.UserID(lane) }
	var locked []laneEnd
	for _, group := range inLockOrder(tx.queries, lanes, userInLane) {
		ends, err := lockByIDs(ctx, tx, "write_log_lanes", "l", "id, number, token", fields, group)
		if err != nil {
			return nil, err
		}
		locked = append(locked, ends...)
	}
	return locked, nil
}

// raiseLanes gives each of the locked lanes its next number and a new token.
// It fails if a newer version has taken the database over, since a lane's number cannot be NULL.
func (tx *Tx) raiseLanes(ctx context.Context, lanes []int64, token int64) error {
	s := tx.statementFor(len(lanes))
	// MySQL assigns from left to right.
	return s.exec(ctx, "UPDATE "+tx.db.ByID("write_log_lanes")+
		" SET number = CASE WHEN "+tx.db.MayServe()+" THEN number + 1 END,"+
		" prior_token = token, token = "+s.integer(token)+
		" WHERE id IN "+s.list(lanes...))
}

const recordColumns = "id, lane, token, previous_token, created_at, body"

// insertRecords stores each lane's body under the number that the lane has been raised to.
func (tx *Tx) insertRecords(ctx context.Context, lanes []int64, bodies map[int64]string) error {
	s := tx.statementFor(len(lanes))
	now := s.integer(int64(tx.Now))
	body := s.caseByID(lanes, func(lane int64) string { return s.value(bodies[lane]) })
	// It is a REPLACE because restoring a dump under a running node can leave a record above its lane's number.
	const replace = "REPLACE INTO write_log (" + recordColumns + ")" +
		" SELECT (id << %d) + number, id, token, prior_token, %s, %s FROM %s WHERE id IN %s"
	return s.exec(ctx, fmt.Sprintf(replace, numberBits, now, body, tx.db.ByID("write_log_lanes"), s.list(lanes...)))
}

// insertRecordsOnShards stores each lane's body after the end that the lane had when it was locked.
// Vitess can neither replace rows, nor insert the result of a query that it streams.
func (tx *Tx) insertRecordsOnShards(ctx context.Context, ends []laneEnd, token int64, bodies map[int64]string) error {
	return tx.insert(ctx, "write_log", recordColumns, lists.Map(ends, func(end laneEnd) []any {
		return []any{RecordID(int(end.id), end.number+1), end.id, token, end.token, tx.Now, bodies[end.id]}
	}))
}

// recordsByLane sorts the transaction's changes and events into lanes, and leaves out repeated changes.
func (tx *Tx) recordsByLane() map[int]RecordBody {
	tx.changes = lists.Distinct(tx.changes)
	if len(tx.changes) > maxChanges {
		tx.changes = withTagsSummedUp(tx.changes)
	}
	if len(tx.changes) > maxChanges {
		tx.changes = []Change{{Kind: Everything}}
	}
	// Every shard needs a record of such a change. Otherwise a node could hear
	// of it from one shard, and then cache a row that another is about to change.
	if tx.db.IsSharded() && slices.Contains(tx.changes, Change{Kind: Everything}) {
		tx.changes = nil
		for userInLane := range ident.UserID(Lanes) {
			tx.changed(Everything, userInLane, 0)
		}
	}
	records := map[int]RecordBody{}
	for _, change := range tx.changes {
		lane := LaneOf(change.Owner)
		record := records[lane]
		record.Changes = append(record.Changes, change)
		records[lane] = record
	}
	for _, event := range tx.events {
		lane := LaneOf(event.LaneOwner())
		record := records[lane]
		record.Events = append(record.Events, event)
		records[lane] = record
	}
	return records
}
