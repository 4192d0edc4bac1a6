//go:build integration

package testdb

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql" // the driver
	"github.com/stretchr/testify/require"
)

// The two backends that tests run on.
var (
	SQLOnly   = Backend{Name: "mysql", Database: mySQL}
	WithRedis = Backend{Name: "mysql+redis", Database: mySQL, Redis: func(t testing.TB) string { return env(t, "FANLINE_REDIS_URL") }}
)

func env(t testing.TB, name string) string {
	value := os.Getenv(name)
	require.NotEmpty(t, value, "%s is not set; run these tests with make test-integration", name)
	return value
}

func mySQL(t testing.TB) string {
	u, err := url.Parse(env(t, "FANLINE_DATABASE_URL"))
	require.NoError(t, err)
	admin, err := sql.Open("mysql", u.User.String()+"@tcp("+u.Host+")/")
	require.NoError(t, err)
	admin.SetMaxIdleConns(0)
	name := "test_" + strings.ToLower(rand.Text())
	_, err = admin.Exec("CREATE DATABASE " + name)
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := admin.Exec("DROP DATABASE " + name)
		require.NoError(t, err)
		require.NoError(t, admin.Close())
	})
	u.Path = "/" + name
	return u.String()
}
