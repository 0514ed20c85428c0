package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/base/fieldpath"
	"github.com/capz-armguard/armguard/internal/model/object"
)

// Hidden stands for a value that may be secret.
const Hidden = "(hidden)"

var (
	// secretName matches the fields that hold secrets, and those of free text in which people put them.
	secretName = regexp.MustCompile(`(?i)secret|passw|pwd|token|credential|connectionstring|protected|customdata|userdata|script$|scripts$|command|` +
		`(^|access|account|primary|secondary|shared|api|private|license|storage|sas)_?key$|^content$|^value$|^values$|patches$|^env$|^args$|` +
		`^settings$|configurationsettings|^config$|^parameters$|headers$|^variables$|^ur[il]s?$|serviceuri|webhook`)
	// secretText matches credentials in a URL or a connection string, and what SOPS has encrypted.
	secretText = regexp.MustCompile(`(?i)://[^/\s]*@|\b(sig|code|password|pwd|token|\w*key|\w*secret)=|^ENC\[|PRIVATE KEY`)
)

// publicControlPlaneFields are the beginnings of those fields of a control plane that hold no bootstrap data.
var publicControlPlaneFields = []string{"version", "replicas", "machineTemplate", "infrastructure", "rollout", "remediation"}

// conceal hides what may be secret. It still shows whether there is a value.
func (f *Field) conceal() {
	isSecret := isBootstrapData(f) || slices.ContainsFunc(f.Path.Steps(), func(step fieldpath.Step) bool { return secretName.MatchString(step.Name) })
	f.Old = concealed(f.Old, isSecret)
	f.New = concealed(f.New, isSecret)
}

// isBootstrapData is true of what a machine is set up with, where any text may be a secret.
func isBootstrapData(f *Field) bool {
	switch object.KindOf(f.Object).Group {
	case object.BootstrapGroup:
		return true
	case object.ControlPlaneGroup:
		name := edit{Field: *f}.name()
		return !slices.ContainsFunc(publicControlPlaneFields, func(start string) bool { return strings.HasPrefix(name, start) })
	}
	return false
}

func concealed(value any, isSecret bool) any {
	switch value := value.(type) {
	case nil, bool:
		return value
	case map[string]any:
		if !isSecret {
			shown := make(map[string]any, len(value))
			for name, inner := range value {
				shown[name] = concealed(inner, secretName.MatchString(name))
			}
			return shown
		}
	case []any:
		if !isSecret {
			shown := make([]any, len(value))
			for i, inner := range value {
				shown[i] = concealed(inner, false)
			}
			return shown
		}
	case string:
		isSecret = isSecret || secretText.MatchString(value)
	}
	if isSecret {
		return Hidden
	}
	return value
}
