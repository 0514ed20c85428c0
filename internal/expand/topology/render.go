package topology

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-armguard/armguard/internal/base/safetemplate"
	"github.com/capz-armguard/armguard/internal/doc/variables"
	"github.com/capz-armguard/armguard/internal/expand/capi"
	"github.com/capz-armguard/armguard/internal/expand/intake"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
)

// budgetPerCluster is what rendering one Cluster may cost, roughly in bytes. CAPZ's own classes need a hundredth of it.
const budgetPerCluster = 16 << 20

// Renderer renders Clusters against one Source.
type Renderer struct {
	Source graph.Source
	// Written is set where the objects come from files, and IsStored if those hold what a cluster has admitted.
	Written  func(object.Object) Written
	IsStored bool
	// Memo is optional, and lets the Clusters of a class share the work on it.
	Memo *graph.Memo
}

// Written is what the text of an object shows.
type Written struct {
	// Template is intake.Decoded.Template.
	Template   []byte
	Violations []crdschema.Violation
	Variables  *variables.Set
}

// isMisshapen reports whether decoding has left out more than unknown fields, or lacked any.
func (w Written) isMisshapen() bool {
	return slices.ContainsFunc(w.Violations, func(v crdschema.Violation) bool {
		return v.Kind == crdschema.WrongType || v.Kind == crdschema.Missing || w.Variables.Covers(v.Path)
	})
}

// Request is one Cluster to render.
type Request struct {
	Cluster *object.Cluster
	// Old is the earlier revision, if any. A variable's schema may limit how its value changes.
	Old *object.Cluster
	// Names are those of the objects that exist already.
	Names Names
}

// Render returns nil for a Cluster that has no topology, or whose class is another provider's. An error means that the
// Source could not be read, or that ctx has ended.
func (r Renderer) Render(ctx context.Context, request Request) (*Rendering, error) {
	if request.Cluster.Class.Name == "" {
		return nil, nil
	}
	found, err := r.Source.Get(ctx, request.Cluster.Class)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", request.Cluster.Class, err)
	}
	class, _ := found.(*object.ClusterClass)
	rendering := &Rendering{Cluster: request.Cluster, Class: class}
	if class == nil {
		rendering.Gaps = []Gap{{
			Place:   placeAt(request.Cluster, topologyPath),
			Problem: fmt.Sprintf("%s is not known, so this topology was not rendered", request.Cluster.Class),
			Remedy:  "add one definition of the class, and its templates",
		}}
		return rendering, nil
	}
	if object.ProviderOf(class) == object.OtherProvider {
		return nil, nil
	}
	ctx = logr.NewContext(ctx, logr.Discard())
	rendering.blueprint = graph.Remember(r.Memo, class, func() *blueprint { return r.newBlueprint(ctx, class) })
	if rendering.blueprint.gap != nil {
		rendering.Gaps = []Gap{*rendering.blueprint.gap}
		return rendering, ctx.Err()
	}
	j := &job{Renderer: r, Rendering: rendering, request: request, budget: safetemplate.NewBudget(ctx, budgetPerCluster)}
	err = j.run(ctx)
	return rendering, errors.Join(err, rendering.blueprint.err, ctx.Err())
}

// job is the work on one Cluster.
type job struct {
	Renderer
	*Rendering
	request Request
	budget  *safetemplate.Budget
	// cluster has its variables' defaults.
	cluster *clusterv1.Cluster
	// planned has a part for each object that the generator makes, including those that are then left out.
	planned []*Part
	bySlot  map[Slot]*Part
}

func (j *job) run(ctx context.Context) error {
	if !j.prepareCluster(ctx) || !j.planParts() || !j.nameParts() {
		return nil
	}
	contents, err := j.generate(ctx)
	if err != nil {
		j.addGap(placeAt(j.Cluster, topologyPath), "check that Cluster API accepts the Cluster and its class", "Cluster API's generator failed: %.300v", err)
		return nil
	}
	linked := *j.Cluster
	linked.Infrastructure = object.KeyOf(contents[Slot{Role: object.InfrastructureRole}])
	linked.ControlPlane = object.KeyOf(contents[Slot{Role: object.ControlPlaneRole}])
	j.Cluster = &linked

	var errs []error
	for _, part := range j.planned {
		if part.IsSketch && part.template.isAzure() && part.template.Key.Kind != object.AKSClusterTemplateKind {
			continue // A gap or a failure speaks for it.
		}
		errs = append(errs, j.decode(ctx, part, contents[part.Slot]))
	}
	return errors.Join(errs...)
}

func (j *job) addGap(place Place, remedy, format string, args ...any) {
	j.Gaps = append(j.Gaps, Gap{Place: place, Problem: fmt.Sprintf(format, args...), Remedy: remedy})
}

