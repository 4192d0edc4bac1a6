package httpapi

import (
	"compress/gzip"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"golang.org/x/sync/semaphore"

	"fanline/graph/engine"
	"fanline/internal/config"
	"fanline/internal/domain"
	"fanline/internal/httpapi/playground"
	"fanline/internal/limits/ratelimit"
	"fanline/internal/social/media"
	"fanline/internal/social/takeout"
	"fanline/internal/telemetry/logging"
)

// Options are the dependencies and settings of a Server.
type Options struct {
	Engine   *engine.Engine
	Media    *media.Service
	Takeout  *takeout.Service
	Settings config.HTTP
	// Ready returns an error unless the server can answer requests.
	Ready func(context.Context) error
}

// Server is the handler for all public routes.
type Server struct {
	http.Handler
	Options
	// Drain ends every socket and stream, which would otherwise outlast a shutdown.
	Drain    context.CancelFunc
	draining context.Context // is cancelled by Drain
	leaving  atomic.Bool     // is set by AnnounceShutdown

	origins     allowedOrigins
	proxies     trustedProxies
	largeBodies bodyLimiter
	unsent      unsentLimiter
	socketSlots ratelimit.Slots
	openSockets sync.WaitGroup
	exports     *semaphore.Weighted
	exportSlots ratelimit.Slots
}

// socketsPerClient is how many WebSockets one user or address may hold open on a node.
const socketsPerClient = 20

// compressedTypes leaves out the media types of streams, whose events must reach the client at once.
var compressedTypes = []string{plainJSON, graphqlJSON, "text/html", "text/css", "text/javascript"}

// New returns a server, or an error that names a wrong setting.
func New(options Options) (*Server, error) {
	origins, err := parseOrigins(options.Settings.CORSOrigins)
	if err != nil {
		return nil, fmt.Errorf("FANLINE_CORS_ORIGINS: %w", err)
	}
	proxies, err := parseProxies(options.Settings.TrustedProxies)
	if err != nil {
		return nil, fmt.Errorf("FANLINE_TRUSTED_PROXIES: %w", err)
	}
	compress, err := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed), gzhttp.ContentTypes(compressedTypes))
	if err != nil {
		return nil, fmt.Errorf("setting up compression: %w", err)
	}
	s := &Server{
		Options:     options,
		origins:     origins,
		proxies:     proxies,
		largeBodies: newBodyLimiter(),
		unsent:      unsentLimiter{byAddress: map[string]int{}},
		socketSlots: ratelimit.Slots{Name: "sockets", Limit: socketsPerClient},
		exports:     semaphore.NewWeighted(exportsAtOnce),
		exportSlots: ratelimit.Slots{Name: "download", Limit: 1},
	}
	s.Handler = s.withRequestSetup(compress(s.routes()))
	s.draining, s.Drain = context.WithCancel(context.Background())
	return s, nil
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/graphql", s.origins.withCORS(http.HandlerFunc(s.serveGraphQL)))
	mux.Handle("/uploads", s.origins.withCORS(s.counted("/uploads", s.serveUpload)))
	mux.Handle("/export", s.origins.withCORS(s.counted("/export", s.serveExport)))
	mux.Handle("GET "+domain.MediaPath+"{file...}", s.counted("/media", s.serveMedia))
	mux.HandleFunc("GET /healthz", serveHealth)
	mux.HandleFunc("GET /readyz", s.serveReady)
	playground.Register(mux)
	return mux
}

// AnnounceShutdown steers clients to other nodes while this one still serves them. /readyz fails from then on, and
// each response closes its connection, since a balancer moves only new ones. Subscriptions stay open until Drain:
// a client that reconnected at once could be sent back here.
func (s *Server) AnnounceShutdown() { s.leaving.Store(true) }

// WaitForSockets waits until every WebSocket has closed, since http.Server does not track them. Call Drain first.
func (s *Server) WaitForSockets() { s.openSockets.Wait() }

func serveHealth(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") }

// serveReady does not check Redis, since the server is slower without it but still correct.
func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	if s.leaving.Load() {
		http.Error(w, "the server is shutting down", http.StatusServiceUnavailable)
		return
	}
	if err := s.Ready(r.Context()); err != nil {
		http.Error(w, "the database is not answering, or needs a newer version", http.StatusServiceUnavailable)
		return
	}
	_, _ = fmt.Fprintln(w, "ok")
}

const requestIDHeader = "X-Request-Id"

var validRequestID = regexp.MustCompile(`^[A-Za-z0-9._-]{1,64}$`)

// withRequestSetup gives each request its deadlines, and an id for the logs. It keeps a valid id that a proxy has set.
func (s *Server) withRequestSetup(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.setDeadlines(w, r)
		id := r.Header.Get(requestIDHeader)
		if !validRequestID.MatchString(id) {
			id = rand.Text()
		}
		w.Header().Set(requestIDHeader, id)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if s.leaving.Load() {
			w.Header().Set("Connection", "close") // The handshake of a WebSocket replaces it.
		}
		ctx := s.Engine.Tracer.Continue(r.Context(), r.Header)
		next.ServeHTTP(w, r.WithContext(logging.WithRequestID(ctx, id)))
	})
}

// setDeadlines starts the time that the client has to send the body and to read the response.
func (s *Server) setDeadlines(w http.ResponseWriter, r *http.Request) {
	bodyDeadline := time.Now().Add(s.Settings.ClientTimeout)
	responseDeadline := bodyDeadline.Add(s.Settings.OperationTimeout + s.Settings.ClientTimeout)

	connection := http.NewResponseController(w)
	if r.ContentLength != 0 {
		_ = connection.SetReadDeadline(bodyDeadline)
	}
	// A stream extends this deadline with each event, and a socket clears it.
	_ = connection.SetWriteDeadline(responseDeadline)
}
