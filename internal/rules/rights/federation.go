package rights

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/lower/rights"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// The service accounts and namespaces that the controllers are installed with.
const (
	capzAccount, capzNamespace = "capz-manager", "capz-system"
	asoAccount, asoNamespace   = "azureserviceoperator-default", "azureserviceoperator-system"

	audience = "api://AzureADTokenExchange"
)

func subjectOf(namespace, account string) string {
	return "system:serviceaccount:" + namespace + ":" + account
}

func checkFederation(p *rule.Pass) {
	var seen []facts.Credential
	for _, r := range p.Outgoing() {
		if r.Subscription == "" || slices.Contains(seen, r.Azure.By) {
			continue
		}
		seen = append(seen, r.Azure.By)
		if _, isFederated := rights.ClientOf(r); !isFederated {
			continue
		}
		// Without the identity, azure-rights says that the credential was not checked.
		if holder := rights.HolderOf(r); holder.Identity.Problem == nil {
			checkTrust(p, r, holder)
		}
	}
}

func checkTrust(p *rule.Pass, r sent.Request, holder rights.Holder) {
	identity, err := armid.Parse(holder.Identity.Value.ID)
	if err != nil {
		return
	}
	listed := r.Azure.Federations(identity.String())
	if listed.Problem != nil {
		p.UnansweredOnce(r, r.Cause(), listed.Problem, fmt.Sprintf("the federated credentials of %s were", holder.Credential))
		return
	}
	subjects := trustedBy(p, identity)
	isNone := len(subjects)+len(listed.Value.Value) == 0
	for _, each := range listed.Value.Value {
		if each.Properties.Audiences == nil || slices.Contains(each.Properties.Audiences, audience) {
			subjects = append(subjects, each.Properties.Subject)
		}
	}
	if slices.Contains(subjects, "") {
		return // An expression or a variable may match anything.
	}
	at := r.Cause()
	if object := p.Graph.IdentityOf(holder.Credential); object != nil {
		at = p.FieldOf(object, &object.Spec.ClientID)
	}
	for _, subject := range lacking(r, subjects) {
		reportDistrust(p, at, identity, subject).AsOf(listed.Outdated, holder.Identity.Outdated).WarnIf(!isNone || p.IsAlone())
	}
}

func reportDistrust(p *rule.Pass, at doc.Value, identity armid.ID, subject string) *rule.Finding {
	cause := strings.ToLower(identity.String()) + " " + subject
	return p.At(at, "the managed identity %.100q has no federated credential for %s with the audience %s, so that controller cannot sign in", identity.Name, subject, audience).
		Fix("add one with `az identity federated-credential create --name %s --identity-name %s --resource-group %s --subscription %s --issuer ISSUER --subject %s`",
			subject[strings.LastIndex(subject, ":")+1:], printable.ShellWord(identity.Name), printable.ShellWord(identity.Group), identity.Subscription, subject).
		Keyed(cause).OncePer(cause)
}

// lacking returns the subjects that a credential needs and does not have.
func lacking(r sent.Request, subjects []string) []string {
	// CAPZ brings its own ASO, so a namespace that has both accounts is where they were installed.
	for _, subject := range subjects {
		if start, isOfCAPZ := strings.CutSuffix(subject, ":"+capzAccount); isOfCAPZ && slices.Contains(subjects, start+":"+asoAccount) {
			return nil
		}
	}
	wanted := []string{subjectOf(capzNamespace, asoAccount)}
	switch operator := r.Node.Graph.Operator; {
	case r.Azure.By.IsIdentity:
		wanted = append(wanted, subjectOf(capzNamespace, capzAccount))
	case r.ASO == nil || r.ASO.EmbeddedIn != nil || operator != nil && operator.IsOfCAPZ:
	case !slices.Contains(subjects, wanted[0]):
		wanted[0] = subjectOf(asoNamespace, asoAccount) // An ASO that stands alone will do too.
	}
	return slices.DeleteFunc(wanted, func(subject string) bool { return slices.Contains(subjects, subject) })
}

// trustedBy returns the subjects of the federated credentials that the input gives an identity. One that is not known is empty.
func trustedBy(p *rule.Pass, identity armid.ID) []string {
	all := rule.OfPeers(p, "federated credentials", func() map[string][]string {
		byIdentity := map[string][]string{}
		for peer := range p.Copies() {
			for _, r := range rule.PutsOf(peer) {
				if r.Type.Is(armid.FederatedCredential) {
					name := path.Base(armid.Above(r.Address()))
					if name = strings.ToLower(name); strings.ContainsAny(name, "{$") || !strings.HasPrefix(r.Address(), "/") {
						name = "" // It may be any identity's.
					}
					byIdentity[name] = append(byIdentity[name], sent.Request{Request: r}.Text("properties", "subject").Text)
				}
			}
		}
		return byIdentity
	})
	return slices.Concat(all[strings.ToLower(identity.Name)], all[""])
}
