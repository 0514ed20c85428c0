package policy

import (
	"errors"
	"fmt"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/fieldpath"
	"github.com/capz-armguard/armguard/internal/engine/rule"
	"github.com/capz-armguard/armguard/internal/model/inventory"
	"github.com/capz-armguard/armguard/internal/model/object"
	"github.com/capz-armguard/armguard/internal/model/resolve"
)

// reportUndetermined fails closed: a target whose ID is not known counts as outside.
func (e enforcement) reportUndetermined(t *target) {
	path, remedy := t.Path, "give a well-formed name or ARM ID"
	var unfilled *armid.UnfilledError
	var noCredential *inventory.NoCredentialError
	var unknownType *inventory.UnknownTypeError
	switch {
	case errors.As(t.Err, &noCredential):
		remedy = fmt.Sprintf("create that Secret first, with %s, or name another in the annotation %s", object.SubscriptionKey, object.CredentialFromAnnotation)
	case errors.As(t.Err, &unknownType):
		remedy = "leave such objects to a namespace without a policy"
	case errors.Is(t.Err, errOpenRole):
		remedy = "set the scope"
	case errors.As(t.Err, &unfilled):
		remedy = "set it"
		if t.ByName && e.Cluster().HolderObject() == e.Object && unfilled.Placeholder == "subscription" {
			path = fieldpath.New("spec", "subscriptionID")
			remedy = "set subscriptionID to the subscription's GUID"
		} else if t.ByName && unfilled.Placeholder == "subscription" {
			remedy = "use a cluster that has a subscriptionID"
		}
	}
	finding := e.violation(path, t.cause()+t.grant, "cannot tell whether this is inside its scopes: %v", t.Err).Fix("%s", remedy)
	finding.IsUndetermined = noCredential != nil || e.Cluster().Owner.State == resolve.OwnerMissing
	e.gains.mark(finding, t.ASO)
	e.pointAtCause(finding, t.Err)
}

// pointAtCause relates a finding to the field, if any, that keeps an ID from being known.
func (e enforcement) pointAtCause(finding *rule.Finding, err error) {
	var unfilled *armid.UnfilledError
	var noCredential *inventory.NoCredentialError
	var invalidOwner *inventory.InvalidOwnerError
	cluster := e.Cluster()
	holder := cluster.HolderObject()
	lacksSubscription := errors.Is(err, errOpenRole) || errors.As(err, &unfilled) && unfilled.Placeholder == "subscription"
	switch {
	case errors.As(err, &invalidOwner):
		finding.See(invalidOwner.Of.ASO, invalidOwner.Of.OwnerPath(), "the owner that is not valid")
	case errors.As(err, &noCredential) && noCredential.Found != nil:
		finding.See(noCredential.Found, nil, "the credential")
	case noCredential != nil && e.File != nil && e.File.Input.UnnamedCredential != nil:
		finding.See(e.File.Input.UnnamedCredential, nil, "this may be the credential")
	case !lacksSubscription || holder == nil:
	case cluster.Owner.Annotation != "":
		finding.See(holder, fieldpath.Annotation(cluster.Owner.Annotation), "the cluster's owner")
	case holder != e.Object:
		finding.See(holder, cluster.SubscriptionPath(), "the cluster's subscription")
	}
}
