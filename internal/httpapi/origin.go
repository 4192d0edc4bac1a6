package httpapi

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/rs/cors"
)

// anyOrigin is the pattern that allows every site.
const anyOrigin = "*"

// preflightCacheSeconds is how long a browser may reuse the answer to a CORS preflight.
const preflightCacheSeconds = 2 * 60 * 60

// allowedOrigins has patterns, such as https://*.example.com, for the sites whose pages may call the API. If it is
// empty, only pages on localhost may.
type allowedOrigins []string

func parseOrigins(settings []string) (allowedOrigins, error) {
	var origins allowedOrigins
	for _, setting := range settings {
		pattern := strings.ToLower(strings.TrimSpace(setting))
		pattern = strings.TrimSuffix(pattern, "/")
		if !isOriginPattern(pattern) {
			return nil, fmt.Errorf("%q is not an origin such as https://app.example.com", setting)
		}
		origins = append(origins, pattern)
	}
	return origins, nil
}

// isOriginPattern accepts anyOrigin, and a well-formed pattern that has a scheme and a host but no path.
func isOriginPattern(pattern string) bool {
	if pattern == anyOrigin {
		return true
	}
	if _, err := path.Match(pattern, ""); err != nil {
		return false
	}
	_, host, hasScheme := strings.Cut(pattern, "://")
	return hasScheme && host != "" && !strings.Contains(host, "/")
}

func (o allowedOrigins) allows(origin string) bool {
	origin = strings.ToLower(origin)
	if len(o) == 0 {
		return isLocalhost(origin)
	}
	for _, pattern := range o {
		// An IPv6 origin needs the plain comparison, since path.Match reads its brackets as a character class.
		if pattern == anyOrigin || pattern == origin {
			return true
		}
		if matches, _ := path.Match(pattern, origin); matches { // parseOrigins has refused malformed patterns.
			return true
		}
	}
	return false
}

func isLocalhost(origin string) bool {
	u, err := url.Parse(origin)
	if err != nil {
		return false
	}
	host := u.Hostname()
	return host == "localhost" || host == "127.0.0.1" || host == "::1"
}

// allowsSocket checks the origin of a WebSocket request, to which browsers do not apply CORS.
func (o allowedOrigins) allowsSocket(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return true // The client is not a browser.
	}
	_, host, _ := strings.Cut(origin, "://")
	isOwnPage := strings.EqualFold(host, r.Host)
	return isOwnPage || o.allows(origin)
}

// withCORS answers preflights and adds the CORS headers. It allows any request header, since clients add their own
// and the API reads no cookies.
func (o allowedOrigins) withCORS(next http.Handler) http.Handler {
	return cors.New(cors.Options{
		AllowOriginFunc: o.allows,
		AllowedMethods:  []string{http.MethodGet, http.MethodPost},
		AllowedHeaders:  []string{"*"},
		ExposedHeaders:  []string{requestIDHeader, "Retry-After", "Content-Disposition"},
		MaxAge:          preflightCacheSeconds,
	}).Handler(next)
}
