package verify

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/arm/asoref"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

const askedOfAzure = " It takes Azure's answer, so it shows only in `preflight` and in reports."

var sizedKinds = append([]schema.GroupKind{object.AKSPoolKind, object.ASOPoolKind, object.ASOControlPlaneKind}, object.MachineKinds...)

var (
	notFoundRule = rule.Rule{
		ID: "azure-not-found", Severity: rule.Error,
		Summary: "An owner or reference exists in Azure.",
		Doc:     "What the input itself creates need not exist yet. It shows only in `preflight`; a report lists the resource as missing.",
	}
	unknownRule = rule.Rule{
		ID: "azure-unknown", Severity: rule.Warning,
		Summary: "Azure could be asked about an owner, a reference or a VM size.",
		Doc: "A 403 is the same for a resource that exists and one that does not. Throttling, an outage and an ID that is not " +
			"known yet give no answer either. It shows only in `preflight`; a report has the condition `Verified`.",
	}
	regionRule = rule.Rule{
		ID: "azure-region", Severity: rule.Error,
		Summary: "A resource that must share the cluster's region does.",
		Doc:     "These are its network, disk encryption sets, managed images, capacity reservations and public IPs." + askedOfAzure,
	}
	sizeRule = rule.Rule{
		ID: "azure-vm-size", Severity: rule.Error, Kinds: sizedKinds,
		Summary: "A VM size is offered to the subscription in the region and zones.",
		Doc: "Outside AKS, CAPZ also needs Azure's own letter case, 2 vCPUs and 2 GB of memory. ASO's agent pools and clusters " +
			"are checked too, embedded or not." + askedOfAzure,
	}
	capabilityRule = rule.Rule{
		ID: "azure-vm-capability", Severity: rule.Error, Kinds: sizedKinds,
		Summary: "A VM size supports the disks and networking that are asked of it.",
		Doc:     "That is premium, ephemeral and Ultra disks, encryption at host, and accelerated networking." + askedOfAzure,
	}
	quotaRule = rule.Rule{
		ID: "azure-quota", Severity: rule.Warning, Kinds: sizedKinds,
		Summary: "The machines that are still to be made fit the free vCPU quota.",
		Doc: "They are added up for the region and for each family. It is a warning because quota frees up, and because a " +
			"file does not say how many of its machines exist already." + askedOfAzure,
	}
)

// Rules returns the rules about what must exist. Only that of a report's requirements needs no Azure.
func Rules() []rule.Rule {
	rules := []rule.Rule{notFoundRule, unknownRule, regionRule, sizeRule, capabilityRule, quotaRule, {
		ID: "report-requires", Severity: rule.Error, Kinds: []schema.GroupKind{object.ReportKind}, Check: rule.On(checkRequirements),
		Summary: "Each of an ARMReport's requirements is a well-formed reference.",
		Doc:     "It has either `armId`, or all of `group`, `kind` and `name`.",
	}}
	for i := range rules {
		rules[i].RefusedBy = rule.Azure
	}
	return rules
}

func checkRequirements(p *rule.Pass, report *v1alpha1.ARMReport) {
	for i, ref := range report.Spec.Requires {
		for _, violation := range asoref.Reference(ref).Validate() {
			p.At(p.Field(&report.Spec.Requires[i]), "the requirement is not valid: %s", violation.Problem).Fix("%s", violation.Remedy).Keyed(ref)
		}
	}
}