func (j *job) giveUpOnCluster() bool {
	j.addGap(placeAt(j.Cluster, topologyPath), correctFirst, "the topology has mistakes or unfilled variables, so it was not rendered")
	return false
}

// prepareCluster does what Cluster API's mutating webhook would.
func (j *job) prepareCluster(ctx context.Context) (ok bool) {
	var err error
	j.cluster, err = capi.Cluster(j.Cluster)
	if err != nil || j.Written != nil && j.Written(j.Cluster).isMisshapen() {
		return j.giveUpOnCluster()
	}
	j.written = *j.cluster.Spec.Topology.DeepCopy()
	var old *clusterv1.Cluster
	if j.request.Old != nil && j.request.Old.Class.Name != "" {
		old, _ = capi.Cluster(j.request.Old) // What cannot be read was never stored.
	}
	j.Refusals, err = capi.CheckVariables(ctx, j.Cluster, j.cluster, old, j.blueprint.class)
	if err != nil || len(j.Refusals) > 0 {
		return j.giveUpOnCluster()
	}
	return true
}

// planParts fails for a topology that Cluster API's webhook refuses, or that is too large.
func (j *job) planParts() (ok bool) {
	j.bySlot = map[Slot]*Part{}
	ok = true
	add := func(slot Slot, index int, workerClass string) {
		part := &Part{Slot: slot, Rendering: j.Rendering, index: index, workerClass: workerClass}
		part.template = j.blueprint.templates[templateSlot{role: slot.Role, workerClass: workerClass}]
		needsTemplate := slot.Role != object.DeploymentRole && slot.Role != object.PoolRole
		if j.bySlot[slot] != nil || needsTemplate && part.template == nil {
			ok = false
			return
		}
		j.bySlot[slot] = part
		j.planned = append(j.planned, part)
	}
	add(Slot{Role: object.InfrastructureRole}, 0, "")
	if j.blueprint.class.Spec.ControlPlane.MachineInfrastructure.TemplateRef.IsDefined() {
		add(Slot{Role: object.ControlPlaneMachinesRole}, 0, "")
	}
	add(Slot{Role: object.ControlPlaneRole}, 0, "")
	for i, workers := range j.written.Workers.MachineDeployments {
		for _, role := range []object.Role{object.DeploymentRole, object.DeploymentBootstrapRole, object.DeploymentMachinesRole} {
			add(Slot{Role: role, Worker: workers.Name}, i, workers.Class)
		}
	}
	for i, workers := range j.written.Workers.MachinePools {
		for _, role := range []object.Role{object.PoolRole, object.PoolBootstrapRole, object.PoolMachinesRole} {
			add(Slot{Role: role, Worker: workers.Name}, i, workers.Class)
		}
	}
	if !ok {
		return j.giveUpOnCluster()
	}
	return j.takeTemplates()
}

// partCost is about what the generator spends on an object besides its template.
const partCost = 4096

func (j *job) takeTemplates() (ok bool) {
	cost := 0
	for _, part := range j.planned {
		cost += partCost + len(j.Cluster.JSON)
		if part.template == nil {
			continue
		}
		cost += len(part.template.json)
		part.Template = part.template.object
		part.IsSketch = part.Template == nil
		if gap := part.template.gap; gap != nil && !slices.Contains(j.Gaps, *gap) {
			j.Gaps = append(j.Gaps, *gap)
		}
	}
	if err := j.budget.Spend(cost); err != nil {
		j.addGap(placeAt(j.Cluster, topologyPath), askTheCluster, "the topology was not rendered: %v", err)
		return false
	}
	return true
}

// decode treats an object as the API server would.
func (j *job) decode(ctx context.Context, part *Part, content *unstructured.Unstructured) error {
	kind := object.KindOf(content)
	if !object.Reads(content.GroupVersionKind()) {
		return nil
	}
	source := intake.Source{Content: content.Object, FromFile: !part.IsSketch && (kind.Group == object.CAPZGroup || j.Written != nil)}
	var definition *crdschema.Definition
	var lookupErr error
	if source.FromFile {
		definition, lookupErr = j.Source.Definition(ctx, kind)
		source.Definitions = crdschema.Definitions{kind: definition}
	}
	var err error
	if part.Decoded, err = intake.Decode(source); err != nil {
		j.addGap(placeAt(j.Cluster, topologyPath), "upgrade armguard", "the %s of this topology was not checked: %.300v", kind.Kind, err)
		return lookupErr
	}
	// A cluster may run a newer release than armguard knows.
	if (j.Written == nil || j.IsStored) && definition == nil {
		part.Violations = nil
	}
	part.JSON = object.JSONOf(part.Object)
	if part.JSON == nil && j.Written != nil {
		part.JSON = object.AsJSON(content.Object)
	}
	if j.Written != nil && !j.IsStored {
		part.Variables = variables.Find(content.Object, part.Violations)
	}
	j.Parts = append(j.Parts, part)
	return lookupErr
}
