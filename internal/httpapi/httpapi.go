// Package httpapi serves the GraphQL engine over HTTP.
package httpapi

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"fanline/graph"
	"fanline/internal/account"
	"fanline/internal/config"
	"fanline/internal/logging"
	"fanline/internal/playground"
)

// Options are what the endpoint works with.
type Options struct {
	Engine   *graph.Engine
	Settings config.HTTP
	// Ready reports whether the server can answer requests.
	Ready func(context.Context) error
}

type server struct {
	Options
}

// New returns the handler for all public routes.
func New(o Options) (http.Handler, error) {
	s := &server{Options: o}
	mux := http.NewServeMux()
	mux.HandleFunc("/graphql", s.serveGraphQL)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.serveReady)
	playground.Register(mux)
	return identify(mux), nil
}

// serveReady ignores Redis, without which the server is slower but correct.
func (s *server) serveReady(w http.ResponseWriter, r *http.Request) {
	if s.Ready(r.Context()) != nil {
		http.Error(w, "the database is not answering", http.StatusServiceUnavailable)
		return
	}
	_, _ = fmt.Fprintln(w, "ok")
}

const requestIDHeader = "X-Request-Id"

var plainID = regexp.MustCompile(`^[A-Za-z0-9._-]{1,64}$`)

// identify gives each request an id for the logs, keeping one that a proxy set.
func identify(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id := r.Header.Get(requestIDHeader)
		if !plainID.MatchString(id) {
			id = rand.Text()
		}
		w.Header().Set(requestIDHeader, id)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r.WithContext(logging.WithRequestID(r.Context(), id)))
	})
}

const actAsHeader = "Fanline-Act-As"

// credentials keeps an Authorization value that is not a bearer token whole, so
// that it is refused instead of passing as signed out.
func credentials(authorization, actAs string) account.Credentials {
	token := strings.TrimSpace(authorization)
	if scheme, rest, _ := strings.Cut(token, " "); strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(rest)
	}
	return account.Credentials{Token: token, ActAs: actAs}
}
