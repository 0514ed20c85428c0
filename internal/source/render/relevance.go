package render

import (
	"bytes"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/source/kustomize"
	"github.com/capz-armguard/armguard/internal/source/manifest"
	"github.com/capz-armguard/armguard/internal/source/mentions"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// This file guesses whether something that cannot be rendered may concern Azure. Only then does it get a warning.

var azureTarget = regexp.MustCompile(`\bkind\\?"?: *\\?["']?Azure[A-Z]\w*(Cluster|Machine|Pool|Plane|Template)?|\bgroup\\?"?: *\\?["']?[\w.]+\.azure\.com`)

// patchesAzure reports whether a text has an Azure object, or a patch for one.
func patchesAzure(text []byte) bool { return mentions.AzureObject(text) || azureTarget.Match(text) }

// mayDeployAzure goes by a deployer's own text, or that of its values: Azure objects, patches for them, or a
// subscription or a resource group to put them in. ASO itself is given a subscription, and makes nothing there.
func mayDeployAzure(text []byte) bool {
	if patchesAzure(text) {
		return true
	}
	lower := bytes.ToLower(text)
	mayNamePlace := slices.ContainsFunc([]string{"subscription", "resourcegroup", "resource_group", "resource-group"}, func(word string) bool {
		return bytes.Contains(lower, []byte(word))
	})
	return mayNamePlace && !isAboutOperator(text) && namesPlaceInAzure(settingsInText(text))
}

var (
	placeName        = regexp.MustCompile(`(?i)^[\w.\[\]-]*(subscription[_.-]?ids?|resource[_-]?groups?([_.-]?(name|id))?)$`)
	subscriptionName = regexp.MustCompile(`(?i)subscription(name)?$`)
	environmentName  = regexp.MustCompile(`(?i)env(ironment|s|_?vars)?$`)
	armID            = regexp.MustCompile(`(?i)^/subscriptions/[^/]+(/resourceGroups/|$)`)
)

// namesPlaceInAzure reports whether a setting gives a subscription or a resource group. One in a program's environment
// or among its flags is what that program reads.
func namesPlaceInAzure(settings []setting) bool {
	return slices.ContainsFunc(settings, func(s setting) bool {
		text, _ := s.value.(string)
		if environmentName.MatchString(s.within) || strings.HasPrefix(s.name, "--") {
			return false
		}
		return placeName.MatchString(s.name) && !isEmpty(s.value) || armID.MatchString(text) || armid.IsGUID(text) && subscriptionName.MatchString(s.name)
	})
}

// anyFile reports whether a test holds for one of some files.
func anyFile(repository *repo.Repository, names []string, test func(text []byte) bool) bool {
	return slices.ContainsFunc(names, func(name string) bool { return test(repository.Text(name)) })
}

// mentionsAzure reports whether a file of the repository mentions an Azure object.
func (s *survey) mentionsAzure(name string) bool {
	return s.azureMentions.Get(name, func() bool { return mentions.AzureObject(s.repository.Text(name)) })
}

// hasAzureBelow reports whether a file of the input whose name has a prefix mentions an Azure object. It is false for "".
func (s *survey) hasAzureBelow(prefix string) bool {
	names := s.azureFiles()
	i, _ := slices.BinarySearch(names, prefix)
	return prefix != "" && i < len(names) && strings.HasPrefix(names[i], prefix)
}

func (s *survey) hasAzureIn(dir string) bool {
	return s.hasAzureBelow(dir+"/") || dir == "." && len(s.azureFiles()) > 0
}

func (s *survey) findAzureFiles() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.input)), func(name string) bool { return !mentions.AzureObject(s.input[name].Text) })
}

// mayConcernAzure goes by the files that the view has read for the kustomization. deployer may be nil. failure says why
// it cannot be built, if so; the files that were read may then be only a part of it.
func (r kustomizeRecipe) mayConcernAzure(s *survey, deployer *Object, view *repo.View, failure error) bool {
	switch {
	case r.isAlone, anyFile(view.Repository, view.Read(), patchesAzure):
		return true
	case deployer != nil && patchesAzure(deployer.YAML):
		return true
	case failure != nil && s.hasAzureIn(r.dir):
		return true
	case errors.Is(failure, kustomize.ErrNotAKustomization):
		return slices.ContainsFunc(view.Read(), func(file string) bool { return s.isMeantForKustomize(file) && s.leadsToAzure(file) })
	}
	return false
}

// isMeantForKustomize tells a broken kustomization from another file of that name, such as a Kustomization of Flux.
func (s *survey) isMeantForKustomize(file string) bool {
	documents := documentsOf(s.input[file])
	if len(documents) == 0 {
		return s.leadsToAzure(file)
	}
	return len(documents) == 1 && documents[0].Content["spec"] == nil
}

var pathUpwards = regexp.MustCompile(`\.\./[\w./-]*`)

// leadsToAzure is for a kustomization that cannot be read. It follows whatever looks like a path out of its folder.
func (s *survey) leadsToAzure(file string) bool {
	seen := sets.New(file)
	for waiting := []string{file}; len(waiting) > 0; waiting = waiting[1:] {
		current := waiting[0]
		if !kustomize.IsFile(current) {
			continue
		}
		for _, entry := range pathUpwards.FindAll(s.input[current].Text, -1) {
			target := path.Join(path.Dir(current), string(entry))
			if s.hasAzureIn(target) || mentions.AzureObject(s.input[target].Text) {
				return true
			}
			for _, name := range konfig.RecognizedKustomizationFileNames() {
				if next := path.Join(target, name); !seen.Has(next) {
					seen.Insert(next)
					waiting = append(waiting, next)
				}
			}
		}
	}
	return false
}

// mayConcernAzure goes by the files that the view has read for the chart. deployer may be nil.
func (r chartRecipe) mayConcernAzure(deployer *Object, view *repo.View) bool {
	if deployer != nil && patchesAzure(deployer.YAML) {
		return true
	}
	// A CRD of ASO names its group, but makes nothing in Azure.
	manifests := slices.DeleteFunc(slices.Clone(view.Read()), func(name string) bool {
		inChart := "/" + strings.TrimPrefix(name, r.release.Chart+"/")
		return !manifest.IsWanted(name) || strings.Contains(inChart, "/crds/")
	})
	return anyFile(view.Repository, manifests, mentions.AzureObject)
}
