package deployers

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const seedsOfEachKind = 8

// tool is what a generated repository needs to know of a kind of deployer.
type tool struct {
	// top is the folder that the entry point applies.
	top   string
	under func(files) files
	// deployer returns the manifest that applies a folder, and parent one that applies other deployers.
	deployer, parent func(name, path string, patches ...string) string
	// settings are patches for a deployer, and marks for an Azure object.
	settings, marks []string
	isChart         bool
}

func randomScenarios() map[string]scenario {
	tools := map[string]tool{
		"kustomizations": {
			top: "clusters/prod", under: underFlux, deployer: kustomization, parent: kustomization,
			settings: []string{withoutPruning, `spec: {deletionPolicy: Orphan}`, `spec: {deletionPolicy: Delete}`, `spec: {force: true}`},
			marks:    []string{fluxMark("prune", "disabled"), keptByHelm},
		},
		"releases": {
			top: "clusters/prod", under: underFlux, deployer: release, parent: kustomization, isChart: true,
			settings: []string{`spec: {targetNamespace: acme-team}`, `spec: {storageNamespace: acme-other}`, `spec: {values: {unused: 1}}`},
			marks:    []string{keptByHelm, fluxMark("prune", "disabled")},
		},
		"applications": {
			top: "apps", under: underArgo, deployer: application, parent: application,
			settings: []string{withFinalizer, withFinalizer, noAutomaticDrop, manualSync},
			marks:    []string{syncOptions("Prune=false"), syncOptions("Delete=false"), keptByHelm},
		},
	}
	all := map[string]scenario{}
	for name, tool := range tools {
		for seed := range uint64(seedsOfEachKind) {
			all[fmt.Sprintf("%s-%02d", name, seed)] = generate(tool, rand.New(rand.NewPCG(seed, uint64(len(name)))))
		}
	}
	return all
}

// unit is a deployer in a generated repository.
type unit struct {
	name, file, folder string
	// objects are the files of its Azure objects.
	objects []string
}

// generate makes three deployers, of which some are under a parent, and a commit that edits two of them.
func generate(t tool, random *rand.Rand) scenario {
	some := func(patches []string) []string {
		return slices.DeleteFunc(slices.Clone(patches), func(string) bool { return random.IntN(4) > 0 })
	}
	const parentFolder = "group"
	parentFile := t.top + "/group.yaml"
	repository := t.under(files{parentFile: t.parent("acme-group", parentFolder), parentFolder + "/shared.yaml": group("shared")})
	var units []unit
	for _, name := range []string{"one", "two", "three"} {
		path := "units/" + name
		u := unit{name: "acme-" + name, file: pick(random, t.top, t.top, parentFolder) + "/" + name + ".yaml", folder: path}
		repository[u.file] = t.deployer(u.name, path, some(t.settings)...)
		if t.isChart {
			u.folder += "/templates"
			repository[path+"/Chart.yaml"] = chart(name, "1.0.0")
		}
		for _, suffix := range []string{"-a", "-b"} {
			file := u.folder + "/" + name + suffix + ".yaml"
			repository[file] = group(name+suffix, some(t.marks)...)
			u.objects = append(u.objects, file)
		}
		units = append(units, u)
	}
	random.Shuffle(len(units), func(i, j int) { units[i], units[j] = units[j], units[i] })

	// The third deployer only receives, so that no edit depends on another.
	var edits []edit
	for _, u := range units[:2] {
		target := pick(random, u.objects...)
		edits = append(edits, pick(random,
			drop(target),
			patch(target, tagged),
			patch(target, named(u.name[len("acme-"):]+"-renamed")),
			move(target, units[2].folder+"/from-"+u.name+".yaml"),
			move(target, "archive/"+u.name+".yaml"),
			drop(u.file),
			patch(u.file, named(u.name+"-renamed")),
			patch(u.file, pick(random, t.settings...)),
			move(u.file, pick(random, t.top, parentFolder)+"/moved-"+u.name+".yaml"),
		))
	}
	if random.IntN(8) == 0 {
		edits = append(edits, patch(parentFile, named("acme-regrouped")))
	}
	return from(repository).then(edits...)
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
