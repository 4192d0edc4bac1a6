package httpapi

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"fanline/internal/social/media"
)

// serveMedia sends an upload's picture or its thumbnail. The URL alone says who asks, since an <img> sends no token.
func (s *Server) serveMedia(w http.ResponseWriter, r *http.Request) error {
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("Cross-Origin-Resource-Policy", "cross-origin")
	grant, err := s.authorizeMedia(r)
	if err != nil {
		return err
	}

	// A file never changes, so a cache that has it needs nothing from the store.
	etag := `"` + grant.File + `"`
	var content io.ReadSeeker = strings.NewReader("")
	if r.Header.Get("If-None-Match") != etag {
		file, err := s.Media.Open(r.Context(), grant)
		if err != nil {
			return err
		}
		defer file.Close() //nolint:errcheck // Only read.
		content = file
	}
	who := "private"
	if grant.IsShared {
		who = "public"
	}
	header.Set("Cache-Control", fmt.Sprintf("%s, max-age=%d, must-revalidate", who, int(grant.MaxAge.Seconds())))
	header.Set("Content-Type", media.ContentType(grant.File))
	header.Set("ETag", etag)
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTimeout))
	http.ServeContent(w, r, "", grant.CreatedAt.Time(), content)
	return nil
}

func (s *Server) authorizeMedia(r *http.Request) (media.Grant, error) {
	ctx, cancel := context.WithTimeout(r.Context(), s.Settings.OperationTimeout)
	defer cancel()
	if err := s.Engine.CatchUp(ctx); err != nil {
		return media.Grant{}, err
	}
	return s.Media.Authorize(ctx, r.PathValue("file"), r.URL.Query().Get(media.PassParameter))
}
