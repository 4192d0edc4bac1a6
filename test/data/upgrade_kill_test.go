//go:build !unsharded

package data_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/migrations"
	"fanline/test/harness/testdb"
)

// mySQLStatementsAfter returns the statements of the migrations after a version. None has a semicolon inside it.
func mySQLStatementsAfter(t *testing.T, version int) []string {
	files, err := fs.Glob(migrations.Files, "mysql/*.sql")
	require.NoError(t, err)
	var statements []string
	for _, file := range files[version:] {
		text, err := fs.ReadFile(migrations.Files, file)
		require.NoError(t, err)
		withoutLastSemicolon := strings.TrimSuffix(strings.TrimSpace(string(text)), ";")
		statements = append(statements, strings.Split(withoutLastSemicolon, ";")...)
	}
	return statements
}

// MySQL commits each statement of a migration by itself, so a killed node can leave any number of them done.
func TestUpgradeThatWasKilledRunsAgain(t *testing.T) {
	t.Parallel()
	if testdb.SQLOnly.Name == "sqlite" {
		testUpgradeThatFailsOnSQLite(t)
		return
	}
	for _, r := range releases {
		statements := mySQLStatementsAfter(t, r.schemaVersion)
		for i, last := range statements {
			if strings.Contains(last, "@fanline_step") || strings.Contains(last, "DEALLOCATE") {
				continue // It changes only its connection, so it leaves what the statement before it left.
			}
			t.Run(fmt.Sprint(r.name, " after statement ", i+1), func(t *testing.T) {
				t.Parallel()
				testUpgradeAfterStatements(t, r, statements[:i+1])
			})
		}
	}
}

func testUpgradeAfterStatements(t *testing.T, r release, done []string) {
	w := newOldWorld(t, r, testdb.SQLOnly)
	for _, statement := range done {
		w.exec(statement)
	}
	requireUpgrade(w.World, w.recording)
	const indexesNamed = "information_schema.statistics" +
		" WHERE table_schema = DATABASE() AND seq_in_index = 1 AND index_name IN "
	assert.Equal(t, 3, w.Count(indexesNamed+"('blogs_outbox_newest', 'blogs_outbox_oldest', 'mutes_muters')"))
	assert.Zero(t, w.Count(indexesNamed+"('blogs_outbox', 'blogs_outbox_upwards', 'mutes_target')"))
}

// SQLite runs a migration as one transaction. A table that is in the way stops the second one near its end.
func testUpgradeThatFailsOnSQLite(t *testing.T) {
	w := newOldWorld(t, firstRelease, testdb.SQLOnly)
	w.exec("CREATE TABLE write_log_lanes (id integer)")
	status, output := w.Command("user", "promote", "bob")
	require.Equal(t, 1, status)
	require.Contains(t, output, "migrating it from version 1")
	w.exec("SELECT fans_version FROM users") // The earlier statements were rolled back.
	w.exec("DROP TABLE write_log_lanes")
	requireUpgrade(w.World, w.recording)
}
