package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"fanline/graph"
	"fanline/internal/fault"
)

// framing is a way to send a stream of responses in one HTTP response.
type framing struct {
	contentType           string
	start, heartbeat, end string
	frame                 func(*graphql.Response) string
}

// The media types of streams.
const (
	eventStream = "text/event-stream"
	multipart   = "multipart/mixed"
)

// A part ends with the next boundary, so that a client can use it at once.
const (
	partHeader = "\r\nContent-Type: application/json\r\n\r\n"
	boundary   = "\r\n--graphql"
)

var framings = map[string]framing{
	// GraphQL over SSE, in its "distinct connections" mode.
	eventStream: {
		contentType: eventStream + "; charset=utf-8",
		start:       ":\n\n", heartbeat: ":\n\n", end: "event: complete\ndata:\n\n",
		frame: func(r *graphql.Response) string {
			return "event: next\ndata: " + string(appendResponse(nil, r)) + "\n\n"
		},
	},
	// Apollo's multipart protocol. Errors outside the payload end the subscription.
	multipart: {
		contentType: multipart + `; boundary="graphql"; subscriptionSpec="1.0"`,
		start:       boundary + partHeader + "{}" + boundary, heartbeat: partHeader + "{}" + boundary, end: "--\r\n",
		frame: func(r *graphql.Response) string {
			body := string(appendResponse(nil, r))
			if r.Data == nil {
				return partHeader + `{"payload":null,` + body[1:] + boundary
			}
			return partHeader + `{"payload":` + body + "}" + boundary
		},
	},
}

var errDraining = fault.New(fault.Unavailable, "the server is shutting down; connect again")

// serveStream sends an operation's responses as they come. By the time that the
// client sees the headers, the subscription is open.
func (s *Server) serveStream(ctx context.Context, w http.ResponseWriter, f framing, p prepared) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	frames := s.frames(ctx, f, p)

	w.Header().Set("Content-Type", f.contentType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")
	connection := http.NewResponseController(w)
	send := func(text string) bool {
		_ = connection.SetWriteDeadline(time.Now().Add(s.Settings.ClientTimeout))
		_, err := w.Write([]byte(text))
		return err == nil && connection.Flush() == nil
	}
	fail := func(reason *fault.Error) {
		send(f.frame(&graphql.Response{Errors: gqlerror.List{graph.Refusal(reason)}}) + f.end)
	}

	heartbeat := time.NewTicker(s.Settings.Heartbeat)
	defer heartbeat.Stop()
	for open := send(f.start); open; {
		select {
		case frame, more := <-frames:
			if !more {
				send(f.end)
				return
			}
			open = send(frame)
		case <-heartbeat.C:
			if reason := s.Engine.SignedOut(ctx); reason != nil {
				fail(reason)
				return
			}
			open = send(f.heartbeat)
		case <-s.draining.Done():
			fail(errDraining)
			return
		}
	}
}

// frames starts an operation. The channel closes after its last response, or when
// ctx ends. It carries copies, since gqlgen reuses one buffer for all events.
func (s *Server) frames(ctx context.Context, f framing, p prepared) <-chan string {
	next := graphql.OneShot(p.refused)
	if p.refused == nil {
		next, ctx = s.Engine.DispatchOperation(ctx, p.operation)
	}
	out := make(chan string)
	go func() {
		defer close(out)
		for response := next(ctx); response != nil; response = next(ctx) {
			select {
			case out <- f.frame(response):
			case <-ctx.Done():
				return
			}
		}
	}()
	return out
}
