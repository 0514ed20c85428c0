package capi

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/base/safetemplate"
)

// The lengths that Cluster API holds a generated name to.
const (
	MaxNameLength = 63
	RandomLength  = 5
)

// nameBudget is for all name templates of one object.
const nameBudget = 1 << 20

// NameData is what a name template may read.
type NameData struct {
	Cluster, Random string
	// Holder is "machineDeployment" or the like, and Field the one field that it has, with its Value.
	Holder, Field, Value string
}

// Name runs a name template as Cluster API does.
func Name(budget *safetemplate.Budget, text string, data NameData) (string, error) {
	parsed, err := safetemplate.Parse(text, safetemplate.Strict)
	if err != nil {
		return "", err
	}
	values := map[string]any{"cluster": map[string]any{"name": data.Cluster}, "random": data.Random}
	if data.Holder != "" {
		values[data.Holder] = map[string]any{data.Field: data.Value}
	}
	name, err := parsed.Execute(budget, values)
	if len(name) > MaxNameLength {
		name = name[:MaxNameLength-RandomLength] + data.Random
	}
	return name, err
}

// nameTemplate is one that a webhook tries out, with no limit on what that costs.
type nameTemplate struct {
	text          *string
	path          string
	holder, field string
}

func nameTemplatesOf(obj client.Object) []nameTemplate {
	switch obj := obj.(type) {
	case *clusterv1.MachineDeployment:
		return []nameTemplate{{text: &obj.Spec.MachineNaming.Template, path: "spec.machineNaming", holder: "machineSet", field: "name"}}
	case *controlplanev1.KubeadmControlPlane:
		return []nameTemplate{{text: &obj.Spec.MachineNaming.Template, path: "spec.machineNaming", holder: "kubeadmControlPlane", field: "name"}}
	case *controlplanev1.KubeadmControlPlaneTemplate:
		text := &obj.Spec.Template.Spec.MachineNaming.Template
		return []nameTemplate{{text: text, path: "spec.template.spec.machineNaming", holder: "kubeadmControlPlane", field: "name"}}
	case *clusterv1.ClusterClass:
		templates := []nameTemplate{
			{text: &obj.Spec.Infrastructure.Naming.Template, path: "spec.infrastructure.naming"},
			{text: &obj.Spec.ControlPlane.Naming.Template, path: "spec.controlPlane.naming"},
		}
		for i := range obj.Spec.Workers.MachineDeployments {
			text := &obj.Spec.Workers.MachineDeployments[i].Naming.Template
			path := fmt.Sprintf("spec.workers.machineDeployments[%d].naming", i)
			templates = append(templates, nameTemplate{text: text, path: path, holder: "machineDeployment", field: "topologyName"})
		}
		for i := range obj.Spec.Workers.MachinePools {
			text := &obj.Spec.Workers.MachinePools[i].Naming.Template
			path := fmt.Sprintf("spec.workers.machinePools[%d].naming", i)
			templates = append(templates, nameTemplate{text: text, path: path, holder: "machinePool", field: "topologyName"})
		}
		return templates
	}
	return nil
}

// settleNames runs each name template within a budget, and leaves one in its place that only prints the result.
func settleNames(ctx context.Context, obj client.Object) (field.ErrorList, error) {
	const random = "{{ .random }}"
	budget := safetemplate.NewBudget(ctx, nameBudget)
	var causes field.ErrorList
	for _, template := range nameTemplatesOf(obj) {
		if *template.text == "" {
			continue
		}
		name, err := Name(budget, *template.text, NameData{Cluster: "cluster", Random: "bcdfg", Holder: template.holder, Field: template.field, Value: "name"})
		if errors.Is(err, safetemplate.ErrOverBudget) || ctx.Err() != nil {
			return nil, fmt.Errorf("%s.template was not run: %w", template.path, err)
		}
		settled := "{{ " + strconv.Quote(name) + " }}"
		if strings.Contains(*template.text, random) {
			settled += "{{/* " + random + " */}}" // Some webhooks look for this text.
		}
		*template.text = settled
		if err != nil {
			*template.text = ""
			causes = append(causes, &field.Error{Type: field.ErrorTypeInvalid, Field: template.path + ".template", Detail: err.Error()})
		}
	}
	return causes, nil
}
