package changelog

import (
	"context"
	"fmt"

	"fanline/internal/domain/clock"
	"fanline/internal/storage/database"
	"fanline/internal/storage/store"
)

// Reader has the SQL that reads the change log. It keeps no position of its own.
//
// Head, Read and Check use the database's reserved connections. Every operation
// waits for them, so they must not queue behind other statements for the pool.
type Reader struct {
	db        *database.DB
	store     *store.Store
	headQuery string
}

// NewReader returns a reader of the log that a store writes.
func NewReader(db *database.DB, s *store.Store) *Reader {
	return &Reader{db: db, store: s, headQuery: headQuery(db)}
}

// headRow is a lane's row, or the deployment's row with deploymentLane as its lane. A token is a record's
// random id. Each record also has its predecessor's, which reveals a log that has been rewritten.
type headRow struct {
	lane                         int
	number, token, previousToken int64
}

const deploymentLane = -1

// headQuery reads the lanes and the stamps in one statement, so that they are of the same moment.
// It leaves out a lane that this program is too old to use.
func headQuery(db *database.DB) string {
	return "SELECT id, number, token, prior_token FROM write_log_lanes WHERE " + db.MayServe() +
		" UNION ALL SELECT -1, epoch, timeline, idle_cutoff FROM deployments WHERE id = 1"
}

func (h *headRow) fields() []any { return []any{&h.lane, &h.number, &h.token, &h.previousToken} }

// stamps decodes the deployment's row, which headQuery returns in the fields number, token and previousToken.
func (h *headRow) stamps() store.Stamps {
	return store.Stamps{Epoch: h.number, Timeline: h.token, IdleCutoff: clock.Millis(h.previousToken)}
}

// Head reads the end of the log.
func (r *Reader) Head(ctx context.Context) (*Head, error) {
	rows, err := database.Select(ctx, r.db.Reserved.Prepared(), (*headRow).fields, r.headQuery)
	if err != nil {
		return nil, fmt.Errorf("reading the head of the log: %w", err)
	}
	if len(rows) != store.Lanes+1 {
		if err := r.db.CheckVersion(ctx); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("the lanes of the log are incomplete, as during a restore: %w", database.ErrUnavailable)
	}
	head := &Head{}
	for _, row := range rows {
		if row.lane == deploymentLane {
			head.Stamps = row.stamps()
			continue
		}
		head.Position[row.lane] = Mark{Number: row.number, Token: row.token}
		head.previousTokens[row.lane] = row.previousToken
	}
	return head, nil
}

// End returns the position at the end of the log. Unlike Head, it also works on a database that awaits its upgrade.
func (r *Reader) End(ctx context.Context) (Position, error) {
	fields := func(h *headRow) []any { return []any{&h.lane, &h.number, &h.token} }
	rows, err := database.Select(ctx, r.db, fields, "SELECT id, number, token FROM write_log_lanes")
	if err != nil {
		return Position{}, fmt.Errorf("reading the end of the log: %w", err)
	}
	var end Position
	for _, row := range rows {
		end[row.lane] = Mark{Number: row.number, Token: row.token}
	}
	return end, nil
}

// Read returns the records after a position and up to the head, each lane's in order, or ErrBroken.
// It sends no statement if this node wrote all of them and no two share a lane.
func (r *Reader) Read(ctx context.Context, from *Position, head *Head) ([]Record, error) {
	all := stretch{from: from, to: &head.Position, lastNumberToRead: func(lane int) int64 {
		return head.Position[lane].Number
	}}
	if rows, ok := r.ownRows(from, head); ok {
		return all.decode(rows)
	}
	rows, err := r.selectStretch(ctx, r.db.Reserved, withBody, all)
	if err != nil {
		return nil, err
	}
	return all.decode(rows)
}

// ownRows returns the rows from a position up to the head, from what the store
// remembers of this node's writes. It reports false unless it has them all.
func (r *Reader) ownRows(from *Position, head *Head) ([]row, bool) {
	var rows []row
	for lane, mark := range head.Position {
		if mark == from[lane] {
			continue
		}
		own := r.store.LastOwnRecord(lane)
		if own == nil || own.Token != mark.Token || mark.Number != from[lane].Number+1 {
			return nil, false
		}
		rows = append(rows, row{
			id:            store.RecordID(lane, mark.Number),
			token:         own.Token,
			previousToken: head.previousTokens[lane],
			at:            own.At,
			body:          own.Body,
		})
	}
	return rows, true
}

// ReadSome returns about n of the records between two positions, or ErrBroken. The n are divided among
// the lanes in proportion to their unread records, with at least one from each lane that has any.
func (r *Reader) ReadSome(ctx context.Context, from, to *Position, n int64) ([]Record, error) {
	total := max(to.Since(from), n)
	some := stretch{from: from, to: to, lastNumberToRead: func(lane int) int64 {
		behind := to[lane].Number - from[lane].Number
		return from[lane].Number + max(1, behind*n/total)
	}}
	rows, err := r.selectStretch(ctx, r.db, withBody, some)
	if err != nil {
		return nil, err
	}
	return some.decode(rows)
}

// recordAt returns the record that a lane has at a mark, or ErrBroken.
func (r *Reader) recordAt(ctx context.Context, lane int, mark Mark) (Record, error) {
	where := fmt.Sprintf("id = %d AND token = %d", store.RecordID(lane, mark.Number), mark.Token)
	rows, err := r.selectRows(ctx, r.db, withBody, where)
	if err != nil {
		return Record{}, err
	}
	if len(rows) == 0 {
		return Record{}, ErrBroken
	}
	return rows[0].decode()
}

// Check returns ErrBroken unless the log leads from one position to another.
// It reads only the first record after from in each lane.
func (r *Reader) Check(ctx context.Context, from, to *Position) error {
	firsts := stretch{from: from, to: to, lastNumberToRead: func(lane int) int64 {
		return from[lane].Number + 1
	}}
	rows, err := r.selectStretch(ctx, r.db.Reserved, withoutBody, firsts)
	if err != nil {
		return err
	}
	reached := *from
	for _, row := range rows {
		lane, _ := store.SplitRecordID(row.id)
		if row.previousToken == from[lane].Token {
			reached[lane] = to[lane]
		}
	}
	if reached != *to {
		return ErrBroken
	}
	return nil
}

// PositionAt returns the position just before each lane's first record that was written at or after a time.
// It never goes past head. It makes a binary search in all lanes at once, since their numbers have no gaps.
func (r *Reader) PositionAt(ctx context.Context, since clock.Millis, head *Position) (Position, error) {
	// Each lane's answer lies between its number in low and its mark in high.
	var low [store.Lanes]int64
	high := *head
	for {
		var probes []int64
		for lane, mark := range high {
			if low[lane] < mark.Number {
				probes = append(probes, store.RecordID(lane, (low[lane]+mark.Number+1)/2))
			}
		}
		if len(probes) == 0 {
			return high, nil
		}
		rows, err := r.selectRows(ctx, r.db, withoutBody, "id IN "+database.List(probes))
		if err != nil {
			return Position{}, err
		}
		byID := make(map[int64]row, len(rows))
		for _, row := range rows {
			byID[row.id] = row
		}
		for _, id := range probes {
			lane, number := store.SplitRecordID(id)
			row, exists := byID[id] // A record that has been swept counts as too old.
			if exists && row.at >= since {
				high[lane] = Mark{Number: number - 1, Token: row.previousToken}
			} else {
				low[lane] = number
			}
		}
	}
}
