// Package budget counts the work that a request causes, so that a request which causes too much can be stopped.
// The GraphQL engine puts a Meter in the request's context, and use cases report to it in two ways.
//
// Charge is for the rows that the reader gets, and counts towards the request's limit on bytes. PassOver and Discard
// are for the rows that the reader does not get. Other people decide how many of those there are, so they never count
// towards that limit. They cost the client some of their rate of operations afterwards.
package budget

import "context"

// RowBytes is the charge for one row, before the length of its text is added.
const RowBytes = 64

// discardedBytesPerRow is how much text takes about as long to load as one row takes to find and judge.
const discardedBytesPerRow = 8 << 10

// Meter is told of the work that a request causes.
type Meter interface {
	// Loaded may wait until the node has room for more bytes. Its error ends the request.
	Loaded(ctx context.Context, bytes int) error
	// PassedOver never waits. Its error ends the list that is being read.
	PassedOver(rows int) error
}

type meterKey struct{}

// With returns a context whose work is reported to the meter.
func With(ctx context.Context, m Meter) context.Context {
	return context.WithValue(ctx, meterKey{}, m)
}

// Without returns a context whose work is not reported.
func Without(ctx context.Context) context.Context { return With(ctx, nil) }

// Charge reports the bytes of rows that the reader gets to the context's meter, if it has one. It may wait,
// so do not call it while holding a lock or a connection.
func Charge(ctx context.Context, bytes int) error {
	if m, ok := ctx.Value(meterKey{}).(Meter); ok {
		return m.Loaded(ctx, bytes)
	}
	return nil
}

// PassOver reports rows that a list has found and left out. Call it after each round of candidates. It fails only in
// a request that repeats one field many times, and whose earlier uses of that field have passed over many rows.
func PassOver(ctx context.Context, rows int) error {
	if rows == 0 {
		return nil
	}
	if m, ok := ctx.Value(meterKey{}).(Meter); ok {
		return m.PassedOver(rows)
	}
	return nil
}

// PassOverFunc returns PassOver in the form that paging.Source takes.
func PassOverFunc(ctx context.Context) func(rows int) error {
	return func(rows int) error { return PassOver(ctx, rows) }
}

// Discard is PassOver for text that was loaded with rows which the reader then did not get.
func Discard(ctx context.Context, bytes int) error { return PassOver(ctx, bytes/discardedBytesPerRow) }
