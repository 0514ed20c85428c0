// Package webhooks serves armguard's admission webhooks. They never call Azure and never wait for an object.
package webhooks

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/internal/audit"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
)

// The webhooks' paths. Each serves every kind.
const (
	ValidatePath = "/validate"
	DefaultPath  = "/default"
)

// lookupTimeout ends look-ups in time for an answer before the API server's own timeout.
const lookupTimeout = (timeoutSeconds - 2) * time.Second

// Guard judges admission requests.
type Guard struct {
	Engine *engine.Engine
	// Cache answers first. Live confirms each denial, since the cache may lag behind the same kubectl apply.
	Cache resolve.Source
	Live  resolve.Source
	// Auditor finds the stored objects that a new policy would not allow.
	Auditor *audit.Auditor
	// WarnOnly turns every denial into warnings, except a policy's.
	WarnOnly bool
	Metrics  *Metrics
}

// Register adds the webhooks to a server.
func (g *Guard) Register(server webhook.Server) {
	server.Register(ValidatePath, serve(g.Validate))
	server.Register(DefaultPath, serve(g.Default))
}

func (g *Guard) resolver(source resolve.Source) resolve.Resolver {
	return resolve.Resolver{Source: source, Gates: g.Engine.Gates()}
}

func decode(request admission.Request, data []byte) (object.Object, error) {
	obj, err := object.DecodeJSON(schema.GroupVersionKind(request.Kind), data)
	if err == nil && !object.ClusterScoped(object.KindOf(obj)) {
		obj.SetNamespace(request.Namespace)
	}
	return obj, err
}
