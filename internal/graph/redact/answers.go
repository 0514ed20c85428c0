package redact

import (
	"slices"
	"strings"
)

// Answer hides what may be secret in one of Azure's answers, which is decoded JSON, and changes that in place. Of such an answer
// armguard keeps only chosen fields, so this is about those that people fill in: tags, and the parameters of Azure Policy.
func Answer(content any) any { return answerPart(content, "", false) }

// answerPart takes the name of the field, and whether that or the one above is named like a secret.
func answerPart(content any, name string, isNamedSecret bool) any {
	switch content := content.(type) {
	case map[string]any:
		for key, entry := range content {
			isSecret := (name == "tags" || name == "parameters") && IsSecretName(key)
			content[key] = answerPart(entry, key, isNamedSecret || isSecret)
		}
	case []any:
		for i, item := range content {
			content[i] = answerPart(item, name, isNamedSecret)
		}
	case string:
		if isNamedSecret && !isHarmlessSetting(content) || HoldsCredential(content) && !isPolicyCode(content) {
			return Hidden
		}
	}
	return content
}

// isHarmlessSetting is for a parameter such as "keyVaultSecrets", which has the effect of the rule about those.
func isHarmlessSetting(text string) bool {
	return text == "" || isPolicyCode(text) || slices.Contains(strings.Fields("audit auditifnotexists deny deployifnotexists disabled modify append true false"), strings.ToLower(text))
}

// isPolicyCode is true of an expression that only passes a parameter on.
func isPolicyCode(text string) bool {
	return strings.HasPrefix(text, "[parameters('") && strings.HasSuffix(text, "')]") && strings.Count(text, "'") == 2
}
