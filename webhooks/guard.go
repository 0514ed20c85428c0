package webhooks

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/run/audit"
)

// The webhooks' paths. Each serves every kind.
const (
	ValidatePath = "/validate"
	DefaultPath  = "/default"
	TenantPath   = "/validate-tenant"
)

const (
	// requestTimeout ends all work in time for an answer before the API server's own timeout.
	requestTimeout = timeoutSeconds*time.Second - 500*time.Millisecond
	// lookupTimeout leaves time to run the rules on what is known by then.
	lookupTimeout = (timeoutSeconds - 2) * time.Second
)

// Stored lists the objects in the cluster. It fails rather than leave one out.
type Stored interface {
	// Ready fails until the policies and the clusters are known.
	Ready() error
	// Protected returns those that have the protect label, or embed one that has, of a namespace or of all for "".
	Protected(ctx context.Context, namespace string) ([]object.Object, error)
	// WithResources returns those of a namespace that have Azure resources, or take others with them.
	WithResources(ctx context.Context, namespace string) ([]object.Object, error)
}

// Guard answers admission requests.
type Guard struct {
	*run.Driver
	// Cache answers first. Live confirms each denial, since the cache may lag behind the same kubectl apply.
	Cache graph.Source
	Live  graph.Source
	// Stored finds the objects that a request acts on without naming them.
	Stored Stored
	// Auditor finds the stored objects that a new policy would not allow.
	Auditor *audit.Auditor
	// WarnOnly turns every denial into warnings, except a policy's.
	WarnOnly bool
	Metrics  *Metrics
}

// Register adds the webhooks to a server.
func (g *Guard) Register(server webhook.Server) {
	server.Register(ValidatePath, g.onceReady(g.Validate))
	server.Register(DefaultPath, g.onceReady(g.Default))
	server.Register(TenantPath, g.onceReady(g.ValidateTenant))
}

// onceReady postpones every request until the caches are filled. The readiness probe is not enough: a container that has
// restarted keeps its pod's address, and gets requests at once.
func (g *Guard) onceReady(handle admission.HandlerFunc) *admission.Webhook {
	return &admission.Webhook{Handler: admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
		err := g.Stored.Ready()
		if err == nil {
			return handle(ctx, request)
		}
		response := postpone(admission.Allowed(""), err)
		g.Metrics.observe(request, response, nil)
		return response
	})}
}
