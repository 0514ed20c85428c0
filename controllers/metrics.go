package controllers

import (
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/live/store"
)

var reportsMetric = prometheus.NewDesc("armguard_reports", "ARMReports by the status and reason of their Ready condition.", []string{"ready", "reason"}, nil)

// ReportMetrics counts the stored reports when it is scraped, so that every replica gives the same numbers.
type ReportMetrics struct {
	Store *store.Store
}

// Describe implements prometheus.Collector.
func (ReportMetrics) Describe(descriptions chan<- *prometheus.Desc) { descriptions <- reportsMetric }

// Collect implements prometheus.Collector.
func (m ReportMetrics) Collect(metrics chan<- prometheus.Metric) {
	type labels struct{ ready, reason string }
	counts := map[labels]float64{}
	for _, obj := range m.Store.OfKind(object.ReportKind, "") {
		if report, ok := obj.(*v1alpha1.ARMReport); ok {
			if ready := meta.FindStatusCondition(report.Status.Conditions, v1alpha1.ReadyCondition); ready != nil {
				counts[labels{ready: string(ready.Status), reason: ready.Reason}]++
			}
		}
	}
	for key, count := range counts {
		metrics <- prometheus.MustNewConstMetric(reportsMetric, prometheus.GaugeValue, count, key.ready, key.reason)
	}
}
