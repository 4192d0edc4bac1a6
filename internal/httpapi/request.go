package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"fanline/internal/fault"
)

const (
	maxBody  = 1 << 20
	maxBatch = 20
)

// refusal turns a whole request away with an HTTP status.
type refusal struct {
	status int
	reason *fault.Error
}

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status, fault.New(fault.BadUserInput, format, args...)}
}

// request is the operations that one HTTP request asks for.
type request struct {
	operations []*graphql.RawParams
	batched    bool
}

func readRequest(w http.ResponseWriter, r *http.Request) (req request, refused *refusal) {
	switch r.Method {
	case http.MethodGet:
		req, refused = readQueryString(r.URL.RawQuery)
	case http.MethodPost:
		req, refused = readBody(w, r)
	default:
		w.Header().Set("Allow", "GET, POST")
		refused = refuse(http.StatusMethodNotAllowed, "use GET or POST")
	}
	for _, op := range req.operations {
		if op == nil || op.Query == "" && op.Extensions["persistedQuery"] == nil {
			return req, refuse(http.StatusBadRequest, "the request has no query")
		}
	}
	return req, refused
}

func readQueryString(raw string) (request, *refusal) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return request{}, refuse(http.StatusBadRequest, "the query string is malformed")
	}
	op := &graphql.RawParams{Query: values.Get("query"), OperationName: values.Get("operationName")}
	for name, target := range map[string]*map[string]any{"variables": &op.Variables, "extensions": &op.Extensions} {
		if text := values.Get(name); text != "" && decode([]byte(text), target) != nil {
			return request{}, refuse(http.StatusBadRequest, "%s must be a JSON object", name)
		}
	}
	return request{operations: []*graphql.RawParams{op}}, nil
}

func readBody(w http.ResponseWriter, r *http.Request) (req request, _ *refusal) {
	// A form on another site cannot send this type without asking first.
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return req, refuse(http.StatusUnsupportedMediaType, "send the body as Content-Type: application/json")
	}
	const tooLarge = "the request body is over the limit of 1 MiB"
	if r.ContentLength > maxBody {
		return req, refuse(http.StatusRequestEntityTooLarge, tooLarge)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return req, refuse(http.StatusRequestEntityTooLarge, tooLarge)
	} else if err != nil {
		return req, refuse(http.StatusRequestTimeout, "the request body did not arrive within the time limit")
	}
	// Left in place, the body's deadline would cancel the operation.
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{})

	if req.batched = bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")); req.batched {
		err = decode(body, &req.operations)
	} else {
		req.operations = []*graphql.RawParams{nil}
		err = decode(body, &req.operations[0])
	}
	switch n := len(req.operations); {
	case err != nil:
		return request{}, refuse(http.StatusBadRequest, "the body is not a GraphQL request in JSON: %s", err)
	case n == 0 || n > maxBatch:
		return request{}, refuse(http.StatusBadRequest, "the batch has %d operations; the limit is 1 to %d", n, maxBatch)
	}
	return req, nil
}

// decode keeps numbers as they were written, which is how gqlgen expects them.
func decode(data []byte, v any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(v); err != nil {
		return err
	}
	if decoder.More() {
		return errors.New("text follows the JSON value")
	}
	return nil
}
