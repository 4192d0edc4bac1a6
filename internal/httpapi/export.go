package httpapi

import (
	"net/http"
	"time"

	"fanline/graph/engine"
	"fanline/internal/domain/fault"
)

const (
	// exportsAtOnce is how many exports a node writes at the same time.
	exportsAtOnce = 8
	// exportPause is the longest that a client may leave an export unread.
	exportPause = time.Minute
)

var (
	errGetOnly        = badInput(http.StatusMethodNotAllowed, "use GET")
	errTooManyExports = fault.New(fault.Unavailable, "the server is busy with other exports; try again in a minute")
)

// serveExport streams the caller's own data.
func (s *Server) serveExport(w http.ResponseWriter, r *http.Request) error {
	if r.Method != http.MethodGet {
		w.Header().Set("Allow", http.MethodGet)
		return errGetOnly
	}
	caller, err := s.Engine.AdmitRoute(engine.WithClient(r.Context(), s.clientOf(r)), "export")
	if err != nil {
		return err
	}
	release, err := s.exportSlots.Take(caller.User.ID.Global())
	if err != nil {
		return err
	}
	defer release()
	if !s.exports.TryAcquire(1) {
		return errTooManyExports
	}
	defer s.exports.Release(1)

	body := &download{w: w, name: "fanline-" + string(caller.User.Handle) + ".zip"}
	err = s.Takeout.Write(r.Context(), caller.User, body)
	if err != nil && body.hasBegun {
		s.Engine.Log.WarnContext(r.Context(), "an export was cut short", "error", err)
		return errCutShort
	}
	return err
}

// download sends the headers of a ZIP with its first bytes, so that an earlier failure can still get a status.
type download struct {
	w        http.ResponseWriter
	name     string // a handle needs no escaping
	hasBegun bool
}

func (d *download) Write(p []byte) (int, error) {
	if !d.hasBegun {
		d.hasBegun = true
		d.w.Header().Set("Content-Type", "application/zip")
		d.w.Header().Set("Content-Disposition", `attachment; filename="`+d.name+`"`)
		d.w.Header().Set("Cache-Control", "no-store")
	}
	_ = http.NewResponseController(d.w).SetWriteDeadline(time.Now().Add(exportPause))
	return d.w.Write(p)
}
