package render

import (
	"bytes"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/plan"
	"github.com/capz-armguard/armguard/internal/source/inputs"
	"github.com/capz-armguard/armguard/internal/source/mentions"
)

// This file has what a plan says of a deployer itself: that its sync fails, or that it does something which no rendering shows.

// failure says why the change makes a deployer fail, or returns "". What fails alike in the old revision may well work
// with something that the files do not show.
func (both producerPair) failure() string {
	if both.old != nil && both.old.failure != "" {
		return ""
	}
	if name := both.newlyUnsetVariable(); name != "" {
		return fmt.Sprintf("the variable %.100s is not set, which kustomize-controller refuses since 1.9", name)
	}
	return both.current.failure
}

func (p *producer) unsetVariables() sets.Set[string] {
	names := sets.New[string]()
	for _, root := range p.roots {
		names.Insert(root.unsetVariables...)
	}
	return names
}

// newlyUnsetVariable returns "" if any deployer of the old revision has such a variable, which shows that Flux accepts them.
func (both producerPair) newlyUnsetVariable() string {
	names := both.current.unsetVariables()
	if names.Len() == 0 || both.current.side.other.hasUnsetVariables {
		return ""
	}
	return sets.List(names)[0]
}

// addFailure reports whether the change makes a deployer fail.
func (c *Comparison) addFailure(both producerPair) bool {
	p := both.current
	if p == nil || p.model == nil || p.reach != Reached || p.model.Failure == "" {
		return false
	}
	fields := both.differences()
	c.Unseen = append(c.Unseen, p.refused(fields, "its sync fails, and changes nothing: "+p.model.Failure))
	if both.newlyUnsetVariable() != "" && both.old != nil {
		reason := "an earlier kustomize-controller fills in an empty text for a variable that is not set, and syncs"
		c.Unseen = append(c.Unseen, p.unseen(fields, reason))
	}
	return true
}

// unseenDeeds is for a deployer whose own input shows no difference.
func (c *Comparison) unseenDeeds(both producerPair) (fields []plan.Field, reason string) {
	old := both.old
	if old == nil || old.model == nil {
		return nil, ""
	}
	if old.leftOut == "" {
		if both.current == nil && c.change.OwnFate(old.model).Outcome == plan.Left && old.appliesEdits() {
			return inputs.Diff(old.own(), nil), "it leaves the files and stays in the cluster, where it applies this change's edits with its old spec"
		}
		return nil, ""
	}
	fates := []plan.Fate{c.change.OwnFate(old.model)}
	for _, name := range old.targetNamespaces() {
		fates = append(fates, c.change.NamespaceFate(old.model.Target, name))
	}
	for _, fate := range fates {
		if fate.Outcome == plan.Deleted {
			field := plan.Field{Object: old.object, Path: fieldpath.New("metadata", "name"), Old: old.object.GetName()}
			return []plan.Field{field}, fmt.Sprintf("%s, and it was not fully rendered: %s", fate.Reason, old.leftOut)
		}
	}
	return nil, ""
}

// appliesEdits reports whether a deployer of the old revision finds an Azure object in the new files that it did not have.
func (p *producer) appliesEdits() bool {
	stale := p.model.Stale()
	return stale != nil && slices.ContainsFunc(stale.Texts, func(text []byte) bool {
		return mentions.GroupThatIsRead(text) && !slices.ContainsFunc(p.model.Texts, func(was []byte) bool { return bytes.Equal(was, text) })
	})
}

// targetNamespaces returns those that a deployer names for its objects.
func (p *producer) targetNamespaces() []string {
	names := sets.New(
		specOf[fluxSpec](p.deployer).TargetNamespace,
		specOf[argoSpec](p.deployer).Destination.Namespace,
		specOf[applicationSet](p.deployer).Template.Spec.Destination.Namespace,
	)
	return sets.List(names.Delete(""))
}

// losesNamespace reports whether the change removes from a cluster a Namespace that no deployer has applied.
func (d *side) losesNamespace(cluster, name string) bool {
	old := slices.DeleteFunc(slices.Clone(d.Namespaces[name]), (*Root).IsDeployed)
	current := d.other.Namespaces[name]
	isNear := func(root *Root) bool {
		return root == nil || root.Group.Key == cluster || d.other.renamed[root.Group.Key] == cluster
	}
	isFewer := len(old) > 0 && len(current) < len(d.Namespaces[name])
	return isFewer && (len(current) == 0 || slices.ContainsFunc(old, isNear) && !slices.ContainsFunc(current, isNear))
}
