package validate

import (
	"context"
	"maps"
	"slices"

	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/engine/rule"
	"github.com/capz-armguard/armguard/internal/files/load"
	"github.com/capz-armguard/armguard/internal/files/render"
	"github.com/capz-armguard/armguard/internal/model/object"
	"github.com/capz-armguard/armguard/internal/model/plan"
	"github.com/capz-armguard/armguard/internal/model/resolve"
)

// Planned is a plan, and what it could not look at.
type Planned struct {
	*plan.Plan
	// Unrendered are the deployers and sources that were not wholly rendered, whether or not the change touches them.
	Unrendered []plan.Unseen
	Gaps       []Gap
}

// Gap is a finding on an object that leaves a plan incomplete.
type Gap struct {
	*rule.Finding
	Object object.Object
	// IsOld is set for a gap that only the earlier revision has.
	IsOld bool
}

// member is an object of either revision.
type member struct {
	*plan.Object
	revision engine.Revision
	// entry is where it is written. For what a topology makes, that is the Cluster's.
	entry *load.Entry
}

func newMember(revision engine.Revision, scope string, entry *load.Entry) *member {
	m := &member{revision: revision, entry: entry}
	m.Object = &plan.Object{Subject: revision.Subject, Scope: scope, Made: revision.Made, Topology: revision.Topology}
	m.Lookup = func(key object.Key) object.Object {
		obj, _ := revision.File.Input.Index.Get(context.Background(), key) // An index does no I/O, and cannot fail.
		return obj
	}
	if entry.Root != nil {
		m.Root = entry.Root.Name
	}
	return m
}

func (m *member) key() object.Key { return object.KeyOf(m.revision.Object) }

func (m *member) isUnread() bool { return m.revision.File.Unread != nil }

// isSource is true of the stand-in for something that was not rendered.
func (m *member) isSource() bool { return m.isUnread() && m.revision.File.Unread.Source != nil }

// Plan says what going from Options.Old to the set does to Azure. Files that either set could not read are unknown.
func Plan(ctx context.Context, rules *engine.Engine, set *load.Set, options Options) (*Planned, error) {
	sides := newSides(options.Old.WithoutUnusedPatches(), set.WithoutUnusedPatches())
	unrendered, err := render.Compare(ctx, inputOf(sides.old), inputOf(sides.current), options.Unrelated)
	if err != nil {
		return nil, err
	}
	if options.Stored {
		options.names = sides.renderAnew(ctx)
	}
	options.Old = sides.old
	past, err := relateOld(ctx, rules.Gates(), options)
	if err != nil {
		return nil, err
	}
	var old, current []*member
	byFile := map[*rule.File]*member{}
	for _, scope := range slices.Sorted(maps.Keys(past.ofScope)) {
		for _, revision := range past.ofScope[scope] {
			byFile[revision.File] = newMember(revision.Revision, scope, revision.entry)
			old = append(old, byFile[revision.File])
		}
	}
	pairs := map[*member]*member{}
	scopes := sides.current.Scopes()
	pasts := past.ofEach(scopes)
	for _, scope := range scopes {
		r := relation{scope: scope, options: options, resolver: resolve.Resolver{Gates: rules.Gates()}, earlier: pasts[scope.Key]}
		revisions, err := r.relateAndFindShared(ctx)
		if err != nil {
			return nil, err
		}
		for _, revision := range slices.DeleteFunc(revisions, r.isShared) {
			m := newMember(revision, scope.Key, scope.Entries[writtenFileOf(revision).Position])
			current = append(current, m)
			if was := byFile[r.earlier.revisionOf(revision).File]; was != nil {
				pairs[m] = was
			}
		}
	}
	old, current = distinct(old), distinct(current)
	pairMoved(old, current, pairs)
	sides.settle(old, current, pairs, unrendered)

	planned := &Planned{Unrendered: unrendered.Unseen}
	if planned.Gaps, err = validateChanges(ctx, rules, old, current, pairs, options); err != nil {
		return nil, err
	}
	unseen, err := unseenObjects(ctx, rules, old, current, pairs, options.Unrelated)
	if err != nil {
		return nil, err
	}
	if planned.Plan, err = plan.Compare(ctx, plannable(old), plannable(current)); err != nil {
		return nil, err
	}
	planned.AddUnknown(slices.Concat(unrendered.Unseen, unseen))
	return planned, nil
}

