package offline

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capz-armguard/armguard/internal/manifest"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
)

var unrenderedRule = rule.Rule{
	ID: "not-rendered", Severity: rule.Warning,
	Summary: "What a kustomization or a Helm chart makes of Cluster API's objects is validated, not its sources.",
	Doc: "Patch files and chart templates are not objects, and are skipped. An error in a field that a patch or a " +
		"replacement writes is only a warning. A kustomization that just lists files gets no finding. Files only.",
}

// recipe is a kustomization or a chart: a file that says how to make objects from other files.
type recipe struct {
	kind   string
	origin manifest.Origin
	// command is what renders it.
	command string
	// sources are its patches or templates among the input, by their clean names.
	sources []string
	changes []change
	// field is where the finding goes. hides is set if a source is about Cluster API's or ASO's objects.
	field string
	hides bool
}

func (r *recipe) remedy() string { return fmt.Sprintf("run `%s | armguard validate -`", r.command) }

// findRecipes returns the files that are neither a recipe nor its source, and counts the others.
func findRecipes(files []manifest.File) (plain []manifest.File, recipes []*recipe, setAside int) {
	var byName map[string]manifest.File
	var names []string
	aside := sets.New[string]()
	for _, file := range files {
		base := filepath.Base(file.Name)
		if !slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization", "Chart.yaml"}, base) {
			continue
		}
		documents := documentsOf(file)
		if len(documents) != 1 {
			continue // It is read like any other file, which reports what is wrong with it.
		}
		if byName == nil {
			byName = map[string]manifest.File{}
			for _, other := range files {
				byName[filepath.Clean(other.Name)] = other
			}
			names = sets.List(sets.KeySet(byName))
		}
		var r *recipe
		if dir := filepath.Dir(file.Name); base == "Chart.yaml" {
			r = readChart(dir, names, byName)
		} else if r = readKustomization(dir, documents[0], byName); r == nil {
			continue
		}
		r.origin = documents[0].Origin
		r.hides = slices.ContainsFunc(r.sources, func(name string) bool { return namesOurGroups(byName[name].Text) })
		recipes = append(recipes, r)
		aside.Insert(r.sources...).Insert(filepath.Clean(file.Name))
	}
	if len(recipes) == 0 {
		return files, nil, 0
	}
	return slices.DeleteFunc(slices.Clone(files), func(file manifest.File) bool { return aside.Has(filepath.Clean(file.Name)) }), recipes, len(aside)
}

// documentsOf returns nothing if any part of the file cannot be read.
func documentsOf(file manifest.File) []manifest.Document {
	var all []manifest.Document
	for _, chunk := range manifest.Split(file) {
		documents, err := chunk.Parse()
		if err != nil {
			return nil
		}
		all = append(all, documents...)
	}
	return all
}

func namesOurGroups(text []byte) bool {
	return bytes.Contains(text, []byte(object.CAPIGroup+"/v")) || bytes.Contains(text, []byte(".azure.com/v"))
}

// readChart takes the templates that have an action in them. The others are applied as they are.
func readChart(dir string, sortedNames []string, files map[string]manifest.File) *recipe {
	r := &recipe{kind: "Chart", command: "helm template " + shellWord(dir), field: "name"}
	prefix := filepath.Join(dir, "templates") + string(filepath.Separator)
	first, _ := slices.BinarySearch(sortedNames, prefix)
	for _, name := range sortedNames[first:] {
		if !strings.HasPrefix(name, prefix) {
			break
		}
		if bytes.Contains(files[name].Text, []byte("{{")) {
			r.sources = append(r.sources, name)
		}
	}
	return r
}

var plainWord = regexp.MustCompile(`^[\w./][\w./-]*$`)

// shellWord keeps a folder's name from acting in a command that someone pastes.
func shellWord(dir string) string {
	if dir = filepath.ToSlash(dir); plainWord.MatchString(dir) {
		return dir
	}
	if strings.HasPrefix(dir, "-") {
		dir = "./" + dir
	}
	return "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
}

// addRecipes marks the fields that are patched, and reports each recipe that has a say in what armguard judges.
func (s *Set) addRecipes(recipes []*recipe) {
	if len(recipes) == 0 {
		return
	}
	s.RenderHint = recipes[0].remedy()
	patched, kinds := map[target][]fieldPrefix{}, sets.New[string]()
	for _, r := range recipes {
		for _, c := range r.changes {
			patched[c.target] = append(patched[c.target], c.field)
		}
	}
	for _, entry := range s.Entries {
		key := object.KeyOf(entry.Object)
		for _, t := range []target{{key.Kind.Kind, key.Name}, {Kind: key.Kind.Kind}, {Name: key.Name}, {}} {
			entry.patched = append(entry.patched, patched[t])
		}
		if key.Kind.Group != "" {
			kinds.Insert(key.Kind.Kind)
		}
	}
	for _, r := range recipes {
		if !r.hides && !slices.ContainsFunc(r.changes, func(c change) bool { return kinds.Has(c.Kind) || strings.HasPrefix(c.Kind, "Azure") }) {
			continue
		}
		s.Entries = append(s.Entries, &Entry{
			Object: &object.Meta{TypeMeta: metav1.TypeMeta{Kind: r.kind}, ObjectMeta: metav1.ObjectMeta{Name: filepath.Dir(r.origin.Chunk.File)}},
			Origin: r.origin, Unrecognised: true, IsRecipe: true,
			Found: []*rule.Finding{{
				Rule: unrenderedRule.ID, Severity: rule.Warning, Path: field.NewPath(r.field), Concealed: true,
				Problem: fmt.Sprintf("what this %s makes of the objects has not been judged", strings.ToLower(r.kind)), Remedy: r.remedy(),
			}},
		})
	}
}
