package aks

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
)

var (
	poolName     = regexp.MustCompile(`^[a-z][\p{Ll}\pN]*$`)
	unsafeSysctl = regexp.MustCompile(`^(kernel\.sem|(kernel\.shm|kernel\.msg|fs\.mqueue\.|net\.).+)$`)
	portRange    = regexp.MustCompile(`^(\d+) (\d+)$`)
)

func checkPool(p *rule.Pass, pool object.AgentPool) {
	isWindows := ptr.Deref(pool.OSType, "") == infrav1.WindowsOS
	if pool.MaxPods != nil {
		p.Between(pool.Path.Child("maxPods"), *pool.MaxPods, 10, 250, "pods")
	}
	if pool.Mode == string(infrav1.NodePoolModeSystem) && isWindows {
		p.Fault(pool.Path.Child("osType"), "", "a System pool runs Linux").Fix("set mode to User")
	}
	if pool.NodePublicIPPrefixID != nil && !ptr.Deref(pool.EnableNodePublicIP, false) {
		p.Fault(pool.Path.Child("enableNodePublicIP"), "", "an IP prefix is given, but nodes get no public IPs").Fix("set this to true, or remove nodePublicIPPrefixID")
	}
	for _, key := range slices.Sorted(maps.Keys(pool.NodeLabels)) {
		if strings.HasPrefix(key, "kubernetes.azure.com") {
			p.Fault(pool.Path.Child("nodeLabels").Key(key), key, "AKS keeps this label prefix to itself").Fix("use another")
		}
	}
	checkPoolNames(p, pool, isWindows)
}

// checkPoolNames has what azure-name leaves: a template, and names that only CAPZ refuses.
func checkPoolNames(p *rule.Pass, pool object.AgentPool, isWindows bool) {
	longest := 12
	if isWindows {
		longest = 6
	}
	if name := *pool.Name; pool.IsTemplate && name != "" && (len(name) > longest || !poolName.MatchString(name)) {
		p.Fault(pool.Path.Child("name"), name, "%.100q (%d characters) cannot name a pool, even in a template", name, len(name)).
			Fix("set a name of up to %d lower-case letters and digits, starting with a letter", longest)
	}
	if name := ptr.Deref(pool.SubnetName, ""); !pool.IsTemplate && p.Old == nil && (len(name) == 1 || strings.HasSuffix(name, "_")) {
		p.Fault(pool.Path.Child("subnetName"), name, "CAPZ does not take %.100q as a new pool's subnet", name).Fix("use one of 2 or more characters that does not end in _")
	}
}

func checkNodes(p *rule.Pass, pool object.AgentPool) {
	kubelet, path := ptr.Deref(pool.KubeletConfig, infrav1.KubeletConfig{}), pool.Path.Child("kubeletConfig")
	if period := ptr.Deref(kubelet.CPUCfsQuotaPeriod, "100ms"); !strings.HasSuffix(period, "ms") {
		p.Fault(path.Child("cpuCfsQuotaPeriod"), period, "%.100q is not in milliseconds", period).Fix("write it like 100ms")
	}
	if low, high := kubelet.ImageGcLowThreshold, kubelet.ImageGcHighThreshold; low != nil && high != nil && *low > *high {
		p.Fault(path.Child("imageGcLowThreshold"), *low, "%d is above imageGcHighThreshold", *low).Fix("use %d or less", *high)
	}
	for i, name := range kubelet.AllowedUnsafeSysctls {
		if !unsafeSysctl.MatchString(name) {
			p.Fault(path.Child("allowedUnsafeSysctls").Index(i), name, "AKS cannot allow the sysctl %.100q", name).
				Fix("use only kernel.shm*, kernel.msg*, kernel.sem, fs.mqueue.* and net.*")
		}
	}

	linux, path := ptr.Deref(pool.LinuxOSConfig, infrav1.LinuxOSConfig{}), pool.Path.Child("linuxOSConfig")
	if linux.SwapFileSizeMB != nil && ptr.Deref(kubelet.FailSwapOn, true) {
		p.Fault(path.Child("swapFileSizeMB"), "", "the kubelet would not start on a node with swap").Fix("set kubeletConfig.failSwapOn to false")
	}
	if linux.Sysctls != nil && linux.Sysctls.NetIpv4IPLocalPortRange != nil {
		checkPortRange(p, path.Child("sysctls", "netIpv4IPLocalPortRange"), *linux.Sysctls.NetIpv4IPLocalPortRange)
	}
}

func checkPortRange(p *rule.Pass, path *field.Path, text string) {
	var first, last int
	if ports := portRange.FindStringSubmatch(text); ports != nil {
		first, _ = strconv.Atoi(ports[1]) // Too many digits give the largest number.
		last, _ = strconv.Atoi(ports[2])
	}
	if first < 1024 || first > 60999 || last < max(first, 32768) || last > 65000 {
		p.Fault(path, text, "%.100q is not a range of ports that AKS takes", text).
			Fix(`write it like "32768 60999", starting at 1024 to 60999 and ending at 32768 to 65000`)
	}
}
