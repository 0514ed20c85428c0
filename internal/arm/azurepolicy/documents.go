package azurepolicy

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"
)

// This file has Azure Policy's resources, less what decides no verdict.

// Header is what all of them have.
type Header struct {
	// ID is empty in a policy library, whose documents have not been given to Azure yet.
	ID, Name    string
	DisplayName string
	Source      Source
}

// Source is where a document was read. One that Azure has answered with has its ID for a File, and no Line.
type Source struct {
	File string
	Line int
}

// IsAnswer reports whether the document comes from Library.AddAnswer.
func (s Source) IsAnswer() bool { return s.Line == 0 }

func (s Source) String() string {
	if s.IsAnswer() {
		return s.File
	}
	return fmt.Sprintf("%s:%d", s.File, s.Line)
}

// Definition is one rule, or for an initiative some Members.
type Definition struct {
	Header
	// Version is empty for a definition without versions.
	Version    string
	Mode       string
	Parameters map[string]Parameter
	PolicyRule json.RawMessage
	Members    []Reference

	// parsed does its work on first use, since few of the built-in definitions are assigned.
	parsed func() (*policyRule, error)
}

func newDefinition(d Definition) *Definition {
	d.parsed = sync.OnceValues(func() (*policyRule, error) {
		if d.IsInitiative() {
			return nil, errors.New("an initiative cannot be a member of another")
		}
		return parseRule(d.PolicyRule, d.ID == "")
	})
	return &d
}

// IsInitiative reports whether the definition is a set of others.
func (d *Definition) IsInitiative() bool { return d.PolicyRule == nil }

// Parameter is declared by a definition with its default, or given a value by a Reference.
type Parameter struct {
	DefaultValue any `json:"defaultValue"`
	Value        any `json:"value"`
}

// Reference is how an assignment or an initiative applies a definition.
type Reference struct {
	DefinitionID string `json:"policyDefinitionId"`
	// Version is a range, such as "1.*.*". EffectiveVersion is the one that Azure has chosen, if it was asked for that.
	Version          string               `json:"definitionVersion"`
	EffectiveVersion string               `json:"effectiveDefinitionVersion"`
	Parameters       map[string]Parameter `json:"parameters"`
	// Member tells it from the others of an initiative.
	Member string `json:"policyDefinitionReferenceId"`
}

// Assignment applies a definition to a scope.
type Assignment struct {
	Header
	Reference
	// Scope is empty, or a variable, where a library leaves it open.
	Scope             string
	NotScopes         []string
	ResourceSelectors []ResourceSelector
	Overrides         []Override
	EnforcementMode   string
	Messages          []Message
}

// ResourceSelector picks the resources that all its selectors do.
type ResourceSelector struct {
	Selectors []Selector `json:"selectors"`
}

// Selector has one of its two lists.
type Selector struct {
	Kind  string   `json:"kind"`
	In    []string `json:"in"`
	NotIn []string `json:"notIn"`
}

// Override replaces the effect or the version of the definitions that all its selectors pick.
type Override struct {
	Kind      string     `json:"kind"`
	Value     string     `json:"value"`
	Selectors []Selector `json:"selectors"`
}

// Message is what an assignment tells those whom it refuses: for one member of its initiative, or for all.
type Message struct {
	Text   string `json:"message"`
	Member string `json:"policyDefinitionReferenceId"`
}

// Exemption takes a scope out of an assignment, or out of some members of its initiative.
type Exemption struct {
	Header
	Scope             string
	AssignmentID      string
	Members           []string
	ResourceSelectors []ResourceSelector
	// ExpiresOn is empty, or a time that expression.ParseTime reads.
	ExpiresOn string
}
