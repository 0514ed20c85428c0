package capi

import (
	"net/http"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"
	bootstrapwebhooks "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks"
	controlplanewebhooks "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks"
	"sigs.k8s.io/cluster-api/feature"
	"sigs.k8s.io/cluster-api/webhooks"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
	"sigs.k8s.io/controller-runtime/pkg/webhook/conversion"
)

// EnableFeatures turns on every gate of Cluster API's code in this process that a manifest may need. Whether the user's
// cluster has them is not known, and so is no reason to refuse anything.
var EnableFeatures = sync.OnceFunc(func() {
	utilruntime.Must(feature.MutableGates.SetFromMap(map[string]bool{
		string(feature.ClusterTopology):                true,
		string(feature.RuntimeSDK):                     true,
		string(feature.KubeadmBootstrapFormatIgnition): true,
		string(feature.MachineTaintPropagation):        true,
	}))
})

// handlers are Cluster API's webhooks by their paths. It offers them only through registration with a manager.
var handlers = sync.OnceValue(func() map[string]admission.Handler {
	EnableFeatures()
	server := &collectingServer{handlers: map[string]admission.Handler{}}
	for _, hook := range []interface{ SetupWebhookWithManager(manager.Manager) error }{
		&webhooks.Cluster{Client: settledCluster{}},
		&webhooks.ClusterClass{Client: settledCluster{}},
		&webhooks.MachineDeployment{},
		&webhooks.MachinePool{},
		&webhooks.MachineHealthCheck{},
		&controlplanewebhooks.KubeadmControlPlane{},
		&controlplanewebhooks.KubeadmControlPlaneTemplate{},
		&bootstrapwebhooks.KubeadmConfig{},
		&bootstrapwebhooks.KubeadmConfigTemplate{},
	} {
		utilruntime.Must(hook.SetupWebhookWithManager(collectingManager{server: server}))
	}
	return server.handlers
})

func validatorOf(kind schema.GroupVersionKind) admission.Handler {
	return handlers()["/validate-"+strings.ReplaceAll(kind.Group, ".", "-")+"-"+kind.Version+"-"+strings.ToLower(kind.Kind)]
}

// collectingManager has the methods that controller-runtime's webhook builder calls.
type collectingManager struct {
	manager.Manager
	server *collectingServer
}

func (collectingManager) GetScheme() *runtime.Scheme                { return scheme() }
func (collectingManager) GetConfig() *rest.Config                   { return &rest.Config{} }
func (collectingManager) GetLogger() logr.Logger                    { return logr.Discard() }
func (collectingManager) GetConverterRegistry() conversion.Registry { return conversion.NewRegistry() }
func (m collectingManager) GetWebhookServer() webhook.Server        { return m.server }

type collectingServer struct {
	webhook.Server
	handlers map[string]admission.Handler
}

func (*collectingServer) WebhookMux() *http.ServeMux { return nil }

func (s *collectingServer) Register(path string, handler http.Handler) {
	if hook, isAdmission := handler.(*admission.Webhook); isAdmission {
		s.handlers[path] = hook.Handler
	}
}
