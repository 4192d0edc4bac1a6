package data_test

import (
	"compress/gzip"
	"database/sql"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"fanline/internal/storage/database"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// release is an earlier version whose data is kept. The README in ../testdata/releases describes that data.
type release struct {
	name          string // also that of its folder
	schemaVersion int    // the number of its last migration
	author        string // the handle of a user whom the first recorded viewer follows
	hasWebhooks   bool
}

// releases lists them from the oldest to the newest.
var releases = []release{
	{name: "17a4c93", schemaVersion: 1, author: "bob"},
	{name: "e7c6bb7", schemaVersion: 7, author: "writer", hasWebhooks: true},
}

var firstRelease, secondRelease = releases[0], releases[1]

// releaseFlags are the settings with which the releases ran, as far as their answers depend on them.
var releaseFlags = []string{"--jwt-secret=the-jwt-secret-of-the-upgrade-fixtures", "--password-auth"}

// recordedServiceToken is the service token in the recordings. The harness's nodes have another.
const recordedServiceToken = "the-service-token-of-the-upgrade-fixtures"

func (r release) path(file string) string { return filepath.Join("../testdata/releases", r.name, file) }

// forEachRelease marks a test as parallel, and runs it for each release.
func forEachRelease(t *testing.T, test func(*testing.T, release)) {
	t.Parallel()
	for _, r := range releases {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			test(t, r)
		})
	}
}

// recording holds what a release answered on one of its two databases.
type recording struct {
	release  release
	at       int64 // the time of the answers, in milliseconds
	requests []gjson.Result
}

func (r release) recording(t testing.TB, dialect string) recording {
	file := gjson.Parse(harness.ReadText(t, r.path(dialect+".json")))
	requests := file.Get("requests").Array()
	require.NotEmpty(t, requests)
	return recording{release: r, at: file.Get("at").Int(), requests: requests}
}

// withoutChangeLog leaves out the requests that a restored export cannot answer, since it has no change log.
func (r recording) withoutChangeLog() recording {
	var kept []gjson.Result
	for _, request := range r.requests {
		if !request.Get("readsChangeLog").Bool() {
			kept = append(kept, request)
		}
	}
	r.requests = kept
	return r
}

// startNode starts a world's first node at the time of the recording, so that no session or cursor has expired.
func (r recording) startNode(w *harness.World, flags ...string) {
	w.Now.Store(r.at)
	w.Node = w.AddNode(flags...)
}

func (r recording) requireSameAnswers(w *harness.World) {
	w.TB.Helper()
	for _, recorded := range r.requests {
		query, token := recorded.Get("query").Str, recorded.Get("token").Str
		if token == recordedServiceToken {
			token = harness.ServiceToken
		}
		reply := w.Bearer(token).Do(query)
		require.Equal(w.TB, recorded.Get("code").Str, reply.Code(), query)
		require.JSONEq(w.TB, recorded.Get("data").Raw, reply.Get("data").Raw, query)
	}
}

// oldWorld has a database that a release wrote, and no node yet.
type oldWorld struct {
	*harness.World
	recording recording
	isSQLite  bool
	db        *sql.DB        // one connection, which migrates nothing
	connect   func() *sql.DB // makes another such connection
}

func newOldWorld(t *testing.T, r release, backend testdb.Backend) oldWorld {
	w := oldWorld{World: harness.EmptyWorld(t, backend, releaseFlags...)}
	if file, isSQLite := strings.CutPrefix(w.DatabaseURL, "sqlite:"); isSQLite {
		w.isSQLite = true
		w.recording = r.recording(t, "sqlite")
		unzip(t, r.path("sqlite.db.gz"), file)
		w.connect = func() *sql.DB { return openOneConnection(t, "sqlite", file) }
		w.db = w.connect()
		return w
	}
	u, err := url.Parse(w.DatabaseURL)
	require.NoError(t, err)
	w.recording = r.recording(t, "mysql")
	source := u.User.String() + "@tcp(" + u.Host + ")" + u.Path + "?multiStatements=true"
	w.connect = func() *sql.DB { return openOneConnection(t, "mysql", source) }
	w.db = w.connect()
	w.exec(harness.ReadText(t, r.path("mysql.sql")))
	return w
}

func openOneConnection(t *testing.T, driver, source string) *sql.DB {
	db, err := sql.Open(driver, source)
	require.NoError(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func unzip(t testing.TB, from, to string) {
	in, err := gzip.NewReader(strings.NewReader(harness.ReadText(t, from)))
	require.NoError(t, err)
	content, err := io.ReadAll(in)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(to, content, 0o600))
}

func (w oldWorld) exec(statement string, args ...any) {
	w.TB.Helper()
	_, err := w.db.ExecContext(w.TB.Context(), statement, args...)
	require.NoError(w.TB, err)
}

func (w oldWorld) selectNumber(query string) int {
	w.TB.Helper()
	var number int
	require.NoError(w.TB, w.db.QueryRowContext(w.TB.Context(), query).Scan(&number))
	return number
}

func (w oldWorld) schemaVersion() int {
	return w.selectNumber("SELECT MAX(version_id) FROM " + database.VersionTable)
}

func (w oldWorld) tables() []string {
	query := "SHOW TABLES"
	if w.isSQLite {
		query = "SELECT name FROM sqlite_schema WHERE type = 'table'"
	}
	tables, err := database.Column[string](w.TB.Context(), w.db, query)
	require.NoError(w.TB, err)
	return tables
}
