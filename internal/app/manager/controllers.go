package manager

import (
	"errors"

	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/capz-armguard/armguard/controllers"
	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/azure/verify"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/live/store"
	"github.com/capz-armguard/armguard/internal/run/audit"
)

func newChecker(o *Options, gates feature.Gates) (*verify.Checker, error) {
	if !gates.AzureLookup {
		return &verify.Checker{}, nil
	}
	o.azure.Period = o.syncPeriod
	client, err := armclient.New(o.azure, clock.RealClock{})
	if err != nil {
		return nil, err
	}
	return &verify.Checker{Azure: client}, metrics.Registry.Register(client.Metrics())
}

func addControllers(mgr ctrl.Manager, o *Options, objects *store.Store, auditor *audit.Auditor) error {
	policies := &controllers.PolicyReconciler{Client: mgr.GetClient(), Store: objects, Auditor: auditor, Period: o.syncPeriod}
	reports := &controllers.ReportReconciler{
		Client: mgr.GetClient(), Store: objects, Auditor: auditor, Recorder: mgr.GetEventRecorder("armguard"), Period: o.syncPeriod, WatchFilter: o.watchFilter,
	}
	return errors.Join(policies.SetupWithManager(mgr), reports.SetupWithManager(mgr), metrics.Registry.Register(controllers.ReportMetrics{Store: objects}))
}
