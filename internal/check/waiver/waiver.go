// Package waiver reads the annotation that turns a rule's errors on one object into warnings.
package waiver

import (
	"strings"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// Waiver is one "rule-id=reason" entry. Without a reason it waives nothing.
type Waiver struct {
	Rule   string
	Reason string
}

// Of returns the entries of an object's annotation.
func Of(obj object.Object) []Waiver {
	return Parse(obj.GetAnnotations()[v1alpha1.WaiveAnnotation])
}

// Parse splits entries at ";" and skips blank ones. A reason may contain "=".
func Parse(text string) []Waiver {
	var waivers []Waiver
	for entry := range strings.SplitSeq(text, ";") {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		id, reason, _ := strings.Cut(entry, "=")
		waivers = append(waivers, Waiver{Rule: strings.TrimSpace(id), Reason: strings.TrimSpace(reason)})
	}
	return waivers
}
