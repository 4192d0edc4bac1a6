// Package metrics declares Fanline's Prometheus metrics. No label value ever
// comes from a client's text.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Metrics belong to one server.
type Metrics struct {
	Registry *prometheus.Registry

	Operations      *prometheus.CounterVec
	Latency         *prometheus.HistogramVec
	SQLStatements   prometheus.Counter
	RedisRoundTrips prometheus.Counter
	RedisFallbacks  prometheus.Counter
	InboxHits       prometheus.Counter
	InboxRebuilds   prometheus.Counter
	SetRebuilds     prometheus.Counter
	Pulls           prometheus.Counter
	Pushes          prometheus.Counter
	Retries         prometheus.Counter
	Backlog         prometheus.Gauge
	BacklogAge      prometheus.Gauge
	Subscriptions   prometheus.Gauge
}

// New registers the metrics in a registry of their own.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	auto := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return auto.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	gauge := func(name, help string) prometheus.Gauge {
		return auto.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
	}
	return &Metrics{
		Registry: registry,
		Operations: auto.NewCounterVec(prometheus.CounterOpts{
			Name: "fanline_operations_total",
			Help: "GraphQL responses, by first root field and first error code.",
		}, []string{"field", "code"}),
		Latency: auto.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "fanline_operation_duration_seconds",
			Help:    "Time to answer a query or mutation, by first root field.",
			Buckets: prometheus.ExponentialBuckets(0.0005, 2, 15),
		}, []string{"field"}),
		SQLStatements:   counter("fanline_sql_statements_total", "SQL statements sent."),
		RedisRoundTrips: counter("fanline_redis_round_trips_total", "Redis commands and pipelines sent."),
		RedisFallbacks:  counter("fanline_redis_fallbacks_total", "Redis calls that failed or were not tried."),
		InboxHits:       counter("fanline_inbox_hits_total", "Feed reads that found a current inbox."),
		InboxRebuilds:   counter("fanline_inbox_rebuilds_total", "Inboxes rebuilt from SQL."),
		SetRebuilds:     counter("fanline_set_rebuilds_total", "Follows and fans sets rebuilt from SQL."),
		Pulls:           counter("fanline_feed_pulls_total", "Merges of outboxes in SQL."),
		Pushes:          counter("fanline_inbox_pushes_total", "Blogs written to inboxes by deliveries."),
		Retries:         counter("fanline_delivery_failures_total", "Delivery batches that failed."),
		Backlog:         gauge("fanline_delivery_backlog", "Blogs waiting for delivery."),
		BacklogAge:      gauge("fanline_delivery_oldest_seconds", "Age of the oldest blog waiting for delivery."),
		Subscriptions:   gauge("fanline_subscriptions", "Open subscriptions."),
	}
}
