package graph

import (
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/target/crdpattern"
)

// Unrendered is a kustomization, a chart or a template.
type Unrendered struct {
	// Problem says what was not rendered, and Remedy how to have its objects validated.
	Problem, Remedy string
	// Path is the field at fault. Detail tells apart two sources that have none.
	Path   *fieldpath.Path
	Detail string
	// IsCommon is set if the remedy is the same for all sources of its kind.
	IsCommon bool
	// Refusal is set if it was rendered, and stands for values that the chart's schema refuses.
	Refusal Refusal
}

// Refusal says how certain it is that Helm refuses some values.
type Refusal int

// Values that are not known may mend one that MayBeRefused.
const (
	NoRefusal Refusal = iota
	MayBeRefused
	IsRefused
)

// Operator is how the input installs ASO in one management cluster.
type Operator struct {
	Pattern crdpattern.Pattern
	// In names an object or a file that has the pattern.
	In string
	// IsOfCAPZ is set if the pattern only adds to CAPZ's own.
	IsOfCAPZ bool
}
