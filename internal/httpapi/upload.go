package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"fanline/graph/engine"
	"fanline/internal/social/media/picture"
)

const (
	// transferTimeout is the time for a whole picture to arrive and be stored, or to be sent.
	transferTimeout = 5 * time.Minute
	// maxUploadBytes leaves room for the rest of a form.
	maxUploadBytes = picture.MaxBytes + 64<<10
)

var (
	errPostOnly    = badInput(http.StatusMethodNotAllowed, "use POST")
	errNoFileField = badInput(http.StatusBadRequest, `the form has no field named "file"`)
)

var statusOfCause = map[picture.Cause]int{
	picture.TooLarge:    http.StatusRequestEntityTooLarge,
	picture.Unsupported: http.StatusUnsupportedMediaType,
	picture.Broken:      http.StatusUnprocessableEntity,
}

// serveUpload takes one picture, as the body or as a field of a form.
func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) error {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return errPostOnly
	}
	ctx, cancel := context.WithTimeout(engine.WithClient(r.Context(), s.clientOf(r)), transferTimeout)
	defer cancel()
	caller, err := s.Engine.AdmitRoute(ctx, "upload")
	if err != nil {
		return err
	}
	if r.ContentLength > maxUploadBytes {
		return withStatus(picture.ErrTooManyBytes)
	}
	connection := http.NewResponseController(w)
	_ = connection.SetWriteDeadline(time.Now().Add(transferTimeout + s.Settings.ClientTimeout))
	body := &uploadBody{ctx: ctx, connection: connection, pause: s.Settings.ClientTimeout}
	uploaded, err := s.Media.Upload(ctx, caller.User.ID, func() (io.Reader, error) { return body, body.open(w, r) })
	if err != nil {
		return withStatus(err)
	}
	urls := s.Media.Links.For(uploaded.Upload, false, caller.User, s.Media.Now())
	answer, _ := json.Marshal(map[string]any{ // Strings and numbers cannot fail to encode.
		"id": uploaded.Upload.Global(), "url": urls.Full, "width": uploaded.Width, "height": uploaded.Height,
	})
	writeJSON(w, http.StatusCreated, plainJSON, answer)
	return nil
}

// withStatus gives the refusal of a file its status, and returns any other error as it is.
func withStatus(err error) error {
	if refusal, ok := errors.AsType[*picture.Refusal](err); ok {
		return badInput(statusOfCause[refusal.Cause], "%s", refusal.Message)
	}
	return err
}

// uploadBody reads the file of a request. A phone may need minutes to send one, so only its pauses have a short limit.
type uploadBody struct {
	ctx        context.Context
	connection *http.ResponseController
	pause      time.Duration
	file       io.Reader
}

// open finds the file. Any body but a form is the file itself, whatever type it claims.
func (b *uploadBody) open(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxUploadBytes)
	b.file = r.Body
	form, err := r.MultipartReader()
	if errors.Is(err, http.ErrNotMultipart) {
		return nil
	}
	if err != nil {
		return errBodyBroken
	}
	_ = b.connection.SetReadDeadline(time.Now().Add(b.pause))
	for {
		part, err := form.NextPart()
		switch {
		case err == io.EOF: // A wrapped one means that the form is cut short.
			return errNoFileField
		case err != nil:
			return readingError(err)
		case part.FormName() == "file":
			b.file = part
			return nil
		}
	}
}

func (b *uploadBody) Read(p []byte) (int, error) {
	if b.ctx.Err() != nil {
		return 0, errBodyLate
	}
	_ = b.connection.SetReadDeadline(time.Now().Add(b.pause))
	n, err := b.file.Read(p)
	if errors.Is(err, io.EOF) {
		// If the deadline stayed in place, net/http would cancel the request when it passed.
		_ = b.connection.SetReadDeadline(time.Time{})
		return n, io.EOF
	}
	if err != nil {
		return n, readingError(err)
	}
	return n, nil
}

func readingError(err error) error {
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		return picture.ErrTooManyBytes
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return errBodyLate
	}
	return errBodyBroken
}
