package topology

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-armguard/armguard/internal/base/safetemplate"
	"github.com/capz-armguard/armguard/internal/expand/capi"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Names are those of a topology's objects. An object keeps its name, whatever the class says later.
type Names map[Slot]Name

// Name is the name of one object.
type Name struct {
	Text string
	// Suffix is what stands in for its random characters, if those are not known.
	Suffix string
}

// Names returns those of the parts. It is nil for a nil Rendering.
func (r *Rendering) Names() Names {
	if r == nil {
		return nil
	}
	names := Names{}
	for _, part := range r.Parts {
		names[part.Slot] = Name{Text: part.name, Suffix: part.suffix}
	}
	return names
}

// HasRandom reports whether a text holds the stand-in for a name's random characters.
func (r *Rendering) HasRandom(text string) bool {
	return slices.ContainsFunc(r.Parts, func(p *Part) bool { return p.suffix != "" && strings.Contains(text, p.suffix) })
}

// WithoutRandom puts a replacement for each stand-in of a random suffix in a text.
func (r *Rendering) WithoutRandom(text, replacement string) string {
	for _, p := range r.Parts {
		if p.suffix != "" {
			text = strings.ReplaceAll(text, p.suffix, replacement)
		}
	}
	return text
}

// StoredNames returns the names of what the topology controller has made for a Cluster so far.
func StoredNames(ctx context.Context, source graph.Source, cluster *object.Cluster) (Names, error) {
	names := Names{}
	add := func(role object.Role, worker, name string) {
		if name != "" {
			names[Slot{Role: role, Worker: worker}] = Name{Text: name}
		}
	}
	add(object.InfrastructureRole, "", cluster.Infrastructure.Name)
	add(object.ControlPlaneRole, "", cluster.ControlPlane.Name)
	var errs []error
	for _, kind := range []schema.GroupKind{object.MachineDeploymentKind, object.MachinePoolKind} {
		linked, err := source.Linked(ctx, kind, object.KeyOf(cluster))
		errs = append(errs, err)
		for _, obj := range linked {
			workers, isDecoded := obj.(*object.MachineGroup)
			if name := obj.GetLabels()[clusterv1.ClusterTopologyMachineDeploymentNameLabel]; isDecoded && name != "" {
				add(object.DeploymentRole, name, workers.Name)
				add(object.DeploymentMachinesRole, name, workers.Infrastructure.Name)
			}
			if name := obj.GetLabels()[clusterv1.ClusterTopologyMachinePoolNameLabel]; isDecoded && name != "" {
				add(object.PoolRole, name, workers.Name)
				add(object.PoolMachinesRole, name, workers.Infrastructure.Name)
			}
		}
	}
	return names, errors.Join(errs...)
}

// randomLetters are those of Kubernetes' generated names.
const randomLetters = "bcdfghjklmnpqrstvwxz2456789"

// standInSuffix is the same on every run, and differs between objects as a random one would.
func standInSuffix(cluster object.Key, slot Slot) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", cluster, slot.Role, slot.Worker))
	suffix := sum[:capi.RandomLength]
	for i := range suffix {
		suffix[i] = randomLetters[int(suffix[i])%len(randomLetters)]
	}
	return string(suffix)
}

func (j *job) nameParts() (ok bool) {
	for _, part := range j.planned {
		known := j.request.Names[part.Slot]
		if part.Role == object.InfrastructureRole && j.Cluster.Infrastructure.Name != "" {
			known = Name{Text: j.Cluster.Infrastructure.Name}
		}
		if part.Role == object.ControlPlaneRole && j.Cluster.ControlPlane.Name != "" {
			known = Name{Text: j.Cluster.ControlPlane.Name}
		}
		part.name, part.suffix = known.Text, known.Suffix
		if part.name == "" && !j.makeName(part) {
			return false
		}
	}
	return true
}

func (j *job) makeName(part *Part) (ok bool) {
	part.suffix = standInSuffix(object.KeyOf(j.Cluster), part.Slot)
	text, _ := part.nameTemplate()
	var err error
	if text == "" {
		prefix := j.Cluster.Name + "-"
		if part.Worker != "" {
			prefix += part.Worker + "-"
		}
		part.name = prefix[:min(len(prefix), capi.MaxNameLength-capi.RandomLength)] + part.suffix
	} else {
		holder := map[object.Role]string{object.DeploymentRole: "machineDeployment", object.PoolRole: "machinePool"}[part.Role]
		data := capi.NameData{Cluster: j.Cluster.Name, Random: part.suffix, Holder: holder, Field: "topologyName", Value: part.Worker}
		part.name, err = capi.Name(j.budget, text, data)
	}
	switch {
	case errors.Is(err, safetemplate.ErrOverBudget):
		j.addGap(part.namePlace(), "simplify it", "the name's template was not run: %v", err)
	case err != nil:
		j.fail(Source{Place: part.namePlace()}, "correct it", "the name's template fails: %.300v", err)
	case len(validation.IsDNS1123Subdomain(part.name)) > 0 && !j.isUnfilled(part.name):
		j.fail(Source{Place: part.namePlace()}, "use lower-case letters, digits and inner -.", "%q cannot name a Kubernetes object", part.name)
	default:
		return true
	}
	return false
}

// nameTemplate returns the class's template for the part's name, or "", and its field in v1beta2.
func (p *Part) nameTemplate() (text, field string) {
	spec := &p.Rendering.blueprint.class.Spec
	switch p.Role {
	case object.InfrastructureRole:
		return spec.Infrastructure.Naming.Template, "spec.infrastructure.naming.template"
	case object.ControlPlaneRole:
		return spec.ControlPlane.Naming.Template, "spec.controlPlane.naming.template"
	}
	for i, workers := range spec.Workers.MachineDeployments {
		if p.Role == object.DeploymentRole && workers.Class == p.workerClass {
			return workers.Naming.Template, fmt.Sprintf("spec.workers.machineDeployments[%d].naming.template", i)
		}
	}
	for i, workers := range spec.Workers.MachinePools {
		if p.Role == object.PoolRole && workers.Class == p.workerClass {
			return workers.Naming.Template, fmt.Sprintf("spec.workers.machinePools[%d].naming.template", i)
		}
	}
	return "", ""
}

// namePlace is the class's template if that gives a name by itself, and else what the Cluster adds to the name.
func (p *Part) namePlace() Place {
	if text, field := p.nameTemplate(); text != "" && !strings.Contains(text, ".cluster") {
		return placeAt(p.Rendering.Class, capi.WrittenPath(p.Rendering.Class, field))
	}
	if p.Worker != "" {
		return p.entryPlace("name")
	}
	return placeAt(p.Rendering.Cluster, namePath)
}
