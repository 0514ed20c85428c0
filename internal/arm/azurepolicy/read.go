package azurepolicy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/azurepolicy/expression"
)

// Contents says what a file has held.
type Contents struct {
	// Read counts the documents that were taken in, and Others those that are none of Azure Policy's.
	Read, Others int
	// HasNextPage is set for a page of a list that goes on.
	HasNextPage bool
}

// Add reads definitions, initiatives, assignments, exemptions, and providers with their aliases. The text is JSON in UTF-8 with one of them, an
// array, or an object with one as "value", or several of those in a row. Fields are under "properties", as ARM has them, or beside
// the name, as the Azure CLI prints them. An error starts with the file and the line.
func (l *Library) Add(file string, text []byte) (Contents, error) {
	r := &reader{library: l, file: file, text: text, line: 1}
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		var value json.RawMessage
		err := decoder.Decode(&value)
		var syntax *json.SyntaxError
		switch {
		case errors.Is(err, io.EOF):
			return r.Contents, nil
		case errors.As(err, &syntax):
			return r.Contents, fmt.Errorf("%s: not JSON: %w", r.sourceAt(int(syntax.Offset)-1), err)
		case err != nil:
			return r.Contents, fmt.Errorf("%s: not JSON: %w", r.sourceAt(len(text)), err)
		}
		if err := r.value(value, int(decoder.InputOffset())-len(value), mostLevels); err != nil {
			return r.Contents, err
		}
	}
}

// AddAnswer is Add for one document on one line, which Azure has answered with.
func (l *Library) AddAnswer(id string, text []byte) error {
	return (&reader{library: l, file: id, text: text}).document(text, 0, 0)
}

// mostLevels allows for an array of pages.
const mostLevels = 3

type reader struct {
	Contents
	library *Library
	file    string
	text    []byte
	// line is that of the byte at offset. Places are asked for in their order, so each newline is counted once.
	line, offset int
}

func (r *reader) sourceAt(offset int) Source {
	offset = min(max(offset, r.offset), len(r.text))
	r.line += bytes.Count(r.text[r.offset:offset], []byte("\n"))
	r.offset = offset
	return Source{File: r.file, Line: r.line}
}

// value takes valid JSON that starts at an offset, and in which lists may be nested some levels deep.
func (r *reader) value(text []byte, offset, levels int) error {
	switch {
	case text[0] == '{':
		return r.document(text, offset, levels)
	case text[0] != '[' || levels == 0:
		r.Others++
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var item json.RawMessage
		if err = decoder.Decode(&item); err == nil {
			err = r.value(item, offset+int(decoder.InputOffset())-len(item), levels-1)
		}
	}
	return err
}

// document has the fields of all that Add reads.
type document struct {
	ID         string      `json:"id"`
	Name       string      `json:"name"`
	Type       string      `json:"type"`
	Properties *properties `json:"properties"`
	properties
	provider

	Value    json.RawMessage `json:"value"`
	NextLink string          `json:"nextLink"`
}

type properties struct {
	Reference
	DisplayName       string             `json:"displayName"`
	OwnVersion        string             `json:"version"`
	Mode              string             `json:"mode"`
	PolicyRule        json.RawMessage    `json:"policyRule"`
	Members           []Reference        `json:"policyDefinitions"`
	Scope             string             `json:"scope"`
	NotScopes         []string           `json:"notScopes"`
	ResourceSelectors []ResourceSelector `json:"resourceSelectors"`
	Overrides         []Override         `json:"overrides"`
	EnforcementMode   string             `json:"enforcementMode"`
	Messages          []Message          `json:"nonComplianceMessages"`
	AssignmentID      string             `json:"policyAssignmentId"`
	ExemptMembers     []string           `json:"policyDefinitionReferenceIds"`
	ExpiresOn         string             `json:"expiresOn"`

	// PowerShell has other names for many fields, which would be lost.
	PowerShellParameters json.RawMessage `json:"Parameter"`
	PowerShellNotScopes  json.RawMessage `json:"NotScope"`
}

func (r *reader) document(text []byte, offset, levels int) error {
	var d document
	// The rest is decoded in spite of a field of the wrong type, which matters only if the document is one of ours.
	var mistyped *json.UnmarshalTypeError
	if err := json.Unmarshal(text, &d); err != nil && !errors.As(err, &mistyped) {
		return fmt.Errorf("%s: %w", r.sourceAt(offset), err)
	}
	add := d.adder()
	switch {
	case add == nil && bytes.HasPrefix(d.Value, []byte("[")):
		r.HasNextPage = r.HasNextPage || d.NextLink != ""
		return r.value(d.Value, offset+bytes.Index(text, d.Value), levels)
	case add == nil:
		r.Others++
		return nil
	case mistyped != nil:
		field := strings.NewReplacer("Reference.", "", "provider.", "").Replace(mistyped.Field)
		kind, _, _ := strings.Cut(mistyped.Value, " ")
		return fmt.Errorf("%s: %s cannot be a JSON %s", r.sourceAt(offset+int(mistyped.Offset)), strings.TrimPrefix(field, "properties."), kind)
	}
	source := r.sourceAt(offset)
	if err := add(r.library, d.header(source)); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	r.Read++
	return nil
}

