package schema

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/suggest"
)

// Prepare removes nulls, unknown fields and values of the wrong type from content, and applies the CRD's defaults.
// What is left fits CAPZ's Go type.
func (s *Schema) Prepare(content map[string]any) []*rule.Finding {
	// The API server discards the status of a manifest, so its faults are none.
	status, hasStatus := content["status"]
	delete(content, "status")

	w := newWalk()
	s.prepareFields(content, w)
	if statusSchema := s.Properties["status"]; hasStatus && statusSchema != nil && statusSchema.prepare(status, newWalk()) {
		content["status"] = status
	}
	return w.found
}

// prepare reports whether value can stay.
func (s *Schema) prepare(value any, w *walk) bool {
	if !s.fits(value) {
		// The value may be a secret in the wrong place, so it is not shown.
		w.fault(TypeRule, value, "the value is %s, but must be %s", describe(value), s.describe()).
			Fix("%s", s.typeRemedy(value)).Conceal()
		return false
	}
	switch value := value.(type) {
	case map[string]any:
		s.prepareFields(value, w)
	case []any:
		for i := range value {
			w.in(item(i), func() {
				if !s.Items.prepare(value[i], w) {
					value[i] = nil // The other items keep their positions.
				}
			})
		}
	}
	return true
}

func (s *Schema) prepareFields(fields map[string]any, w *walk) {
	for name, value := range fields {
		w.in(s.stepTo(name), func() {
			switch child := s.child(name); {
			case child == nil && s.PreserveUnknown:
			case child == nil:
				w.fault(UnknownFieldRule, name, "there is no field %.100q here", name).
					Fix("%s", suggest.DidYouMean(name, slices.Collect(maps.Keys(s.Properties)), "remove it, or check its indentation")).Conceal()
				delete(fields, name)
			case value == nil && child.Nullable:
			case value == nil || !child.prepare(value, w):
				delete(fields, name)
			}
		})
	}
	for _, name := range s.defaulted {
		if _, present := fields[name]; !present {
			fields[name] = runtime.DeepCopyJSONValue(s.Properties[name].Default)
			w.in(s.stepTo(name), func() { s.Properties[name].prepare(fields[name], w) })
		}
	}
}

// hugeExponent is one of 1,000 or more. Kubernetes' parser of quantities would work out all the digits.
var hugeExponent = regexp.MustCompile(`[eE][+-]?0*[1-9]\d{3}`)

func (s *Schema) fits(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return s.Type == "object"
	case []any:
		return s.Type == "array"
	case bool:
		return s.Type == "boolean"
	case float64:
		// The CRD takes no fraction as a quantity, but CAPZ's mutating webhooks rewrite it as text first.
		return s.Type == "number" || s.IntOrString && s.pattern != nil
	case int64:
		if s.Format == "int32" || s.IntOrString && s.pattern == nil {
			return math.MinInt32 <= value && value <= math.MaxInt32
		}
		return s.Type == "integer" || s.Type == "number" || s.IntOrString
	case string:
		if s.Format == "date-time" {
			_, err := time.Parse(time.RFC3339, value)
			return err == nil
		}
		return s.Type == "string" || s.IntOrString && (s.pattern == nil || s.pattern.MatchString(value) && !hugeExponent.MatchString(value))
	}
	return false
}

func (s *Schema) describe() string {
	switch {
	case s.IntOrString && s.pattern != nil:
		return "a quantity such as 0.5"
	case s.IntOrString:
		return "a whole number or text"
	case s.Format == "date-time":
		return "a time such as 2030-01-31T12:00:00Z"
	case s.Format == "int32":
		return "a whole number of at most 32 bits"
	}
	return map[string]string{
		"object": "a mapping", "array": "a list", "boolean": "true or false",
		"integer": "a whole number", "number": "a number", "string": "text",
	}[s.Type]
}

func describe(value any) string {
	switch value.(type) {
	case map[string]any:
		return "a mapping"
	case []any:
		return "a list"
	case bool:
		return "a boolean"
	case int64, float64:
		return "a number"
	case string:
		return "text"
	}
	return "empty"
}

func (s *Schema) typeRemedy(value any) string {
	_, isText := value.(string)
	isScalar := describe(value) == "a number" || describe(value) == "a boolean"
	switch {
	case isScalar && s.Type == "string":
		return "put it in quotes"
	case isText && (s.Type == "integer" || s.Type == "boolean"):
		return "write it bare, without quotes or a unit"
	case s.Type == "array":
		return `start each entry with "- "`
	}
	return "correct it, or check its indentation"
}
