package topology

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/capz-armguard/armguard/internal/base/safetemplate"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Source is where a person would change a rendered field: the Cluster's variable, else the class's patch, else the
// template.
type Source struct {
	Place
	// Patch is the operation that has carried a variable to the field.
	Patch *Place
	// Shared is the class's part in a value that the Cluster gives only some of. If every Cluster of the class has the same
	// finding, the mistake is there.
	Shared *Place
}

var (
	namePath         = fieldpath.New("metadata", "name")
	templatePath     = specPath.Child("template")
	templateSpecPath = templatePath.Child("spec")
)

// SourceOf traces a field of the part.
func (p *Part) SourceOf(path *fieldpath.Path) Source {
	if path.Equal(namePath) {
		return Source{Place: p.namePlace()}
	}
	if place, found := p.fromTopology(path); found {
		return Source{Place: place}
	}
	inTemplate := path
	if !p.Role.IsCloned() {
		inTemplate = templatePath.Then(path.Steps()...)
	}
	if p.Template == nil {
		return Source{Place: placeAt(p.Rendering.Class, p.template.Path)}
	}

	r := p.Rendering
	r.tracing.Lock()
	defer r.tracing.Unlock()
	if r.traceBudget == nil {
		r.traceBudget = safetemplate.NewBudget(context.Background(), budgetPerCluster)
	}
	return p.traceOperations(inTemplate.Steps())
}

// fromTopology has the fields that Cluster API fills from the topology, whatever a template says.
func (p *Part) fromTopology(path *fieldpath.Path) (place Place, found bool) {
	isWorkers := p.template == nil
	switch {
	case !isWorkers && p.Role != object.ControlPlaneRole:
		return place, false
	case path.Equal(specPath.Child("version")), path.Equal(templateSpecPath.Child("version")):
		return placeAt(p.Rendering.Cluster, VersionPath), true
	case path.Equal(specPath.Child("replicas")):
		return p.entryPlace("replicas"), true
	case !isWorkers:
		return place, false
	case path.Has("failureDomain"):
		return p.entryPlace("failureDomain"), true
	case path.Has("failureDomains"):
		return p.entryPlace("failureDomains"), true
	}
	return p.entryPlace(), true
}

// entryPlace is the topology's entry for the part's workers or control plane, or a field of it.
func (p *Part) entryPlace(fields ...string) Place {
	path := topologyPath.Child("controlPlane")
	if p.Role.IsOfDeployment() {
		path = topologyPath.Child("workers", "machineDeployments").Index(p.index)
	} else if p.Role.IsOfPool() {
		path = topologyPath.Child("workers", "machinePools").Index(p.index)
	}
	for _, field := range fields {
		path = path.Child(field)
	}
	return Place{Object: p.Rendering.Cluster, Path: path, Name: path.Unindexed() + " " + p.Worker}
}

// traceOperations goes back through the operations to the last one that wrote a field. If none wrote all of it, one that
// wrote inside it will do.
func (p *Part) traceOperations(steps []fieldpath.Step) Source {
	var partial *Source
	for i, op := range slices.Backward(p.applied) {
		shared := sharedLength(op.pointer, steps)
		depth := len(op.pointer)
		if op.insertsItem() && shared >= depth-1 && len(steps) >= depth && steps[depth-1].Kind == fieldpath.ListItem {
			inserted := p.insertedAt(i)
			if steps[depth-1].Index == inserted {
				return p.traceValue(op, steps[depth:])
			}
			if steps[depth-1].Index > inserted {
				steps[depth-1].Index--
			}
			continue
		}
		if shared == depth {
			source := p.traceValue(op, steps[depth:])
			if partial != nil && source.Object != p.Rendering.Cluster {
				return *partial
			}
			return source
		}
		// A finding on the whole spec is about no patch in particular.
		if shared == len(steps) && shared > len(templateSpecPath.Steps()) && (partial == nil || partial.Object != p.Rendering.Cluster) {
			source := p.traceValue(op, nil)
			patch := op.valuePlace()
			source.Shared = cmp.Or(source.Shared, &patch)
			partial = &source
		}
	}
	if partial != nil {
		return *partial
	}
	return Source{Place: placeAt(p.Template, fieldpath.Of(steps...))}
}

func sharedLength(pointer []string, steps []fieldpath.Step) int {
	length := 0
	for length < min(len(pointer), len(steps)) && pointer[length] == steps[length].Text() {
		length++
	}
	return length
}

// insertedAt returns the position that an operation has given its item, or -1 if that is not known.
func (p *Part) insertedAt(position int) int {
	op := p.applied[position]
	list := op.pointer[:len(op.pointer)-1]
	if op.pointer[len(list)] == "0" {
		return 0
	}
	document := p.template.json
	for _, earlier := range p.applied[:position] {
		// Only an operation on the list, or around it, changes its length.
		shorter := min(len(earlier.pointer), len(list))
		if !slices.Equal(earlier.pointer[:shorter], list[:shorter]) {
			continue
		}
		if p.Rendering.traceBudget.Spend(len(document)) != nil {
			return -1
		}
		document = applyLeniently(document, earlier)
	}
	items, _ := valueAt(decodeJSON(document), list).([]any)
	return len(items)
}

// traceValue traces a field inside an operation's value.
func (p *Part) traceValue(op appliedOperation, rest []fieldpath.Step) Source {
	patch := op.valuePlace()
	inside := make([]string, len(rest))
	for i, step := range rest {
		inside[i] = step.Text()
	}
	switch {
	case op.Op == "remove":
	case op.template != nil:
		if variable, isWhole := p.influenceOn(op, inside); variable != nil {
			source := Source{Place: p.variablePlace(variable), Patch: &patch}
			if !isWhole {
				source.Shared = &patch
			}
			return source
		}
	case op.Value != nil:
		patch.Path = patch.Path.Then(rest...)
	case !strings.HasPrefix(op.ValueFrom.Variable, "builtin."):
		return Source{Place: p.variablePlace(append(variableSteps(op.ValueFrom.Variable), inside...)), Patch: &patch}
	}
	return Source{Place: patch}
}

func decodeJSON(data []byte) any {
	var value any
	_ = json.Unmarshal(data, &value) // Only an empty value fails, and that is null.
	return value
}

// valueAt returns nil where there is no value.
func valueAt(value any, steps []string) any {
	for _, step := range steps {
		fields, _ := value.(map[string]any)
		items, _ := value.([]any)
		value = fields[step]
		if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(items) {
			value = items[index]
		}
	}
	return value
}
