//go:build !unsharded

package data_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"fanline/internal/storage/database"
	"fanline/migrations"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// These are statements of the second release, with values that change no row. They have MySQL's form of a hint.
var (
	// Each request sends the first of these, and each logged write the second.
	releasedRequests = map[string]string{
		"catch-up": "SELECT id, number, token, previous_token FROM write_log_lanes" +
			" UNION ALL SELECT -1, epoch, timeline, idle_cutoff FROM deployments WHERE id = 1",
		"logged write": "UPDATE write_log_lanes SET number = number + 1, previous_token = token, token = 1" +
			" WHERE id IN (-1)",
	}
	// A job gets to its writes only through its statement here.
	releasedJobs = map[string]string{
		"erase": "SELECT id FROM users FORCE INDEX (users_by_followers)" +
			" WHERE deleted = TRUE ORDER BY follower_count, id LIMIT 1",
		"deliver": "SELECT id, author_id, created_at, blog_id, after_follower, failures FROM deliveries" +
			" WHERE due_at <= 0 ORDER BY due_at, id LIMIT 1",
		"post to the webhook": "SELECT id, event, body, created_at, failures FROM webhook_messages WHERE due_at <= 0",
		"sweep the webhook":   "SELECT id FROM webhook_messages WHERE created_at < 0 LIMIT 1",
		"index names":         "SELECT names_to_index FROM deployments",
		"index hashtags":      "SELECT hashtags_to_index FROM deployments",
		"adopt a Redis":       "UPDATE deployments SET epoch = epoch + 1, redis_identity = 'other' WHERE id = -1",
	}
	// Requests need these too, up to the fence.
	releasedSupport = map[string]string{
		"schedule a delivery": "INSERT INTO deliveries (blog_id, author_id, created_at, scheduled_at, due_at)" +
			" SELECT 1, 1, 1, 1, 1 FROM deployments WHERE id = -1",
		"read an outbox":         "SELECT id FROM blogs FORCE INDEX (blogs_newest) WHERE author_id = 1",
		"read an outbox upwards": "SELECT id FROM blogs FORCE INDEX (blogs_oldest) WHERE author_id = 1",
	}
)

func (w oldWorld) replay(statement string) error {
	if before, hinted, hasHint := strings.Cut(statement, "FORCE INDEX ("); hasHint && w.isSQLite {
		statement = before + "INDEXED BY " + strings.Replace(hinted, ")", "", 1)
	}
	_, err := w.db.ExecContext(w.TB.Context(), statement)
	return err
}

func (w oldWorld) assertWork(groups ...map[string]string) {
	w.TB.Helper()
	for _, statements := range groups {
		for name, statement := range statements {
			assert.NoError(w.TB, w.replay(statement), name)
		}
	}
}

func (w oldWorld) assertFenced() {
	w.TB.Helper()
	for _, statements := range []map[string]string{releasedRequests, releasedJobs} {
		for name, statement := range statements {
			assert.Error(w.TB, w.replay(statement), name)
		}
	}
}

func (w oldWorld) epoch() int { return w.selectNumber("SELECT epoch FROM deployments") }

// applyMigrations does the first step of an upgrade, and not the fence.
func (w oldWorld) applyMigrations() {
	folder, dialect := "mysql", goose.DialectMySQL
	if w.isSQLite {
		folder, dialect = "sqlite", goose.DialectSQLite3
	}
	files, err := fs.Sub(migrations.Files, folder)
	require.NoError(w.TB, err)
	provider, err := goose.NewProvider(dialect, w.db, files, goose.WithTableName(database.VersionTable))
	require.NoError(w.TB, err)
	_, err = provider.Up(w.TB.Context())
	require.NoError(w.TB, err)
}

// upgrade runs a command that finishes the upgrade, and that leaves the epoch to the fence.
func (w oldWorld) upgrade() (status int, output string) {
	return w.Command("user", "demote", w.recording.release.author)
}

func (w oldWorld) mustUpgrade() {
	w.TB.Helper()
	status, output := w.upgrade()
	assert.Zero(w.TB, status, output)
}

func TestFenceAloneStopsTheSecondRelease(t *testing.T) {
	t.Parallel()
	w := newOldWorld(t, secondRelease, testdb.SQLOnly)
	epoch := w.epoch()
	w.applyMigrations()
	w.assertWork(releasedRequests, releasedJobs, releasedSupport)

	status, output := w.Command("check")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "its upgrade has not finished")
	w.Export()
	w.assertWork(releasedRequests, releasedJobs)

	w.mustUpgrade()
	w.assertFenced()
	w.mustUpgrade()
	assert.Equal(t, epoch+1, w.epoch(), "the release's inboxes are discarded, and only once")
	requireUpgrade(w.World, w.recording)
}

func TestFenceIsRaisedOnceByManyProcesses(t *testing.T) {
	t.Parallel()
	w := newOldWorld(t, secondRelease, testdb.SQLOnly)
	epoch := w.epoch()
	var processes harness.Group
	for range 4 {
		processes.Go(w.mustUpgrade)
	}
	processes.Wait()
	w.assertFenced()
	assert.Equal(t, epoch+1, w.epoch())
}

