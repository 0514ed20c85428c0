package offline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/version"

	"github.com/capz-armguard/armguard/internal/manifest"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
	"github.com/capz-armguard/armguard/internal/schema"
)

const (
	unknownKindRule    = "kind-unknown"
	repeatedKeyRule    = "duplicate-key"
	repeatedObjectRule = "duplicate-object"
)

// Rules describes the findings that only files can have. They are made while reading, so they have no Check.
func Rules() []rule.Rule {
	return append([]rule.Rule{
		{
			ID: unknownKindRule, Severity: rule.Error,
			Summary: "An object's kind and apiVersion are spelled right.",
			Doc: "A near miss of a kind that armguard reads would otherwise be skipped, and then refused by the API " +
				"server. A version newer than any that armguard knows is a warning. Either way the rest of the object " +
				"is not judged. Files only.",
		},
		{
			ID: repeatedKeyRule, Severity: rule.Warning,
			Summary: "A mapping has each key once.",
			Doc:     "kubectl keeps the last value and says nothing, while kustomize refuses the file. Files only.",
		},
		{
			ID: repeatedObjectRule, Severity: rule.Warning,
			Summary: "An object has one definition.",
			Doc: "Each definition is judged, but none is used to judge other objects, since it is not known which will " +
				"be applied. Identical copies are fine. Files only.",
		},
		capzFaultRule,
		unfilledRule,
		unrenderedRule,
		sharedResourceRule,
	}, schema.Rules()...)
}

// HidesInput reports whether a finding means that an object or a field was passed over.
func HidesInput(f *rule.Finding) bool {
	return slices.Contains([]string{unknownKindRule, repeatedObjectRule, unrenderedRule.ID, schema.UnknownFieldRule, schema.TypeRule}, f.Rule)
}

func repeatedKeyFindings(document manifest.Document) []*rule.Finding {
	var found []*rule.Finding
	for _, path := range document.RepeatedKeys {
		found = append(found, &rule.Finding{
			Rule: repeatedKeyRule, Severity: rule.Warning, Path: path, Concealed: true,
			Problem: "the key is written twice, and only the last value counts", Remedy: "remove one",
		})
	}
	return found
}

func repeatedObjectFinding(first manifest.Spot) *rule.Finding {
	return &rule.Finding{
		Rule: repeatedObjectRule, Severity: rule.Warning, Path: field.NewPath("metadata", "name"),
		Problem: fmt.Sprintf("the object is also defined at %s:%d, so no other object is checked against it", first.File, first.Line),
		Remedy:  "validate each environment on its own, for example with `kustomize build DIR | armguard validate -`",
	}
}

// spelledKinds are the kinds whose near misses are reported.
var spelledKinds = sync.OnceValue(func() []kschema.GroupVersionKind {
	kinds := schema.Served()
	for _, kind := range []kschema.GroupKind{
		object.ClusterKind, object.ClusterClassKind, object.MachineDeploymentKind, object.MachinePoolKind, object.KubeadmControlPlaneKind,
	} {
		kinds = append(kinds, kind.WithVersion("v1beta1"), kind.WithVersion("v1beta2"))
	}
	slices.Reverse(kinds) // Newest versions first, to be the ones suggested.
	return kinds
})

var kubernetesVersion = regexp.MustCompile(`^v\d((alpha|beta)\d)?$`)

func mistypedKind(source *unstructured.Unstructured) *rule.Finding {
	written := source.GroupVersionKind()
	if slices.Contains(spelledKinds(), written) {
		return nil
	}
	finding := func(name, problem string, remedy string) *rule.Finding {
		return &rule.Finding{Rule: unknownKindRule, Severity: rule.Error, Path: field.NewPath(name), Problem: problem, Remedy: remedy}
	}
	var nearKind string
	nearest := 3
	for _, known := range spelledKinds() {
		if source.GetKind() == known.Kind && mayMean(source.GetAPIVersion(), known) {
			f := finding("apiVersion", fmt.Sprintf("%s is not served as %.100q", known.Kind, source.GetAPIVersion()),
				"use "+known.GroupVersion().String())
			isNewer := kubernetesVersion.MatchString(written.Version) && version.CompareKubeAwareVersionStrings(written.Version, known.Version) > 0
			if written.Group == known.Group && isNewer {
				f.Severity, f.Problem = rule.Warning, fmt.Sprintf("armguard does not know %s %s, and has not judged it", known.Kind, written.Version)
			}
			return f
		}
		if written.Group == known.Group && len(written.Kind) < 100 {
			if distance := levenshtein.ComputeDistance(strings.ToLower(written.Kind), strings.ToLower(known.Kind)); distance < nearest {
				nearKind, nearest = known.Kind, distance
			}
		}
	}
	// Other providers share CAPZ's group, and may have kinds of nearly the same name.
	if nearKind != "" && (nearest <= 1 || written.Group != object.CAPZGroup || strings.HasPrefix(written.Kind, "Az")) {
		return finding("kind", fmt.Sprintf("%s has no kind %q", written.Group, written.Kind), fmt.Sprintf("did you mean %q?", nearKind))
	}
	return nil
}

// mayMean tells a wrong apiVersion from another project's kind of the same name, of which "Cluster" has many.
func mayMean(apiVersion string, known kschema.GroupVersionKind) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	if known.Group == object.CAPZGroup && (group == "" || strings.HasSuffix(group, object.CAPIGroup)) {
		return true
	}
	return len(group) < 100 && levenshtein.ComputeDistance(group, known.Group) <= 2
}
