package azurepolicy

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// cutVersion takes apart the ID of one version of a definition. Any other ID stays as it is.
func cutVersion(id string) (definition, version string) {
	if versions := path.Dir(id); strings.EqualFold(path.Base(versions), "versions") {
		return path.Dir(versions), path.Base(id)
	}
	return id, ""
}

// partsOf leaves out an ending such as "-preview" or "-deprecated", which is the state of a version and no part of its number.
func partsOf(version string) []string {
	number, _, _ := strings.Cut(version, "-")
	return strings.Split(number, ".")
}

// IsInRange takes a range like "1.*.*". It is true where either is empty.
func IsInRange(version, versions string) bool {
	return version == "" || versions == "" ||
		slices.EqualFunc(partsOf(version), partsOf(versions), func(part, wanted string) bool { return wanted == "*" || part == wanted })
}

func compareVersions(a, b string) int {
	return slices.CompareFunc(partsOf(a), partsOf(b), func(x, y string) int {
		first, _ := strconv.Atoi(x) // What is no number counts as 0.
		second, _ := strconv.Atoi(y)
		return cmp.Compare(first, second)
	})
}
