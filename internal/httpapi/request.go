package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/tidwall/gjson"

	"fanline/internal/domain/fault"
)

const maxBatchLength = 20

// httpError is the reason why a whole request is refused, with the HTTP status to send.
type httpError struct {
	status int
	reason *fault.Error
}

func (e *httpError) Error() string { return e.reason.Error() }

func badInput(status int, format string, args ...any) *httpError {
	return &httpError{status: status, reason: fault.New(fault.BadUserInput, format, args...)}
}

var (
	errNoQuery        = badInput(http.StatusBadRequest, "the request has no query")
	errBadQueryString = badInput(http.StatusBadRequest, "the query string is malformed")
	errBadBatchLength = badInput(http.StatusBadRequest,
		"the batch is not a JSON array of the right length; the limit is 1 to %d operations", maxBatchLength)
)

// decodeOperation returns the one operation of a request: from the URL of a GET, or from the body of a POST.
func decodeOperation(r *http.Request, body []byte) (*graphql.RawParams, *httpError) {
	var params graphql.RawParams
	var err *httpError
	if r.Method == http.MethodGet {
		err = decodeQueryString(r.URL.RawQuery, &params)
	} else {
		err = decodeBody(body, &params)
	}
	if err != nil {
		return nil, err
	}
	if lacksQuery(&params) {
		return nil, errNoQuery
	}
	return &params, nil
}

// decodeBatch returns the operations of a body that is a JSON array.
func decodeBatch(body []byte) ([]*graphql.RawParams, *httpError) {
	if _, ok := batchLength(body); !ok {
		return nil, errBadBatchLength
	}
	var batch []*graphql.RawParams
	if err := decodeBody(body, &batch); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(batch, lacksQuery) {
		return nil, errNoQuery
	}
	return batch, nil
}

// lacksQuery reports whether an operation has neither a query text nor the hash of a persisted one.
func lacksQuery(params *graphql.RawParams) bool {
	if params == nil {
		return true
	}
	return params.Query == "" && params.Extensions["persistedQuery"] == nil
}

func isBatch(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) }

// batchLength counts the operations of a batch without decoding them. It reports false unless the body is a batch of
// 1 to maxBatchLength operations.
func batchLength(body []byte) (int, bool) {
	if !isBatch(body) {
		return 0, false
	}
	length := 0
	gjson.ParseBytes(body).ForEach(func(_, _ gjson.Result) (keepGoing bool) {
		length++
		return length <= maxBatchLength
	})
	if length == 0 || length > maxBatchLength {
		return 0, false
	}
	return length, true
}

func decodeQueryString(queryString string, params *graphql.RawParams) *httpError {
	values, err := url.ParseQuery(queryString)
	if err != nil {
		return errBadQueryString
	}
	params.Query = values.Get("query")
	params.OperationName = values.Get("operationName")
	if err := decodeObjectParameter(values, "variables", &params.Variables); err != nil {
		return err
	}
	return decodeObjectParameter(values, "extensions", &params.Extensions)
}

// decodeObjectParameter decodes an optional parameter of the URL that holds a JSON object.
func decodeObjectParameter(values url.Values, name string, target *map[string]any) *httpError {
	text := values.Get(name)
	if text == "" {
		return nil
	}
	if err := decodeJSON([]byte(text), target); err != nil {
		return badInput(http.StatusBadRequest, "%s must be a JSON object", name)
	}
	return nil
}

func decodeBody(body []byte, target any) *httpError {
	if err := decodeJSON(body, target); err != nil {
		return badInput(http.StatusBadRequest, "the body is not a GraphQL request in JSON: %s", err)
	}
	return nil
}

// decodeJSON decodes numbers as json.Number, which is how gqlgen expects them.
func decodeJSON(data []byte, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(target); err != nil {
		return err
	}
	if decoder.More() {
		return errors.New("text follows the JSON value")
	}
	return nil
}
