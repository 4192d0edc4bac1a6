package engine

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"fanline/internal/limits/budget"
	"fanline/internal/social/account"
	"fanline/internal/telemetry/tracing"
)

// Request is one HTTP request, one message on a socket or one event of a subscription. It may hold a batch of
// operations. Only one goroutine uses it at a time.
type Request struct {
	*Engine
	connectionCtx context.Context // lasts as long as the client is connected
	ctx           context.Context // adds the request's deadline and its budget.Meter
	cancel        context.CancelFunc
	span          tracing.Span

	limitKey     string          // see Client.LimitKey
	rateLimited  bool            // operationsRate applies to the client
	admittedAuth *authentication // Admit's result, kept until the first operation uses it
	abortErr     error           // once set, every remaining field and operation fails with it

	out              *bytes.Buffer // the data of all its operations; nil once it is closed
	loadedBytes      int
	peakWrittenBytes int // the most that out has held, including data that was then discarded
	walks            walkMeter

	isHeavy          bool
	releaseEventSlot func()   // set if the request has acquired a slot of Engine.nodeEvents
	releases         []func() // one for each semaphore slot that the request holds
}

// authentication is the outcome of checking a client's credentials. A failure does not end the request. Each root
// field reports it instead, so that the response has its usual shape.
type authentication struct {
	caller account.Caller
	err    error
}

var bufferPool = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// maxPooledBytes is the capacity of the largest buffer that goes back to bufferPool.
const maxPooledBytes = largeRequestBytes

func (e *Engine) newRequest(connectionCtx context.Context) *Request {
	ctx, cancel := context.WithTimeout(connectionCtx, e.Timeout)
	r := &Request{Engine: e, connectionCtx: connectionCtx, cancel: cancel, out: bufferPool.Get().(*bytes.Buffer)}
	r.ctx = budget.With(ctx, r)
	return r
}

// Admit starts a request for the client that WithClient put in ctx. Before anything is parsed, it charges the client's
// rate limit and waits until the node has room. Refusal tells whether that succeeded. Close the request in either case.
func (e *Engine) Admit(ctx context.Context, bodyBytes int) *Request {
	r := e.newRequest(ctx)
	r.ctx, r.span = e.Tracer.Begin(r.ctx, "request")
	r.abortErr = r.catchPanic(r.ctx, func() error { return r.admit(bodyBytes) })
	return r
}

func (r *Request) admit(bodyBytes int) error {
	client := ClientOf(r.ctx)
	r.limitKey = client.Address
	// The service token has no rate limit, since it makes the requests of a whole backend.
	r.rateLimited = r.Limiter != nil && !r.Accounts.IsServiceToken(client.Credentials.Token)
	if r.rateLimited {
		if err := r.applyClientLimits(client, bodyBytes); err != nil {
			return err
		}
	}
	return r.becomeHeavyIfLarge(bodyBytes)
}

// applyClientLimits finds out who the client is, charges their rate limit, and waits if they have too many requests
// running.
func (r *Request) applyClientLimits(client Client, bodyBytes int) error {
	auth := r.authenticate()
	r.admittedAuth = &auth
	r.limitKey = client.LimitKey(auth.caller)

	uses := 1 + bodyBytes/bodyBytesPerUse
	if err := r.spend(uses); err != nil {
		// Delay the refusal by the time in which the limit regains these uses. Otherwise a client that retries at once
		// could keep the node busy with refusals.
		r.sleep(time.Duration(uses) * operationsRate.Interval)
		return err
	}
	return r.acquireClientSlot(r.clientRequests)
}

func (r *Request) sleep(duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-r.ctx.Done():
	}
}

// Refusal returns the response to a request that was not admitted, and counts it in the metrics. It returns nil for a
// request that was admitted.
func (r *Request) Refusal() *graphql.Response {
	if r.abortErr == nil {
		return nil
	}
	response := r.abortedResponse(r.abortErr)
	r.Metrics.Operations.WithLabelValues(noField, resultCode(response)).Inc()
	r.span.SetResult("request", resultCode(response))
	return response
}

// authenticate catches up with the change log, and checks the client's credentials. The first operation reuses Admit's
// check. Each later operation of a batch checks again, since the one before it may have logged out.
func (r *Request) authenticate() authentication {
	if r.admittedAuth != nil {
		auth := *r.admittedAuth
		r.admittedAuth = nil
		return auth
	}
	if err := r.CatchUp(r.ctx); err != nil {
		return authentication{err: err}
	}
	caller, err := r.Accounts.Authenticate(r.ctx, ClientOf(r.ctx).Credentials)
	return authentication{caller: caller, err: err}
}

func (r *Request) releaseOnClose(release func()) { r.releases = append(r.releases, release) }

// Close ends the request, and charges the client for its work. The data of its responses must not be used
// afterwards. Closing it again does nothing.
func (r *Request) Close() {
	if r.out == nil {
		return
	}
	r.chargeForWork()
	for _, release := range slices.Backward(r.releases) {
		release()
	}
	r.cancel()
	r.span.End()
	if r.out.Cap() <= maxPooledBytes {
		r.out.Reset()
		bufferPool.Put(r.out)
	}
	r.out = nil
}

// detach returns a response's data in a form that stays valid after Close. Large data is not copied, since its buffer
// is never reused.
func detach(data []byte) []byte {
	if len(data) > maxPooledBytes {
		return data
	}
	return bytes.Clone(data)
}
