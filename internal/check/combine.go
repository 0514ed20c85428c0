package check

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// maxOthers is how many of the other objects with the same cause a finding points at.
const maxOthers = 5

// fingerprint leaves out a value that may be secret, since a short one could be guessed from its hash. A finding that
// stands for many objects does not depend on which of them comes first.
func fingerprint(obj object.Object, f *rule.Finding) string {
	if f.Cause != "" {
		return digest(f.Rule, f.Cause)
	}
	id, key := identityOf(f), object.KeyOf(obj)
	if f.Concealed {
		id.value = ""
	}
	return digest(id.rule, key.Kind.Group, key.String(), id.resource.String(), id.field, id.value)
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:16])
}

// Combine makes one result of the verdicts on many objects. Findings with the same cause become one, on the first
// object that has it, and no two findings keep the same fingerprint.
func Combine(verdicts []Verdict) []Verdict {
	type cause struct {
		rule, text string
		leniency   rule.Leniency
		severity   rule.Severity
	}
	groups := map[cause]*group{}
	seen := map[string]int{}
	verdicts = withoutRepeatsOfSources(blameClasses(verdicts))
	combined := slices.Clone(verdicts)
	for i, verdict := range verdicts {
		combined[i].Findings = nil
		for _, original := range verdict.Findings {
			key := cause{rule: original.Rule, text: original.Cause, leniency: original.Leniency, severity: original.Severity}
			if earlier := groups[key]; earlier != nil {
				earlier.add(verdict, original)
				continue
			}
			f := *original
			if f.Cause != "" {
				f.Related = slices.Clone(f.Related)
				groups[key] = &group{first: &f, last: countedAs(verdict, &f)}
			}
			if repeats := seen[f.Fingerprint]; repeats > 0 {
				f.Fingerprint = digest(f.Fingerprint, strconv.Itoa(repeats))
			}
			seen[original.Fingerprint]++
			combined[i].Findings = append(combined[i].Findings, &f)
		}
	}
	for _, g := range groups {
		if g.others > 0 && g.isOfClass() {
			g.first.Problem += fmt.Sprintf(", for %d Clusters", g.others+1)
		} else if g.others > 0 {
			g.first.Problem += fmt.Sprintf(", here and in %d more", g.others)
		}
	}
	return combined
}

// group is the findings of one cause.
type group struct {
	first *rule.Finding
	// others counts the objects after the first, and last is the latest of them.
	others int
	last   object.Object
}

// countedAs counts Clusters for a mistake in a class, however many of each one's objects show it.
func countedAs(verdict Verdict, f *rule.Finding) object.Object {
	if verdict.GeneratedFrom != nil && f.Home != nil {
		return verdict.GeneratedFrom.Topology.Cluster
	}
	return verdict.Object
}

func (g *group) add(verdict Verdict, f *rule.Finding) {
	obj := countedAs(verdict, f)
	if obj == g.last {
		return
	}
	g.last = obj
	g.others++
	switch {
	case g.others > maxOthers:
	case g.isOfClass() && f.Home == g.first.Home:
		g.first.See(obj, topologyPath, "also for this Cluster")
	default:
		g.first.See(verdict.HomeOf(f), f.Path, "the same here")
	}
}

func (g *group) isOfClass() bool { return g.first.Source != nil && !g.first.OfCoverage }
