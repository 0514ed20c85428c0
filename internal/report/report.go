// Package report holds the result of judging files and writes it as text, JSON, SARIF or GitHub annotations.
package report

import (
	"encoding/json"
	"io"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/manifest"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
)

// Report is the JSON output. Its keys are a contract: add, but never rename or remove.
type Report struct {
	Findings []Finding `json:"findings"`
	Summary  Summary   `json:"summary"`

	Unreadable []*manifest.Error `json:"-"`
}

// Summary counts what was read and found.
type Summary struct {
	Objects    int `json:"objects"`
	Skipped    int `json:"skipped"`
	Errors     int `json:"errors"`
	Warnings   int `json:"warnings"`
	Unreadable int `json:"unreadable"`
	// Unlisted counts those of the errors and warnings that are past the limits on findings.
	Unlisted int `json:"unlisted,omitempty"`
}

// Object names a Kubernetes object.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
}

// ObjectOf names obj.
func ObjectOf(obj object.Object) Object {
	apiVersion, kind := obj.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	return Object{APIVersion: apiVersion, Kind: kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

func (o Object) String() string {
	return object.Key{Kind: schema.GroupKind{Kind: o.Kind}, Namespace: o.Namespace, Name: o.Name}.String()
}

// Finding is a rule's finding with its place in a file.
type Finding struct {
	Severity rule.Severity `json:"severity"`
	Rule     string        `json:"rule"`
	Message  string        `json:"message"`
	Remedy   string        `json:"remedy"`
	Object   Object        `json:"object"`
	Field    string        `json:"field"`
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Column   int           `json:"column"`

	problem, note string
	spot          manifest.Spot
}

// NewFinding places a finding of obj at a spot.
func NewFinding(obj object.Object, f *rule.Finding, spot manifest.Spot) Finding {
	return Finding{
		Severity: f.Severity, Rule: f.Rule, Message: f.Message(), Remedy: f.Remedy,
		Object: ObjectOf(obj), Field: f.Path.String(), File: spot.File, Line: spot.Line, Column: spot.Column,
		problem: f.Problem, note: f.Note, spot: spot,
	}
}

// subject says which field of which object a finding is about.
func (f Finding) subject() string { return f.Object.String() + ", " + f.Field }

// New starts a report with no findings.
func New(objects, skipped int, unreadable []*manifest.Error) *Report {
	return &Report{
		Findings:   []Finding{},
		Summary:    Summary{Objects: objects, Skipped: skipped, Unreadable: len(unreadable)},
		Unreadable: unreadable,
	}
}

// Add appends and counts a finding.
func (r *Report) Add(f Finding) {
	r.Findings = append(r.Findings, f)
	r.Summary.count(f.Severity)
}

// AddUnlisted only counts findings.
func (r *Report) AddUnlisted(findings []*rule.Finding) {
	r.Summary.Unlisted += len(findings)
	for _, f := range findings {
		r.Summary.count(f.Severity)
	}
}

func (s *Summary) count(severity rule.Severity) {
	if severity == rule.Error {
		s.Errors++
	} else {
		s.Warnings++
	}
}

// WriteJSON writes any output of armguard as indented JSON.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
