package facts

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capz-armguard/armguard/internal/arm/azurepolicy"
)

// This file has Azure Policy's documents and aliases, less what decides no verdict.

// parsed is an answer as the evaluator's library, which is made on first use.
type parsed struct {
	once    sync.Once
	library *azurepolicy.Library
	err     error
}

func (p *parsed) of(name string, content any) *parsed {
	p.once.Do(func() {
		p.library = &azurepolicy.Library{}
		var text []byte
		if text, p.err = json.Marshal(content); p.err == nil {
			p.err = p.library.AddAnswer(name, text)
		}
	})
	return p
}

// policyDocument is a definition, an initiative, an assignment or an exemption.
type policyDocument struct {
	ID         string `json:"id"`
	Name       string `json:"name,omitempty"`
	Type       string `json:"type,omitempty"`
	Properties struct {
		policyReference
		DisplayName       string            `json:"displayName,omitempty"`
		OwnVersion        string            `json:"version,omitempty"`
		Mode              string            `json:"mode,omitempty"`
		Rule              *policyRule       `json:"policyRule,omitempty"`
		Members           []policyReference `json:"policyDefinitions,omitzero"`
		Scope             string            `json:"scope,omitempty"`
		NotScopes         []string          `json:"notScopes,omitempty"`
		ResourceSelectors json.RawMessage   `json:"resourceSelectors,omitempty"`
		Overrides         json.RawMessage   `json:"overrides,omitempty"`
		EnforcementMode   string            `json:"enforcementMode,omitempty"`
		Messages          json.RawMessage   `json:"nonComplianceMessages,omitempty"`
		AssignmentID      string            `json:"policyAssignmentId,omitempty"`
		ExemptMembers     []string          `json:"policyDefinitionReferenceIds,omitempty"`
		ExpiresOn         string            `json:"expiresOn,omitempty"`
	} `json:"properties"`

	parsed parsed
}

type policyReference struct {
	DefinitionID     string                     `json:"policyDefinitionId,omitempty"`
	Version          string                     `json:"definitionVersion,omitempty"`
	EffectiveVersion string                     `json:"effectiveDefinitionVersion,omitempty"`
	Member           string                     `json:"policyDefinitionReferenceId,omitempty"`
	Parameters       map[string]policyParameter `json:"parameters,omitempty"`
}

type policyParameter struct {
	DefaultValue json.RawMessage `json:"defaultValue,omitempty"`
	Value        json.RawMessage `json:"value,omitempty"`
}

type policyRule struct {
	If   json.RawMessage `json:"if"`
	Then struct {
		Effect  json.RawMessage `json:"effect"`
		Details json.RawMessage `json:"details,omitempty"`
	} `json:"then"`
}

func (d *policyDocument) key() string { return strings.ToLower(d.ID) }

var (
	// readDetails are those of modify and denyAction. The others have whole templates in them.
	readDetails = []string{"operations", "conflicteffect", "actionnames", "cascadebehaviors"}
	// computedName matches where a parameter's name is itself worked out.
	computedName = regexp.MustCompile(`parameters\s*\(\s*[^'\s]`)
)

func (d *policyDocument) trim() {
	rule := d.Properties.Rule
	if rule == nil {
		return
	}
	var details map[string]json.RawMessage
	if json.Unmarshal(rule.Then.Details, &details) == nil {
		maps.DeleteFunc(details, func(name string, _ json.RawMessage) bool { return !slices.Contains(readDetails, strings.ToLower(name)) })
		if rule.Then.Details = nil; len(details) > 0 {
			rule.Then.Details, _ = json.Marshal(details) // It has just been read as JSON.
		}
	}
	if text := bytes.ToLower(slices.Concat(rule.If, rule.Then.Effect, rule.Then.Details)); !computedName.Match(text) {
		maps.DeleteFunc(d.Properties.Parameters, func(name string, _ policyParameter) bool { return !bytes.Contains(text, []byte(strings.ToLower(name))) })
	}
}

func (d *policyDocument) read() *parsed { return d.parsed.of(d.ID, d) }

const policyVersion = "2025-03-01"

// policyList asks for the assignments or the exemptions that bear on a subscription. A filter would drop those on its groups.
func (f Facts) policyList(subscription, kind, version string) Fact[List[*policyDocument]] {
	return ask[List[*policyDocument]](f, &Question{Path: under(ScopeOf(subscription), authorization, kind), Version: version})
}

// definitionID matches that of a definition or an initiative, with its scope and its kind.
var definitionID = regexp.MustCompile(`(?i)^((?:/[^/]+)*?)/providers/Microsoft\.Authorization/(policy(?:Set)?Definitions)/[^/]+(?:/versions/[^/]+)?$`)

// definition asks for one, or for an initiative. A subscription's list has those of its management groups too, so no right
// is needed there.
func (f Facts) definition(subscription, id string) Fact[policyDocument] {
	parts := definitionID.FindStringSubmatch(id)
	if parts == nil {
		return Fact[policyDocument]{Problem: errNoName}
	}
	all := &Question{Path: under("", authorization, parts[2]), Version: policyVersion, Lifetime: Public}
	if parts[1] != "" {
		all = &Question{Path: under(ScopeOf(subscription), authorization, parts[2]), Version: policyVersion, Query: url.Values{"$filter": {"policyType eq 'Custom'"}}}
	}
	return ask[policyDocument](f, &Question{Path: id, Version: policyVersion, Lifetime: all.Lifetime, Among: expecting[List[*policyDocument]](all)})
}

// definitionVersions lists all that a definition has had.
func (f Facts) definitionVersions(id string) Fact[List[*policyDocument]] {
	return ask[List[*policyDocument]](f, &Question{Path: id + "/versions", Version: policyVersion, Lifetime: Catalogue})
}

// alias is where one of Azure Policy's field names lies in a body.
type alias struct {
	Name            string         `json:"name"`
	DefaultPath     string         `json:"defaultPath,omitempty"`
	DefaultPattern  aliasPattern   `json:"defaultPattern,omitzero"`
	DefaultMetadata *aliasMetadata `json:"defaultMetadata,omitempty"`
	Paths           []struct {
		Path        string         `json:"path"`
		APIVersions []string       `json:"apiVersions"`
		Pattern     aliasPattern   `json:"pattern,omitzero"`
		Metadata    *aliasMetadata `json:"metadata,omitempty"`
	} `json:"paths,omitempty"`
}

type aliasPattern struct {
	Phrase string `json:"phrase,omitempty"`
}

type aliasMetadata struct {
	Attributes string `json:"attributes"`
}

// aliasList is a provider of which only the aliases are read.
type aliasList struct {
	Provider
	parsed parsed
}

func (l *aliasList) trim() {
	l.Provider.trim()
	l.Types = slices.DeleteFunc(l.Types, func(t *ResourceType) bool { return len(t.Aliases) == 0 || !isSent(l.Namespace, t) })
	for _, t := range l.Types {
		t.Locations, t.APIVersions = nil, nil
	}
}

// aliases asks for those of a provider. They are the same in every subscription, but a snapshot may have them under one.
func (f Facts) aliases(subscription, namespace string) Fact[aliasList] {
	in := func(scope string) Fact[aliasList] {
		return ask[aliasList](f, &Question{Path: under(scope, namespace), Version: resourcesVersion, Lifetime: Public, Query: url.Values{"$expand": {"resourceTypes/aliases"}}})
	}
	if ofTenant := in(""); !ofTenant.Problem.Has(NotAsked) {
		return ofTenant
	}
	return in(ScopeOf(subscription))
}
