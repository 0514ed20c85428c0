package azurepolicy

import (
	"cmp"
	"slices"
	"strings"
)

// Types knows the resource types that no provider in the Library lists. Its answers are remembered.
type Types interface {
	Alias(resourceType, apiVersion, name string) Alias
	// IsIndexed reports whether the mode Indexed covers a type, which it does if that has tags and a location.
	IsIndexed(resourceType string) (isIndexed, isKnown bool)
}

// Alias is what an alias means in one type and API version. Its zero value is one that is not known.
type Alias struct {
	// Path is like "properties.subnets[*].name".
	Path string
	// IsOfOtherType is set, in place of the Path, for an alias that the type does not have.
	IsOfOtherType bool
	// IsFixed is set if the effect modify is known not to work on it.
	IsFixed bool
}

// provider is Azure's answer on a namespace, with the aliases expanded.
type provider struct {
	Namespace     string        `json:"namespace"`
	ResourceTypes []*listedType `json:"resourceTypes"`
}

type listedType struct {
	Name         string        `json:"resourceType"`
	Capabilities string        `json:"capabilities"`
	Aliases      []listedAlias `json:"aliases"`
}

type listedAlias struct {
	Name            string         `json:"name"`
	DefaultPath     string         `json:"defaultPath"`
	DefaultPattern  aliasPattern   `json:"defaultPattern"`
	DefaultMetadata *aliasMetadata `json:"defaultMetadata"`
	Paths           []aliasPath    `json:"paths"`
}

type aliasPath struct {
	Path        string         `json:"path"`
	APIVersions []string       `json:"apiVersions"`
	Pattern     aliasPattern   `json:"pattern"`
	Metadata    *aliasMetadata `json:"metadata"`
}

type aliasPattern struct {
	Phrase string `json:"phrase"`
}

type aliasMetadata struct {
	Attributes string `json:"attributes"`
}

func (d *document) addAliases(l *Library, _ Header) error {
	for _, listed := range d.ResourceTypes {
		if listed != nil {
			l.addType(strings.ToLower(d.Namespace+"/"+listed.Name), listed)
		}
	}
	return nil
}

func (l *Library) addType(name string, listed *listedType) {
	if l.listed == nil {
		l.listed = map[string]*listedType{}
	}
	// An answer without the aliases must not hide one with them.
	if l.listed[name] == nil || len(listed.Aliases) > 0 {
		l.listed[name] = listed
	}
}

// alias takes a nil type. One that stands for a part of a value is listed, and still not known.
func (t *listedType) alias(apiVersion, name string) (alias Alias, isListed bool) {
	if t == nil {
		return alias, false
	}
	i := slices.IndexFunc(t.Aliases, func(a listedAlias) bool { return strings.EqualFold(a.Name, name) })
	if i < 0 {
		return alias, false
	}
	listed := t.Aliases[i]
	chosen := aliasPath{Path: listed.DefaultPath, Pattern: listed.DefaultPattern}
	for _, own := range listed.Paths {
		if isOneOf(apiVersion, own.APIVersions...) {
			chosen = own
		}
	}
	if chosen.Pattern.Phrase != "" || apiVersion == "" && len(listed.Paths) > 0 {
		return alias, true
	}
	metadata := cmp.Or(chosen.Metadata, listed.DefaultMetadata)
	return Alias{Path: chosen.Path, IsFixed: metadata != nil && !strings.EqualFold(metadata.Attributes, "Modifiable")}, chosen.Path != ""
}

func (t *listedType) isIndexed() (isIndexed, isKnown bool) {
	if t == nil {
		return false, false
	}
	capabilities := strings.ToLower(t.Capabilities)
	return strings.Contains(capabilities, "supportstags") && strings.Contains(capabilities, "supportslocation"), capabilities != ""
}
