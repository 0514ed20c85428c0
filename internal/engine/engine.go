// Package engine runs rules over an object and decides which of their errors may refuse it.
package engine

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
)

// Engine is a fixed set of rules. It is safe for concurrent use.
type Engine struct {
	gates      feature.Gates
	byID       map[string]*rule.Rule
	byKind     map[schema.GroupKind][]*rule.Rule
	forAnyKind []*rule.Rule
}

// New checks and indexes rules. A rule without a Check only describes findings that are made elsewhere.
func New(rules []rule.Rule, gates feature.Gates) (*Engine, error) {
	e := &Engine{gates: gates, byID: map[string]*rule.Rule{}, byKind: map[schema.GroupKind][]*rule.Rule{}}
	for _, r := range rules {
		if r.ID == "" || r.Summary == "" || r.Doc == "" || r.Severity == "" {
			return nil, fmt.Errorf("rule %q lacks its ID, severity, summary or documentation", r.ID)
		}
		if e.byID[r.ID] != nil {
			return nil, fmt.Errorf("two rules have the ID %q", r.ID)
		}
		e.byID[r.ID] = &r
		if r.Check != nil && len(r.Kinds) == 0 {
			e.forAnyKind = append(e.forAnyKind, &r)
		} else if r.Check != nil {
			for _, kind := range r.Kinds {
				e.byKind[kind] = append(e.byKind[kind], &r)
			}
		}
	}
	return e, nil
}

// Gates returns the feature gates that the engine judges under.
func (e *Engine) Gates() feature.Gates { return e.gates }

// Revision is one state of an object.
type Revision struct {
	*resolve.Subject
	// Found are faults that showed while the object was read from a file.
	Found []*rule.Finding
	// File is nil at admission.
	File *rule.File
}

// Request is one object to judge. Old is empty unless it is an update.
type Request struct {
	New, Old Revision
}

// Judge returns every finding. Those that are still errors refuse the object.
func (e *Engine) Judge(request Request) []*rule.Finding {
	findings := e.run(request.New, request.Old.Subject)
	if !HasErrors(findings) {
		return findings
	}
	if request.Old.Subject != nil {
		// As an update of itself, so that nothing that only creation forbids is found.
		softenStored(findings, e.run(request.Old, request.Old.Subject))
	}
	Waive(findings, request.New.Object)
	e.softenByCircumstance(findings, request)
	return findings
}

// Audit returns every finding on a stored object, with waivers applied.
func (e *Engine) Audit(subject *resolve.Subject) []*rule.Finding {
	// As an update of itself, so that nothing that only creation forbids is found.
	findings := e.runAll(&rule.Pass{Subject: subject, Old: subject, Gates: e.gates, Auditing: true})
	Waive(findings, subject.Object)
	e.softenByCircumstance(findings, Request{New: Revision{Subject: subject}, Old: Revision{Subject: subject}})
	return findings
}

// Check runs one rule alone, as on a creation at admission.
func (e *Engine) Check(id string, subject *resolve.Subject) []*rule.Finding {
	pass := rule.Pass{Subject: subject, Gates: e.gates}
	return pass.Run([]*rule.Rule{e.byID[id]})
}

func (e *Engine) run(revision Revision, old *resolve.Subject) []*rule.Finding {
	return withoutEchoes(revision.Found, e.runAll(&rule.Pass{Subject: revision.Subject, Old: old, Gates: e.gates, File: revision.File}))
}

func (e *Engine) runAll(pass *rule.Pass) []*rule.Finding {
	return append(pass.Run(e.byKind[object.KindOf(pass.Object)]), pass.Run(e.forAnyKind)...)
}

// withoutEchoes joins the findings, but has each field that the CRD refuses reported only once.
func withoutEchoes(found, fromRules []*rule.Finding) []*rule.Finding {
	if len(found) == 0 {
		return fromRules
	}
	refused := map[string]bool{}
	var kept []*rule.Finding
	for i, f := range slices.Concat(found, fromRules) {
		path := f.Path.String()
		if f.Fence || !atOrBelow(path, refused) { // The CRD's error could be waived.
			kept = append(kept, f)
			refused[path] = refused[path] || i < len(found) && f.Severity == rule.Error
		}
	}
	return kept
}

func atOrBelow(path string, paths map[string]bool) bool {
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
		if paths[path[:end]] {
			return true
		}
	}
	return false
}

// HasErrors reports whether any finding refuses the object.
func HasErrors(findings []*rule.Finding) bool {
	return slices.ContainsFunc(findings, func(f *rule.Finding) bool { return f.Severity == rule.Error })
}
