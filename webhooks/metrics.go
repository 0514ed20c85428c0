package webhooks

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
)

// Metrics counts verdicts and findings. No label holds text from an object.
type Metrics struct {
	requests *prometheus.CounterVec
	findings *prometheus.CounterVec
}

// NewMetrics registers the counters.
func NewMetrics(registry prometheus.Registerer) *Metrics {
	m := &Metrics{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "armguard_admission_requests_total",
			Help: "Admission requests validated, by outcome: allowed, warned, denied or postponed.",
		}, []string{"kind", "operation", "outcome"}),
		findings: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "armguard_findings_total",
			Help: "Findings at admission, by outcome: denied, warned, or the reason that an error was downgraded.",
		}, []string{"rule", "outcome"}),
	}
	registry.MustRegister(m.requests, m.findings)
	return m
}

func (m *Metrics) observe(request admission.Request, response admission.Response, findings []*check.Decision) {
	outcome := "allowed"
	switch {
	case !response.Allowed && response.Result.Code == http.StatusServiceUnavailable:
		outcome = "postponed"
	case !response.Allowed:
		outcome = "denied"
	case len(response.Warnings) > 0:
		outcome = "warned"
	}
	m.requests.WithLabelValues(request.Kind.Kind, string(request.Operation), outcome).Inc()

	for _, f := range findings {
		switch {
		case f.Severity == rule.Error:
			outcome = "denied"
		case f.Outcome != "":
			outcome = string(f.Outcome)
		default:
			outcome = "warned"
		}
		m.findings.WithLabelValues(f.Rule.ID, outcome).Inc()
	}
}
