package render

import (
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/source/helm"
)

// entryPoints are the places of one repository at which a cluster starts to apply it. Files do not name them, so they
// are the deployers of folders that nothing else applies.
type entryPoints struct {
	// hasDeployers is set if a deployer applies a folder of the repository. Otherwise all is applied as it stands.
	hasDeployers bool
	files        sets.Set[string]
	// folders are those of the plain files among them. What lies beside such a file is applied with it.
	folders sets.Set[string]
	// tools are the files of kustomizations and charts that trees start from, and installed the charts among them that a
	// deployer names.
	tools, installed sets.Set[string]
	withheld         withheld
}

// bootstrap is a deployer that applies the folder that it stands in, as `flux bootstrap` writes one.
type bootstrap struct {
	// tool is its API group.
	tool, dir string
}

func (s *survey) entryPoints(unlisted sets.Set[string]) *entryPoints {
	points := &entryPoints{files: sets.New[string](), folders: sets.New[string](), tools: sets.New[string](), installed: sets.New[string]()}
	points.withheld = s.findWithheld()
	var bootstraps []bootstrap
	for _, t := range s.trees {
		bootstraps = append(bootstraps, t.bootstraps...)
	}
	var unrendered []*Object
	for _, t := range s.trees {
		if t.start.recipe != nil {
			points.tools.Insert(t.start.files[0])
		}
		for _, each := range t.producers {
			by, name := each.deployer, each.place.entry
			// What an ApplicationSet deploys, its Applications show. It may name more than they do.
			isSet := by.is(argoApplicationSet)
			if each.gap != nil || isSet {
				unrendered = append(unrendered, by)
			}
			if by.is(fluxRelease) {
				continue
			}
			points.hasDeployers = points.hasDeployers || !isSet && (each.gap == nil || each.gap.isFailure)
			isApplied := len(t.bootstraps) > 0 || !unlisted.Has(s.input[name].Path) && mayStartCluster(name, by.kind.Group, bootstraps)
			if isApplied && !points.files.Has(name) {
				points.files.Insert(name)
				if t.start.recipe == nil {
					points.folders.Insert(path.Dir(name))
				}
			}
		}
	}
	named := namedPaths(unrendered)
	for name := range points.tools {
		if path.Base(name) == helm.ChartFile && isNamedChart(s.relative(path.Dir(name)), named) {
			points.installed.Insert(name)
		}
	}
	return points
}

// mayStartCluster is false for a deployer that the bootstraps of its tool do not reach, unless it lies in a folder
// beside theirs, as clusters/dev does beside clusters/prod.
func mayStartCluster(name, tool string, bootstraps []bootstrap) bool {
	isBootstrapped, isBeside := false, false
	for _, b := range bootstraps {
		if b.tool != tool {
			continue
		}
		if isBelow(name, b.dir) {
			return false
		}
		isBootstrapped = true
		isBeside = isBeside || path.Dir(b.dir) != "." && isBelow(name, path.Dir(b.dir))
	}
	return isBeside || !isBootstrapped
}

func (p *entryPoints) reachOf(name string, isUnlisted bool) Reach {
	isChart := p.tools.Has(name) && path.Base(name) == helm.ChartFile
	isBesideEntryPoint := !p.tools.Has(name) && !isUnlisted && p.folders.Has(path.Dir(name))
	switch {
	case p.installed.Has(name), p.withheld.has(name) && !p.files.Has(name) && !isBesideEntryPoint:
		return Unused
	case !p.hasDeployers, isChart, p.files.Has(name), isBesideEntryPoint:
		return Reached
	}
	return Unreached
}

// namedPaths returns the paths and the names of charts that some deployers have.
func namedPaths(deployers []*Object) []string {
	named := sets.New[string]()
	for _, by := range deployers {
		named.Insert(pathsIn(by.YAML)...)
	}
	return sets.List(named)
}

// isNamedChart reports whether a chart's folder is among some paths, or is that of a chart that is published by its name.
func isNamedChart(dir string, named []string) bool {
	return slices.ContainsFunc(named, func(written string) bool {
		prefix, hasVariable := fixedPrefix(written)
		if hasVariable {
			return prefix != "" && strings.HasPrefix(dir, prefix)
		}
		return dir != "." && (prefix == dir || prefix == path.Base(dir))
	})
}
