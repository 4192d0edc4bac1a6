# Prometheus alert rules for nodes that are scraped as the job "fanline". docs/run/monitoring.md says what to do about each.
groups:
  - name: fanline
    rules:
      - alert: FanlineDown
        expr: up{job="fanline"} == 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "A node does not answer its scrape." }
      - alert: FanlineErrors
        expr: >-
          sum by (job) (rate(fanline_operations_total{code=~"INTERNAL|UNAVAILABLE"}[5m]))
          / sum by (job) (rate(fanline_operations_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations: { summary: "Over 1% of operations fail." }
      - alert: FanlineSlowFeed
        expr: >-
          histogram_quantile(0.99, sum by (job, le) (rate(fanline_operation_duration_seconds_bucket{field="feed"}[5m]))) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Over 1% of feed reads take more than half a second." }
      - alert: FanlineSlowDatabase
        expr: >-
          histogram_quantile(0.99, sum by (job, le) (rate(fanline_log_wait_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Over 1% of operations wait more than 100 ms for the change log." }
      - alert: FanlineWritesWaiting
        expr: sum by (job) (fanline_sql_waiting_writes) > 0
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Writes keep waiting for a locked row." }
      - alert: FanlineRedisFailing
        expr: sum by (job) (rate(fanline_redis_fallbacks_total[2m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Calls to Redis keep failing, so SQL answers feeds." }
      - alert: FanlineDeliveryBehind
        expr: max by (job) (fanline_delivery_oldest_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "A blog has waited over five minutes for delivery." }
      - alert: FanlineSearchBehind
        expr: max by (job) (fanline_search_backlog) > 500
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "So many blogs wait for the index that searches are incomplete." }
      - alert: FanlineCacheResets
        expr: max by (job) (increase(fanline_memory_resets_total[15m])) > 3
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "A node keeps emptying its cache." }
      - alert: FanlineWebhookBehind
        expr: max by (job) (fanline_webhook_oldest_seconds) > 900
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "An event has waited over 15 minutes for the webhook." }
      - alert: FanlineWebhookEventsLost
        expr: sum by (job) (increase(fanline_webhook_expired_total[1h])) > 0
        labels: { severity: critical }
        annotations: { summary: "Events expired before the webhook accepted them." }
