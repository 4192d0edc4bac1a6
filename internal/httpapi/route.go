package httpapi

import (
	"cmp"
	"errors"
	"math"
	"net/http"
	"strconv"

	"fanline/graph/engine"
	"fanline/internal/domain/fault"
)

// A route beside /graphql refuses a request with a status, and with a body in the form of GraphQL's errors.

// errCutShort marks a failure that comes after the status has been sent.
var errCutShort = errors.New("the answer was cut short")

var statusOfCode = map[fault.Code]int{
	fault.BadUserInput:     http.StatusBadRequest,
	fault.Unauthenticated:  http.StatusUnauthorized,
	fault.Forbidden:        http.StatusForbidden,
	fault.AccountSuspended: http.StatusForbidden,
	fault.NotFound:         http.StatusNotFound,
	fault.RateLimited:      http.StatusTooManyRequests,
	fault.Unavailable:      http.StatusServiceUnavailable,
}

func (s *Server) clientOf(r *http.Request) engine.Client {
	return engine.Client{Credentials: readCredentials(r.Header.Get), Address: s.proxies.clientAddress(r)}
}

// sendFailure answers with any error, and returns the code that the client gets.
func (s *Server) sendFailure(w http.ResponseWriter, r *http.Request, err error) fault.Code {
	failure, ok := errors.AsType[*httpError](err)
	if !ok {
		reason := s.Engine.ClientError(r.Context(), err)
		failure = &httpError{status: cmp.Or(statusOfCode[reason.Code], http.StatusInternalServerError), reason: reason}
	}
	switch failure.reason.Code {
	case fault.RateLimited:
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(failure.reason.RetryAfter.Seconds()))))
	case fault.Unauthenticated:
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	writeJSON(w, failure.status, plainJSON, encodeError(failure.reason))
	return failure.reason.Code
}

// counted answers a request with the error of serve, if there is one, and counts it in the metrics under a name.
func (s *Server) counted(name string, serve func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, span := s.Engine.Tracer.Begin(r.Context(), name)
		defer span.End()
		code := fault.Code("OK")
		err := serve(w, r.WithContext(ctx))
		if errors.Is(err, errCutShort) {
			code = fault.Unavailable
		} else if err != nil {
			code = s.sendFailure(w, r, err)
		}
		span.SetResult(name, string(code))
		s.Engine.Metrics.Operations.WithLabelValues(name, string(code)).Inc()
		if errors.Is(err, errCutShort) {
			// This breaks the connection, so that the client does not take the part for all.
			panic(http.ErrAbortHandler)
		}
	})
}