// A missing table ends the fence where a kill might.
func TestFenceThatWasCutShortLeavesTheReleaseServing(t *testing.T) {
	t.Parallel()
	w := newOldWorld(t, secondRelease, testdb.SQLOnly)
	w.applyMigrations()
	for _, table := range words("write_log_lanes users deliveries webhook_messages") {
		w.exec("ALTER TABLE " + table + " RENAME TO elsewhere")
		status, output := w.upgrade()
		require.Equal(t, 1, status)
		require.Contains(t, output, "altering "+table)
		w.exec("ALTER TABLE elsewhere RENAME TO " + table)
		w.assertWork(releasedRequests, releasedSupport)
	}
	requireUpgrade(w.World, w.recording)
	w.assertFenced()
}

func TestFenceThatWasKilledNearItsEndIsFinished(t *testing.T) {
	t.Parallel()
	w := newOldWorld(t, secondRelease, testdb.SQLOnly)
	w.mustUpgrade()
	undoLastSteps := []string{
		"UPDATE deployments SET fenced_version = 0",
		"UPDATE write_log_lanes SET min_version = 0",
		"ALTER TABLE write_log_lanes RENAME COLUMN prior_token TO previous_token",
		"ALTER TABLE deployments RENAME COLUMN recorded_redis TO redis_identity",
	}
	for i := range undoLastSteps {
		for _, statement := range undoLastSteps[:i+1] {
			w.exec(statement)
		}
		epoch := w.epoch()
		w.mustUpgrade()
		w.assertFenced()
		assert.Equal(t, epoch+1, w.epoch())
		assert.Equal(t, w.schemaVersion(), w.selectNumber("SELECT MIN(min_version) FROM write_log_lanes"))
	}
}

func TestFenceLeavesRetiredIndexesToTheRunningNode(t *testing.T) {
	t.Parallel()
	w := newOldWorld(t, secondRelease, testdb.SQLOnly)
	w.recording.startNode(w.World)
	w.assertWork(releasedSupport)
	w.RunInBackground(w.Node)
	harness.Eventually(t, "the indexes are gone", func() bool {
		return w.replay(releasedSupport["read an outbox"]) != nil &&
			w.replay(releasedSupport["read an outbox upwards"]) != nil
	})
	assert.NotContains(t, w.Logs.String(), "cannot drop")
}

func TestExportIsTheSameOnBothSidesOfTheFence(t *testing.T) {
	t.Parallel()
	w := newOldWorld(t, secondRelease, testdb.SQLOnly)
	w.applyMigrations()
	before := w.Export()
	w.recording.startNode(w.World)
	after := w.Export()

	tablesOf := func(dir string) map[string]gjson.Result {
		return gjson.Get(harness.ReadText(t, filepath.Join(dir, "manifest.json")), "tables").Map()
	}
	require.Len(t, tablesOf(before), len(tablesOf(after)))
	for table := range tablesOf(after) {
		rowsIn := func(dir string) string { return harness.ReadText(t, filepath.Join(dir, table+".jsonl")) }
		assert.Equal(t, rowsIn(before), rowsIn(after), table)
	}
	// The release would publish private blogs. It refuses a manifest with an unknown table before it writes anything.
	assert.Contains(t, tablesOf(after), "user_groups")
	assert.NotContains(t, tablesOf(secondRelease.path("export")), "user_groups")
}

func TestMigrationsAlsoRunAfterTheFence(t *testing.T) {
	t.Parallel()
	if testdb.SQLOnly.Name == "sqlite" {
		return // Only MySQL's migrations can be repeated, and both kinds name the same things.
	}
	w := newOldWorld(t, secondRelease, testdb.SQLOnly)
	w.mustUpgrade()
	w.exec("DELETE FROM "+database.VersionTable+" WHERE version_id > ?", secondRelease.schemaVersion)
	requireUpgrade(w.World, w.recording)
}

// If the ALTER TABLE waited for as long as the transaction is open, the queries behind it would never return.
func TestUpgradeLetsRequestsPassWhileATransactionIsOpen(t *testing.T) {
	t.Parallel()
	if testdb.SQLOnly.Name == "sqlite" {
		return // A reader there holds nobody up.
	}
	for _, table := range words("blogs users deliveries write_log_lanes") {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			w := newOldWorld(t, secondRelease, testdb.SQLOnly)
			if table != "blogs" {
				w.applyMigrations()
			}
			open, err := w.connect().BeginTx(t.Context(), nil)
			require.NoError(t, err)
			require.NoError(t, open.QueryRow("SELECT COUNT(*) FROM "+table).Scan(new(int)))

			var upgrade harness.Group
			upgrade.Go(w.mustUpgrade)
			harness.Eventually(t, "the upgrade waits for the table", func() bool {
				return w.selectNumber("SELECT COUNT(*) FROM information_schema.processlist"+
					" WHERE db = DATABASE() AND state = 'Waiting for table metadata lock'") > 0
			})
			assert.NotZero(t, w.selectNumber("SELECT COUNT(*) FROM "+table))
			w.assertWork(releasedRequests, releasedSupport)

			require.NoError(t, open.Rollback())
			upgrade.Wait()
			w.assertFenced()
		})
	}
}
