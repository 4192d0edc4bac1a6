package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
)

// bench is the state of one suite while it runs.
type bench struct {
	options
	ctx       context.Context
	tempDir   string
	cleanups  []func()
	serverLog io.Writer // if set, it replaces stderr for the servers that start from now on
	// textOfPosts generates what the loads post.
	textOfPosts func(*rand.Rand) string
}

func runSuite(ctx context.Context, opts options, suite func(*bench)) error {
	return catchFailure(func() {
		b := &bench{options: opts, ctx: ctx, tempDir: must(os.MkdirTemp("", "fanline-bench")), textOfPosts: blogText}
		b.scoped(func() {
			b.onCleanup(func() { _ = os.RemoveAll(b.tempDir) })
			suite(b)
		})
	})
}

// onCleanup registers a function that runs when the innermost call of scoped ends.
func (b *bench) onCleanup(cleanup func()) { b.cleanups = append(b.cleanups, cleanup) }

// scoped runs a part of a suite. It then stops the servers and drops the databases of that part, newest first.
func (b *bench) scoped(part func()) {
	outer := b.cleanups
	b.cleanups = nil
	defer func() {
		inner := b.cleanups
		b.cleanups = outer
		for i := len(inner) - 1; i >= 0; i-- {
			inner[i]()
		}
	}()
	part()
}

// part is a piece of a suite that --loads can choose by its name.
type part struct {
	name string
	run  func()
}

func (b *bench) runParts(parts ...part) {
	for _, p := range parts {
		if b.Loads.MatchString(p.name) {
			fmt.Printf("\n-- %s\n", p.name)
			b.scoped(p.run)
		}
	}
}

// failure is the panic that ends a suite. No figure is worth having after an error, so the suites
// handle none. They call check, must or failf, and catchFailure turns the panic back into an error.
type failure struct{ err error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func failf(format string, args ...any) { check(fmt.Errorf(format, args...)) }

// catchFailure runs f, and returns the error of the failure that ends it, if one does.
func catchFailure(f func()) (err error) {
	defer func() {
		caught := recover()
		if caught == nil {
			return
		}
		failed, ok := caught.(failure)
		if !ok {
			panic(caught)
		}
		err = failed.err
	}()
	f()
	return nil
}
