// Package metrics declares Fanline's Prometheus metrics. No label value ever
// comes from a client's text.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Metrics holds the metrics of one node. New describes each of them.
type Metrics struct {
	Registry *prometheus.Registry

	Operations *prometheus.CounterVec
	Latency    *prometheus.HistogramVec

	SQLStatements prometheus.Counter
	WriteRetries  prometheus.Counter
	WaitingWrites prometheus.Gauge

	CatchUps prometheus.Counter
	LogWait  prometheus.Histogram

	MemoryHits   prometheus.Counter
	MemoryMisses prometheus.Counter
	MemoryResets prometheus.Counter
	MemoryBytes  prometheus.Gauge

	RedisRoundTrips prometheus.Counter
	RedisFallbacks  prometheus.Counter

	InboxHits     prometheus.Counter
	InboxRebuilds prometheus.Counter
	SetRebuilds   prometheus.Counter
	Pulls         prometheus.Counter

	Pushes           prometheus.Counter
	DeliveryFailures prometheus.Counter
	Backlog          prometheus.Gauge
	BacklogAge       prometheus.Gauge

	SearchBacklog prometheus.Gauge

	Subscriptions prometheus.Gauge

	WebhookDeliveries prometheus.Counter
	WebhookFailures   prometheus.Counter
	WebhookExpired    prometheus.Counter
	WebhookLag        prometheus.Gauge
}

// New registers the metrics in a registry of their own.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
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

		SQLStatements: counter("fanline_sql_statements_total",
			"SQL statements sent, inside transactions too."),
		WriteRetries: counter("fanline_sql_write_retries_total",
			"Transactions that ran again after a deadlock or another conflict, a lock time-out or a lost connection."),
		WaitingWrites: gauge("fanline_sql_waiting_writes",
			"Writes that wait for a row which another transaction has held for over 100 ms."),

		CatchUps: counter("fanline_log_looks_total",
			"Catch-ups with the change log."),
		LogWait: auto.NewHistogram(prometheus.HistogramOpts{
			Name:    "fanline_log_wait_seconds",
			Help:    "Time that a caller waits for a catch-up with the change log.",
			Buckets: prometheus.ExponentialBuckets(0.0001, 2, 15),
		}),

		MemoryHits: counter("fanline_memory_hits_total",
			"Entries found in this node's cache."),
		MemoryMisses: counter("fanline_memory_misses_total",
			"Cache entries that had to be loaded from SQL."),
		MemoryResets: counter("fanline_memory_resets_total",
			"Times that the node's whole cache was dropped."),
		MemoryBytes: gauge("fanline_memory_bytes",
			"Estimated size of the node's cache."),

		RedisRoundTrips: counter("fanline_redis_round_trips_total",
			"Redis commands and pipelines sent."),
		RedisFallbacks: counter("fanline_redis_fallbacks_total",
			"Redis calls that failed or were not tried."),

		InboxHits: counter("fanline_inbox_hits_total",
			"Feed reads that found a current inbox."),
		InboxRebuilds: counter("fanline_inbox_rebuilds_total",
			"Inboxes rebuilt from SQL."),
		SetRebuilds: counter("fanline_set_rebuilds_total",
			"Sets of followees or followers rebuilt from SQL."),
		Pulls: counter("fanline_feed_pulls_total",
			"Merges of all of a reader's outboxes."),

		Pushes: counter("fanline_inbox_pushes_total",
			"Blogs written to inboxes by deliveries."),
		DeliveryFailures: counter("fanline_delivery_failures_total",
			"Delivery batches that failed."),
		Backlog: gauge("fanline_delivery_backlog",
			"Blogs waiting for delivery."),
		BacklogAge: gauge("fanline_delivery_oldest_seconds",
			"How long the first of the waiting deliveries has waited."),

		SearchBacklog: gauge("fanline_search_backlog",
			"Blogs waiting for the search index. It stays 0 while search is turned off."),

		Subscriptions: gauge("fanline_subscriptions",
			"Open subscriptions."),

		WebhookDeliveries: counter("fanline_webhook_deliveries_total",
			"Events that the webhook's receiver accepted."),
		WebhookFailures: counter("fanline_webhook_failures_total",
			"Posts to the webhook that were refused or got no answer."),
		WebhookExpired: counter("fanline_webhook_expired_total",
			"Events given up because they outlasted the retention."),
		WebhookLag: gauge("fanline_webhook_oldest_seconds",
			"Age of the oldest event that waits for the webhook."),
	}
}
