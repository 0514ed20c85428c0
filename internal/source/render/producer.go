package render

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"cmp"

	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/plan"
	"github.com/capz-armguard/armguard/internal/source/deployer"
	"github.com/capz-armguard/armguard/internal/source/inputs"
	"github.com/capz-armguard/armguard/internal/source/kustomize"
	"github.com/capz-armguard/armguard/internal/source/manifest"
)

// producer is whatever makes objects, in one revision: a deployer, a kustomization or a chart that nothing deploys, a
// template, or a submodule.
type producer struct {
	// survey is nil outside any repository.
	survey   *survey
	deployer *Object
	roots    []*Root
	// place is a root without content, which says where a deployer's objects go. gap is set if it applies more than its roots.
	place *Root
	gap   *gap
	// destination names the cluster, unless that is the deployer's own.
	destination string
	// leftOut says why it was not wholly rendered, if so. failure is that cause if the deployer fails for it too.
	leftOut, failure string

	// The rest is set only when two revisions are compared.
	side   *side
	object object.Object
	// key and branch are the same in both revisions, unless it has moved. So are cluster, the group that it is in, and
	// target, that of its objects.
	key, cluster, target, branch string
	reach                        Reach
	// isBootstrapped is set if its cluster's entry point applies itself, which shows that the folder is one cluster.
	isBootstrapped bool
	// model has the rules of its tool. It is nil unless this is a deployer.
	model *deployer.Deployer
	// fixed is the file or the submodule's commit, and besides what a template may read.
	fixed, besides inputs.Set
	// folder starts the names of a submodule's files.
	folder string
	// isHidden is set if the other revision may have its objects too, though it does not show them. isDoubted is set if the
	// current revision has it only in part.
	isHidden, isDoubted bool
}

// leaveOut keeps the first cause, and the first that is a failure.
func (p *producer) leaveOut(cause string, isFailure bool) {
	p.leftOut = cmp.Or(p.leftOut, cause)
	if isFailure {
		p.failure = cmp.Or(p.failure, cause)
	}
}

// unseen is how a plan lists it.
func (p *producer) unseen(fields []plan.Field, reason string) plan.Unseen {
	unseen := plan.Unseen{Object: p.object, Fields: fields, Reason: reason}
	if p.deployer != nil {
		unseen.Root = p.deployer.root.Name
	}
	return unseen
}

// refused is for a deployer whose sync fails.
func (p *producer) refused(fields []plan.Field, reason string) plan.Unseen {
	refused := p.unseen(fields, reason)
	refused.IsRefused = true
	return refused
}

func (p *producer) isEmpty() bool {
	parses := func(file manifest.File) bool { return documentsOf(file) != nil }
	return !slices.ContainsFunc(p.roots, func(root *Root) bool {
		return len(root.Objects())+len(root.skipped) > 0 || slices.ContainsFunc(root.Files, parses)
	})
}

// own returns the input that says what it is.
func (p *producer) own() inputs.Set {
	switch {
	case p.deployer != nil:
		return inputs.Set{inputs.Own: p.deployer.asInput()}
	case p.fixed != nil:
		return p.fixed
	}
	r := p.newReader()
	r.addFile(p.roots[0].entry)
	return r.set
}

// assumptions returns what rendering does not look at, and takes to stay as it is.
func (p *producer) assumptions() inputs.Set {
	r := p.newReader()
	if p.deployer != nil {
		r.addAssumptions()
	}
	return r.set
}

// lacksOnlyResources reports whether all that was left out are bases and files that a kustomization lists.
func (p *producer) lacksOnlyResources() bool {
	if !strings.HasPrefix(p.leftOut, lacksEntry) || len(p.roots) != 1 {
		return false
	}
	return p.roots[0].plan().LacksOnlyResources()
}

// plan is nil unless the root is a kustomization.
func (r *Root) plan() *kustomize.Plan {
	recipe, isKustomization := r.recipe.(kustomizeRecipe)
	if !isKustomization {
		return nil
	}
	return kustomize.NewPlan(r.survey.repository.View(), recipe.dir, recipe.edits)
}

// read gathers all that may have a say in its objects. With onlyOverGaps, that is in those which were left out.
func (p *producer) read(onlyOverGaps bool) *reader {
	r := p.newReader()
	maps.Copy(r.set, p.besides)
	maps.Copy(r.set, p.fixed)
	if p.deployer != nil {
		r.addAssumptions()
		r.addDeployer()
	}
	if onlyOverGaps {
		r.addFilesOverGaps(p.roots[0].plan())
		return r
	}
	for _, root := range p.roots {
		r.addRoot(root)
	}
	if p.deployer != nil && p.survey != nil {
		r.addDeployedFiles()
	}
	return r
}

func (o *Object) meta() *object.Meta {
	return &object.Meta{
		TypeMeta:   metav1.TypeMeta{APIVersion: o.kind.GroupVersion().String(), Kind: o.kind.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: o.namespace(), Name: o.name()},
	}
}

// timing are the fields of Flux's objects that say only how often it looks, and how long it waits.
var timing = []string{"interval", "retryInterval", "timeout"}

// asInput is for a deployer or a source of Flux.
func (o *Object) asInput() inputs.Input {
	content := map[string]any{"kind": o.kind.Kind}
	if o.content() == nil {
		content = inputs.Text(o.YAML)
	}
	if spec, isMapping := o.content()["spec"].(map[string]any); isMapping {
		spec = maps.Clone(spec)
		maps.DeleteFunc(spec, func(name string, _ any) bool { return slices.Contains(timing, name) })
		content["spec"] = spec
	}
	input := inputs.Input{Object: o.meta(), Content: content, IsPublic: inputs.IsSetting}
	switch o.kind.GroupKind() {
	case argoApplication:
		input.Content = withParsedValues(content).(map[string]any)
	case argoApplicationSet:
		input.IsPublic = o.isSettingOrName()
	}
	return input
}

// AppliedBy says what applies the root's objects. It is empty for a loose file, whose root may be nil.
func (r *Root) AppliedBy() string {
	switch {
	case r == nil || r.isLoose || r.recipe == nil:
		return ""
	case r.deployer != nil:
		return r.deployer.String()
	}
	return "a kustomization or a chart"
}

// Deployer returns the object of Flux or Argo CD that applies the root, which must be deployed.
func (r *Root) Deployer() object.Object { return r.deployer.meta() }
