package trace

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// minFillings is how many different values must all go wrong in a template before it is blamed.
const minFillings = 3

// findCommonCauses looks for a template such as "${TEAM}-logs" that gives a wrong value in every rendering, each of
// which fills in a text of its own. The one mistake is then in the template, and not in each of the texts.
func findCommonCauses(jobs []*job, readers map[string]int) {
	type use struct {
		searches []*search
		jobs     sets.Set[*job]
		values   sets.Set[string]
	}
	uses := map[*site]*use{}
	for _, j := range jobs {
		for _, s := range j.searches {
			for _, source := range s.sources {
				if uses[source] == nil {
					uses[source] = &use{jobs: sets.New[*job](), values: sets.New[string]()}
				}
				u := uses[source]
				u.searches = append(u.searches, s)
				u.jobs.Insert(j)
				u.values.Insert(s.value)
			}
		}
	}
	for template, u := range uses {
		if u.values.Len() < minFillings || !hasFixedText(template) || u.jobs.Len() < readers[template.file.name] {
			continue
		}
		for _, s := range u.searches {
			isAsCommon := func(other *site) bool {
				return other != template && uses[other].jobs.Len() >= u.jobs.Len() && (!other.isTemplated() || hasFixedText(other))
			}
			if !slices.ContainsFunc(s.sources, isAsCommon) {
				s.commonCause = template
			}
		}
	}
}

// hasFixedText is true of a template that does more than pass values on.
func hasFixedText(s *site) bool { return s.isTemplated() && strings.Join(fixedParts(s.text), "") != "" }
