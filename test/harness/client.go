package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// Vars holds GraphQL variables, or any other JSON object.
type Vars = map[string]any

// Client sends requests to one node with one set of credentials.
type Client struct {
	*Node
	ID, Token, ActAs string
}

// Visitor returns a client without credentials.
func (n *Node) Visitor() *Client { return &Client{Node: n} }

// Bearer returns a client that sends a token.
func (n *Node) Bearer(token string) *Client { return &Client{Node: n, Token: token} }

// Backend returns a client that sends the service token and acts as nobody.
func (n *Node) Backend() *Client { return n.Bearer(ServiceToken) }

// ActingAs returns a client that uses the service token to act as the user with an external id.
func (n *Node) ActingAs(id string) *Client { return &Client{Node: n, Token: ServiceToken, ActAs: id} }

// On returns the same user on another node.
func (c *Client) On(n *Node) *Client { return &Client{n, c.ID, c.Token, c.ActAs} }

// Reply is an HTTP response with its body read.
type Reply struct {
	gjson.Result
	Status int
	Header http.Header
	Body   string
}

// Code returns the code of the first error, or "" if there is none.
func (r Reply) Code() string { return r.Get("errors.0.extensions.code").Str }

// HTTPClient sends the requests of every Client.
var HTTPClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}, Timeout: time.Minute}

// Open sends a request and leaves the body unread. headers are names and values in turn.
func (c *Client) Open(ctx context.Context, method, path, body string, headers ...string) (*http.Response, error) {
	c.KeepTrust()
	req, err := http.NewRequestWithContext(ctx, method, c.URL+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = c.Headers()
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	return HTTPClient.Do(req)
}

// Headers returns the headers that carry the client's credentials.
func (c *Client) Headers() http.Header {
	h := http.Header{}
	if c.Token != "" {
		h.Set("Authorization", "Bearer "+c.Token)
	}
	if c.ActAs != "" {
		h.Set("Fanline-Act-As", c.ActAs)
	}
	return h
}

// Try is like HTTP, but returns the error if no answer comes. It may be called from any goroutine.
func (c *Client) Try(method, path, body string, headers ...string) (Reply, error) {
	resp, err := c.Open(c.T.Context(), method, path, body, headers...)
	if err != nil {
		return Reply{}, err
	}
	defer resp.Body.Close()
	raw, err := io.ReadAll(resp.Body)
	return Reply{gjson.ParseBytes(raw), resp.StatusCode, resp.Header, string(raw)}, err
}

// HTTP sends a request and reads the answer. headers are names and values in turn.
func (c *Client) HTTP(method, path, body string, headers ...string) Reply {
	c.T.Helper()
	r, err := c.Try(method, path, body, headers...)
	require.NoError(c.T, err)
	return r
}

// Encode returns the JSON body of a GraphQL request.
func Encode(query string, variables ...Vars) string {
	request := Vars{"query": query}
	if len(variables) > 0 {
		request["variables"] = variables[0]
	}
	body, err := json.Marshal(request)
	if err != nil {
		panic(err)
	}
	return string(body)
}

// Do returns the whole answer to an operation, errors and all.
func (c *Client) Do(query string, variables ...Vars) Reply {
	c.T.Helper()
	r := c.HTTP(http.MethodPost, "/graphql", Encode(query, variables...))
	require.Equal(c.T, http.StatusOK, r.Status, r.Body)
	require.True(c.T, gjson.Valid(r.Body), r.Body)
	return r
}

// Must returns the value of the first root field, and requires that nothing failed.
func (c *Client) Must(query string, variables ...Vars) gjson.Result {
	c.T.Helper()
	r := c.Do(query, variables...)
	require.False(c.T, r.Get("errors").Exists(), "%s\n%s", query, r.Body)
	return r.Get("data.@values.0")
}

// Mustf is Must with a formatted query.
func (c *Client) Mustf(format string, args ...any) gjson.Result {
	c.T.Helper()
	return c.Must(fmt.Sprintf(format, args...))
}

// Mutation returns a mutation that takes $input, and selects its user errors and the given fields.
func Mutation(name, selection string) string {
	return fmt.Sprintf("mutation($input: %sInput!) { %s(input: $input) { userErrors { code field message } %s } }",
		strings.ToUpper(name[:1])+name[1:], name, selection)
}

// Refusal returns "CODE field" of a mutation's user error, or "" if it had none.
func (c *Client) Refusal(name string, input Vars) string {
	c.T.Helper()
	refused := c.Must(Mutation(name, ""), Vars{"input": input}).Get("userErrors.0")
	return strings.TrimSpace(refused.Get("code").Str + " " + refused.Get("field").Str)
}

// MustMutate runs a mutation, requires that it has no user errors, and returns its payload.
func (c *Client) MustMutate(name string, input Vars, selection string) gjson.Result {
	c.T.Helper()
	payload := c.Must(Mutation(name, selection), Vars{"input": input})
	require.Empty(c.T, payload.Get("userErrors").Array(), "%s: %s", name, payload.Raw)
	return payload
}

// Texts returns the items of a JSON list as strings.
func Texts(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}

// Walk follows endCursor through the connection at a path such as
// `user(id: "x") { followers` or `searchUsers(prefix: "a",`, and returns one field
// of each node. It requires that only the last page is short.
func (c *Client) Walk(path, field string, size int) (all []string) {
	c.T.Helper()
	if !strings.HasSuffix(path, ",") {
		path += "("
	}
	query := fmt.Sprintf("query($after: String) { %s first: %d, after: $after) { "+
		"nodes { v: %s } pageInfo { hasNextPage endCursor } } %s }",
		path, size, field, strings.Repeat("}", strings.Count(path, "{")-strings.Count(path, "}")))
	for after := ""; ; {
		list := c.Must(query, Vars{"after": after})
		if !list.Get("nodes").Exists() {
			list = list.Get("@values.0")
		}
		items := Texts(list.Get("nodes.#.v"))
		if all = append(all, items...); !list.Get("pageInfo.hasNextPage").Bool() {
			require.True(c.T, after == "" || len(items) > 0, "hasNextPage promised more")
			return all
		}
		require.Len(c.T, items, size, "a page was short before the end")
		after = list.Get("pageInfo.endCursor").Str
	}
}

// WalkEdges returns the edges of a connection at the root, in pages of three.
func (c *Client) WalkEdges(path, selection string) (all []gjson.Result) {
	c.T.Helper()
	if !strings.HasSuffix(path, ",") {
		path += "("
	}
	for after, more := "", true; more; {
		list := c.Mustf("{ %s first: 3, after: %q) { "+
			"edges { cursor node { %s } } pageInfo { hasNextPage endCursor } } }", path, after, selection)
		all = append(all, list.Get("edges").Array()...)
		after, more = list.Get("pageInfo.endCursor").Str, list.Get("pageInfo.hasNextPage").Bool()
		require.True(c.T, !more || len(all)%3 == 0, "a page was short before the end")
	}
	return all
}
