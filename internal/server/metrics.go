package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"sqlgate/internal/audit"
	"sqlgate/internal/auth"
	"sqlgate/internal/config"
	"sqlgate/internal/custom"
	"sqlgate/internal/session"
)

// Metrics counts for Prometheus. Every label's value comes from the code or the
// configuration, never from a caller. A nil *Metrics counts nothing.
type Metrics struct {
	live                *config.Live
	registry            *prometheus.Registry
	calls, authFailures *prometheus.CounterVec
	latency             *prometheus.HistogramVec
	denials, unrecorded prometheus.Counter
}

// NewMetrics returns Metrics that ask the journal and pools at each scrape.
func NewMetrics(live *config.Live, journal *audit.Journal, pools func() []session.Stat) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), poolCollector(pools))
	add := promauto.With(registry)
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "sqlgate_journal_up", Help: "1 if the audit journal can be written."}, func() float64 {
		if journal.Err() != nil {
			return 0
		}
		return 1
	})
	return &Metrics{
		live: live, registry: registry,
		calls: add.NewCounterVec(prometheus.CounterOpts{Name: "sqlgate_calls_total", Help: "Tool calls that have ended."},
			[]string{"tool", "database", "outcome"}),
		latency: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "sqlgate_call_duration_seconds", Help: "Time from the start of a tool call to its end.",
			Buckets: []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 15, 45},
		}, []string{"database"}),
		authFailures: add.NewCounterVec(prometheus.CounterOpts{Name: "sqlgate_auth_failures_total", Help: "Requests refused for their token."},
			[]string{"kind"}),
		denials:    add.NewCounter(prometheus.CounterOpts{Name: "sqlgate_denials_total", Help: "Calls for a tool or database that the caller may not use."}),
		unrecorded: add.NewCounter(prometheus.CounterOpts{Name: "sqlgate_unrecorded_calls_total", Help: "Calls refused because they could not be audited."}),
	}
}

// Observe counts a finished call. A name that is not configured is counted as "".
func (m *Metrics) Observe(e *audit.Entry) {
	if m == nil {
		return
	}
	snapshot, tool, database := m.live.Current(), "", ""
	if t := snapshot.Tool(e.Tool); t != nil {
		tool = t.Name
	} else if custom.BuiltIn(e.Tool) {
		tool = e.Tool
	}
	if pool := snapshot.Pool(e.Database); pool != nil {
		database = pool.Name
	}
	m.calls.WithLabelValues(tool, database, string(e.Outcome)).Inc()
	switch e.Outcome {
	case audit.Denied:
		m.denials.Inc()
	case audit.Unrecorded:
		m.unrecorded.Inc()
	default:
		m.latency.WithLabelValues(database).Observe(e.Duration.Seconds())
	}
}

func (m *Metrics) refused(kind auth.Kind) {
	if m != nil {
		m.authFailures.WithLabelValues(string(kind)).Inc()
	}
}

func (m *Metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func poolCollector(pools func() []session.Stat) prometheus.CollectorFunc {
	database := []string{"database"}
	connections := prometheus.NewDesc("sqlgate_pool_connections", "Open connections.", []string{"database", "state"}, nil)
	waiting := prometheus.NewDesc("sqlgate_pool_waiting_calls", "Calls that wait for a connection.", database, nil)
	failures := prometheus.NewDesc("sqlgate_audit_table_failures_total", "Rows that did not reach the audit table.", database, nil)
	return func(out chan<- prometheus.Metric) {
		for _, p := range pools() {
			out <- prometheus.MustNewConstMetric(connections, prometheus.GaugeValue, float64(p.Idle), p.Name, "idle")
			out <- prometheus.MustNewConstMetric(connections, prometheus.GaugeValue, float64(p.InUse), p.Name, "in_use")
			out <- prometheus.MustNewConstMetric(waiting, prometheus.GaugeValue, float64(p.Waiting), p.Name)
			out <- prometheus.MustNewConstMetric(failures, prometheus.CounterValue, float64(p.AuditFailures), p.Name)
		}
	}
}