func (d *document) fields() *properties { return cmp.Or(d.Properties, &d.properties) }

// header names a document without a name after its file, as the tools do that deploy a library.
func (d *document) header(source Source) Header {
	h := Header{ID: d.ID, Name: d.Name, DisplayName: d.fields().DisplayName, Source: source}
	if h.ID, _ = cutVersion(h.ID); h.ID != "" {
		h.Name = path.Base(h.ID)
	}
	if h.Name == "" {
		h.Name, _, _ = strings.Cut(path.Base(strings.ReplaceAll(source.File, `\`, "/")), ".")
	}
	return h
}

// adder returns nil for a document of another kind.
func (d *document) adder() func(*Library, Header) error {
	f := d.fields()
	kind, _ := strings.CutPrefix(strings.TrimSuffix(strings.ToLower(d.Type), "/versions"), "microsoft.authorization/")
	is := func(name string, hasItsFields bool) bool { return kind == name || kind == "" && hasItsFields }
	switch {
	case is("policydefinitions", f.PolicyRule != nil && string(f.PolicyRule) != "null"):
		return d.addRule
	case is("policysetdefinitions", f.Members != nil):
		return d.addInitiative
	case is("policyexemptions", f.AssignmentID != "" && f.DefinitionID == ""):
		return d.addExemption
	case is("policyassignments", f.DefinitionID != "" && f.AssignmentID == ""):
		return d.addAssignment
	case d.Namespace != "" && d.ResourceTypes != nil:
		return d.addAliases
	}
	return nil
}

var errPowerShell = errors.New("this is PowerShell's output, whose fields are not ARM's; use that of the Azure CLI")

func (d *document) definition(h Header) Definition {
	f := d.fields()
	_, version := cutVersion(d.ID)
	return Definition{Header: h, Version: cmp.Or(f.OwnVersion, version), Mode: f.Mode, Parameters: f.Parameters}
}

func (d *document) addRule(l *Library, h Header) error {
	definition := d.definition(h)
	switch definition.PolicyRule = d.fields().PolicyRule; {
	case d.fields().PowerShellParameters != nil:
		return errPowerShell
	case !bytes.HasPrefix(definition.PolicyRule, []byte("{")):
		return fmt.Errorf("the definition %.100q has no policyRule", h.Name)
	}
	l.addDefinition(newDefinition(definition))
	return nil
}

func (d *document) addInitiative(l *Library, h Header) error {
	definition := d.definition(h)
	if definition.Members = d.fields().Members; definition.Members == nil {
		return fmt.Errorf("the initiative %.100q has no policyDefinitions", h.Name)
	}
	for i, member := range definition.Members {
		if member.DefinitionID == "" {
			return fmt.Errorf("policyDefinitions[%d] of the initiative %.100q has no policyDefinitionId", i, h.Name)
		}
	}
	l.addDefinition(newDefinition(definition))
	return nil
}

func (d *document) addAssignment(l *Library, h Header) error {
	f := d.fields()
	a := &Assignment{
		Header: h, Reference: f.Reference, Scope: cmp.Or(f.Scope, scopeOf(h.ID)), NotScopes: f.NotScopes, ResourceSelectors: f.ResourceSelectors,
		Overrides: f.Overrides, EnforcementMode: f.EnforcementMode, Messages: f.Messages,
	}
	switch {
	case f.PowerShellParameters != nil || f.PowerShellNotScopes != nil:
		return errPowerShell
	case a.DefinitionID == "":
		return fmt.Errorf("the assignment %.100q has no policyDefinitionId", h.Name)
	case !isOneOf(a.EnforcementMode, "", enforced, notEnforced, byEnrollment) && !isVariable(a.EnforcementMode):
		return fmt.Errorf("the enforcementMode %.100q is not %s, %s or %s", a.EnforcementMode, enforced, notEnforced, byEnrollment)
	}
	for _, scope := range append([]string{a.Scope}, a.NotScopes...) {
		if err := checkScope(scope); err != nil {
			return err
		}
	}
	l.addAssignment(a)
	return nil
}

func (d *document) addExemption(l *Library, h Header) error {
	f := d.fields()
	if f.AssignmentID == "" {
		return fmt.Errorf("the exemption %.100q has no policyAssignmentId", h.Name)
	}
	if _, isTime := expression.ParseTime(f.ExpiresOn); f.ExpiresOn != "" && !isTime {
		return fmt.Errorf("expiresOn is %.100q, and not a time like 2030-01-31T00:00:00Z", f.ExpiresOn)
	}
	x := &Exemption{
		Header: h, Scope: cmp.Or(f.Scope, scopeOf(h.ID)), AssignmentID: f.AssignmentID, Members: f.ExemptMembers,
		ResourceSelectors: f.ResourceSelectors, ExpiresOn: f.ExpiresOn,
	}
	if err := checkScope(x.Scope); err != nil {
		return err
	}
	l.Exemptions = append(l.Exemptions, x)
	return nil
}
