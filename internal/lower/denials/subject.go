package denials

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/azurepolicy"
	"github.com/capz-armguard/armguard/internal/arm/azurepolicy/expression"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/graph/redact"
	"github.com/capz-armguard/armguard/internal/graph/variables"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// This file gives a request to the evaluator, and leads from the evaluator's paths back to its values.

// The causes for which a part of a request is not known.
const (
	// Reported is for what has a finding of its own, such as a variable that is not filled in.
	Reported expression.Cause = "reported"
	// InRequest has a clause on why the value is not known.
	InRequest expression.Cause = "request"
)

// subject is a request with its node.
type subject struct {
	*request.Request
	node   *graph.Node
	policy facts.Fact[facts.Policy]
	// holderOutdated is that of the group or the subscription, if a definition has read one that Azure has described.
	holderOutdated time.Time
	// values are those that valueAt has found, since a message asks for each several times.
	values []found
}

type found struct {
	path  azurepolicy.Path
	value doc.Value
}

// request has the body with its secrets, since those decide as any other value does. No result is shown with one.
func (s *subject) request() azurepolicy.Request {
	return azurepolicy.Request{ID: s.id(), Type: string(s.Type), APIVersion: s.APIVersion, Body: s.content, Holder: s.holder}
}

// address has "*" for what Cluster API makes up.
func (s *subject) address() string {
	return s.node.EnclosingTopology().WithoutRandom(s.Address(), request.Random)
}

func (s *subject) shownName() string { return variables.Plain(path.Base(redact.ID(s.address()))) }

// id puts braces around each segment with a variable or with random characters.
func (s *subject) id() string {
	address := s.address()
	_, isPerMachine := s.node.Object.(*object.MachineGroup)
	isRandom := isPerMachine || s.node.EnclosingTopology() != nil
	if !isRandom && !s.node.Graph.IsVariable(address) {
		return address
	}
	if !strings.HasPrefix(address, "/") {
		// A variable stands for the owner's ID.
		address = request.Under(armid.Format(request.UnknownSubscription, request.UnknownGroup, armid.ResourceGroup), s.Type, path.Base(address))
	}
	segments := strings.Split(address, "/")
	for i, segment := range segments {
		if isRandom && strings.Contains(segment, request.Random) || s.node.Graph.IsVariable(segment) {
			segments[i] = request.UnknownName
		}
	}
	return strings.Join(segments, "/")
}

func (s *subject) content() any {
	content := s.Content
	if s.node.Graph.Facts != nil {
		content = s.Body().Content // The rules on facts build that anyway.
	}
	converted, _ := s.withUnknowns(content(), "")
	return converted
}

// withUnknowns takes the content of a field of some name. It copies only what changes.
func (s *subject) withUnknowns(content any, name string) (converted any, isChanged bool) {
	switch content := content.(type) {
	case doc.Cause:
		// ASO sends what it looks up, or else nothing at all. CAPZ may leave out a field for what is not known, though never a reference's ID.
		isLookedUp := content == doc.Elsewhere && s.ASO != nil || name == "id" && (content == doc.Elsewhere || content == doc.SetLater)
		return unknownFor(content, content == doc.Secret || isLookedUp), true
	case string:
		if s.node.Graph.IsVariable(content) {
			return unknownFor(doc.Variable, false), true
		}
	case []any:
		return s.itemsWithUnknowns(content)
	case map[string]any:
		return s.entriesWithUnknowns(content)
	}
	return content, false
}

func (s *subject) itemsWithUnknowns(items []any) (converted []any, isChanged bool) {
	converted = items
	for i, item := range items {
		if replacement, differs := s.withUnknowns(item, ""); differs {
			if !isChanged {
				converted, isChanged = slices.Clone(items), true
			}
			converted[i] = replacement
		}
	}
	return converted, isChanged
}

func (s *subject) entriesWithUnknowns(entries map[string]any) (_ any, isChanged bool) {
	converted := entries
	for key, entry := range entries {
		// Any key may be there, unless the variable only ends one, as in the tag that has the cluster's name.
		if s.node.Graph.IsVariable(key) && slices.ContainsFunc(variables.Spans(key), func(span variables.Span) bool { return span.Start < longestName }) {
			return unknownFor(doc.Variable, false), true
		}
		if replacement, differs := s.withUnknowns(entry, key); differs {
			if !isChanged {
				converted, isChanged = maps.Clone(entries), true
			}
			converted[key] = replacement
		}
	}
	return converted, isChanged
}

// longestName is that of a key which a definition is likely to ask for.
const longestName = 20

var whyUnknown = map[doc.Cause]string{
	doc.Elsewhere: "comes from an object or a setting that is not in the input",
	doc.NotRead:   "armguard does not work out",
	doc.NotSent:   "armguard does not work out",
	doc.Secret:    "comes from a Secret",
	doc.SetLater:  "a controller or Azure supplies only when the request is sent",
}

func unknownFor(cause doc.Cause, isPresent bool) *azurepolicy.Unknown {
	if why := whyUnknown[cause]; why != "" {
		return &azurepolicy.Unknown{Cause: InRequest, What: why, IsPresent: isPresent}
	}
	return &azurepolicy.Unknown{Cause: Reported}
}

func (s *subject) valueAt(p azurepolicy.Path) doc.Value {
	if i := slices.IndexFunc(s.values, func(f found) bool { return slices.Equal(f.path, p) }); i >= 0 {
		return s.values[i].value
	}
	s.values = append(s.values, found{path: p, value: s.find(p)})
	return s.values[len(s.values)-1].value
}

func (s *subject) find(p azurepolicy.Path) doc.Value {
	if s.Body().Document == nil {
		return s.whole()
	}
	value := s.Body().At(fieldPath(p))
	// Some bodies have no name.
	if _, isPerMachine := s.node.Object.(*object.MachineGroup); len(p) == 1 && p[0].Key == "name" && value.IsAbsent() && !isPerMachine {
		return s.node.Value().At(s.Path)
	}
	// The body of an AKS cluster is made of a spec of ASO's, which has more fields than CAPZ's own.
	if s.ASO == nil && value.IsAbsent() && s.fieldOf(value).IsUnknown() {
		return s.whole()
	}
	return value
}

func (s *subject) fieldOf(value doc.Value) redact.Field {
	place := value.Place()
	return redact.SchemasOf(s.node).Field(place.Object, place.Path)
}

func fieldPath(p azurepolicy.Path) (converted *fieldpath.Path) {
	for i, step := range p {
		switch {
		case step.Key == "":
			converted = converted.Index(step.Index)
		case i > 0 && p[i-1].Key == "tags":
			converted = converted.Then(fieldpath.Step{Kind: fieldpath.MapKey, Name: step.Key})
		default:
			converted = converted.Child(step.Key)
		}
	}
	return converted
}
