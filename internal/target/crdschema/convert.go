package crdschema

import (
	"errors"
	"fmt"
	"math"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"
)

// convert takes over the keywords that Schema implements, and leaves the others to the API server's library.
func convert(props *apiextensionsv1.JSONSchemaProps, isRoot bool) (*Schema, error) {
	s := &Schema{
		Type:            props.Type,
		Format:          props.Format,
		Required:        props.Required,
		Nullable:        props.Nullable,
		Pattern:         props.Pattern,
		MinLength:       props.MinLength,
		MaxLength:       props.MaxLength,
		MinItems:        props.MinItems,
		MaxItems:        props.MaxItems,
		MinProperties:   props.MinProperties,
		IntOrString:     props.XIntOrString,
		PreserveUnknown: ptr.Deref(props.XPreserveUnknownFields, false) || props.XEmbeddedResource,
		ListType:        ptr.Deref(props.XListType, ""),
		ListMapKeys:     props.XListMapKeys,
	}
	if hasWholeBounds(props) {
		s.Minimum = whole(props.Minimum)
		s.Maximum = whole(props.Maximum)
	}
	if _, err := compilePattern(props.Pattern); err != nil {
		return nil, err
	}
	if err := s.convertValues(props); err != nil {
		return nil, err
	}
	if err := s.convertParts(props); err != nil {
		return nil, err
	}
	var err error
	s.library, err = newLibrary(props, isRoot)
	return s, err
}

func hasWholeBounds(props *apiextensionsv1.JSONSchemaProps) bool {
	isWhole := func(bound *float64) bool {
		return bound == nil || *bound == math.Trunc(*bound) && math.Abs(*bound) < 1<<53
	}
	return isWhole(props.Minimum) && isWhole(props.Maximum) && !props.ExclusiveMinimum && !props.ExclusiveMaximum
}

func whole(bound *float64) *int64 {
	if bound == nil {
		return nil
	}
	return ptr.To(int64(*bound))
}

func (s *Schema) convertValues(props *apiextensionsv1.JSONSchemaProps) error {
	s.Enum = make([]any, len(props.Enum))
	for i, choice := range props.Enum {
		if len(choice.Raw) == 0 {
			continue // This is null.
		}
		if err := json.Unmarshal(choice.Raw, &s.Enum[i]); err != nil {
			return err
		}
	}
	if props.Default == nil {
		return nil
	}
	return json.Unmarshal(props.Default.Raw, &s.Default)
}

func (s *Schema) convertParts(props *apiextensionsv1.JSONSchemaProps) (err error) {
	s.Properties = make(map[string]*Schema, len(props.Properties))
	for name, property := range props.Properties {
		if s.Properties[name], err = convert(&property, false); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	switch more := props.AdditionalProperties; {
	case more != nil && more.Schema != nil:
		s.AdditionalProperties, err = convert(more.Schema, false)
	case more != nil && more.Allows:
		s.PreserveUnknown = true
	case props.Items != nil && props.Items.Schema != nil:
		s.Items, err = convert(props.Items.Schema, false)
	case props.Type == "array":
		err = errors.New("a list has no schema for its items")
	}
	return err
}
