// Package tracing sends OpenTelemetry traces, as the standard OTEL_* variables ask.
//
// No span holds a statement's text, an error's message or an operation's own name, since any of those could hold what a
// user wrote. Names come only from the schema and from this program.
package tracing

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

const name = "fanline"

// Tracer begins the spans of requests. A nil Tracer does nothing.
type Tracer struct{ provider *sdk.TracerProvider }

// New returns a tracer, or nil unless the environment names an endpoint.
func New(ctx context.Context, log *slog.Logger) (*Tracer, error) {
	isOff := strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || os.Getenv("OTEL_TRACES_EXPORTER") == "none"
	if isOff || exporterSetting("ENDPOINT") == "" {
		return nil, nil
	}
	exporter, err := newExporter(ctx)
	if err != nil {
		return nil, err
	}
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", name)),
		resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("cannot send traces", "error", err) }))
	return &Tracer{sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))}, nil
}

func exporterSetting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

func newExporter(ctx context.Context) (sdk.SpanExporter, error) {
	switch protocol := exporterSetting("PROTOCOL"); protocol {
	case "", "http/protobuf":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q, and must be http/protobuf or grpc", protocol)
	}
}

// Close sends the spans that are waiting. It gives up soon, so that a receiver which is down delays no shutdown.
func (t *Tracer) Close() {
	if t == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	if err := t.provider.Shutdown(ctx); err != nil {
		otel.Handle(err)
	}
}

// Continue returns a context whose spans belong to the trace that a request's traceparent header names, if any.
func (t *Tracer) Continue(ctx context.Context, header http.Header) context.Context {
	if t == nil {
		return ctx
	}
	// The header tracestate is left out, since it is the client's free text.
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": header.Get("Traceparent")})
}

// Span is a piece of work. The zero Span does nothing.
type Span struct{ span trace.Span }

// Begin starts the span of a request.
func (t *Tracer) Begin(ctx context.Context, spanName string) (context.Context, Span) {
	if t == nil {
		return ctx, Span{}
	}
	ctx, span := t.provider.Tracer(name).Start(ctx, spanName, trace.WithSpanKind(trace.SpanKindServer))
	return ctx, Span{span}
}

// Call starts the span of a call to a system such as "redis", if ctx belongs to a request that is traced.
// Only then does it ask describe for the span's name.
func Call(ctx context.Context, system string, describe func() string) Span {
	parent := trace.SpanFromContext(ctx)
	if !parent.IsRecording() {
		return Span{}
	}
	_, span := parent.TracerProvider().Tracer(name).Start(ctx, describe(),
		trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(attribute.String("db.system.name", system)))
	return Span{span}
}

// SetResult renames the span of a request, and records the code of its first error or "OK".
func (s Span) SetResult(spanName, code string) {
	if s.span == nil {
		return
	}
	s.span.SetName(spanName)
	s.span.SetAttributes(attribute.String("fanline.code", code))
	if code == "INTERNAL" || code == "UNAVAILABLE" {
		s.span.SetStatus(codes.Error, code)
	}
}

// End ends the span.
func (s Span) End() { s.EndWith(nil) }

// EndWith ends the span, and marks it as failed if there is an error.
func (s Span) EndWith(err error) {
	if s.span == nil {
		return
	}
	if err != nil {
		s.span.SetStatus(codes.Error, "")
	}
	s.span.End()
}
