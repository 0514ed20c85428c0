package facts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/capz-armguard/armguard/internal/base/memo"
)

// The type of a snapshot's file.
const (
	SnapshotVersion = "armguard.cluster.x-k8s.io/v1alpha1"
	SnapshotKind    = "AzureSnapshot"
)

// Snapshot is the Source that is made of files. Its zero value has no answer, and it must not change once it is asked.
type Snapshot struct {
	// answers are by their paths in lower case.
	answers map[string][]*stored
	decoded memo.Table[decodedKey, Answer]
	derived memo.Once[string, Answer]
}

// stored is one file's answer to one path.
type stored struct {
	file, path string
	text       json.RawMessage
	taken      time.Time
	outdated   time.Time
}

// decodedKey has the type, since a provider is read in two ways.
type decodedKey struct{ path, as string }

// snapshotFile is the stored format.
type snapshotFile struct {
	APIVersion string                     `json:"apiVersion"`
	Kind       string                     `json:"kind"`
	Taken      string                     `json:"taken"`
	Answers    map[string]json.RawMessage `json:"answers"`
}

// failure is the answer for a path that has none.
type failure struct {
	Error *errorCode `json:"error"`
}

type errorCode struct {
	Code string `json:"code"`
}

// IsSnapshot reports whether a text is JSON that calls itself one.
func IsSnapshot(text []byte) bool {
	var header struct{ Kind string }
	return bytes.Contains(text, []byte(SnapshotKind)) && json.Unmarshal(text, &header) == nil && header.Kind == SnapshotKind
}

// Add reads a file. Where several have a path, the newest counts. An error starts with the file's name.
func (s *Snapshot) Add(file string, text []byte, now time.Time) error {
	var content snapshotFile
	var mistyped *json.UnmarshalTypeError
	if err := json.Unmarshal(text, &content); errors.As(err, &mistyped) {
		return fmt.Errorf("%s:%d: %s cannot be a JSON %s", file, 1+bytes.Count(text[:mistyped.Offset], []byte("\n")), mistyped.Field, mistyped.Value)
	} else if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	taken, err := time.Parse(time.RFC3339, content.Taken)
	switch {
	case content.APIVersion != SnapshotVersion:
		return fmt.Errorf("%s: the apiVersion is %.100q, but this release of armguard reads snapshots of %s", file, content.APIVersion, SnapshotVersion)
	case err != nil:
		return fmt.Errorf("%s: taken is %.100q, and not a time like 2030-01-31T00:00:00Z", file, content.Taken)
	case content.Answers == nil:
		return fmt.Errorf("%s: the snapshot has no answers", file)
	}
	if s.answers == nil {
		s.answers = map[string][]*stored{}
	}
	for _, path := range slices.Sorted(maps.Keys(content.Answers)) {
		answer, key := content.Answers[path], strings.ToLower(strings.TrimSuffix(path, "/"))
		switch {
		case !strings.HasPrefix(path, "/") || strings.Contains(path, "?"):
			return fmt.Errorf("%s: answers: %.300q must start with a slash, and have no query", file, path)
		case answer[0] != '{' && answer[0] != '[':
			return fmt.Errorf("%s: answers: the one for %.300q is no object and no list", file, path)
		case slices.ContainsFunc(s.answers[key], func(other *stored) bool { return other.file == file && other.path != path }):
			return fmt.Errorf("%s: answers: %.300q is there twice, since letter case is ignored", file, path)
		}
		s.answers[key] = append(s.answers[key], &stored{file: file, path: path, text: answer, taken: taken, outdated: OutdatedAt(taken, now)})
		slices.SortStableFunc(s.answers[key], func(a, b *stored) int { return a.taken.Compare(b.taken) })
	}
	return nil
}

// IsEmpty reports whether no file has been added.
func (s *Snapshot) IsEmpty() bool { return s.answers == nil }

var errNotAsked = &Problem{Reason: NotAsked, Text: "the snapshot does not say"}

// Answer implements Source.
func (s *Snapshot) Answer(_ Credential, q *Question) Answer {
	if q.Derive != nil {
		answer, _ := s.derived.Get(q.Key(), func() (Answer, error) { return q.Derive(Facts{Source: s}, nil), nil })
		return answer
	}
	if s.answers[strings.ToLower(q.Path)] != nil {
		return s.get(q)
	}
	return ThroughList(q, s.get)
}

func (s *Snapshot) get(q *Question) Answer {
	path := strings.ToLower(q.Path)
	all := s.answers[path]
	if all == nil {
		return Answer{Problem: errNotAsked}
	}
	return s.decoded.Get(decodedKey{path: path, as: fmt.Sprintf("%T", q.content())}, func() (answer Answer) {
		newest := all[len(all)-1]
		if problem := newest.problem(); problem != nil {
			return Answer{Problem: problem, Outdated: newest.outdated}
		}
		// Each file has only the regions and the aliases that its own input needs.
		if _, isJoined := q.content().(joinable); !isJoined {
			all = all[len(all)-1:]
		}
		for _, each := range slices.Backward(all) {
			content, err := q.Read(nil, each.text)
			switch {
			case err != nil:
				return Answer{Problem: &Problem{Reason: NotReadable, Text: fmt.Sprintf("in %s, the answer for %.300q cannot be read: %v", each.file, each.path, err)}}
			case answer.Content == nil:
				answer = Answer{Content: content, Outdated: each.outdated}
			case answer.Content.(joinable).join(content) && !each.outdated.IsZero():
				answer.Outdated = each.outdated
			}
		}
		return answer
	})
}

// joinable is content of which one answer may have only a part.
type joinable interface {
	// join adds what only another of its type has, and reports whether there is any.
	join(other any) bool
}

func (l *sizeList) join(other any) (hasGrown bool) {
	for location, sizes := range other.(*sizeList).byRegion {
		if l.byRegion[location] == nil {
			l.byRegion[location], hasGrown = sizes, true
		}
	}
	return hasGrown
}

func (l *aliasList) join(other any) (hasGrown bool) {
	for _, t := range other.(*aliasList).Types {
		i := slices.IndexFunc(l.Types, func(own *ResourceType) bool { return own.Name == t.Name })
		if i < 0 {
			l.Types = append(l.Types, t)
		} else {
			l.Types[i].Aliases = append(l.Types[i].Aliases, t.Aliases...) // The first of a name counts.
		}
		hasGrown = true
	}
	return hasGrown
}

// problem takes only a code that is known to say so for the lack of a resource.
func (s *stored) problem() *Problem {
	var answer failure
	if json.Unmarshal(s.text, &answer) != nil || answer.Error == nil {
		return nil
	}
	problem := &Problem{Reason: ReasonOf(answer.Error.Code), Code: answer.Error.Code, Text: fmt.Sprintf("the snapshot has the answer %.64q", answer.Error.Code)}
	if problem.Reason == "" {
		problem.Reason = NotReadable
	}
	return problem
}
