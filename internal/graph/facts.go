package graph

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// This file says with whose credential Azure is asked, and written to.

// SetFacts gives a running cluster's graph its source, or with nil takes it away. Each question then keeps the answer that it got
// first, so that no news can make an old error look new.
func (g *Graph) SetFacts(source facts.Source) {
	if g.Facts = source; source != nil {
		g.Facts = &firstAnswers{Source: source}
	}
}

type firstAnswers struct {
	facts.Source
	answers memo.Table[askedBy, facts.Answer]
}

type askedBy struct {
	facts.Credential
	question string
}

func (f *firstAnswers) Answer(by facts.Credential, q *facts.Question) facts.Answer {
	return f.answers.Get(askedBy{Credential: by, question: q.Key()}, func() facts.Answer { return f.Source.Answer(by, q) })
}

// SenderCredential is the one with which a controller writes one of the node's ASO objects, or for nil the rest of its resources.
func (n *Node) SenderCredential(r *Resource) facts.Credential {
	namespace, cluster := n.Object.GetNamespace(), n.SendingCluster()
	ref, cloud := n.Graph.identityRef(cluster)
	secret := facts.Credential{Namespace: namespace, Name: object.NamespaceCredential, UsedIn: namespace, Cloud: cloud}
	switch {
	case r != nil:
		secret.Name = r.CredentialName()
	case ref != nil:
		return facts.Credential{IsIdentity: true, Namespace: cmp.Or(ref.Namespace, namespace), Name: ref.Name, UsedIn: namespace, Cloud: cloud}
	case cluster.ASO != nil:
		secret.Name = cluster.ASO.CredentialName()
	case cluster.CAPI != nil:
		if holder := Get[*object.ASOManaged](n.Graph, cluster.CAPI.Infrastructure); holder != nil && len(holder.Resources) > 0 {
			secret.Name = holder.Resources[0].CredentialName()
		}
	}
	return secret
}

// ReaderCredential is the one with which to look up what an object of the node's cluster refers to. It is SenderCredential, unless
// an annotation names one for that subscription.
func (n *Node) ReaderCredential(of object.Object, r *Resource, subscription string) facts.Credential {
	sender, cluster := n.SenderCredential(r), n.SendingCluster()
	if r != nil {
		return sender
	}
	annotated := []object.Object{of, cluster.DefinedIn()}
	if cluster.CAPI != nil {
		annotated = append(annotated, cluster.CAPI)
	}
	for _, obj := range annotated {
		if obj == nil || obj.GetAnnotations()[object.CredentialFromAnnotation] == "" {
			continue
		}
		named := facts.Credential{Namespace: sender.UsedIn, Name: obj.GetAnnotations()[object.CredentialFromAnnotation], UsedIn: sender.UsedIn, Cloud: sender.Cloud}
		if secret := n.Graph.SecretOf(named); !sender.IsIdentity || secret != nil && armid.SameName(secret.SubscriptionID, subscription) {
			return named
		}
	}
	return sender
}

// SendingCluster is Cluster, but for a deployment or a control plane it is that of its machines.
func (n *Node) SendingCluster() *Cluster {
	if group, isGroup := n.Object.(*object.MachineGroup); isGroup {
		return memo.Get(&n.Memo, "cluster of the machines", func() *Cluster { return n.Graph.MachineOf(group, &infrav1.AzureMachine{}).Cluster() })
	}
	return n.Cluster()
}

// identityRef falls back on the ClusterClass's templates while the cluster's objects have yet to be made.
func (g *Graph) identityRef(cluster *Cluster) (ref *corev1.ObjectReference, cloud string) {
	switch {
	case cluster.SelfManaged != nil:
		return cluster.SelfManaged.Spec.IdentityRef, cluster.SelfManaged.Spec.AzureEnvironment
	case cluster.AKS != nil:
		return cluster.AKS.Spec.IdentityRef, cluster.AKS.Spec.AzureEnvironment
	case cluster.CAPI == nil:
		return nil, ""
	}
	class := Get[*object.ClusterClass](g, cluster.CAPI.Class)
	if class == nil {
		return nil, ""
	}
	if template := Get[*infrav1.AzureClusterTemplate](g, class.Infrastructure); template != nil {
		return template.Spec.Template.Spec.IdentityRef, template.Spec.Template.Spec.AzureEnvironment
	}
	if template := Get[*infrav1.AzureManagedControlPlaneTemplate](g, class.ControlPlane); template != nil {
		return template.Spec.Template.Spec.IdentityRef, template.Spec.Template.Spec.AzureEnvironment
	}
	return nil, ""
}

// IdentityOf returns the object that a credential names, or nil.
func (g *Graph) IdentityOf(credential facts.Credential) *infrav1.AzureClusterIdentity {
	if !credential.IsIdentity {
		return nil
	}
	return Get[*infrav1.AzureClusterIdentity](g, object.Key{Kind: object.IdentityKind, Namespace: credential.Namespace, Name: credential.Name})
}

// SecretOf is IdentityOf for a credential of ASO.
func (g *Graph) SecretOf(credential facts.Credential) *object.Credential {
	if credential.IsIdentity {
		return nil
	}
	return Get[*object.Credential](g, object.Key{Kind: object.SecretKind, Namespace: credential.Namespace, Name: credential.Name})
}
