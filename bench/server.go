package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"fanline/bench/baseline"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/database"
)

// server is a GraphQL endpoint in a process of its own: Fanline, or one of the baselines.
type server struct {
	*dataset
	name       string
	endpoint   string
	flags      []string // Fanline's, apart from its addresses
	metricsURL string   // where Fanline serves metrics and profiles; empty for a baseline
	gzip       bool     // whether wrk asks for compressed answers
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	check(listener.Close())
	return listener.Addr().String()
}

// spawn starts a program, waits until it listens at the address, and stops it at cleanup.
func (b *bench) spawn(address, program string, args ...string) {
	cmd := exec.Command(program, args...) //nolint:gosec // The operator's program.
	cmd.Env = []string{"FANLINE_LISTEN=" + address}
	cmd.Stderr = cmp.Or[io.Writer](b.serverLog, os.Stderr)
	check(cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	b.onCleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		<-ended
	})
	for {
		if conn, err := net.Dial("tcp", address); err == nil {
			check(conn.Close())
			return
		}
		select {
		case <-ended:
			failf("%s did not start", program)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// startFanline serves the dataset with default settings, apart from the flags.
func (d *dataset) startFanline(name string, flags ...string) *server {
	address, metricsAddress := freeAddress(), freeAddress()
	args := []string{
		"--database-url", d.url,
		"--jwt-secret", auth.JWTSecret,
		"--metrics-listen", metricsAddress,
		"--log-level=error",
	}
	if d.IsMySQL() {
		args = append(args, "--redis-url", d.bench.RedisURL)
	}
	if d.bench.AllFeatures && d.binary == d.bench.Binary {
		if d.IsMySQL() && d.count(waitingBlogs) > 0 {
			d.indexAtFullSpeed()
		}
		args = append(args, "--features=groups,uploads,search", "--media-store=file:"+d.bench.tempDir+"/media")
	}
	d.bench.spawn(address, d.binary, append(args, flags...)...)
	return &server{
		dataset:    d,
		name:       name,
		flags:      flags,
		endpoint:   "http://" + address + "/graphql",
		metricsURL: "http://" + metricsAddress,
	}
}

// startBaselines runs this program again, as one process that serves both baselines.
func (d *dataset) startBaselines() (textbook, constant *server) {
	b := d.bench
	feed := &baseline.Textbook{DB: d.ent, Redis: b.openRedis()}
	check(feed.Fill(b.ctx))
	address := freeAddress()
	b.spawn(address, must(os.Executable()), "--baselines", "--database-url", d.url, "--redis-url", b.RedisURL)
	textbook = &server{dataset: d, name: "textbook", endpoint: "http://" + address + "/textbook"}
	constant = &server{dataset: d, name: "constant page", endpoint: "http://" + address + "/constant"}
	return textbook, constant
}

// serveBaselines is the other side of startBaselines. The textbook feed gets the same SQL pool as Fanline has.
func (b *bench) serveBaselines() {
	data := b.openDataset(b.DatabaseURL)
	const followsMost = "SELECT id FROM users ORDER BY following_count DESC LIMIT 1"
	busiest := must(database.Column[ident.UserID](b.ctx, data, followsMost))[0]
	feed := &baseline.Textbook{DB: data.ent, Redis: b.openRedis()}
	httpServer := &http.Server{
		Addr:              os.Getenv("FANLINE_LISTEN"),
		Handler:           must(baseline.Handler(b.ctx, feed, busiest)),
		ReadHeaderTimeout: time.Minute,
	}
	go func() {
		<-b.ctx.Done()
		_ = httpServer.Close()
	}()
	if err := httpServer.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		check(err)
	}
}

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// fetch returns the body of an answer that is not a refusal.
func fetch(req *http.Request) ([]byte, error) {
	resp, err := httpClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close() //nolint:errcheck // Only read.
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, fmt.Errorf("reading the answer of %s: %w", req.URL, err)
	}
	return body, refusalIn(req.URL, resp, body)
}

// refusalIn returns an error for a status other than 200, and for a GraphQL error.
func refusalIn(address *url.URL, resp *http.Response, body []byte) error {
	if resp.StatusCode != http.StatusOK || bytes.HasPrefix(body, []byte(`{"errors"`)) {
		return fmt.Errorf("%s answered %s: %.300s", address, resp.Status, body)
	}
	return nil
}

// answerTo sends a request, and returns the body of the answer.
func (s *server) answerTo(r request) ([]byte, error) {
	req, err := http.NewRequestWithContext(s.bench.ctx, http.MethodPost, s.endpoint, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Authorization", "Bearer "+r.from.token)
	req.Header.Set(baseline.ViewerHeader, fmt.Sprint(r.from.id))
	return fetch(req)
}

// ask sends a request, and returns the value of its first root field.
func (s *server) ask(r request) (gjson.Result, error) {
	body, err := s.answerTo(r)
	if err != nil {
		return gjson.Result{}, err
	}
	return gjson.GetBytes(body, "data.@values.0"), nil
}

func (s *server) hasMetrics() bool { return s.metricsURL != "" }

func (s *server) getFromMetricsPort(path string) ([]byte, error) {
	req, err := http.NewRequestWithContext(s.bench.ctx, http.MethodGet, s.metricsURL+path, nil)
	if err != nil {
		return nil, err
	}
	return fetch(req)
}

// sqlStatements returns how many SQL statements the server has run. It is zero for a baseline, which counts none.
func (s *server) sqlStatements() float64 {
	if !s.hasMetrics() {
		return 0
	}
	return s.metric("fanline_sql_statements_total")
}

func (s *server) metric(name string) float64 {
	line := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`)
	match := line.FindSubmatch(must(s.getFromMetricsPort("/metrics")))
	if match == nil {
		failf("the server has no metric %s", name)
	}
	return must(strconv.ParseFloat(string(match[1]), 64))
}
