package check

import (
	"strings"

	"github.com/capz-armguard/armguard/api/v1alpha1"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// isOurs is false for an object that armguard reads only in case an Azure object needs it: another cloud's
// cluster, or a Secret that is no ASO credential. It gets no findings.
func isOurs(revision Revision) bool {
	for name := range revision.Object.GetAnnotations() {
		if strings.HasPrefix(name, v1alpha1.Group+"/") {
			return true
		}
	}
	if revision.Made != nil {
		return true
	}
	file := revision.File
	if file != nil && file.Unread != nil && file.Unread.Misfit == nil {
		return true // It is among the input only because it is about Azure.
	}
	if object.KindOf(revision.Object) == object.NamespaceKind {
		_, hasPolicy := revision.Object.GetAnnotations()[object.ReconcilePolicyAnnotation]
		return hasPolicy || file != nil && file.Input.SelectsNamespaces
	}

	provider := revision.Provider()
	if file != nil && file.Unread != nil {
		provider = file.Unread.Misfit.Provider
	}
	if provider == object.UnknownProvider && file != nil {
		provider = file.Surroundings
	}
	return provider != object.OtherProvider
}
