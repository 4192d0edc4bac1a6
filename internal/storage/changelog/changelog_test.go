package changelog_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/changelog"
	"fanline/internal/storage/database"
	"fanline/internal/storage/store"
	"fanline/internal/telemetry/metrics"
	"fanline/test/harness/testdb"
)

// Ada and Bob are in different lanes. They need no rows, since the change log does not refer to any.
const ada, bob ident.UserID = 1, 2

// fixture is an empty change log in a private database.
type fixture struct {
	t       *testing.T
	db      *database.DB
	metrics *metrics.Metrics
	now     clock.Millis
	// reader belongs to thisNode.
	reader              *changelog.Reader
	thisNode, otherNode *store.Store
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, metrics: metrics.New()}
	db, err := database.Open(t.Context(), testdb.SQLOnly.Database(t), 4, f.metrics)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	now := func() clock.Millis { return f.now }
	f.db = db
	f.thisNode, f.otherNode = store.New(db, now), store.New(db, now)
	f.reader = changelog.NewReader(db, f.thisNode)
	return f
}

// write commits one record in a user's lane. The record's time also serves as its name in the tests.
func (f *fixture) write(node *store.Store, user ident.UserID, at clock.Millis) {
	f.now = at
	err := node.Write(f.t.Context(), store.Locks{}, func(tx *store.Tx) error {
		tx.Emit(domain.UserEvent(domain.UserUpdated, nil, &domain.User{ID: user}))
		return nil
	})
	require.NoError(f.t, err)
}

func timesOf(records []changelog.Record) []clock.Millis {
	var times []clock.Millis
	for _, record := range records {
		times = append(times, record.At)
	}
	return times
}

func (f *fixture) exec(statement string, args ...any) {
	_, err := f.db.ExecContext(f.t.Context(), statement, args...)
	require.NoError(f.t, err)
}

func (f *fixture) head() *changelog.Head {
	head, err := f.reader.Head(f.t.Context())
	require.NoError(f.t, err)
	return head
}

func (f *fixture) end() *changelog.Position { return &f.head().Position }

// timesAfter returns the times of all records after a position.
func (f *fixture) timesAfter(from *changelog.Position) []clock.Millis {
	records, err := f.reader.Read(f.t.Context(), from, f.head())
	require.NoError(f.t, err)
	return timesOf(records)
}

func (f *fixture) sweep(before clock.Millis) bool {
	found, err := f.reader.Sweep(f.t.Context(), before)
	require.NoError(f.t, err)
	return found
}

// rewind empties the log, as restoring an earlier backup would.
func (f *fixture) rewind() {
	f.exec("DELETE FROM write_log")
	f.exec("UPDATE write_log_lanes SET number = 0, token = 0, prior_token = 0")
}

func (f *fixture) statements() int { return int(testutil.ToFloat64(f.metrics.SQLStatements)) }

// spy is a tail, and a listener that notes the calls that it gets.
type spy struct {
	*changelog.Tail
	t         *testing.T
	calls     []string
	reloadErr error
}

func (f *fixture) newSpy() *spy {
	s := &spy{Tail: changelog.NewTail(f.reader, f.metrics), t: f.t}
	note := func(format string, args ...any) { s.calls = append(s.calls, fmt.Sprintf(format, args...)) }
	s.Listen(changelog.Listener{
		Records: func(records []changelog.Record) { note("records %v", timesOf(records)) },
		Gap:     func(broken bool) { note("gap, broken: %t", broken) },
		Resume:  func(time.Time) { note("resume") },
		Reload: func(context.Context) error {
			note("reload")
			return s.reloadErr
		},
	})
	return s
}

// catchUp makes a catch-up, and returns the calls that the listener got in it.
func (s *spy) catchUp() []string {
	s.calls = nil
	require.ErrorIs(s.t, s.CatchUp(s.t.Context()), s.reloadErr)
	return s.calls
}
