package engine

import (
	"context"
	"time"

	"fanline/internal/domain/fault"
	"fanline/internal/limits/keyedsem"
	"fanline/internal/limits/ratelimit"
)

// The limits on the size of one request, which the operations of a batch share.
const (
	// MaxResponseBytes is the size of the largest response.
	MaxResponseBytes = 16 << 20
	// maxDataBytes leaves room in a response for its errors, and for root fields that are null.
	maxDataBytes = MaxResponseBytes - (512 << 10)
	// maxLoadedBytes bounds what a request loads, which may be far more than it selects.
	maxLoadedBytes = 2 * MaxResponseBytes
)

// A request is "heavy" once it exceeds any of these, and "ordinary" until then. A node runs only a few heavy requests
// at a time, and one for each client. That bounds their memory, and leaves processors free for ordinary requests.
const (
	heavyBodyBytes    = 16 << 10
	heavyWeight       = 5000
	largeRequestBytes = 1 << 20 // loaded or written
)

// operationsRate is the rate limit on all of a client's operations.
var operationsRate = ratelimit.Rule{Name: "operations", Burst: 300, Interval: 50 * time.Millisecond}

// An operation spends one use of operationsRate, and one more for each of these amounts.
const (
	bodyBytesPerUse = 128 << 10
	costPerUse      = 1000      // beyond heavyWeight
	bytesPerUse     = 512 << 10 // loaded or written, beyond largeRequestBytes
)

// requestsPerClient is how many requests of one user or address run at once on a node.
const requestsPerClient = 8

var (
	errResponseTooLarge = fault.New(fault.TooComplex,
		"the answer is over the limit of %d MiB; ask for smaller pages or fewer fields", MaxResponseBytes>>20)
	errLoadedTooMuch = fault.New(fault.TooComplex,
		"the request reads more than the limit of %d MiB; ask for smaller pages", maxLoadedBytes>>20)
)

// spend takes uses from the client's operationsRate, or fails if too few are left.
func (r *Request) spend(uses int) error {
	if !r.rateLimited || uses <= 0 {
		return nil
	}
	return r.Limiter.Spend(r.ctx, operationsRate, r.limitKey, uses)
}

// chargeOperation spends uses for an operation that is about to run, and makes the request heavy if the operation is
// costly. It fails if the request has been aborted or is out of time.
func (r *Request) chargeOperation(op *Operation, uses int) error {
	if r.abortErr != nil {
		return r.abortErr
	}
	if err := r.spend(uses); err != nil {
		return err
	}
	if op.weight > heavyWeight {
		return r.becomeHeavy()
	}
	return r.ctx.Err()
}

// chargeForWork charges the client for a request that has loaded, written or passed over a lot. The work is done by
// now, so this can only delay the client's later requests.
func (r *Request) chargeForWork() {
	extraBytes := max(r.loadedBytes, r.peakWrittenBytes, largeRequestBytes) - largeRequestBytes
	uses := extraBytes/bytesPerUse + r.walks.finish()
	if r.rateLimited && uses > 0 {
		r.Limiter.Overdraw(context.WithoutCancel(r.ctx), operationsRate, r.limitKey, uses)
	}
}

// acquireClientSlot waits for one of the client's slots in a semaphore, and holds it until the request is closed.
func (r *Request) acquireClientSlot(semaphore *keyedsem.Semaphore[string]) error {
	release, err := semaphore.Acquire(r.ctx, r.limitKey)
	if err != nil {
		return err
	}
	r.releaseOnClose(release)
	return nil
}

// becomeHeavyIfLarge makes the request heavy before it parses a large body or query text.
func (r *Request) becomeHeavyIfLarge(textBytes int) error {
	if textBytes > heavyBodyBytes {
		return r.becomeHeavy()
	}
	return nil
}

// becomeHeavy waits until both the client and the node have room for another heavy request.
func (r *Request) becomeHeavy() error {
	if r.isHeavy {
		return nil
	}
	if r.releaseEventSlot != nil {
		r.releaseEventSlot() // Holding it during the wait would block ordinary subscription events.
	}
	if err := r.acquireClientSlot(r.clientHeavyRequests); err != nil {
		return err
	}
	if err := r.nodeHeavyRequests.Acquire(r.ctx, 1); err != nil {
		return err
	}
	r.releaseOnClose(func() { r.nodeHeavyRequests.Release(1) })
	r.isHeavy = true
	return nil
}

// Loaded implements budget.Meter. Use cases report through it how many bytes they load for the request.
func (r *Request) Loaded(_ context.Context, bytes int) error {
	r.loadedBytes += bytes
	return r.checkSize()
}

// checkSize makes a request heavy once it has loaded or written a lot, and aborts it at the limits.
func (r *Request) checkSize() error {
	writtenBytes := r.out.Len()
	r.peakWrittenBytes = max(r.peakWrittenBytes, writtenBytes)
	if r.abortErr != nil {
		return r.abortErr
	}
	switch {
	case writtenBytes > maxDataBytes:
		r.abortErr = errResponseTooLarge
	case r.loadedBytes > r.MaxLoadedBytes:
		r.abortErr = errLoadedTooMuch
	case max(r.loadedBytes, writtenBytes) > largeRequestBytes:
		r.abortErr = r.becomeHeavy()
	}
	return r.abortErr
}
