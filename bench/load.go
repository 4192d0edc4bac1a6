package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"fanline/internal/domain/lists"
)

//go:embed wrk.lua
var wrkScript []byte

// result holds the figures of one run. A figure that was not measured is zero.
type result struct {
	rate       float64 // requests, or other units of work, in a second
	p50, p99   float64 // in milliseconds
	statements float64 // SQL statements for each request
}

func rateOf(r result) float64       { return r.rate }
func p50Of(r result) float64        { return r.p50 }
func p99Of(r result) float64        { return r.p99 }
func statementsOf(r result) float64 { return r.statements }

// meanTimeOf is in proportion to the mean time of a request, since the number of connections is fixed.
func meanTimeOf(r result) float64 { return 1 / r.rate }

// runWrk sends the requests in turn, over and over. One wrong status or GraphQL error ends the suite.
func (s *server) runWrk(requests []request, connections int, length time.Duration) result {
	var lines bytes.Buffer
	for _, req := range requests {
		fmt.Fprintf(&lines, "%d %s %s\n", req.from.id, req.from.token, req.body)
	}
	scriptFile := filepath.Join(s.bench.tempDir, "wrk.lua")
	requestsFile := filepath.Join(s.bench.tempDir, "requests")
	check(os.WriteFile(scriptFile, wrkScript, 0o600))
	check(os.WriteFile(requestsFile, lines.Bytes(), 0o600))

	args := []string{
		"--threads=1",
		fmt.Sprint("--connections=", connections),
		fmt.Sprintf("--duration=%.0fs", length.Seconds()),
		"--timeout=30s",
		"--script=" + scriptFile,
		s.endpoint,
		"--", requestsFile,
	}
	if s.gzip {
		args = append(args, "gzip")
	}
	cmd := exec.CommandContext(s.bench.ctx, "wrk", args...) //nolint:gosec // Our own arguments.
	cmd.Stderr = os.Stderr
	_, summary, _ := strings.Cut(string(must(cmd.Output())), "result ")

	var r result
	var failed int
	must(fmt.Sscan(summary, &r.rate, &r.p50, &r.p99, &failed))
	if failed > 0 || r.rate == 0 {
		failf("%s: %d requests failed: %s", s.name, failed, summary)
	}
	return r
}

// load is something to measure, and its result in each round.
type load struct {
	name    string
	run     func() result
	results []result
}

// newLoad returns a load that wrk sends to the server. prepare runs before each round, and returns its requests.
func (s *server) newLoad(name string, connections int, prepare func() []request) *load {
	name = s.name + ", " + name
	length := s.bench.Duration
	return &load{name: name, run: func() result {
		requests := prepare()
		defer s.startProfile(name)()
		statementsBefore := s.sqlStatements()
		r := s.runWrk(requests, connections, length)
		r.statements = (s.sqlStatements() - statementsBefore) / (r.rate * length.Seconds())
		return r
	}}
}

// fixedLoad returns a load that sends the same requests in each round, on the usual number of connections.
func (s *server) fixedLoad(name string, requests []request) *load {
	return s.newLoad(name, s.bench.Connections, always(requests))
}

// always prepares the same requests each time.
func always(requests []request) func() []request { return func() []request { return requests } }

// warmedLoad is like fixedLoad, but sends each request once before each round, which fills the caches.
func (s *server) warmedLoad(name string, connections int, requests []request) *load {
	return s.newLoad(name, connections, func() []request {
		s.askAll(requests)
		return requests
	})
}

// startProfile starts to save a CPU profile, if the options ask for one. The function that it returns waits for it.
func (s *server) startProfile(loadName string) (wait func()) {
	var profiling errgroup.Group
	if s.bench.Profile != "" && s.hasMetrics() {
		profiling.Go(func() error { return s.saveCPUProfile(loadName) })
	}
	return func() { check(profiling.Wait()) }
}

// saveCPUProfile profiles the server for the length of one run.
func (s *server) saveCPUProfile(loadName string) error {
	profile, err := s.getFromMetricsPort(fmt.Sprintf("/debug/pprof/profile?seconds=%.0f", s.bench.Duration.Seconds()))
	if err != nil {
		return fmt.Errorf("profiling %s: %w", loadName, err)
	}
	file := strings.NewReplacer(", ", "-", " ", "-").Replace(loadName) + ".pprof"
	return os.WriteFile(filepath.Join(s.bench.Profile, file), profile, 0o600)
}

// withBackground returns a load that runs l while another goroutine repeats a step, with a pause after each.
func (l *load) withBackground(pause time.Duration, step func()) *load {
	return &load{name: l.name, run: func() result {
		var stop atomic.Bool
		var background errgroup.Group
		background.Go(func() error {
			return catchFailure(func() {
				for !stop.Load() {
					step()
					time.Sleep(pause)
				}
			})
		})
		defer func() {
			stop.Store(true)
			check(background.Wait())
		}()
		time.Sleep(100 * time.Millisecond) // The first step takes effect before the run starts.
		return l.run()
	}}
}

// median returns the median of one figure over the rounds.
func (l *load) median(figure func(result) float64) float64 {
	return percentile(lists.Map(l.results, figure), 50)
}

// measureInTurn runs the loads in turn, round after round, so that a noisy machine
// slows them alike. It prints each one's medians.
func (b *bench) measureInTurn(loads ...*load) {
	for range b.Rounds {
		for _, l := range loads {
			l.results = append(l.results, l.run())
		}
	}
	fmt.Printf("\n%-44s %10s %8s %8s %9s\n", "", "a second", "p50 ms", "p99 ms", "SQL each")
	for _, l := range loads {
		fmt.Printf("%-44s %10.0f", l.name, l.median(rateOf))
		if p50 := l.median(p50Of); p50 > 0 {
			fmt.Printf(" %8.2f %8.1f", p50, l.median(p99Of))
		}
		if statements := l.median(statementsOf); statements > 0 {
			fmt.Printf(" %9.2f", statements)
		}
		fmt.Println()
	}
}

// printRatio divides a figure of one load by that of a reference, round by round. It prints the median and the range.
func printRatio(figureName string, figure func(result) float64, measured, reference *load) {
	var ratios []float64
	for round := range measured.results {
		ratios = append(ratios, figure(measured.results[round])/figure(reference.results[round]))
	}
	fmt.Printf("%5.2f× (%.2f to %.2f) the %s: %s / %s\n",
		percentile(ratios, 50), slices.Min(ratios), slices.Max(ratios), figureName, measured.name, reference.name)
}

func compareRate(measured, reference *load)    { printRatio("rate", rateOf, measured, reference) }
func compareLatency(measured, reference *load) { printRatio("p50", p50Of, measured, reference) }

func percentile(values []float64, percent int) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[len(sorted)*percent/100]
}

func millisecondsSince(start time.Time) float64 { return time.Since(start).Seconds() * 1000 }
