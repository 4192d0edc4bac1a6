//go:build integration && collector

// This test sends the real program's traces to the receiver in the folder collector, which COLLECTOR names once built.
package tracing_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

const (
	ofPost, ofFeed = "0af7651916cd43dd8448eb211c80319c", "1bf7651916cd43dd8448eb211c80319c"
	ofBadQuery     = "2cf7651916cd43dd8448eb211c80319c"
	callersSpan    = "b7ad6b7169203331"
	// secret is in everything that the client writes.
	secret = "quince"
)

func TestTracesReachACollector(t *testing.T) {
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			addresses := map[string]string{
				"http/protobuf": harness.ReserveAddress(t), "grpc": harness.ReserveAddress(t),
			}
			collector := harness.Start(t, t.TempDir(), os.Getenv("COLLECTOR"), addresses["http/protobuf"],
				addresses["grpc"])
			collector.Await("listening")
			t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://"+addresses[protocol])
			t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
			w := harness.EmptyWorld(t, testdb.WithRedis)
			server, node := harness.StartFanline(t, t.TempDir(), append([]string{"serve"}, w.StorageFlags()...)...)

			user := node.ActingAs(secret)
			send := func(trace, query string) harness.Reply {
				return user.HTTP(http.MethodPost, "/graphql", harness.Encode(query, harness.Vars{"text": "#" + secret}),
					"traceparent", "00-"+trace+"-"+callersSpan+"-01", "tracestate", "note="+secret)
			}
			require.Empty(t, send(ofPost, `mutation quince($text: String!) {
				quince: createBlog(input: {content: $text, title: "quince"}) { blog { id } } }`).Code())
			require.Contains(t, send(ofFeed, "query quince { quince: feed { nodes { content } } }").Body, "#"+secret)
			require.NotEmpty(t, send(ofBadQuery, "{ quince }").Code())
			require.Zero(t, server.Stop()) // It sends the last spans as it stops.

			collector.Await(ofBadQuery + `(?s:.*)\n`)
			received := strings.TrimPrefix(collector.Output.String(), "listening\n")
			assert.NotContains(t, strings.ToLower(received), secret)
			assert.Equal(t, "fanline",
				gjson.Get(received, `resourceSpans.0.resource.attributes.#(key=="service.name").value.stringValue`).Str)
			post, feed := callsIn(t, received, ofPost, "createBlog"), callsIn(t, received, ofFeed, "feed")
			assert.Regexp(t, "INSERT blogs(?s:.*)COMMIT", post)
			for _, call := range []string{"wait for the change log", "SELECT ", "Redis "} {
				assert.Contains(t, feed, call)
			}
			assert.Empty(t, callsIn(t, received, ofBadQuery, "request"))
		})
	}
}

// callsIn requires that a trace has one span under the caller's, and returns the names of the spans under that one.
func callsIn(t *testing.T, received, trace, operation string) string {
	all := gjson.Get(received, `..#.resourceSpans.#.scopeSpans.#.spans|@flatten:{"deep":true}`)
	spans := all.Get(`#(traceId=="` + trace + `")#`)
	roots := spans.Get(`#(parentSpanId=="` + callersSpan + `")#`).Array()
	require.Len(t, roots, 1, spans.Raw)
	require.Equal(t, operation, roots[0].Get("name").Str)
	calls := spans.Get(`#(parentSpanId=="` + roots[0].Get("spanId").Str + `")#.name`)
	return strings.Join(harness.Texts(calls), "\n")
}
