package httpapi

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/rs/cors"
)

// origins are the patterns of the sites whose pages may call the API. With none,
// pages on localhost may.
type origins []string

func parseOrigins(settings []string) (all origins, _ error) {
	for _, setting := range settings {
		pattern := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(setting)), "/")
		_, host, ok := strings.Cut(pattern, "://")
		if _, err := path.Match(pattern, ""); pattern != "*" && (err != nil || !ok || host == "" || strings.Contains(host, "/")) {
			return nil, fmt.Errorf("FANLINE_CORS_ORIGINS: %q is not an origin such as https://app.example.com", setting)
		}
		all = append(all, pattern)
	}
	return all, nil
}

func (o origins) allow(origin string) bool {
	origin = strings.ToLower(origin)
	if len(o) == 0 {
		u, err := url.Parse(origin)
		return err == nil && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname())
	}
	return slices.ContainsFunc(o, func(pattern string) bool {
		matches, _ := path.Match(pattern, origin)
		return matches || pattern == origin || pattern == "*"
	})
}

// allowSocket also admits the server's own pages, and clients that are not browsers.
func (o origins) allowSocket(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	_, host, _ := strings.Cut(origin, "://")
	return origin == "" || strings.EqualFold(host, r.Host) || o.allow(origin)
}

// cors allows any header, since the API reads no cookies and clients add their own.
func (o origins) cors(next http.Handler) http.Handler {
	return cors.New(cors.Options{
		AllowOriginFunc: o.allow,
		AllowedMethods:  []string{http.MethodGet, http.MethodPost},
		AllowedHeaders:  []string{"*"},
		ExposedHeaders:  []string{requestIDHeader},
		MaxAge:          7200,
	}).Handler(next)
}
