// Package kubeversion compares the Kubernetes versions of clusters and their nodes.
package kubeversion

import (
	"fmt"
	"strings"

	"github.com/blang/semver/v4"
)

// Skew says what is wrong with the version of some nodes under that of their control plane. The problem is empty if
// they fit, or if either is no version.
func Skew(nodesVersion, planeVersion string) (problem, remedy string) {
	nodes, nodesErr := semver.ParseTolerant(nodesVersion)
	plane, planeErr := semver.ParseTolerant(planeVersion)
	if nodesErr != nil || planeErr != nil || nodes.Major != plane.Major {
		return "", ""
	}
	// Kubernetes' version skew policy allows one more from kubelet 1.25 on.
	var allowedLag uint64 = 3
	if nodes.Minor < 25 {
		allowedLag = 2
	}
	switch {
	case nodes.Minor > plane.Minor:
		return fmt.Sprintf("%s is ahead of the control plane's %s", nodesVersion, planeVersion), "upgrade the control plane first"
	case plane.Minor-nodes.Minor > allowedLag:
		problem = fmt.Sprintf("%s is more than %d minor versions behind the control plane's %s", nodesVersion, allowedLag, planeVersion)
		return problem, fmt.Sprintf("use %d.%d or later", plane.Major, plane.Minor-allowedLag)
	}
	return "", ""
}

// maxMinor keeps an absurd minor version from overflowing an int.
const maxMinor = 1 << 16

// Minor returns the 33 of "1.33.2", and whether the text is a version of Kubernetes 1.
func Minor(text string) (int, bool) {
	version, err := semver.ParseTolerant(text)
	return int(min(version.Minor, maxMinor)), err == nil && version.Major == 1
}

// IsDowngrade reports whether a version is earlier than another. One without a patch stands for any of its minor.
func IsDowngrade(from, to string) bool {
	was, wasErr := semver.ParseTolerant(from)
	is, isErr := semver.ParseTolerant(to)
	if strings.Count(from, ".") < 2 || strings.Count(to, ".") < 2 {
		is.Patch = was.Patch
	}
	return wasErr == nil && isErr == nil && is.LT(was)
}
