package aks

import (
	"math"
	"strconv"
	"time"

	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/rule"
)

// checkAutoscaler has what the CRD's patterns leave open.
func checkAutoscaler(p *rule.Pass, plane controlPlane) {
	profile := plane.AutoScalerProfile
	if profile == nil {
		return
	}
	need := func(name string, value *string, what string, valid func(string) bool) {
		if value != nil && !valid(*value) {
			p.Fault(plane.Path.Child("autoscalerProfile", name), *value, "the autoscaler cannot use %.100q", *value).Fix("write %s", what)
		}
	}
	upTo := func(most int) func(string) bool {
		return func(text string) bool {
			n, err := strconv.Atoi(text)
			return err == nil && n >= 0 && n <= most
		}
	}
	need("maxEmptyBulkDelete", profile.MaxEmptyBulkDelete, "a number of nodes", upTo(math.MaxInt))
	need("maxTotalUnreadyPercentage", profile.MaxTotalUnreadyPercentage, "a number from 0 to 100", upTo(100))
	need("newPodScaleUpDelay", profile.NewPodScaleUpDelay, "a duration such as 30s", func(text string) bool {
		_, err := time.ParseDuration(text)
		return err == nil || text == ""
	})
	need("scaleDownUtilizationThreshold", profile.ScaleDownUtilizationThreshold, "a fraction from 0 to 1", func(text string) bool {
		fraction, err := strconv.ParseFloat(text, 32)
		return err == nil && fraction >= 0 && fraction <= 1
	})
}

func checkExtensions(p *rule.Pass, plane controlPlane) {
	for i, extension := range plane.Extensions {
		path := plane.Path.Child("extensions").Index(i)
		if extension.Version != nil && ptr.Deref(extension.AutoUpgradeMinorVersion, true) {
			p.Fault(path.Child("version"), extension.Name, "an extension that upgrades itself takes no version").Fix("set autoUpgradeMinorVersion to false, or remove the version")
		}
		scope := extension.Scope
		if scope == nil {
			continue
		}
		namespace := func(name, value string, takenBy infrav1.ExtensionScopeType) {
			if value == "" && scope.ScopeType == takenBy {
				p.Fault(path.Child("scope", name), extension.Name, "the scope %s needs %s", takenBy, name).Fix("set it")
			} else if value != "" && scope.ScopeType != takenBy {
				p.Fault(path.Child("scope", name), extension.Name, "only the scope %s takes %s", takenBy, name).Fix("remove it")
			}
		}
		namespace("releaseNamespace", scope.ReleaseNamespace, infrav1.ExtensionScopeCluster)
		namespace("targetNamespace", scope.TargetNamespace, infrav1.ExtensionScopeNamespace)
	}
}
