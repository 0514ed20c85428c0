package webhooks

import (
	"time"

	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/live/audit"
	"github.com/capz-armguard/armguard/internal/model/object"
	"github.com/capz-armguard/armguard/internal/model/resolve"
)

// The webhooks' paths. Each serves every kind.
const (
	ValidatePath = "/validate"
	DefaultPath  = "/default"
)

const (
	// requestTimeout ends all work in time for an answer before the API server's own timeout.
	requestTimeout = timeoutSeconds*time.Second - 500*time.Millisecond
	// lookupTimeout leaves time to run the rules on what is known by then.
	lookupTimeout = (timeoutSeconds - 2) * time.Second
)

// Guard answers admission requests.
type Guard struct {
	Engine *engine.Engine
	// Cache answers first. Live confirms each denial, since the cache may lag behind the same kubectl apply.
	Cache resolve.Source
	Live  resolve.Source
	// Protected, if set, returns the objects of a namespace that have the protect label, or embed one that has.
	Protected func(namespace string) []object.Object
	// Auditor finds the stored objects that a new policy would not allow.
	Auditor *audit.Auditor
	// WarnOnly turns every denial into warnings, except a policy's.
	WarnOnly bool
	Metrics  *Metrics
}

// Register adds the webhooks to a server.
func (g *Guard) Register(server webhook.Server) {
	server.Register(ValidatePath, &admission.Webhook{Handler: admission.HandlerFunc(g.Validate)})
	server.Register(DefaultPath, &admission.Webhook{Handler: admission.HandlerFunc(g.Default)})
}

func (g *Guard) resolver(source resolve.Source) resolve.Resolver {
	return resolve.Resolver{Source: source, Gates: g.Engine.Gates()}
}
