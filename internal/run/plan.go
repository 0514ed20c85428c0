package run

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/denials"
	"github.com/capz-armguard/armguard/internal/plan"
	"github.com/capz-armguard/armguard/internal/source/deployer"
	"github.com/capz-armguard/armguard/internal/source/inputs"
	"github.com/capz-armguard/armguard/internal/source/load"
	"github.com/capz-armguard/armguard/internal/source/render"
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
	*check.Decision
	// IsOld is set for a gap that only the earlier revision has.
	IsOld bool
	// IsUntouched is set if both revisions have the object alike.
	IsUntouched bool
}

// member is an object of either revision.
type member struct {
	*plan.Object
	// entry is where it is written. For what a topology makes, that is the Cluster's.
	entry *load.Entry
	// deployer applies it, if any. entryName is the file or folder at the start of the way to it.
	deployer  *deployer.Deployer
	reach     render.Reach
	entryName string
	// counterpart is the same object in the other revision, or nil.
	counterpart *member
}

func (s *side) newMember(at placed, comparison *render.Comparison) *member {
	entry := at.entry
	m := &member{Object: &plan.Object{Node: at.Node, Scope: at.scope}, entry: entry, deployer: comparison.DeployerOf(entry.Root)}
	if entry.Root != nil {
		m.Root, m.Entrance = entry.Root.Name, entry.Root.Group.Key
	}
	if m.reach, m.entryName = s.reachOf(entry); m.reach != render.Reached {
		m.IsUnreached, m.Condition = true, "if something applies "+m.entryName
	}
	return m
}

func (m *member) key() object.Key { return object.KeyOf(m.Node.Object) }

func (m *member) isUnread() bool { return m.Text.Unread != nil }

// isSource is true of the stand-in for something that was not rendered.
func (m *member) isSource() bool { return m.isUnread() && m.Text.Unread.Source != nil }

// Plan says what going from Options.Old to the set does to Azure. Files that either set could not read are unknown.
func (d *Driver) Plan(ctx context.Context, set *load.Set, options Options) (*Planned, error) {
	sides := newSides(options.Old.WithoutUnusedPatches(), set.WithoutUnusedPatches())
	comparison, err := render.Compare(ctx, sides.old.input(), sides.current.input(), options.Unrelated)
	if err != nil {
		return nil, err
	}
	if options.Stored {
		options.names = sides.renderAnew(ctx, d)
	}
	options.Old = sides.old.Set
	past, err := d.expandOld(ctx, options)
	if err != nil {
		return nil, err
	}
	var old, current []*member
	byNode := make(map[*graph.Node]*member, len(options.Old.Entries))
	for _, scope := range slices.Sorted(maps.Keys(past.ofScope)) {
		for _, at := range past.ofScope[scope] {
			byNode[at.Node] = sides.old.newMember(at, comparison)
			old = append(old, byNode[at.Node])
		}
	}
	inScope := make(map[*member]*member, len(byNode))
	scopes := sides.current.Scopes()
	pasts := past.ofEach(scopes)
	for _, of := range scopes {
		s, err := d.expand(ctx, of, pasts[of.Key].objects, options)
		if err != nil {
			return nil, err
		}
		for _, n := range s.own() {
			m := sides.current.newMember(placed{Node: n, scope: s.Key, entry: s.entryOf(n)}, comparison)
			current = append(current, m)
			inScope[m] = byNode[pasts[s.Key].revisionOf(n)]
		}
	}
	var both sync.WaitGroup
	both.Go(func() { old = distinct(old) })
	current = distinct(current)
	both.Wait()
	pair(old, current, inScope)
	planned, notes := &Planned{Unrendered: comparison.Unseen}, notesOn(old, current)
	current = slices.DeleteFunc(current, (*member).isNeverCreated)
	settle(sides, comparison, old, current)

	if planned.Gaps, err = d.validateChanges(ctx, old, current); err != nil {
		return nil, err
	}
	followRefusals(old, current)
	unseen, err := unseenObjects(ctx, d.Engine, old, current, options.Unrelated)
	if err != nil {
		return nil, err
	}
	if d.Target.AzurePolicy != nil || d.Target.Facts != nil {
		for _, m := range slices.Concat(old, current) {
			m.HeedsAzurePolicy = d.Engine.Enforces(denials.RuleID, m.Node)
		}
	}
	if planned.Plan, err = plan.Compare(ctx, plannable(old), plannable(current)); err != nil {
		return nil, err
	}
	planned.Notes = append(notes, planned.Notes...)
	planned.AddUnseen(slices.Concat(comparison.Unseen, unseen, withoutNamespace(old, current)))
	return planned, nil
}

