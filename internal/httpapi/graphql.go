package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"fanline/graph/engine"
	"fanline/internal/domain/fault"
)

var (
	errMutationByGet  = badInput(http.StatusMethodNotAllowed, "send mutations with POST")
	errNoStreamFormat = badInput(http.StatusNotAcceptable,
		"a subscription needs a WebSocket, Accept: text/event-stream or Accept: multipart/mixed;subscriptionSpec=1.0")
	errSubscriptionInBatch = fault.New(fault.BadUserInput, "a subscription cannot be part of a batch")
)

// serveGraphQL follows the GraphQL over HTTP specification, and adds batches, streams and sockets.
func (s *Server) serveGraphQL(w http.ResponseWriter, r *http.Request) {
	client := s.clientOf(r)
	ctx, cancel := context.WithCancel(engine.WithClient(r.Context(), client))
	defer cancel()
	if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		s.serveSocket(ctx, w, r)
		return
	}
	x := exchange{
		Server:       s,
		w:            w,
		r:            r,
		address:      client.Address,
		acceptedJSON: negotiate(r, plainJSON, graphqlJSON),
		cancel:       cancel,
	}
	x.serve(ctx)
}

// exchange is one HTTP request and its response.
type exchange struct {
	*Server
	w            http.ResponseWriter
	r            *http.Request
	address      string
	acceptedJSON string             // the JSON media type that the client prefers, or "" if it accepts neither
	cancel       context.CancelFunc // ends a subscription
	request      *engine.Request    // set by readAndAdmit
}

// mediaType returns the Content-Type for a response that is not a stream.
func (x *exchange) mediaType() string { return cmp.Or(x.acceptedJSON, plainJSON) }

func (x *exchange) serve(ctx context.Context) {
	body, readErr := x.readAndAdmit(ctx)
	defer x.request.Close() // Sending a response closes it sooner. This is for a panic.
	if refusal := x.request.Refusal(); refusal != nil {
		x.sendRefusal(ctx, body, refusal)
		return
	}
	if readErr != nil {
		x.sendError(readErr)
		return
	}

	if isBatch(body) {
		batch, err := decodeBatch(body)
		if err != nil {
			x.sendError(err)
			return
		}
		x.serveBatch(x.request.PrepareBatch(batch))
		return
	}
	params, err := decodeOperation(x.r, body)
	if err != nil {
		x.sendError(err)
		return
	}
	x.serveOne(ctx, x.request.Prepare(params))
}

func (x *exchange) serveOne(ctx context.Context, op *engine.Operation) {
	switch {
	case op.IsMutation() && x.r.Method == http.MethodGet:
		x.w.Header().Set("Allow", "POST")
		x.sendError(errMutationByGet)
	case op.IsSubscription():
		x.serveSubscription(ctx, op)
	case x.acceptedJSON == "" && negotiate(x.r, eventStream, multipart) == eventStream:
		x.serveStream(ctx, eventStreamFormat, op)
	default:
		x.sendResponse(x.request.Run(op))
	}
}

// sendResponse sends the response to one operation. The usual one, small and without errors, takes a cheaper path.
func (x *exchange) sendResponse(response *graphql.Response) {
	status := statusOf(response, x.mediaType())
	if len(response.Data) > smallResponseBytes || len(response.Errors) > 0 {
		x.send(status, encodeResponse(response))
		return
	}
	body := bufferPool.Get().(*[]byte)
	defer bufferPool.Put(body)
	*body = appendResponse((*body)[:0], response)
	inOneWrite(x.r, func() { x.send(status, *body) })
}

func (x *exchange) serveSubscription(ctx context.Context, op *engine.Operation) {
	switch negotiate(x.r, eventStream, multipart) {
	case eventStream:
		x.serveStream(ctx, eventStreamFormat, op)
	case multipart:
		x.serveStream(ctx, multipartFormat, op)
	default:
		x.sendError(errNoStreamFormat)
	}
}

// serveBatch runs operations in order, so that each sees what those before it changed.
func (x *exchange) serveBatch(batch []*engine.Operation) {
	responses := make([]*graphql.Response, len(batch))
	for i, op := range batch {
		if op.IsSubscription() {
			responses[i] = engine.ErrorResponse(errSubscriptionInBatch)
		} else {
			responses[i] = x.request.Run(op)
		}
	}
	x.send(http.StatusOK, encodeBatch(responses))
}

// sendRefusal answers a request that the engine did not admit, in the form that its client expects: a batch, a stream
// or a single response.
func (x *exchange) sendRefusal(ctx context.Context, body []byte, refusal *graphql.Response) {
	if length, ok := batchLength(body); ok {
		responses := slices.Repeat([]*graphql.Response{refusal}, length)
		x.send(http.StatusOK, encodeBatch(responses))
		return
	}
	if x.acceptedJSON == "" && negotiate(x.r, eventStream) == eventStream {
		x.serveStream(ctx, eventStreamFormat, &engine.Operation{Refusal: refusal})
		return
	}
	x.send(http.StatusOK, encodeResponse(refusal))
}

func (x *exchange) sendError(err *httpError) { x.send(err.status, encodeError(err.reason)) }

// send writes a JSON response. It first closes the engine's request, so that a client that reads slowly holds none of
// the engine's slots.
func (x *exchange) send(status int, body []byte) {
	x.request.Close()
	release, ok := x.unsent.reserve(x.address, len(body))
	if !ok {
		writeJSON(x.w, http.StatusServiceUnavailable, x.mediaType(), encodeError(errCongested))
		return
	}
	defer release()
	writeJSON(x.w, status, x.mediaType(), body)
}
