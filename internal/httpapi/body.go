package httpapi

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/semaphore"

	"fanline/internal/domain/fault"
	"fanline/internal/limits/keyedsem"
)

const (
	maxBodyBytes = 1 << 20
	// smallBodyBytes is how much of a body is read without a slot.
	smallBodyBytes        = 64 << 10
	largeBodiesPerAddress = 2
	largeBodiesPerNode    = 64
)

var (
	errMethodNotAllowed = badInput(http.StatusMethodNotAllowed, "use GET or POST")
	errNotJSON          = badInput(http.StatusUnsupportedMediaType, "send the body as Content-Type: application/json")
	errBodyTooLarge     = badInput(http.StatusRequestEntityTooLarge, "the request body is over the limit of 1 MiB")
	errBodyLate         = badInput(http.StatusRequestTimeout, "the request body did not arrive within the time limit")
	errBodyBroken       = badInput(http.StatusBadRequest, "the request body is broken or cut short")

	errNoBodySlot = &httpError{
		status: http.StatusServiceUnavailable,
		reason: fault.New(fault.Unavailable, "the server is busy reading other large requests; try again"),
	}
)

// bodyLimiter bounds how many large bodies are in memory before the engine has admitted them, since none of the
// engine's limits applies until then.
type bodyLimiter struct {
	perAddress *keyedsem.Semaphore[string]
	perNode    *semaphore.Weighted
}

func newBodyLimiter() bodyLimiter {
	return bodyLimiter{
		perAddress: keyedsem.New[string](largeBodiesPerAddress),
		perNode:    semaphore.NewWeighted(largeBodiesPerNode),
	}
}

// acquire waits for a slot for one large body, and returns the function that releases it.
func (u bodyLimiter) acquire(ctx context.Context, address string) (release func(), err error) {
	releaseAddress, err := u.perAddress.Acquire(ctx, address)
	if err != nil {
		return nil, err
	}
	if err := u.perNode.Acquire(ctx, 1); err != nil {
		releaseAddress()
		return nil, err
	}
	return func() {
		u.perNode.Release(1)
		releaseAddress()
	}, nil
}

// partialBody is the part of a request's body that has arrived.
type partialBody struct {
	body        bytes.Buffer
	releaseSlot func() // nil unless the body is large
}

func (u *partialBody) close() {
	if u.releaseSlot != nil {
		u.releaseSlot()
	}
}

// readAndAdmit reads the request's body, and sets x.request. It asks the engine to admit the request even if the body
// cannot be read, so that malformed requests count towards the rate limit too.
func (x *exchange) readAndAdmit(ctx context.Context) ([]byte, *httpError) {
	var u partialBody
	defer u.close()
	readErr := x.receive(ctx, &u)
	x.request = x.Engine.Admit(ctx, u.body.Len()+len(x.r.URL.RawQuery))
	if readErr != nil {
		return nil, readErr
	}
	return u.body.Bytes(), nil
}

// receive checks the request's method, and reads the body of a POST.
func (x *exchange) receive(ctx context.Context, u *partialBody) *httpError {
	switch x.r.Method {
	case http.MethodGet: // The operation is in the URL.
	case http.MethodPost:
		if err := x.receivePost(ctx, u); err != nil {
			return err
		}
	default:
		x.w.Header().Set("Allow", "GET, POST")
		return errMethodNotAllowed
	}
	// If the read deadline stayed in place, net/http would cancel the operation when it passed.
	_ = http.NewResponseController(x.w).SetReadDeadline(time.Time{})
	return nil
}

func (x *exchange) receivePost(ctx context.Context, u *partialBody) *httpError {
	// A page on another site cannot send this media type without a CORS preflight.
	mediaType, _, _ := mime.ParseMediaType(x.r.Header.Get("Content-Type"))
	if mediaType != plainJSON {
		return errNotJSON
	}
	if x.r.ContentLength > maxBodyBytes {
		return errBodyTooLarge
	}
	if err := x.readUpTo(&u.body, smallBodyBytes); err != nil {
		return err
	}
	if u.body.Len() <= smallBodyBytes {
		return nil
	}
	return x.receiveRest(ctx, u)
}

// receiveRest waits for a slot, and then reads a large body to its end.
func (x *exchange) receiveRest(ctx context.Context, u *partialBody) *httpError {
	ctx, cancel := context.WithTimeout(ctx, x.Settings.ClientTimeout)
	defer cancel()
	release, err := x.largeBodies.acquire(ctx, x.address)
	if err != nil {
		return errNoBodySlot
	}
	u.releaseSlot = release

	x.setDeadlines(x.w, x.r) // The wait for a slot does not count against the client's time.
	remaining := max(0, int(x.r.ContentLength)-u.body.Len())
	u.body.Grow(remaining + bytes.MinRead) // ReadFrom reallocates unless MinRead bytes are spare.
	return x.readUpTo(&u.body, maxBodyBytes)
}

// readUpTo reads until the body ends, or until the buffer holds one byte more than limit.
func (x *exchange) readUpTo(body *bytes.Buffer, limit int) *httpError {
	_, err := body.ReadFrom(io.LimitReader(x.r.Body, int64(limit+1-body.Len())))
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errBodyLate
	case err != nil:
		return errBodyBroken
	case body.Len() > maxBodyBytes:
		return errBodyTooLarge
	default:
		return nil
	}
}