// plannable leaves out what a controller has made from another object, which speaks for it unless it has a label of its own.
func plannable(members []*member) []*plan.Object {
	var objects []*plan.Object
	for _, m := range members {
		if !m.isUnread() && (m.GeneratedFrom != nil || !object.IsGenerated(m.Node.Object) || object.IsProtected(m.Node.Object)) {
			objects = append(objects, m.Object)
		}
	}
	return objects
}

// validateChanges gives each edited object its refusals, and returns the gaps of both revisions.
func (d *Driver) validateChanges(ctx context.Context, old, current []*member) ([]Gap, error) {
	checked := slices.DeleteFunc(slices.Clone(current), func(m *member) bool { return !m.hasGap() && !m.MayBeRefused() || m.isNotSynced() })
	firstOld := len(checked)
	for _, m := range unpaired(old) {
		if m.hasGap() {
			checked = append(checked, m)
		}
	}
	verdicts := make([]check.Verdict, len(checked))
	err := d.Progress.Each(ctx, "Validating changes", len(checked), func(i int) (err error) {
		request := check.Request{New: checked[i].Node}
		if was := checked[i].counterpart; was != nil && !was.isUnread() {
			request.Old = was.Node
		}
		verdicts[i], err = d.Engine.Check(ctx, request)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, m := range checked[:firstOld] {
		for _, f := range verdicts[i].Decisions {
			// The plan asks Azure Policy itself, about each request that is sent.
			if refusal, refuses := m.refusalOf(f); refuses && f.Rule.ID != denials.RuleID {
				m.Refusals = append(m.Refusals, refusal)
			}
		}
	}
	var gaps []Gap
	for i, verdict := range check.Combine(verdicts) {
		for _, f := range verdict.Decisions {
			// A request that a rule cannot decide on is planned all the same.
			isGap := f.Rule.OfCoverage && !f.Rule.ForRequests && f.Outcome != check.Waived || checked[i].isUnread() && f.Severity == rule.Error
			if isGap && !checked[i].isSource() && !checked[i].IsUnreached {
				gaps = append(gaps, Gap{Decision: f, IsOld: i >= firstOld, IsUntouched: checked[i].isUntouched()})
			}
		}
	}
	return gaps, nil
}

// isNotSynced is for a current member.
func (m *member) isNotSynced() bool { return m.deployer != nil && m.deployer.Failure != "" }

// isUntouched reports whether a member and its counterpart are written alike, with all that a topology is rendered from.
func (m *member) isUntouched() bool {
	was := m.counterpart
	return was != nil && len(inputs.Diff(was.text(), m.text()))+len(inputs.Diff(was.topology(), m.topology())) == 0
}

// hasGap is true of what was not decoded, and of a Cluster whose topology was not wholly rendered.
func (m *member) hasGap() bool {
	return m.isUnread() || m.Topology != nil && len(m.Topology.Gaps)+len(m.Topology.Failures) > 0
}

// refusalOf takes a new error for a refusal, and a new warning about the change itself for a doubtful one. A waiver
// does not get a change past CAPZ.
func (m *member) refusalOf(d *check.Decision) (plan.Refusal, bool) {
	isAtAdmission := d.RefusedBy == rule.APIServer || d.RefusedBy == rule.Webhook
	refusal := plan.Refusal{
		Path:       d.Path,
		Resource:   d.Resource(),
		IsDoubtful: !d.Refuses() && d.Outcome == "",
		IsOfChange: d.Rule.Reads == rule.TheChange,
	}
	isOfObject := refusal.Resource == object.Key{} && !refusal.IsDoubtful
	// A topology that fails makes none of its objects.
	refusal.IsOfWhole = d.Policy != "" || isOfObject && (isAtAdmission || d.RefusedBy == rule.Deployer || d.Origin != nil)
	// ASO's webhooks answer Forbidden, as armguard's do.
	_, isASO := m.Node.Object.(*object.ASO)
	refusal.IsInvalid = isOfObject && (d.RefusedBy == rule.APIServer || d.RefusedBy == rule.Webhook && !isASO)
	if d.Rendered != nil {
		refusal.Path = d.Rendered.Path
	}
	refusal.Message = fmt.Sprintf("%s: %s; %s [%s]", refusal.Path, d.Problem, d.Remedy, d.Rule.ID)
	return refusal, d.Refuses() || refusal.IsOfChange && (d.Outcome == "" || d.Outcome == check.Waived && isAtAdmission)
}
