package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"entgo.io/ent/dialect"
	"github.com/go-sql-driver/mysql"
)

// source is a parsed database URL.
type source struct {
	dialect string
	name    string // safe to print
	open    func() (*sql.DB, error)
}

func parseURL(raw string) (source, error) {
	if path, ok := strings.CutPrefix(raw, "sqlite:"); ok {
		return sqliteSource(strings.TrimPrefix(path, "//"))
	}
	// The parser's own error would quote the password.
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "mysql" || u.Hostname() == "" || len(u.Path) < 2 || strings.Contains(u.Path, "@") {
		return source{}, errors.New("want sqlite:PATH or mysql://user:password@host:3306/name, " +
			"with special characters in the password percent-encoded")
	}
	return mysqlSource(u)
}

func sqliteSource(path string) (source, error) {
	if path == "" || path == ":memory:" {
		return source{}, errors.New("want sqlite:PATH with the path of a file")
	}
	// Taking the write lock when a transaction begins spares it a failed upgrade later.
	dsn := "file:" + (&url.URL{Path: path}).EscapedPath() + "?_txlock=immediate" +
		"&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=foreign_keys(1)"
	return source{dialect: dialect.SQLite, name: path, open: func() (*sql.DB, error) {
		// The file holds password hashes, and SQLite would create it readable by all.
		// An existing file is not opened: closing it would drop this process's locks on it.
		if f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil { //nolint:gosec // The operator's path.
			_ = f.Close()
		} else if !errors.Is(err, os.ErrExist) {
			return nil, err
		}
		return sql.Open("sqlite", dsn)
	}}, nil
}

func mysqlSource(u *url.URL) (source, error) {
	addr := u.Host
	if u.Port() == "" {
		addr = net.JoinHostPort(u.Hostname(), "3306")
	}
	cfg, err := mysql.ParseDSN("tcp(" + addr + ")/?timeout=2s&" + u.RawQuery)
	if err != nil {
		return source{}, fmt.Errorf("bad option: %w", err)
	}
	cfg.User = u.User.Username()
	cfg.Passwd, _ = u.User.Password()
	cfg.DBName = u.Path[1:]
	cfg.InterpolateParams = true // one round trip a statement
	cfg.ClientFoundRows = true   // count matched rows, as SQLite does
	cfg.ParseTime = true
	cfg.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(cfg)
	if err != nil {
		return source{}, err
	}
	return source{dialect: dialect.MySQL, name: addr + u.Path, open: func() (*sql.DB, error) {
		pool := sql.OpenDB(readCommitted{connector})
		pool.SetConnMaxIdleTime(time.Minute) // below any sensible wait_timeout
		return pool, nil
	}}, nil
}

// readCommitted makes each statement see the latest commits, so that a read
// after a lock is current, and avoids gap locks. MySQL and MariaDB name the
// variable differently but share this statement.
type readCommitted struct{ driver.Connector }

func (c readCommitted) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	const statement = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, statement, nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}
