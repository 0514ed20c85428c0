package manager

import (
	"context"
	"errors"

	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/capz-armguard/armguard/controllers"
	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/azure/lookup"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/live/store"
	"github.com/capz-armguard/armguard/internal/run/audit"
)

// addAzure gives the reports their client, and the webhooks the facts that are kept fresh for them.
func addAzure(mgr ctrl.Manager, o *Options, objects *store.Store, auditor *audit.Auditor) error {
	if !auditor.Target.Gates.AzureLookup {
		return nil
	}
	o.azure.Period = o.syncPeriod
	client, err := armclient.New(o.azure, clock.RealClock{})
	if err != nil {
		return err
	}
	keyring := func(g *graph.Graph) *lookup.Keyring { return &lookup.Keyring{Graph: g, Secrets: objects.Live().Secret} }
	auditor.Ask = func(ctx context.Context, g *graph.Graph) audit.Asked {
		return lookup.NewInquiry(ctx, client, keyring(g))
	}
	keeper := lookup.NewKeeper(client, func(ctx context.Context) *lookup.Keyring { return keyring(auditor.Graph(ctx, objects)) }, o.syncPeriod, clock.RealClock{})
	auditor.Target.Facts = keeper
	foresight := &controllers.Foresight{Store: objects, Auditor: auditor, Period: o.syncPeriod}
	return errors.Join(mgr.Add(keeper), mgr.Add(foresight), metrics.Registry.Register(client.Metrics()))
}

func addControllers(mgr ctrl.Manager, o *Options, objects *store.Store, auditor *audit.Auditor) error {
	policies := &controllers.PolicyReconciler{Client: mgr.GetClient(), Store: objects, Auditor: auditor, Period: o.syncPeriod}
	reports := &controllers.ReportReconciler{
		Client: mgr.GetClient(), Store: objects, Auditor: auditor, Recorder: mgr.GetEventRecorder("armguard"), Period: o.syncPeriod, WatchFilter: o.watchFilter,
	}
	return errors.Join(policies.SetupWithManager(mgr), reports.SetupWithManager(mgr), metrics.Registry.Register(controllers.ReportMetrics{Store: objects}))
}
