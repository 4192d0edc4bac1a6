// These tests keep the alert rules and the dashboard in step with the server's metrics and with the docs.
package monitoring_test

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"fanline/internal/telemetry/metrics"
)

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func readRules(t *testing.T) []struct{ Alert, Expr string } {
	var file struct {
		Groups []struct {
			Rules []struct{ Alert, Expr string }
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(read(t, "alerts.yml")), &file))
	require.Len(t, file.Groups, 1)
	return file.Groups[0].Rules
}

var (
	// notAMetric matches what else in PromQL has letters: groupings, selectors, ranges, and the names of functions.
	notAMetric = regexp.MustCompile(`\w+ by \([^)]*\)|\{[^}]*\}|\[[^\]]*\]|\w+\(`)
	name       = regexp.MustCompile(`[a-zA-Z_]\w*`)
)

// unknownMetrics returns the metrics that a query names and a node lacks.
func unknownMetrics(t *testing.T, query string) []string {
	m := metrics.New()
	m.Operations.WithLabelValues("feed", "OK") // A metric with labels appears only once it has been used.
	m.Latency.WithLabelValues("feed")
	families, err := m.Registry.Gather()
	require.NoError(t, err)
	known := []string{"up"} // Prometheus adds it.
	for _, family := range families {
		if family.GetMetric()[0].GetHistogram() != nil {
			known = append(known, family.GetName()+"_bucket", family.GetName()+"_sum", family.GetName()+"_count")
		} else {
			known = append(known, family.GetName())
		}
	}
	named := name.FindAllString(notAMetric.ReplaceAllString(query, " "), -1)
	require.NotEmpty(t, named, query)
	return slices.DeleteFunc(named, func(metric string) bool { return slices.Contains(known, metric) })
}

func TestRulesAndPanelsNameOnlyMetricsThatExist(t *testing.T) {
	for _, rule := range readRules(t) {
		assert.Empty(t, unknownMetrics(t, rule.Expr), rule.Alert)
	}
	dashboard := read(t, "dashboard.json")
	require.True(t, gjson.Valid(dashboard))
	queries := gjson.Get(dashboard, "panels.#.targets.#.expr|@flatten").Array()
	require.NotEmpty(t, queries)
	for _, query := range queries {
		assert.Empty(t, unknownMetrics(t, query.Str), query.Str)
	}
	assert.Equal(t, []string{"fanline_subscriptions_bucket", "typo"},
		unknownMetrics(t, `sum by (a) (rate(fanline_subscriptions_bucket{a="b"}[5m])) / typo > fanline_subscriptions`))
}

func TestEveryAlertIsTestedAndExplained(t *testing.T) {
	cases, page := read(t, "alerts_test.yml"), read(t, "../../docs/run/monitoring.md")
	for _, rule := range readRules(t) {
		assert.Contains(t, cases, "- alertname: "+rule.Alert+"\n")
		assert.Contains(t, page, "| `"+rule.Alert+"` |")
	}
}
