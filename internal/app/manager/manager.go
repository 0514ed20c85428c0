// Package manager runs armguard inside a management cluster.
package manager

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	logsv1 "k8s.io/component-base/logs/api/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/cluster-api/util/flags"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/exp/runtimehooks"
	"github.com/capz-armguard/armguard/internal/live/kindfilter"
	"github.com/capz-armguard/armguard/internal/live/store"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/run/audit"
	"github.com/capz-armguard/armguard/webhooks"
)

// The diagnostics endpoint checks its callers with these.
// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

// Run runs the webhooks, controllers, probes and metrics until ctx ends.
func Run(ctx context.Context, o *Options, driver *run.Driver) error {
	if err := logsv1.ValidateAndApply(o.logging, nil); err != nil {
		return fmt.Errorf("logging flags: %w", err)
	}
	ctrl.SetLogger(klog.Background())

	if o.syncPeriod < time.Second {
		return errors.New("--sync-period must be at least 1s")
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return fmt.Errorf("finding the management cluster: %w", err)
	}
	config.QPS = o.apiQPS
	config.Burst = o.apiBurst
	config.UserAgent = "armguard"
	// A look-up that queued here would run out of time. The API server's own flow control still applies.
	unthrottled := rest.CopyConfig(config)
	unthrottled.QPS = -1
	unthrottled.WarningHandler = rest.NoWarnings{} // Every watch of a deprecated kind would log one.
	client, err := dynamic.NewForConfig(unthrottled)
	if err != nil {
		return fmt.Errorf("creating the API client: %w", err)
	}
	served, err := discovery.NewDiscoveryClientForConfig(unthrottled)
	if err != nil {
		return fmt.Errorf("creating the discovery client: %w", err)
	}
	objects := store.New(driver.Target, client, served, o.namespace, kindfilter.Parse(o.crdPattern))
	auditor := &audit.Auditor{Driver: driver, Objects: objects}

	var hooks *runtimehooks.Hooks
	if driver.Target.Gates.RuntimeHooks {
		hooks = &runtimehooks.Hooks{Auditor: auditor, Synced: objects.Ready, WarnOnly: o.WarnOnly}
	}
	mgr, err := newManager(ctx, config, o, hooks)
	if err != nil {
		return err
	}
	if err := errors.Join(mgr.Add(objects), metrics.Registry.Register(objects), addAzure(mgr, o, objects, auditor), addControllers(mgr, o, objects, auditor)); err != nil {
		return err
	}

	guard := &webhooks.Guard{
		Driver:   driver,
		Cache:    objects,
		Live:     objects.Live(),
		Stored:   objects,
		Auditor:  auditor,
		WarnOnly: o.WarnOnly,
		Metrics:  webhooks.NewMetrics(metrics.Registry),
	}
	guard.Register(mgr.GetWebhookServer())

	if err := errors.Join(
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("webhook", mgr.GetWebhookServer().StartedChecker()),
		mgr.AddReadyzCheck("caches", func(*http.Request) error { return objects.Ready() }),
	); err != nil {
		return err
	}
	running, cancel := outlast(ctx, o.shutdownDelay)
	defer cancel()
	return mgr.Start(running)
}

func newManager(ctx context.Context, config *rest.Config, o *Options, hooks *runtimehooks.Hooks) (ctrl.Manager, error) {
	tlsOptions, metricsOptions, err := flags.GetManagerOptions(o.serving)
	if err != nil {
		return nil, fmt.Errorf("TLS flags: %w", err)
	}
	if o.webhookCertSecret != "" {
		serve, err := watchCertificate(ctx, config, o.webhookCertSecret)
		if err != nil {
			return nil, err
		}
		tlsOptions = append(slices.Clip(tlsOptions), serve)
	}
	var server webhook.Server = drainingServer{stopping: ctx, Server: webhook.NewServer(webhook.Options{
		Host: o.webhookHost, Port: o.webhookPort, TLSOpts: tlsOptions,
		CertDir: o.webhookCertDir, CertName: o.webhookCertName, KeyName: o.webhookKeyName,
	})}
	if hooks != nil {
		if server, err = hooks.NewServer(server); err != nil {
			return nil, fmt.Errorf("setting up the runtime hooks: %w", err)
		}
	}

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
		WebhookServer:                 server,
	})
}
