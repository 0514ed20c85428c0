package main

import (
	"errors"
	"go/ast"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/hack/gen/internal/asosource"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/target/asokinds"
)

// source is one API version of one group.
type source struct {
	*asosource.Package
	// generatesName holds the kinds whose webhook has a default of its own for the name.
	generatesName map[string]bool
}

var customDefault = regexp.MustCompile(`\*(\w+)\) CustomDefault\(`)

func parseSource(dir string) (*source, error) {
	parsed, err := asosource.Parse(dir)
	if err != nil {
		return nil, err
	}
	if parsed.Group == "" {
		return nil, errors.New("no +groupName marker")
	}
	defaulters, err := readFiles(filepath.Join(dir, "webhook", "*_defaults.go"))
	if err != nil {
		return nil, err
	}
	s := &source{Package: parsed, generatesName: map[string]bool{}}
	for _, text := range defaulters {
		if match := customDefault.FindStringSubmatch(text); match != nil && strings.Contains(text, "Spec.AzureName =") {
			s.generatesName[match[1]] = true
		}
	}
	return s, nil
}

// readFiles returns the text of each file that matches a pattern.
func readFiles(pattern string) ([]string, error) {
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return nil, err
	}
	var texts []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		texts = append(texts, string(text))
	}
	return texts, nil
}

// describe returns what this version says of a kind, apart from its plural and its references.
func (s *source) describe(name string) *asokinds.Kind {
	kind := &asokinds.Kind{
		Group: s.Group, Name: name, GeneratedName: s.generatesName[name],
		Type:  armid.Type(strings.Trim(s.Returns[name+".GetType"], `"`)),
		Scope: asokinds.Scope(strings.TrimPrefix(s.Returns[name+".GetResourceScope"], "genruntime.ResourceScope")),
	}
	if azureName := s.Returns[name+".AzureName"]; strings.HasPrefix(azureName, `"`) {
		kind.FixedName = strings.Trim(azureName, `"`)
	}
	specType := asosource.TypeName(s.Field(name, "spec").Type)
	if owner := s.Field(specType, "owner"); owner != nil {
		kind.OwnerShape = asokinds.OwnerShape(strings.TrimPrefix(asosource.TypeName(owner.Type), "genruntime."))
		kind.OwnerGroup = asosource.Tag(owner).Get("group")
		kind.OwnerName = asosource.Tag(owner).Get("kind")
		if kind.Type == "" {
			// A database user is made through the owner's address, which only its Kubernetes object has.
			kind.OwnerShape = asokinds.KubernetesOwner
		}
	}
	return kind
}

// walkSpec visits every path below a kind's spec. A type that contains itself is entered once.
func (s *source) walkSpec(kind string, visit func(path string, isReference bool)) {
	var walk func(expr ast.Expr, path string, inside []string)
	walk = func(expr ast.Expr, path string, inside []string) {
		switch expr := expr.(type) {
		case *ast.StarExpr:
			walk(expr.X, path, inside)
			return
		case *ast.ArrayType:
			walk(expr.Elt, path+"[]", inside)
			return
		case *ast.MapType:
			walk(expr.Value, path+".*", inside)
			return
		}
		name := asosource.TypeName(expr)
		visit(strings.TrimPrefix(path, "."), name == "genruntime.ResourceReference" || name == "genruntime.WellKnownResourceReference")
		if slices.Contains(inside, name) {
			return
		}
		for _, field := range s.Fields(name) {
			walk(field.Type, path+"."+asosource.JSONName(field), append(slices.Clone(inside), name))
		}
	}
	walk(s.Field(kind, "spec").Type, "", nil)
}
