package run

import (
	"context"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/capz-armguard/armguard/internal/base/wildcard"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/expand/capi"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/plan"
	"github.com/capz-armguard/armguard/internal/source/inputs"
)

// This file finds the objects that a change touches and that a plan cannot work out: those that were not decoded, and
// the Clusters whose topology was not wholly rendered.

func unseenObjects(ctx context.Context, rules *check.Engine, old, current []*member, unrelated []string) ([]plan.Unseen, error) {
	// Another provider's objects get no findings. No setting may turn that test off.
	rules = rules.With(check.Settings{})
	unknown := map[*member]bool{}
	for _, m := range slices.Concat(old, current) {
		if !m.hasGap() || m.isSource() || wildcard.MatchAny(unrelated, plan.Address(m.Node.Object)) {
			continue
		}
		verdict, err := rules.Check(ctx, check.Request{New: m.Node})
		if err != nil {
			return nil, err
		}
		if len(verdict.Decisions) > 0 {
			unknown[m] = true
		}
	}
	if len(unknown) == 0 {
		return nil, nil
	}

	unseen := undecoded(old, current, unknown)
	for _, m := range current {
		// The plan shows the creation or the deletion of a whole Cluster without its topology.
		was := m.counterpart
		isRefused := m.Topology != nil && len(m.Topology.Refusals) > 0
		if was != nil && !m.isUnread() && !isRefused && (unknown[m] || unknown[was]) {
			unseen = append(unseen, m.unseen("its input changes, and its topology was not fully rendered", inputs.Diff(was.topology(), m.topology())))
		}
	}
	return slices.DeleteFunc(unseen, func(u plan.Unseen) bool { return !u.IsTouched() }), nil
}

func (m *member) unseen(reason string, fields []plan.Field) plan.Unseen {
	return plan.Unseen{Object: m.Node.Object, Root: m.Root, Reason: reason, Fields: fields}
}

// namesakes are the objects of one name that differ between the revisions. Several clusters may each have one.
type namesakes struct {
	old, current []*member
}

// undecoded compares the objects of each name that is unknown in either revision.
func undecoded(old, current []*member, unknown map[*member]bool) []plan.Unseen {
	byName := map[string]*namesakes{}
	for m := range unknown {
		if m.isUnread() {
			byName[m.looseName()] = &namesakes{}
		}
	}
	for _, m := range old {
		if found := byName[m.looseName()]; found != nil && m.GeneratedFrom == nil && !m.isSource() {
			found.old = append(found.old, m)
		}
	}
	for _, m := range current {
		found := byName[m.looseName()]
		if found == nil || m.GeneratedFrom != nil || m.isSource() {
			continue
		}
		content := m.text()[inputs.Own].Content
		if i := slices.IndexFunc(found.old, func(was *member) bool { return reflect.DeepEqual(was.text()[inputs.Own].Content, content) }); i >= 0 {
			found.old = slices.Delete(found.old, i, i+1)
		} else {
			found.current = append(found.current, m)
		}
	}

	var unseen []plan.Unseen
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		unseen = append(unseen, byName[name].compare(unknown)...)
	}
	return unseen
}

func (n *namesakes) compare(unknown map[*member]bool) []plan.Unseen {
	var unseen []plan.Unseen
	paired := min(len(n.old), len(n.current))
	for i, m := range n.current[:paired] {
		if was := n.old[i]; unknown[was] || unknown[m] {
			unseen = append(unseen, m.unseen("it changes, and could not be decoded", inputs.Diff(was.text(), m.text())))
		}
	}
	for _, was := range n.old[paired:] {
		if unknown[was] {
			unseen = append(unseen, was.unseen("it is removed, and could not be decoded", inputs.Diff(was.text(), nil)))
		}
	}
	for _, m := range n.current[paired:] {
		if unknown[m] {
			unseen = append(unseen, m.unseen("it is new, and could not be decoded", inputs.Diff(nil, m.text())))
		}
	}
	return unseen
}

// looseName leaves out the group, which may be the mistake, and the folder of a file that stands for a document.
func (m *member) looseName() string {
	key := m.key()
	key.Name = filepath.Base(key.Name)
	return key.String()
}

// text returns the object as it is written. Without a schema, none of its values is known to be harmless.
func (m *member) text() inputs.Set {
	chunk := m.entry.Origin.Chunk
	input := inputs.Input{Object: m.Node.Object, Content: inputs.Text(chunk.Text()), IsPublic: inputs.IsType}
	documents, _ := chunk.Parse() // What does not parse is compared as text.
	for _, document := range documents {
		if document.Origin.IsSame(m.entry.Origin) && document.Content != nil {
			input.Content = document.Content
			delete(input.Content, "sops")
		}
	}
	if by := m.entry.Root.AppliedBy(); by != "" {
		input.Content[inputs.AppliedBy] = by
	}
	return inputs.Set{inputs.Own: input}
}

// topology returns what a Cluster's topology is rendered from.
func (m *member) topology() inputs.Set {
	set := inputs.Set{}
	cluster, isCluster := m.entry.Object.(*object.Cluster)
	if !isCluster {
		return set
	}
	spec, _ := capi.InNewest(cluster)["spec"].(map[string]any)
	set[inputs.Own] = inputs.Input{Object: cluster, Content: map[string]any{"spec": map[string]any{"topology": spec["topology"]}}, IsPublic: inputs.IsSetting}
	class := m.Graph.Get(cluster.Class)
	if class == nil {
		return set
	}
	for _, key := range append(object.Links(class), cluster.Class) {
		if obj := m.Graph.Get(key); obj != nil {
			set[key.String()] = inputs.Input{Object: obj, Content: map[string]any{"spec": plan.SpecOf(obj)}}
		}
	}
	return set
}
