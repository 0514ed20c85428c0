// Package deployer says what Flux, Helm and Argo CD do to a cluster's objects when a repository changes.
//
// A deployer has an identity, a cluster and an inventory. A change is each inventory before and after, under the rules of
// the deployer's tool. The package renders nothing and reads no file.
package deployer

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/plan"
)

// The kinds with which Flux and Argo CD render and apply manifests.
var (
	Kustomization  = schema.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	HelmRelease    = schema.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	Application    = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
	ApplicationSet = schema.GroupKind{Group: "argoproj.io", Kind: "ApplicationSet"}
)

// IsKind reports whether a kind is one of the four.
func IsKind(kind schema.GroupKind) bool {
	return kind == Kustomization || kind == HelmRelease || kind == Application || kind == ApplicationSet
}

// Object is one that a deployer applies.
type Object struct {
	object.Key
	Labels, Annotations map[string]string
	// IsInstallOnly is set if a chart has it when it is installed, and not when it is upgraded.
	IsInstallOnly bool
}

// Deployer is an object of Flux or Argo CD in one revision, with what it applies.
type Deployer struct {
	Object
	// Cluster is the one that it is in, and Target the one that its objects go to.
	Cluster, Target string
	// Destination is the target as its spec names it. It is empty for its own cluster.
	Destination string
	// Parent applies it. That is nil at a cluster's entry point.
	Parent *Deployer
	Rendering

	// Next is the deployer of the same identity in the new revision, and Previous that in the old one.
	Next, Previous *Deployer
	// MovedTo is the folder of another entry point, if that gains a deployer of this name as this one leaves its own.
	MovedTo string
	// Stale gives what a deployer of the old revision makes of the new revision's files, or nil if that is not known.
	Stale func() *Rendering

	tool        tool
	finalizers  []string
	isSuspended bool
	// spec is in JSON, to be compared.
	spec []byte
	// hasNewObjects is for a deployer of the new revision. It is asked for each object, so it compares them only once.
	hasNewObjects func() bool
}

// Rendering is what a deployer makes of the files of one revision.
type Rendering struct {
	// Skipped are the names of the Applications that an ApplicationSet neither writes nor deletes.
	Skipped sets.Set[string]
	// Inventory gives its objects of one kind.
	Inventory func(kind schema.GroupKind) map[object.Key]*Object
	// Texts are those of all its objects, and Inputs those of the objects that it takes values from.
	Texts, Inputs [][]byte
	Chart         Chart
	// Failure says why it cannot be rendered by the tool itself, which then changes nothing.
	Failure string
}

// Chart is the one that a HelmRelease installs. It is zero if that is not at hand.
type Chart struct {
	Name, Version string
	Texts         [][]byte
	Packaging     Packaging
}

// Packaging says when Flux makes a new package of a chart's files, and so upgrades its release.
type Packaging int

const (
	// Packaged is for a chart that comes as a package, or from files that no commit here changes.
	Packaged Packaging = iota
	// AtNewVersion is the default for a chart in git.
	AtNewVersion
	// AtEachCommit is the strategy Revision.
	AtEachCommit
)

// New returns a deployer of one of the four kinds, with nothing but its own settings.
func New(key object.Key, content map[string]any) *Deployer {
	source := unstructured.Unstructured{Object: content}
	d := &Deployer{Object: Object{Key: key, Labels: source.GetLabels(), Annotations: source.GetAnnotations()}, finalizers: source.GetFinalizers()}
	switch key.Kind {
	case Kustomization:
		d.tool = &kustomization{deployer: d}
	case HelmRelease:
		d.tool = &release{deployer: d}
	case Application:
		d.tool = &application{deployer: d}
	default:
		d.tool = &applicationSet{deployer: d}
	}
	d.hasNewObjects = sync.OnceValue(func() bool { return d.Previous == nil || !sameTexts(d.Texts, d.Previous.Texts) })
	d.isSuspended, _, _ = unstructured.NestedBool(content, "spec", "suspend")
	d.spec, _ = json.Marshal(content["spec"]) // It was decoded as JSON.
	_ = json.Unmarshal(d.spec, d.tool)        // What does not fit, the deployer's own CRD refuses.
	return d
}

// tool is the rules of one kind of deployer. Each is a struct of the fields that it reads from the spec.
type tool interface {
	// prune is the fate of an object that it no longer applies, while finalize is that when it is deleted itself.
	prune(obj *Object) plan.Fate
	finalize(obj *Object) plan.Fate
	// upgrade is the fate of an object that it had in the old revision and has still. was may be another deployer's.
	upgrade(was, obj *Object) plan.Fate
	// write says how it applies an object.
	write(obj *Object) Write
}

// Has reports whether an object is in the inventory.
func (r *Rendering) Has(key object.Key) bool { return r.find(key) != nil }

func (r *Rendering) find(key object.Key) *Object { return r.Inventory(key.Kind)[key] }

func sameTexts(a, b [][]byte) bool { return slices.EqualFunc(a, b, bytes.Equal) }

// hasNewSettings is for a deployer of the new revision.
func (d *Deployer) hasNewSettings() bool {
	return d.Previous == nil || !bytes.Equal(d.spec, d.Previous.spec) || !sameTexts(d.Inputs, d.Previous.Inputs)
}
