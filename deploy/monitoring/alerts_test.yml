# Run these with "make test-monitoring". Each alert has a case in which it fires, and one in which it must not.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="fanline", instance="a"}', values: 0x60 }
    alert_rule_test:
      - alertname: FanlineDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: fanline, instance: a, severity: critical }
            exp_annotations: { summary: "A node does not answer its scrape." }
  - interval: 1m
    input_series:
      - { series: 'up{job="fanline", instance="a"}', values: 1 0 1x60 }
    alert_rule_test: [{ alertname: FanlineDown, eval_time: 20m, exp_alerts: [] }]

  - interval: 1m
    input_series:
      - { series: 'fanline_operations_total{job="fanline", code="OK"}', values: 0+100x60 }
      - { series: 'fanline_operations_total{job="fanline", code="UNAVAILABLE"}', values: 0+2x60 }
    alert_rule_test:
      - alertname: FanlineErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: fanline, severity: critical }
            exp_annotations: { summary: "Over 1% of operations fail." }
  - interval: 1m
    input_series:
      - { series: 'fanline_operations_total{job="fanline", code="OK"}', values: 0+1000x60 }
      - { series: 'fanline_operations_total{job="fanline", code="INTERNAL"}', values: 0+1x60 }
      - { series: 'fanline_operations_total{job="fanline", code="RATE_LIMITED"}', values: 0+500x60 }
    alert_rule_test: [{ alertname: FanlineErrors, eval_time: 20m, exp_alerts: [] }]

  - interval: 1m
    input_series:
      - { series: 'fanline_operation_duration_seconds_bucket{job="fanline", field="feed", le="0.512"}', values: 0+95x60 }
      - { series: 'fanline_operation_duration_seconds_bucket{job="fanline", field="feed", le="1.024"}', values: 0+100x60 }
      - { series: 'fanline_operation_duration_seconds_bucket{job="fanline", field="feed", le="+Inf"}', values: 0+100x60 }
    alert_rule_test:
      - alertname: FanlineSlowFeed
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: fanline, severity: warning }
            exp_annotations: { summary: "Over 1% of feed reads take more than half a second." }
  - interval: 1m
    input_series:
      - { series: 'fanline_operation_duration_seconds_bucket{job="fanline", field="feed", le="0.256"}', values: 0+100x60 }
      - { series: 'fanline_operation_duration_seconds_bucket{job="fanline", field="feed", le="1.024"}', values: 0+100x60 }
      - { series: 'fanline_operation_duration_seconds_bucket{job="fanline", field="feed", le="+Inf"}', values: 0+100x60 }
    alert_rule_test: [{ alertname: FanlineSlowFeed, eval_time: 20m, exp_alerts: [] }]

  - interval: 1m
    input_series:
      - { series: 'fanline_log_wait_seconds_bucket{job="fanline", le="0.1024"}', values: 0+95x60 }
      - { series: 'fanline_log_wait_seconds_bucket{job="fanline", le="0.2048"}', values: 0+100x60 }
      - { series: 'fanline_log_wait_seconds_bucket{job="fanline", le="+Inf"}', values: 0+100x60 }
    alert_rule_test:
      - alertname: FanlineSlowDatabase
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: fanline, severity: warning }
            exp_annotations: { summary: "Over 1% of operations wait more than 100 ms for the change log." }
  - interval: 1m
    input_series:
      - { series: 'fanline_log_wait_seconds_bucket{job="fanline", le="0.0512"}', values: 0+100x60 }
      - { series: 'fanline_log_wait_seconds_bucket{job="fanline", le="0.2048"}', values: 0+100x60 }
      - { series: 'fanline_log_wait_seconds_bucket{job="fanline", le="+Inf"}', values: 0+100x60 }
    alert_rule_test: [{ alertname: FanlineSlowDatabase, eval_time: 20m, exp_alerts: [] }]

  - interval: 1m
    input_series:
      - { series: 'fanline_sql_waiting_writes{job="fanline"}', values: 3x60 }
    alert_rule_test:
      - alertname: FanlineWritesWaiting
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: fanline, severity: warning }
            exp_annotations: { summary: "Writes keep waiting for a locked row." }
  - interval: 1m
    input_series:
      - { series: 'fanline_sql_waiting_writes{job="fanline"}', values: 0x17 3 3 0x40 }
    alert_rule_test: [{ alertname: FanlineWritesWaiting, eval_time: 20m, exp_alerts: [] }]

  - interval: 1m
    input_series:
      - { series: 'fanline_redis_fallbacks_total{job="fanline"}', values: 0+5x60 }
    alert_rule_test:
      - alertname: FanlineRedisFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: fanline, severity: warning }
            exp_annotations: { summary: "Calls to Redis keep failing, so SQL answers feeds." }
  - interval: 1m
    input_series:
      - { series: 'fanline_redis_fallbacks_total{job="fanline"}', values: 0x17 40x42 }
    alert_rule_test: [{ alertname: FanlineRedisFailing, eval_time: 20m, exp_alerts: [] }]

  - interval: 1m
    input_series:
      - { series: 'fanline_delivery_oldest_seconds{job="fanline"}', values: 0+60x60 }
    alert_rule_test:
      - alertname: FanlineDeliveryBehind
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: fanline, severity: warning }
            exp_annotations: { summary: "A blog has waited over five minutes for delivery." }
  - interval: 1m
    input_series:
      - { series: 'fanline_delivery_oldest_seconds{job="fanline"}', values: 20x60 }
    alert_rule_test: [{ alertname: FanlineDeliveryBehind, eval_time: 20m, exp_alerts: [] }]

  - interval: 1m
    input_series:
      - { series: 'fanline_search_backlog{job="fanline"}', values: 9000x60 }
    alert_rule_test:
      - alertname: FanlineSearchBehind
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: fanline, severity: warning }
            exp_annotations: { summary: "So many blogs wait for the index that searches are incomplete." }
  - interval: 1m
    input_series:
      - { series: 'fanline_search_backlog{job="fanline"}', values: 9000x10 0x50 }
    alert_rule_test: [{ alertname: FanlineSearchBehind, eval_time: 20m, exp_alerts: [] }]

  - interval: 1m
    input_series:
      - { series: 'fanline_memory_resets_total{job="fanline"}', values: 0+1x60 }
    alert_rule_test:
      - alertname: FanlineCacheResets
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: fanline, severity: warning }
            exp_annotations: { summary: "A node keeps emptying its cache." }
  - interval: 1m
    input_series:
      - { series: 'fanline_memory_resets_total{job="fanline"}', values: 0x10 1x50 }
    alert_rule_test: [{ alertname: FanlineCacheResets, eval_time: 20m, exp_alerts: [] }]

  - interval: 1m
    input_series:
      - { series: 'fanline_webhook_oldest_seconds{job="fanline"}', values: 600+60x60 }
    alert_rule_test:
      - alertname: FanlineWebhookBehind
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: fanline, severity: warning }
            exp_annotations: { summary: "An event has waited over 15 minutes for the webhook." }
  - interval: 1m
    input_series:
      - { series: 'fanline_webhook_oldest_seconds{job="fanline"}', values: 1x60 }
    alert_rule_test: [{ alertname: FanlineWebhookBehind, eval_time: 20m, exp_alerts: [] }]

  - interval: 1m
    input_series:
      - { series: 'fanline_webhook_expired_total{job="fanline"}', values: 0x10 7x50 }
    alert_rule_test:
      - alertname: FanlineWebhookEventsLost
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: fanline, severity: critical }
            exp_annotations: { summary: "Events expired before the webhook accepted them." }
  - interval: 1m
    input_series:
      - { series: 'fanline_webhook_expired_total{job="fanline"}', values: 7x60 }
    alert_rule_test: [{ alertname: FanlineWebhookEventsLost, eval_time: 20m, exp_alerts: [] }]
