//go:build !unsharded

package data_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/config"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

func TestCommandsCreateNoDatabase(t *testing.T) {
	t.Parallel()
	w := harness.EmptyWorld(t, testdb.SQLOnly)
	w.MustImport("../testdata/format1", "--dry-run")
	w.MustImport("--dry-run", "--users", harness.WriteFile(t, "users.csv", "id\n1\n"))
	commands := [][]string{{"export", t.TempDir()}, {"check"}, words("check --repair"), words("user promote ada")}
	for _, args := range commands {
		status, output := w.Command(args...)
		assert.Equal(t, 1, status, args)
		assert.Contains(t, output, "holds no Fanline data")
		assert.Equal(t, 1, strings.Count(output, "\n"), output)
	}
	assert.NoFileExists(t, strings.TrimPrefix(w.DatabaseURL, "sqlite:"))
}

func TestDryRunAndCheckMoveNoCounter(t *testing.T) {
	w := harness.RedisWorld(t)
	w.MustImport("../testdata/format1", "--dry-run")
	w.User("ada")
	assert.Equal(t, 1, w.Count("users WHERE id = 1"))

	w.SQL("UPDATE deployments SET recorded_redis = 'another'")
	before := w.Ent.Deployment.GetX(t.Context(), 1).Epoch
	status, output := w.Command("check")
	assert.Zero(t, status, output)
	assert.Equal(t, before, w.Ent.Deployment.GetX(t.Context(), 1).Epoch)
}

func TestExportFollowsTheDatabasesOwnSchema(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.SQLOnly)
	w.User("ada").Post("kept")
	w.SQL("DROP TABLE rankings")
	w.SQL("ALTER TABLE blogs DROP COLUMN edited_at")
	w.SQL("CREATE TABLE somebody_elses (id bigint)")
	dir := w.Export()
	assert.NoFileExists(t, filepath.Join(dir, "somebody_elses.jsonl"))

	restored := harness.NewWorld(t, testdb.SQLOnly)
	restored.MustImport(dir)
	assert.Equal(t, words("kept"), restored.ActingAs("ada").Feed())
}

func TestNodeServesAReadOnlySQLiteFile(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t, testdb.Backend{Database: testdb.SQLite})
	reader, author := w.Pair()
	author.Post("b1")
	path := filepath.Join(t.TempDir(), "copy.db")
	w.SQL("VACUUM INTO ?", path)
	// Permissions do not bind root. SQLite also opens a file read-only if the write version in its header is above 2.
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	file[18], file[19] = 3, 2
	require.NoError(t, os.WriteFile(path, file, 0o600))
	reader.On(w.AddNode("--database-url=sqlite:" + path)).RequireOnlyReads()
}

func TestComposePassesOnEverySetting(t *testing.T) {
	t.Parallel()
	compose, err := os.ReadFile("../../compose.yaml")
	require.NoError(t, err)
	fixed := words("FANLINE_DATABASE_URL FANLINE_DATABASE_PASSWORD FANLINE_REDIS_URL FANLINE_LISTEN " +
		"FANLINE_MEDIA_STORE")
	for _, flag := range kong.Must(&config.Settings{}).Model.Flags {
		for _, name := range flag.Envs {
			line := "      " + name + ":\n" // With no value, an unset variable stays unset.
			if namesAFile(flag) {
				line = "      " + name + ": " // TestComposeMountsEachFileThatASettingNames checks the value.
			}
			for _, f := range fixed {
				if name == f {
					line = "      " + name + ": "
				}
			}
			assert.True(t, strings.Contains(string(compose), line), "add %s to compose.yaml", name)
		}
	}
}
