package facts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/base/memo"
)

// Recorder is a Source that passes each question on, and makes a snapshot of the answers.
type Recorder struct {
	Source Source

	lock    sync.Mutex
	answers map[string]recorded
	derived memo.Once[string, Answer]
}

type recorded struct {
	path string
	Answer
}

// Answer implements Source.
func (r *Recorder) Answer(by Credential, q *Question) Answer {
	if q.Derive != nil {
		answer, _ := r.derived.Get(q.Key(), func() (Answer, error) { return q.Derive(Facts{Source: r, By: by}, nil), nil })
		return answer
	}
	answer := r.Source.Answer(by, q)
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.answers == nil {
		r.answers = map[string]recorded{}
	}
	// Which spelling of a path is asked first is a matter of chance.
	if earlier, isRepeat := r.answers[q.Key()]; !isRepeat || q.Path < earlier.path {
		r.answers[q.Key()] = recorded{path: q.Path, Answer: answer}
	}
	return answer
}

// Unanswered returns the paths whose problem has one of some reasons, sorted, and the problem of the first.
func (r *Recorder) Unanswered(reasons ...Reason) (paths []string, first *Problem) {
	for _, key := range slices.Sorted(maps.Keys(r.answers)) {
		if answer := r.answers[key]; answer.Problem.Has(reasons...) {
			paths, first = append(paths, answer.path), cmp.Or(first, answer.Problem)
		}
	}
	return paths, first
}

// Snapshot returns the text of the file. No question may be under way. conceal changes decoded JSON so that it has no secret.
func (r *Recorder) Snapshot(taken time.Time, conceal func(any) any) ([]byte, error) {
	used := r.usedAliases()
	var paths []string
	contents := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(r.answers)) {
		answer := r.answers[key]
		path := strings.ToLower(answer.path)
		if contents[path] == nil {
			paths = append(paths, answer.path)
		}
		contents[path] = toStore(answer.Answer, contents[path], used)
	}
	answers := map[string]any{}
	for _, path := range paths {
		text, err := json.Marshal(contents[strings.ToLower(path)])
		if err != nil {
			return nil, fmt.Errorf("the answer for %s: %w", path, err)
		}
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		var decoded any
		if err := decoder.Decode(&decoded); err != nil {
			return nil, fmt.Errorf("the answer for %s: %w", path, err)
		}
		answers[path] = conceal(decoded)
	}
	return layOut(taken, answers), nil
}

// usedAliases has the names in all rules, in lower case.
func (r *Recorder) usedAliases() sets.Set[string] {
	used := sets.New[string]()
	for _, answer := range r.answers {
		var documents []*policyDocument
		switch content := answer.Content.(type) {
		case *policyDocument:
			documents = append(documents, content)
		case *List[*policyDocument]:
			documents = content.Value
		}
		for _, d := range documents {
			if rule := d.Properties.Rule; rule != nil {
				used.Insert(aliasName.FindAllString(strings.ToLower(string(rule.If)+string(rule.Then.Details)), -1)...)
			}
		}
	}
	return used
}

// toStore returns what is written for an answer. earlier is what another query has given for the same path, or nil.
func toStore(answer Answer, earlier any, usedAliases sets.Set[string]) any {
	switch content := answer.Content.(type) {
	case nil:
		return cmp.Or[any](earlier, failureOf(answer.Problem))
	case *sizeList:
		joined, _ := earlier.(*List[*Size])
		return &List[*Size]{Value: slices.Concat(cmp.Or(joined, &List[*Size]{}).Value, content.Value, []*Size{})}
	case *Provider:
		return content.only(func(t *ResourceType) bool { return len(t.Locations) > 0 && isSent(content.Namespace, t) }, func(t ResourceType) ResourceType {
			return ResourceType{Name: t.Name, Locations: t.Locations}
		})
	case *aliasList:
		isUnused := func(a alias) bool { return !usedAliases.Has(strings.ToLower(a.Name)) }
		return content.only(func(t *ResourceType) bool {
			return slices.ContainsFunc(t.Aliases, func(a alias) bool { return !isUnused(a) })
		}, func(t ResourceType) ResourceType {
			t.Aliases = slices.DeleteFunc(slices.Clone(t.Aliases), isUnused)
			return t
		})
	}
	return answer.Content
}

// only returns a copy with a part of some types.
func (p *Provider) only(keeps func(*ResourceType) bool, part func(ResourceType) ResourceType) *Provider {
	kept := &Provider{Namespace: p.Namespace, State: p.State, Types: []*ResourceType{}}
	for _, t := range p.Types {
		if keeps(t) {
			reduced := part(*t)
			kept.Types = append(kept.Types, &reduced)
		}
	}
	return kept
}

// failureOf gives the problem a code that says the same without the HTTP status.
func failureOf(problem *Problem) *failure {
	answer := &failure{Error: &errorCode{Code: problem.Code}}
	if reason := cmp.Or(ReasonOf(problem.Code), NotReadable); reason != problem.Reason || problem.Code == "" {
		answer.Error.Code = string(problem.Reason)
	}
	return answer
}
