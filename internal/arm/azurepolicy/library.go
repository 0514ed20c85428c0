package azurepolicy

import (
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/base/printable"
)

// Library is the documents that have been read. Its zero value is empty. It must not change once an Evaluator has it.
type Library struct {
	Definitions []*Definition
	Assignments []*Assignment
	Exemptions  []*Exemption

	// These are by the name in lower case.
	definitions map[string][]*Definition
	assignments map[string][]*Assignment
	// listed is by the resource type in lower case.
	listed map[string]*listedType
}

func (l *Library) addDefinition(d *Definition) {
	if l.definitions == nil {
		l.definitions = map[string][]*Definition{}
	}
	name := strings.ToLower(d.Name)
	l.Definitions, l.definitions[name] = append(l.Definitions, d), append(l.definitions[name], d)
}

// addAssignment passes over a repeat, since the list of each subscription has the assignments of its management groups.
func (l *Library) addAssignment(a *Assignment) {
	if l.assignments == nil {
		l.assignments = map[string][]*Assignment{}
	}
	name := strings.ToLower(a.Name)
	isRepeat := slices.ContainsFunc(l.assignments[name], func(other *Assignment) bool {
		if other.Scope != a.Scope {
			return false
		}
		moved := *other
		moved.Source = a.Source
		return reflect.DeepEqual(&moved, a)
	})
	if !isRepeat {
		l.Assignments, l.assignments[name] = append(l.Assignments, a), append(l.assignments[name], a)
	}
}

// Include adds the documents of another library, and shares them with it.
func (l *Library) Include(other *Library) {
	for _, d := range other.Definitions {
		l.addDefinition(d)
	}
	for _, a := range other.Assignments {
		l.addAssignment(a)
	}
	l.Exemptions = append(l.Exemptions, other.Exemptions...)
	for name, listed := range other.listed {
		l.addType(name, listed)
	}
}

func isInitiativeID(id string) bool {
	return strings.EqualFold(path.Base(path.Dir(id)), "policySetDefinitions")
}

// find returns the newest definition in a range of versions. With a doubt, it returns the next best, or nil.
func (l *Library) find(id, versions string) (found *Definition, doubt *Unknown) {
	id, pinned := cutVersion(id)
	if pinned != "" {
		versions = pinned
	}
	named := l.definitions[strings.ToLower(path.Base(id))]
	withID := func(id string) []*Definition {
		return slices.DeleteFunc(slices.Clone(named), func(d *Definition) bool { return !strings.EqualFold(d.ID, id) })
	}
	candidates := withID(id)
	if len(candidates) == 0 {
		candidates = slices.DeleteFunc(withID(""), func(d *Definition) bool { return strings.Contains(id, "/") && d.IsInitiative() != isInitiativeID(id) })
	}
	if len(candidates) == 0 {
		return nil, &Unknown{Cause: NoDefinition, What: id}
	}
	slices.SortStableFunc(candidates, func(a, b *Definition) int { return compareVersions(b.Version, a.Version) })
	i := slices.IndexFunc(candidates, func(d *Definition) bool { return IsInRange(d.Version, versions) })
	if i < 0 {
		found = candidates[0]
		return found, &Unknown{Cause: OtherVersion, What: fmt.Sprintf("version %s of %s, since %s has %s", versions, found.Name, found.Source, found.Version)}
	}
	found = candidates[i]
	for _, other := range candidates[i+1:] {
		if other.Version == found.Version && !found.SaysTheSameAs(other) {
			return found, &Unknown{Cause: Invalid, What: fmt.Sprintf("%s and %s define %s in different ways", found.Source, other.Source, found.Name)}
		}
	}
	return found, nil
}

// SaysTheSameAs reports whether two definitions differ at most in their names, their texts for people and their layout.
func (d *Definition) SaysTheSameAs(other *Definition) bool {
	content := func(d *Definition) []any {
		var rule any
		_ = json.Unmarshal(d.PolicyRule, &rule) // It has been read as JSON, or is left out.
		defaults := map[string]any{}
		for name, parameter := range d.Parameters {
			defaults[name] = parameter.DefaultValue
		}
		return []any{strings.ToLower(d.Mode), defaults, rule, d.Members}
	}
	return reflect.DeepEqual(content(d), content(other))
}

// CommandFor returns the command of the Azure CLI that prints a definition or an initiative.
func CommandFor(id string) string {
	id, _ = cutVersion(id)
	command := "az policy definition show --name "
	if isInitiativeID(id) {
		command = "az policy set-definition show --name "
	}
	command += printable.ShellWord(path.Base(id))
	switch scope := scopeOf(id); {
	case isManagementGroup(segmentsOf(scope)):
		return command + " --management-group " + printable.ShellWord(path.Base(scope))
	case scope != "":
		return command + " --subscription " + printable.ShellWord(path.Base(scope))
	}
	return command
}