func inputOf(set *load.Set) render.Input {
	input := render.Input{Results: set.Renderings, Unreadable: set.Unreadable, Namespaces: map[string][]*render.Root{}}
	for _, entry := range set.Entries {
		if key := object.KeyOf(entry.Object); key.Kind == object.NamespaceKind {
			input.Namespaces[key.Name] = append(input.Namespaces[key.Name], entry.Root)
		}
	}
	return input
}

// plannable leaves out what a controller has made from another object, which speaks for it unless it has a label of its own.
func plannable(members []*member) []*plan.Object {
	var objects []*plan.Object
	for _, m := range members {
		if !m.isUnread() && (m.Made != nil || !object.IsGenerated(m.revision.Object) || object.IsProtected(m.revision.Object)) {
			objects = append(objects, m.Object)
		}
	}
	return objects
}

// validateChanges gives each edited object its refusals, and returns the gaps of both revisions.
func validateChanges(ctx context.Context, rules *engine.Engine, old, current []*member, pairs map[*member]*member, options Options) ([]Gap, error) {
	checked := slices.DeleteFunc(slices.Clone(current), func(m *member) bool { return !m.hasGap() && !m.MayBeRefused() })
	firstOld := len(checked)
	for _, m := range unpaired(old, pairs) {
		if m.hasGap() {
			checked = append(checked, m)
		}
	}
	verdicts := make([]engine.Verdict, len(checked))
	err := options.Progress.Each(ctx, "Validating changes", len(checked), func(i int) (err error) {
		request := engine.Request{New: checked[i].revision}
		if was := pairs[checked[i]]; was != nil && !was.isUnread() {
			request.Old = underPolicies(was.revision, request.New.Policies)
		}
		verdicts[i], err = rules.Evaluate(ctx, request)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, m := range checked[:firstOld] {
		for _, f := range verdicts[i].Findings {
			if refusal, refuses := refusalOf(f, rules.Rule(f.Rule)); refuses {
				m.Refusals = append(m.Refusals, refusal)
			}
		}
	}
	var gaps []Gap
	for i, verdict := range engine.Combine(verdicts) {
		for _, f := range verdict.Findings {
			isGap := f.OfCoverage && f.Leniency != rule.Waived || checked[i].isUnread() && f.Severity == rule.Error
			if isGap && !checked[i].isSource() {
				gaps = append(gaps, Gap{Finding: f, Object: verdict.HomeOf(f), IsOld: i >= firstOld})
			}
		}
	}
	return gaps, nil
}

// hasGap is true of what was not decoded, and of a Cluster whose topology was not wholly rendered.
func (m *member) hasGap() bool {
	return m.isUnread() || m.Topology != nil && len(m.Topology.Gaps)+len(m.Topology.Failures) > 0
}

// refusalOf takes a new error for a refusal, and a new warning about the change itself for a doubtful one. A waiver
// does not get a change past CAPZ.
func refusalOf(f *rule.Finding, r *rule.Rule) (plan.Refusal, bool) {
	isByWebhook := !r.BeyondCAPZ || f.ByCAPZ || f.ByCRD
	isOfChange := r.Reads == rule.TheChange && (f.Leniency == "" || f.Leniency == rule.Waived && isByWebhook)
	refusal := plan.Refusal{
		Path:       f.Path,
		Resource:   f.Resource,
		Message:    f.Problem + "; " + f.Remedy + " [" + f.Rule + "]",
		IsDoubtful: f.Severity != rule.Error && f.Leniency == "",
	}
	refusal.IsOfWhole = f.Policy != "" || isByWebhook && f.Resource == object.Key{} && !refusal.IsDoubtful
	if f.Rendered != nil {
		refusal.Path = f.Rendered.Path
	}
	refusal.Message = refusal.Path.String() + ": " + refusal.Message
	return refusal, f.Severity == rule.Error || isOfChange
}
