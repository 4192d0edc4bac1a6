package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"golang.org/x/time/rate"

	"fanline/graph"
	"fanline/internal/fault"
)

// closeForbidden tells a client that its token is of no use.
const closeForbidden websocket.StatusCode = 4403

// serveSocket lets gqlgen speak either WebSocket subprotocol over a connection
// that adds time-outs, limits and close codes.
func (s *Server) serveSocket(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	if !s.origins.allowSocket(r) {
		writeRefusal(w, plainJSON, &refusal{http.StatusForbidden, fault.New(fault.Forbidden, "this origin is not in FANLINE_CORS_ORIGINS")})
		return
	}
	s.openSockets.Add(1)
	defer s.openSockets.Done()
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{
		Subprotocols:       []string{"graphql-transport-ws", "graphql-ws"},
		InsecureSkipVerify: true, // The origin has been checked.
	})
	if err != nil {
		return // Accept has answered.
	}
	defer conn.CloseNow() //nolint:errcheck // Usually closed already.
	conn.SetReadLimit(maxBody)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	sock := &socket{Engine: s.Engine, server: s, conn: conn, alive: ctx, messages: rate.NewLimiter(100, 100)}
	defer context.AfterFunc(s.draining, func() { sock.refuse(errDraining) })()
	transport.Websocket{
		Implementation:        sock,
		InitFunc:              sock.init,
		InitTimeout:           s.Settings.ClientTimeout,
		KeepAlivePingInterval: s.Settings.Heartbeat,
		PongOnlyInterval:      s.Settings.Heartbeat,
	}.Do(w, r.WithContext(ctx), sock)
}

// socket is both the connection and the executor that gqlgen's transport uses.
type socket struct {
	*graph.Engine
	server   *Server
	conn     *websocket.Conn
	alive    context.Context
	messages *rate.Limiter // Each message may start a goroutine, so a flood is made to wait.
}

func (s *socket) init(ctx context.Context, payload transport.InitPayload) (context.Context, *transport.InitPayload, error) {
	client := graph.ClientOf(ctx)
	given := credentials(initValue(payload, "Authorization"), initValue(payload, actAsHeader))
	client.Credentials.Token = cmp.Or(given.Token, client.Credentials.Token)
	client.Credentials.ActAs = cmp.Or(given.ActAs, client.Credentials.ActAs)
	ctx = graph.WithClient(ctx, client)

	caller, err := s.Authenticate(ctx)
	var release func()
	if err == nil {
		release, err = s.server.sockets.Take(client.Who(caller))
	}
	if err != nil {
		reason := s.Explain(ctx, err)
		s.refuse(reason)
		return ctx, nil, reason
	}
	go func() {
		defer release()
		s.watchToken(ctx)
	}()
	return ctx, nil, nil
}

// initValue finds a header in an init payload. Clients put it at the top or under "headers".
func initValue(payload map[string]any, name string) (found string) {
	for key, value := range payload {
		if text, ok := value.(string); ok && strings.EqualFold(key, name) {
			return text
		}
		if headers, ok := value.(map[string]any); ok && key == "headers" {
			found = initValue(headers, name)
		}
	}
	return found
}

func (s *socket) watchToken(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(s.server.Settings.Heartbeat):
			if reason := s.SignedOut(ctx); reason != nil {
				s.refuse(reason)
			}
		}
	}
}

func (s *socket) refuse(reason *fault.Error) {
	code := websocket.StatusTryAgainLater
	if reason.Code == fault.Unauthenticated {
		code = closeForbidden
	}
	const maxReason = 123
	_ = s.conn.Close(code, strings.ToValidUTF8(reason.Message[:min(len(reason.Message), maxReason)], ""))
}

// DispatchOperation turns a response without data into the protocol's error message.
func (s *socket) DispatchOperation(ctx context.Context, oc *graphql.OperationContext) (graphql.ResponseHandler, context.Context) {
	next, ctx := s.Engine.DispatchOperation(ctx, oc)
	return func(ctx context.Context) *graphql.Response {
		response := next(ctx)
		if response == nil || response.Data != nil {
			return response
		}
		if reason := s.SignedOut(ctx); reason != nil {
			s.refuse(reason)
		}
		for _, err := range response.Errors {
			transport.AddSubscriptionError(ctx, err)
		}
		return nil
	}, ctx
}

func (s *socket) Accept(http.ResponseWriter, *http.Request, transport.WebsocketAcceptOptions) (transport.WebsocketConn, error) {
	return s, nil
}

func (s *socket) Subprotocol() string { return s.conn.Subprotocol() }

func (s *socket) NextReader() (int, io.Reader, error) {
	if err := s.messages.Wait(s.alive); err != nil {
		return 0, nil, err
	}
	kind, data, err := s.conn.Read(s.alive)
	return int(kind), bytes.NewReader(data), err
}

// WriteJSON closes the connection when it times out.
func (s *socket) WriteJSON(v any) error {
	ctx, cancel := context.WithTimeout(s.alive, s.server.Settings.ClientTimeout)
	defer cancel()
	return wsjson.Write(ctx, s.conn, v)
}

func (s *socket) WriteClose(code int, reason string) error {
	return s.conn.Close(websocket.StatusCode(code), reason)
}

func (s *socket) Close() error { return s.conn.CloseNow() }
