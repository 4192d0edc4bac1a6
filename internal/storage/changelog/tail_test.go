package changelog_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/storage/changelog"
	"fanline/internal/storage/store"
)

func TestTailStartsAtTheEndAndPassesEachRecordOnOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.write(f.otherNode, ada, 10)
	tail := f.newSpy()
	assert.Equal(t, []string{"reload"}, tail.catchUp())

	f.write(f.otherNode, ada, 20)
	f.write(f.thisNode, ada, 30)
	assert.Equal(t, []string{"records [20 30]"}, tail.catchUp())
	assert.Empty(t, tail.catchUp())
	assert.Equal(t, f.end(), tail.Position())
}

func TestChangeOfEverythingReloadsUntilThatSucceeds(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	tail := f.newSpy()
	tail.catchUp()
	f.write(f.otherNode, ada, 10)
	f.exec("UPDATE write_log SET body = ?", `{"changes":[{"t":"`+string(store.Everything)+`"}]}`)

	tail.reloadErr = assert.AnError
	assert.Equal(t, []string{"reload"}, tail.catchUp())
	tail.reloadErr = nil
	assert.Equal(t, []string{"resume", "reload", "records [10]"}, tail.catchUp())
	assert.Empty(t, tail.catchUp())
}

func TestTailThatIsFarBehindSkipsToTheEnd(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	tail := f.newSpy()
	tail.catchUp()
	f.write(f.otherNode, ada, 10)
	f.exec("UPDATE write_log_lanes SET number = number + 100000 WHERE id = ?", store.LaneOf(ada))

	assert.Equal(t, []string{"gap, broken: false", "reload"}, tail.catchUp())
	assert.Equal(t, f.end(), tail.Position())
}

// insertRecords fills Ada's empty lane with records that all have one body.
func (f *fixture) insertRecords(count int64, body string) {
	lane := store.LaneOf(ada)
	var rows []string
	for number := int64(1); number <= count; number++ {
		id := store.RecordID(lane, number)
		rows = append(rows, fmt.Sprintf("(%d, %d, %d, %d, 0, '%s')", id, lane, number, number-1, body))
	}
	const columns = "id, lane, token, previous_token, created_at, body"
	f.exec("INSERT INTO write_log (" + columns + ") VALUES " + strings.Join(rows, ","))
	f.exec("UPDATE write_log_lanes SET number = ?, token = ?, prior_token = ? WHERE id = ?",
		count, count, count-1, lane)
}

func TestTailReadsWhatPiledUpInAStall(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	tail := f.newSpy()
	tail.catchUp()
	heard := 0
	tail.Listen(changelog.Listener{Records: func(records []changelog.Record) { heard += len(records) }})
	f.insertRecords(6000, "{}")
	assert.Len(t, tail.catchUp(), 1)
	assert.Equal(t, 6000, heard)
}

func TestTailSkipsManyRecordsThatItFailedToRead(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	tail := f.newSpy()
	tail.catchUp()
	f.insertRecords(6000, "unreadable")
	require.Error(t, tail.CatchUp(t.Context()))
	assert.Equal(t, []string{"resume", "gap, broken: false", "reload"}, tail.catchUp())
	f.write(f.otherNode, ada, 10)
	assert.Equal(t, []string{"records [10]"}, tail.catchUp())
}

func TestPositionMovesOnlyAfterEveryListenerHasReturned(t *testing.T) {
	t.Parallel()
	for name, statement := range map[string]string{
		"records":                "UPDATE write_log SET body = '{}'",
		"a change of everything": fmt.Sprintf(`UPDATE write_log SET body = '{"changes":[{"t":%q}]}'`, store.Everything),
		"a gap":                  "DELETE FROM write_log",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			tail := f.newSpy()
			tail.catchUp()
			before := *tail.Position()
			var seen []changelog.Position
			look := func() { seen = append(seen, *tail.Position()) }
			tail.Listen(changelog.Listener{Records: func([]changelog.Record) { look() }, Gap: func(bool) { look() }})
			f.write(f.otherNode, ada, 10)
			f.exec(statement)
			tail.catchUp()
			assert.Equal(t, []changelog.Position{before}, seen)
			assert.Equal(t, f.end(), tail.Position())
		})
	}
}

func TestQueue(t *testing.T) {
	t.Parallel()
	queue := changelog.NewQueue[string](newFixture(t).newSpy().Tail, time.Minute)
	queue.Add("first")
	queue.Add("second", "third")

	batch, err := queue.Take(t.Context())
	require.NoError(t, err)
	assert.Equal(t, changelog.Batch[string]{Items: []string{"first", "second", "third"}, Visible: true}, batch)

	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = queue.Take(canceled)
	assert.ErrorIs(t, err, context.Canceled, "an empty queue waits until the context ends")
}
