package engine

import (
	"fmt"
	"regexp"

	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/waiver"
)

var listIndex = regexp.MustCompile(`\[\d+\]`)

// fault is what makes two findings the same across an update. List positions are left out, so that reordering
// introduces nothing.
type fault struct {
	rule, field, value string
}

func faultOf(f *rule.Finding) fault {
	return fault{rule: f.Rule, field: listIndex.ReplaceAllString(f.Path.String(), "[]"), value: f.Value}
}

// softenStored lets through each error that the stored object has too. It counts them, so a second copy of an
// old fault is a new one.
func softenStored(findings, stored []*rule.Finding) {
	remaining := map[fault]int{}
	for _, f := range stored {
		if f.Severity == rule.Error {
			remaining[faultOf(f)]++
		}
	}
	for _, f := range findings {
		if key := faultOf(f); f.Severity == rule.Error && remaining[key] > 0 {
			remaining[key]--
			f.Soften(rule.Stored, "not new in this update")
		}
	}
}

// Waive turns the errors that obj has a waiver for into warnings.
func Waive(findings []*rule.Finding, obj object.Object) {
	reasons := map[string]string{}
	for _, w := range waiver.Of(obj) {
		if w.Reason != "" {
			reasons[w.Rule] = w.Reason
		}
	}
	for _, f := range findings {
		if reason, waived := reasons[f.Rule]; waived {
			f.Soften(rule.Waived, fmt.Sprintf("waived: %.200q", reason))
		}
	}
}

func (e *Engine) softenByCircumstance(findings []*rule.Finding, request Request) {
	subject, old := request.New.Subject, request.Old.Subject
	for _, f := range findings {
		switch {
		case old != nil && (old.Object.GetDeletionTimestamp() != nil || isDeletedForMove(subject.Object)):
			f.Soften(rule.Deleting, "the object is being deleted")
		case old == nil && subject.Paused():
			// This is how clusterctl move replays objects whose Azure resources exist already.
			f.Soften(rule.Paused, "the Cluster is paused")
		case !e.byID[f.Rule].BeyondCAPZ:
			// CAPZ refuses the template itself, before any patch.
		case subject.Use == resolve.UsedByClusterClass,
			subject.Use == resolve.UseNotKnown && f.MayBePlaceholder:
			f.Soften(rule.Template, "a ClusterClass patch may replace this value")
		}
	}
}

// isDeletedForMove is true once clusterctl has announced a deletion. That update replaces all annotations, owners
// and waivers included.
func isDeletedForMove(obj object.Object) bool {
	_, announced := obj.GetAnnotations()["clusterctl.cluster.x-k8s.io/delete-for-move"]
	return announced && len(obj.GetAnnotations()) == 1
}
