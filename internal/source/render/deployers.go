package render

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/source/deployer"
	"github.com/capz-armguard/armguard/internal/source/manifest"
)

var (
	fluxKustomization  = deployer.Kustomization
	fluxRelease        = deployer.HelmRelease
	argoApplication    = deployer.Application
	argoApplicationSet = deployer.ApplicationSet
)

// The kinds that they read.
const (
	fluxSources   = "source.toolkit.fluxcd.io"
	configMapKind = "ConfigMap"
	secretKind    = "Secret"
)

// IsDeployer reports whether a kind is a Kustomization or HelmRelease of Flux, or an Application or ApplicationSet.
func IsDeployer(kind schema.GroupKind) bool { return deployer.IsKind(kind) }

// deployment is what a deployer applies.
type deployment struct {
	recipes []recipe
	// destination names the cluster, unless that is the deployer's own.
	destination string
	// gap is set if it applies more.
	gap *gap
}

// leaveOut keeps the first gap, unless only a later one gets a warning.
func (d *deployment) leaveOut(g *gap) {
	if d.gap == nil || d.gap.isQuiet && !g.isQuiet {
		d.gap = g
	}
}

func (s *survey) deploymentOf(deployer *Object, find finder) deployment {
	var d deployment
	switch deployer.kind.GroupKind() {
	case fluxKustomization:
		d = s.fluxKustomization(deployer, find)
	case fluxRelease:
		d = s.fluxRelease(deployer, find)
	case argoApplication:
		d = s.argoApplication(deployer, s.repository.View())
	default:
		d = s.argoApplicationSet(deployer)
	}
	if g := d.gap; g != nil && g.isElsewhere && g.isQuiet && !isAboutOperator(deployer.YAML) {
		g.isQuiet = !slices.ContainsFunc(s.valueTexts(deployer, find), mayDeployAzure)
	}
	return d
}

func excluded() *gap {
	return &gap{problem: "the configuration excludes what it deploys", isQuiet: true}
}

const notFollowed = "it was read as it is, or without its repository"

// Unfollowed returns a document if it is a deployer that may concern Azure. It is for input that is not rendered.
func Unfollowed(document manifest.Document) []*Unrendered {
	deployer := newObject(document, false)
	if !IsDeployer(deployer.kind.GroupKind()) || !mayDeployAzure(document.Origin.Chunk.Text()) {
		return nil
	}
	deployer.root = &Root{}
	deployer.origin = document.Origin
	g := &gap{problem: notFollowed}
	return []*Unrendered{g.on(deployer)}
}
