package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"fanline/ent"
	"fanline/internal/storage/database"
	"fanline/internal/storage/store"
	"fanline/internal/telemetry/metrics"
)

// poolSize is Fanline's default number of SQL connections.
const poolSize = 32

// dataset is a database that the benchmark fills, and on which it starts servers.
type dataset struct {
	*database.DB
	bench     *bench
	ent       *ent.Client
	mysqlName string
	url       string
	binary    string // the build of Fanline that uses it
}

// openDataset connects to a database and migrates it.
func (b *bench) openDataset(databaseURL string) *dataset {
	db := must(database.Open(b.ctx, databaseURL, poolSize, metrics.New()))
	b.onCleanup(func() { _ = db.Close() })
	return &dataset{DB: db, bench: b, ent: store.EntClient(db, db), url: databaseURL, binary: b.Binary}
}

// createMySQLDatabase makes a database without tables.
func (b *bench) createMySQLDatabase() (name, databaseURL string) {
	name = "bench_" + strings.ToLower(rand.Text())
	admin := b.openDataset(b.DatabaseURL)
	admin.exec("CREATE DATABASE " + name)
	b.onCleanup(func() { _, _ = admin.ExecContext(context.WithoutCancel(b.ctx), "DROP DATABASE "+name) })
	address := must(url.Parse(b.DatabaseURL))
	address.Path = "/" + name
	return name, address.String()
}

func (b *bench) newMySQL() *dataset {
	name, databaseURL := b.createMySQLDatabase()
	data := b.openDataset(databaseURL)
	data.mysqlName = name
	return data
}

func (b *bench) newSQLite() *dataset {
	return b.openDataset("sqlite:" + filepath.Join(b.tempDir, rand.Text()+".db"))
}

// standardDataset returns a MySQL database with the graph and as many generated blogs as the options ask for.
func (b *bench) standardDataset(g graph) *dataset {
	return b.newMySQL().fill(b.writeImportFiles(g, b.Blogs)...)
}

// The authors in a crowdDataset.
const (
	celebrityID          = 1
	smallAuthorID        = 2
	firstFollowerID      = 3
	smallAuthorFollowers = 10
)

// crowdDataset returns a MySQL database without blogs, in which a celebrity has so many
// followers, all of them active readers. The first few also follow a small author.
func (b *bench) crowdDataset(followers int) *dataset {
	data := b.usersDataset(firstFollowerID + followers - 1)
	data.addFollowers(celebrityID, followers)
	data.addFollowers(smallAuthorID, smallAuthorFollowers)
	data.analyze()
	return data
}

// usersDataset returns a MySQL database with nothing but active readers, whose ids count from 1.
func (b *bench) usersDataset(lastID int) *dataset {
	const usersPerInsert = 10_000
	data := b.newMySQL()
	for first := 1; first <= lastID; first += usersPerInsert {
		var rows []string
		for id := first; id <= min(first+usersPerInsert-1, lastID); id++ {
			now := time.Now().UnixMilli()
			rows = append(rows, fmt.Sprintf("(%d, 'u%[1]d', 'u%[1]d', 'u%[1]d', 'u%[1]d', 0, %d)", id, now))
		}
		data.exec("INSERT INTO users (id, handle, handle_key, display_name, external_id, created_at, feed_read_at)" +
			" VALUES " + strings.Join(rows, ","))
	}
	return data
}

func (d *dataset) addFollowers(author, count int) {
	followers := fmt.Sprintf("id BETWEEN %d AND %d", firstFollowerID, firstFollowerID+count-1)
	d.exec("INSERT INTO follows (follower_id, followee_id, created_at) SELECT id, ?, 0 FROM users WHERE "+followers,
		author)
	d.exec("UPDATE users SET follower_count = ? WHERE id = ?", count, author)
	d.exec("UPDATE users SET following_count = following_count + 1 WHERE " + followers)
}

func (b *bench) openRedis() *redis.Client {
	settings := must(redis.ParseURL(b.RedisURL))
	settings.ReadTimeout = time.Minute
	settings.PoolSize = poolSize
	client := redis.NewClient(settings)
	b.onCleanup(func() { _ = client.Close() })
	return client
}

func (d *dataset) exec(statement string, args ...any) {
	must(d.ExecContext(d.bench.ctx, statement, args...))
}

func (d *dataset) insertRows(tableAndColumns string, rows []string) {
	for chunk := range slices.Chunk(rows, 10_000) {
		d.exec("INSERT INTO " + tableAndColumns + " VALUES " + strings.Join(chunk, ","))
	}
}

// count returns the number of rows in a table, whose name may be followed by a WHERE clause.
func (d *dataset) count(table string) int {
	return must(database.Count(d.bench.ctx, d, "SELECT COUNT(*) FROM "+table))
}

// command runs one of Fanline's commands on the dataset.
func (d *dataset) command(name string, flags ...string) {
	args := slices.Concat([]string{name}, flags, []string{"--database-url", d.url})
	cmd := exec.CommandContext(d.bench.ctx, d.binary, args...) //nolint:gosec // The operator's program.
	output, err := cmd.CombinedOutput()
	if err != nil {
		failf("fanline %s: %w\n%s", name, err, output)
	}
}

// importedTables are the tables that the files of writeImportFiles fill.
var importedTables = []string{"users", "follows", "blogs", "likes"}

// fill imports the files that the flags name, and returns the dataset.
func (d *dataset) fill(importFlags ...string) *dataset {
	start := time.Now()
	d.command("import", importFlags...)
	d.analyze()
	fmt.Printf("Loaded %d users, %d follows, %d blogs and %d likes in %.0f s.\n",
		d.count("users"), d.count("follows"), d.count("blogs"), d.count("likes"), time.Since(start).Seconds())
	return d
}

// analyze gives MySQL the statistics that it would gather within seconds by itself.
func (d *dataset) analyze() {
	if d.IsMySQL() {
		d.exec("ANALYZE TABLE " + strings.Join(importedTables, ", "))
	}
}

// duplicate returns a dataset with the same rows, so that two servers do not see each other's writes.
func (d *dataset) duplicate() *dataset {
	twin := d.bench.newMySQL()
	for _, table := range importedTables {
		twin.exec(fmt.Sprintf("INSERT INTO %s SELECT * FROM %s.%s", table, d.mysqlName, table))
	}
	twin.analyze()
	return twin
}

// awaitDeliveries waits until no delivery is pending.
func (d *dataset) awaitDeliveries() { d.awaitEmpty("deliveries") }

// awaitEmpty waits until a table of deliveries has no rows.
func (d *dataset) awaitEmpty(table string) {
	deadline := time.Now().Add(2 * time.Minute)
	for d.count(table) > 0 {
		if time.Now().After(deadline) {
			failf("the backlog does not drain: %d blogs are left", d.count(table))
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// discardDeliveries empties the backlog, so that what one run left does not slow the next.
func (d *dataset) discardDeliveries() { d.exec("DELETE FROM deliveries") }

// recountReposts sets the counters for reposts that were inserted with SQL.
func (d *dataset) recountReposts() {
	d.exec(`UPDATE blogs b
		JOIN (SELECT blog_id, COUNT(*) n FROM reposts GROUP BY blog_id) r ON r.blog_id = b.id
		SET b.repost_count = r.n`)
	d.exec(`UPDATE users u
		JOIN (SELECT user_id, COUNT(*) n, MAX(created_at) newest FROM reposts GROUP BY user_id) r ON r.user_id = u.id
		SET u.repost_count = r.n, u.newest_repost_at = r.newest`)
	d.exec("ANALYZE TABLE reposts")
}
