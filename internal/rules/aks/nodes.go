package aks

import (
	"encoding/base64"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capz-armguard/armguard/internal/arm/vmsize"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/graph/variables"
)

func nodeRules() []rule.Rule {
	return []rule.Rule{
		{
			ID: "aks-os", Severity: rule.Error, Check: onPool(checkOS),
			Summary: "A pool's image and settings fit its `osType`, which is Linux by default.",
			Doc:     "Windows takes neither `linuxOSConfig` nor `messageOfTheDay`. That message is base64.",
		},
		{
			ID: "aks-trusted-launch", Severity: rule.Warning, Check: onPool(checkTrustedLaunch),
			Summary: "Secure boot and vTPM are used on Linux with an x64 size.",
			Doc:     "AKS documents no support for them on Windows or Arm.",
		},
		{
			ID: "aks-node-label", Severity: rule.Error, Check: onPool(checkLabels),
			Summary: "Node labels are valid in Kubernetes, and not under `kubernetes.azure.com`.",
			Doc:     "A Spot pool may repeat its own `scalesetpriority`. Keys under `kubernetes.io` and `k8s.io` that the kubelet cannot set are warnings.",
		},
		{
			ID: "aks-node-taint", Severity: rule.Error, Check: onPool(checkTaints),
			Summary: "A taint is `KEY[=VALUE]:EFFECT`.",
			Doc:     "The effects are `NoSchedule`, `PreferNoSchedule` and `NoExecute`.",
		},
	}
}

func checkOS(p *rule.Pass, np *pool) {
	isWindowsImage := strings.HasPrefix(np.OSSKU.Text, "Windows")
	if isWindowsImage && np.OSType.IsOrDefaultsTo("Linux") {
		p.At(np.OSSKU, "%.100s is no image for a Linux pool", np.OSSKU.Text).Fix("set osType to Windows")
	} else if np.OSSKU.IsSet() && !isWindowsImage && np.IsWindows() {
		p.At(np.OSSKU, "%.100s is no image for a Windows pool", np.OSSKU.Text).Fix("use a Windows image, or remove osType")
	}
	if np.IsWindows() && np.Linux.IsSet() {
		p.At(np.Linux, "a Windows pool has no Linux settings").Fix("remove them")
	}
	message := np.MessageOfTheDay
	if np.IsWindows() && message.IsSet() {
		p.At(message, "a Windows pool has no message of the day").Fix("remove it")
	} else if _, err := base64.StdEncoding.DecodeString(message.Text); err != nil {
		p.At(message, "the message is not base64").Fix("encode it")
	}
}

func checkTrustedLaunch(p *rule.Pass, np *pool) {
	size, _ := vmsize.Parse(np.Size.Text)
	for _, setting := range []doc.Bool{np.SecureBoot, np.VTPM} {
		if setting.IsOn && (np.IsWindows() || size.IsArm()) {
			p.At(setting, "trusted launch is not supported on Windows or Arm").Fix("turn it off")
		}
	}
}

func checkLabels(p *rule.Pass, np *pool) {
	for _, label := range np.Labels.Entries {
		key, value := label.Key, label.Value
		domain, _, hasDomain := strings.Cut(key, "/")
		isOwnSpotLabel := key == "kubernetes.azure.com/scalesetpriority" && !np.Priority.IsNot("Spot")
		isRefusedByCAPZ := isManaged(value) && strings.HasPrefix(key, "kubernetes.azure.com")
		isRefusedByAKS := domain == "kubernetes.azure.com" && !isOwnSpotLabel
		switch {
		case variables.In(key):
		case isRefusedByCAPZ, isRefusedByAKS:
			reportWithCAPZ(p, value, "AKS keeps this label prefix to itself").Fix("use another").Keyed(key)
		case len(validation.IsQualifiedName(key)) > 0:
			p.At(value, "%.100q is not the key of a label", key).Fix("use at most 63 letters, digits and inner _.-, after an optional DOMAIN/").Keyed(key)
		case len(validation.IsValidLabelValue(value.Text)) > 0:
			p.At(value, "%.100q is not the value of a label", value.Text).Fix("use at most 63 letters, digits and inner _.-")
		case hasDomain && isKubernetesDomain(domain):
			p.At(value, "Kubernetes keeps labels under %s to itself", domain).Fix("use another prefix").Keyed(key).Warn()
		}
	}
}

// isKubernetesDomain leaves out the two domains under which a kubelet may set any label.
func isKubernetesDomain(domain string) bool {
	isUnder := func(parent string) bool { return domain == parent || strings.HasSuffix(domain, "."+parent) }
	return (isUnder("kubernetes.io") || isUnder("k8s.io")) && !isUnder("node.kubernetes.io") && !isUnder("kubelet.kubernetes.io")
}

var taintEffects = []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}

func parseTaint(text string) (corev1.Taint, bool) {
	pair, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(pair, "=")
	taint := corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}
	isValid := slices.Contains(taintEffects, taint.Effect) && len(validation.IsQualifiedName(key)) == 0 && len(validation.IsValidLabelValue(value)) == 0
	return taint, isValid
}

func checkTaints(p *rule.Pass, np *pool) {
	for _, text := range np.Taints.Items {
		if _, valid := parseTaint(text.Text); text.IsSet() && !valid {
			p.At(text, "%.100q is not a taint", text.Text).Fix("write it like sku=gpu:NoSchedule, or end it in :PreferNoSchedule or :NoExecute").SupersededByErrors()
		}
	}
}
