package manager

import (
	"flag"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/component-base/logs"
	logsv1 "k8s.io/component-base/logs/api/v1"
	_ "k8s.io/component-base/logs/json/register" // Offers --logging-format=json.
	"sigs.k8s.io/cluster-api/util/flags"
	"sigs.k8s.io/controller-runtime/pkg/client/config"

	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/live/kindfilter"
)

// Options are the manager's settings. Their flags are those of Cluster API's own managers.
type Options struct {
	// WarnOnly turns every denial into warnings.
	WarnOnly bool

	namespace       string
	crdPattern      string
	watchFilter     string
	healthAddress   string
	profilerAddress string
	apiQPS          float32
	apiBurst        int

	webhookHost       string
	webhookPort       int
	webhookCertSecret string
	webhookCertDir    string
	webhookCertName   string
	webhookKeyName    string
	shutdownDelay     time.Duration

	leaderElect         bool
	leaderNamespace     string
	leaderLeaseDuration time.Duration
	leaderRenewDeadline time.Duration
	leaderRetryPeriod   time.Duration
	syncPeriod          time.Duration

	azure   armclient.Options
	serving flags.ManagerOptions
	logging *logs.Options
}

// AddFlags declares the flags and returns the options that they fill.
func AddFlags(fs *pflag.FlagSet) *Options {
	o := &Options{logging: logs.NewOptions()}
	logsv1.AddFlags(o.logging, fs)
	flags.AddManagerOptions(fs, &o.serving)
	o.azure.AddFlags(fs)
	fs.AddGoFlag(flag.Lookup(config.KubeconfigFlagName))

	fs.StringVar(&o.namespace, "namespace", "", "cache only this namespace; all if empty")
	fs.StringVar(&o.watchFilter, "watch-filter", "", "report only on Clusters with this value in the label cluster.x-k8s.io/watch-filter; webhooks validate all")
	fs.StringVar(&o.crdPattern, "crd-pattern", kindfilter.DefaultPattern, "narrow the ASO kinds that are guarded; 'export template' also narrows the webhooks and RBAC")
	fs.DurationVar(&o.syncPeriod, "sync-period", 5*time.Minute, "how often stored objects are validated again, for what is not watched: Secrets and Azure")
	fs.StringVar(&o.healthAddress, "health-addr", ":9440", "address of /healthz and /readyz")
	fs.StringVar(&o.profilerAddress, "profiler-address", "", "address of the pprof profiler; off if empty")
	fs.Float32Var(&o.apiQPS, "kube-api-qps", 100, "writes a second to the API server; reads are not limited")
	fs.IntVar(&o.apiBurst, "kube-api-burst", 200, "writes in one burst to the API server")

	fs.StringVar(&o.webhookHost, "webhook-host", "", "address that the webhooks listen on; all if empty")
	fs.IntVar(&o.webhookPort, "webhook-port", 9443, "port that the webhooks listen on")
	fs.StringVar(&o.webhookCertSecret, "webhook-cert-secret", "", "NAMESPACE/NAME of a TLS Secret to watch for the serving certificate, in place of files")
	fs.StringVar(&o.webhookCertDir, "webhook-cert-dir", "/tmp/k8s-webhook-server/serving-certs/", "folder of the serving certificate")
	fs.StringVar(&o.webhookCertName, "webhook-cert-name", "tls.crt", "file name of the serving certificate")
	fs.StringVar(&o.webhookKeyName, "webhook-key-name", "tls.key", "file name of the serving key")
	fs.DurationVar(&o.shutdownDelay, "shutdown-delay", 0, "how long the webhooks go on after SIGTERM, not ready and closing each connection after its answer")

	fs.BoolVar(&o.leaderElect, "leader-elect", false, "elect a leader among the replicas; all of them serve the webhooks")
	fs.StringVar(&o.leaderNamespace, "leader-election-namespace", "", "namespace of the Lease; the pod's own if empty")
	fs.DurationVar(&o.leaderLeaseDuration, "leader-elect-lease-duration", 15*time.Second, "how long others wait before they take over")
	fs.DurationVar(&o.leaderRenewDeadline, "leader-elect-renew-deadline", 10*time.Second, "how long the leader tries to renew")
	fs.DurationVar(&o.leaderRetryPeriod, "leader-elect-retry-period", 2*time.Second, "pause between tries to take or renew the Lease")
	return o
}
