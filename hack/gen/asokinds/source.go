package main

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/asokinds"
)

// source is one API version of one group.
type source struct {
	group   string
	structs map[string]*ast.StructType
	// returns holds the result of each one-line method, by "Type.Method".
	returns map[string]string
	// generatesName holds the kinds whose webhook has a default of its own for the name.
	generatesName map[string]bool
}

var (
	groupName     = regexp.MustCompile(`\+groupName=(\S+)`)
	customDefault = regexp.MustCompile(`\*(\w+)\) CustomDefault\(`)
)

func parsePackage(dir string) (*source, error) {
	s := &source{structs: map[string]*ast.StructType{}, returns: map[string]string{}, generatesName: map[string]bool{}}
	err := eachFile(filepath.Join(dir, "*.go"), func(path string, text []byte) error {
		if match := groupName.FindSubmatch(text); match != nil {
			s.group = string(match[1])
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution)
		if err == nil {
			s.collect(file)
		}
		return err
	})
	if err == nil && s.group == "" {
		err = errors.New("no +groupName marker")
	}
	return s, errors.Join(err, eachFile(filepath.Join(dir, "webhook", "*_defaults.go"), func(_ string, text []byte) error {
		if match := customDefault.FindSubmatch(text); match != nil && strings.Contains(string(text), "Spec.AzureName =") {
			s.generatesName[string(match[1])] = true
		}
		return nil
	}))
}

func eachFile(pattern string, visit func(path string, text []byte) error) error {
	paths, err := filepath.Glob(pattern)
	for _, path := range paths {
		if err != nil || strings.HasSuffix(path, "_test.go") || strings.HasPrefix(filepath.Base(path), "zz_") {
			continue
		}
		var text []byte
		if text, err = os.ReadFile(path); err == nil {
			err = visit(path, text)
		}
	}
	return err
}

func (s *source) collect(file *ast.File) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.TypeSpec:
			if fields, ok := node.Type.(*ast.StructType); ok {
				s.structs[node.Name.Name] = fields
			}
		case *ast.FuncDecl:
			if node.Recv == nil || len(node.Body.List) != 1 {
				return false
			}
			if statement, ok := node.Body.List[0].(*ast.ReturnStmt); ok && len(statement.Results) == 1 {
				s.returns[typeName(node.Recv.List[0].Type)+"."+node.Name.Name] = text(statement.Results[0])
			}
			return false
		}
		return true
	})
}

func text(expr ast.Expr) string {
	if literal, ok := expr.(*ast.BasicLit); ok {
		return literal.Value
	}
	return types.ExprString(expr)
}

func typeName(expr ast.Expr) string { return strings.TrimPrefix(types.ExprString(expr), "*") }

func tag(field *ast.Field) reflect.StructTag {
	if field.Tag == nil {
		return ""
	}
	return reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
}

func jsonName(field *ast.Field) string {
	name, _, _ := strings.Cut(tag(field).Get("json"), ",")
	return name
}

func (s *source) field(structName, name string) *ast.Field {
	fields := s.structs[structName].Fields.List
	if i := slices.IndexFunc(fields, func(f *ast.Field) bool { return jsonName(f) == name }); i >= 0 {
		return fields[i]
	}
	return nil
}

// kinds are the structs that have a List type and a spec.
func (s *source) kinds() []*asokinds.Kind {
	var kinds []*asokinds.Kind
	for name := range s.structs {
		spec := s.field(name, "spec")
		if spec == nil || s.structs[name+"List"] == nil {
			continue
		}
		kind := &asokinds.Kind{
			Group: s.group, Name: name, GeneratedName: s.generatesName[name],
			Type:  armid.Type(strings.Trim(s.returns[name+".GetType"], `"`)),
			Scope: asokinds.Scope(strings.TrimPrefix(s.returns[name+".GetResourceScope"], "genruntime.ResourceScope")),
		}
		if azureName := s.returns[name+".AzureName"]; strings.HasPrefix(azureName, `"`) {
			kind.FixedName = strings.Trim(azureName, `"`)
		}
		if owner := s.field(typeName(spec.Type), "owner"); owner != nil {
			kind.OwnerShape = asokinds.OwnerShape(strings.TrimPrefix(typeName(owner.Type), "genruntime."))
			kind.OwnerGroup, kind.OwnerName = tag(owner).Get("group"), tag(owner).Get("kind")
			if kind.Type == "" {
				// A database user is made through the owner's address, which only its Kubernetes object has.
				kind.OwnerShape = asokinds.KubernetesOwner
			}
		}
		kinds = append(kinds, kind)
	}
	return kinds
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
		name := typeName(expr)
		visit(strings.TrimPrefix(path, "."), name == "genruntime.ResourceReference" || name == "genruntime.WellKnownResourceReference")
		if fields := s.structs[name]; fields != nil && !slices.Contains(inside, name) {
			for _, field := range fields.Fields.List {
				walk(field.Type, path+"."+jsonName(field), append(slices.Clone(inside), name))
			}
		}
	}
	walk(s.field(kind, "spec").Type, "", nil)
}
