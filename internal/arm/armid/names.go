package armid

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxGroupNameLength = 90

// CheckGroupName says what is wrong with a resource group's name, as a phrase that can follow the name.
func CheckGroupName(name string) error {
	if length := utf8.RuneCountInString(name); length == 0 || length > maxGroupNameLength {
		return fmt.Errorf("has %d characters, not 1 to %d", length, maxGroupNameLength)
	}
	for _, r := range name {
		if !isAlphanumeric(r) && !strings.ContainsRune("-.()", r) && !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark, unicode.Pc) {
			return fmt.Errorf("contains %q", r)
		}
	}
	if strings.HasSuffix(name, ".") {
		return errors.New("ends with a dot")
	}
	return nil
}

// HasVariable reports whether s still holds the marker of a shell, clusterctl or Go template variable, or a
// sample's <angle brackets>.
func HasVariable(s string) bool {
	return strings.Contains(s, "${") || strings.Contains(s, "$(") || strings.Contains(s, "{{") ||
		strings.ContainsAny(s, "<>")
}

// checkResourceName refuses what no provider takes as a name. Each has stricter rules of its own, but they differ
// widely: "$Default", "*" and names with spaces all exist.
func checkResourceName(typeName, name string) error {
	var problem string
	switch {
	case name == "":
		return fmt.Errorf("no name follows %.64q", typeName)
	case HasVariable(name):
		problem = "is an unfilled variable"
	case name == "." || name == "..":
		problem = "is a relative path"
	case strings.TrimSpace(name) != name:
		problem = "starts or ends with a space"
	case strings.ContainsAny(name, `?#%\`):
		problem = `contains one of ? # % \`
	case strings.ContainsFunc(name, unicode.IsControl):
		problem = "contains a control character"
	default:
		return nil
	}
	return fmt.Errorf("the name %.64q %s", name, problem)
}
