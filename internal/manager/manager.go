// Package manager runs armguard inside a management cluster.
package manager

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	logsv1 "k8s.io/component-base/logs/api/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/cluster-api/util/flags"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/controllers"
	"github.com/capz-armguard/armguard/internal/audit"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/store"
	"github.com/capz-armguard/armguard/webhooks"
)

// The diagnostics endpoint checks its callers with these.
// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

// Run runs the webhooks, controllers, probes and metrics until ctx ends.
func Run(ctx context.Context, o *Options, judge *engine.Engine) error {
	if err := logsv1.ValidateAndApply(o.logging, nil); err != nil {
		return fmt.Errorf("logging flags: %w", err)
	}
	ctrl.SetLogger(klog.Background())

	mgr, err := newManager(o)
	if err != nil {
		return err
	}
	client, err := dynamic.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return fmt.Errorf("creating the API client: %w", err)
	}
	served, err := discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return fmt.Errorf("creating the discovery client: %w", err)
	}
	objects := store.New(client, served, o.namespace)
	if err := mgr.Add(objects); err != nil {
		return err
	}

	auditor := &audit.Auditor{Engine: judge, Objects: objects}
	policies := &controllers.PolicyReconciler{Client: mgr.GetClient(), Store: objects, Auditor: auditor, Period: o.syncPeriod}
	if err := policies.SetupWithManager(mgr); err != nil {
		return err
	}

	guard := &webhooks.Guard{
		Engine: judge, Cache: objects, Live: objects.Live(), Auditor: auditor, WarnOnly: o.WarnOnly, Metrics: webhooks.NewMetrics(metrics.Registry),
	}
	guard.Register(mgr.GetWebhookServer())

	if err := mgr.AddHealthzCheck("ping", healthz.Ping); err != nil {
		return err
	}
	if err := mgr.AddReadyzCheck("webhook", mgr.GetWebhookServer().StartedChecker()); err != nil {
		return err
	}
	if err := mgr.AddReadyzCheck("caches", objects.Ready); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManager(o *Options) (ctrl.Manager, error) {
	tlsOptions, metricsOptions, err := flags.GetManagerOptions(o.serving)
	if err != nil {
		return nil, fmt.Errorf("TLS flags: %w", err)
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return nil, fmt.Errorf("finding the management cluster: %w", err)
	}
	config.QPS, config.Burst, config.UserAgent = o.apiQPS, o.apiBurst, "armguard"

	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	return ctrl.NewManager(config, ctrl.Options{
		Scheme:                        scheme,
		LeaderElection:                o.leaderElect,
		LeaderElectionID:              "controller-leader-election-armguard",
		LeaderElectionNamespace:       o.leaderNamespace,
		LeaderElectionReleaseOnCancel: true,
		LeaseDuration:                 &o.leaderLeaseDuration,
		RenewDeadline:                 &o.leaderRenewDeadline,
		RetryPeriod:                   &o.leaderRetryPeriod,
		HealthProbeBindAddress:        o.healthAddress,
		PprofBindAddress:              o.profilerAddress,
		Metrics:                       *metricsOptions,
		WebhookServer: webhook.NewServer(webhook.Options{
			Host: o.webhookHost, Port: o.webhookPort, TLSOpts: tlsOptions,
			CertDir: o.webhookCertDir, CertName: o.webhookCertName, KeyName: o.webhookKeyName,
		}),
	})
}
