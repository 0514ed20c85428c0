package inventory

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/yaml"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/resolve"
)

// Patched is what an AKS object's patches make of the ASO object that CAPZ writes for it.
type Patched struct {
	// Result has only what the patches set, on top of an owner that stands for CAPZ's.
	Result *resolve.Resource
	Err    error

	path    *field.Path
	patches []string
}

// PatchesOf applies an object's patches in order, as CAPZ does. It returns nil if there are none.
func PatchesOf(obj object.Object) *Patched {
	var p Patched
	kind := schema.GroupVersionKind{Group: "containerservice.azure.com", Version: "v1api20240901"}
	switch obj := obj.(type) {
	case *infrav1.AzureManagedControlPlane:
		p.path, p.patches, kind.Kind = specPath.Child("asoManagedClusterPatches"), obj.Spec.ASOManagedClusterPatches, "ManagedCluster"
	case *infrav1.AzureManagedMachinePool:
		p.path, p.patches, kind.Kind = specPath.Child("asoManagedClustersAgentPoolPatches"), obj.Spec.ASOManagedClustersAgentPoolPatches, "ManagedClustersAgentPool"
	}
	if len(p.patches) == 0 {
		return nil
	}
	// The identity is put back last, since CAPZ refuses a patch that changes the kind.
	identity := fmt.Sprintf(`{"apiVersion": %q, "kind": %q}`, kind.GroupVersion(), kind.Kind)
	document := []byte(`{"metadata": {"name": "unpatched"}, "spec": {"owner": {"name": "unpatched"}}}`)
	for i, patch := range append(slices.Clone(p.patches), identity) {
		asJSON, err := yaml.ToJSON([]byte(patch))
		if err == nil {
			document, err = jsonpatch.MergePatch(document, asJSON)
		}
		if err != nil {
			p.Err = fmt.Errorf("patch %d is not a JSON merge patch", i)
			return &p
		}
	}
	decoded, err := object.DecodeJSON(kind, document)
	if result, ok := decoded.(*object.ASO); ok {
		p.Result = resolve.Detached(result)
	}
	p.Err = err
	return &p
}

// PathOf returns the path of the last patch that spells text out, or else that of the whole list.
func (p *Patched) PathOf(text string) *field.Path {
	for i, patch := range slices.Backward(p.patches) {
		if text != "" && strings.Contains(patch, text) {
			return p.path.Index(i)
		}
	}
	return p.path
}

// patches lists what the patches add to the object's own fields.
func (l *list) patches() {
	patched := PatchesOf(l.Object)
	if patched == nil {
		return
	}
	if patched.Err != nil {
		l.add(Resource{Relation: References, Path: patched.path, Err: patched.Err, Written: fmt.Sprint(patched.patches)})
		return
	}
	start := len(l.resources)
	l.asoTargets(patched.Result, l.Cluster().Placement().Subscription)
	if patched.Result.OwnerState != resolve.OwnerMissing {
		l.asoOwner(patched.Result)
	}
	if name, written := patched.Result.ExplicitName(); written {
		if _, err := armid.TemplateUnder("", armid.AKSCluster).Fill(name); err != nil {
			l.add(Resource{Relation: Creates, Err: err, Written: name})
		}
	}
	for i := start; i < len(l.resources); i++ {
		l.resources[i].Path = patched.PathOf(l.resources[i].Written)
	}
}

// settings lists the IDs in maps of free text, which add-ons and extensions act on.
func (l *list) settings() {
	scan := func(path *field.Path, settings map[string]string) {
		for _, key := range slices.Sorted(maps.Keys(settings)) {
			if text := settings[key]; object.StartsLikeID(text) {
				id, err := armid.Parse(armid.TidySlashes(strings.TrimSpace(text)))
				l.add(Resource{Relation: References, Path: path.Key(key), ID: id, Err: err, Written: text})
			}
		}
	}
	if plane, ok := l.Object.(*infrav1.AzureManagedControlPlane); ok {
		for i, addon := range plane.Spec.AddonProfiles {
			scan(specPath.Child("addonProfiles").Index(i).Child("config"), addon.Config)
		}
		for i, extension := range plane.Spec.Extensions {
			scan(specPath.Child("extensions").Index(i).Child("configurationSettings"), extension.ConfigurationSettings)
		}
	}
	machine, _ := object.MachineOf(l.Object)
	for i, extension := range machine.VMExtensions {
		scan(machine.Path.Child("vmExtensions").Index(i).Child("settings"), extension.Settings)
	}
}
