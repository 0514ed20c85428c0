package deployers

import (
	"fmt"
	"maps"

	"sigs.k8s.io/yaml"
)

const setFile = "apps/teams.yaml"

// applicationSet makes an Application acme-NAME for the folder teams/NAME, where a template gives the name.
func applicationSet(name, generator string, patches ...string) string {
	template := merged(application("acme-"+name, "teams/"+name), `{apiVersion: null, kind: null, metadata: {namespace: null}}`)
	spec := fmt.Sprintf(`spec: {generators: [%s], template: %s}`, generator, must(yaml.YAMLToJSON([]byte(template))))
	return merged(object("argoproj.io/v1alpha1", "ApplicationSet", "argocd", "acme-teams", spec), patches...)
}

func list(elements string) string { return `{list: {elements: [` + elements + `]}}` }

func inGit(settings string) string {
	return fmt.Sprintf(`{git: {repoURL: %q, revision: main, %s}}`, repositoryURL, settings)
}

func generators(all string) edit { return patch(setFile, `spec: {generators: [`+all+`]}`) }

const goTemplate = `spec: {goTemplate: true}`

// twoTeams has a folder for each of red and blue, with a group of that name and one for logs.
func twoTeams(set string) files {
	return underArgo(files{
		setFile: set, "teams/red/main.yaml": group("red"), "teams/red/logs.yaml": group("red-logs"),
		"teams/blue/main.yaml": group("blue"), "teams/blue/logs.yaml": group("blue-logs"),
	})
}

func setScenarios() map[string]scenario {
	all := setDeletions()
	maps.Copy(all, setGenerators())
	return all
}

func setDeletions() map[string]scenario {
	base := twoTeams(applicationSet("{{team}}", list(`{team: red}, {team: blue}`)))
	dropBlue := generators(list(`{team: red}`))
	template := func(text string) edit { return patch(setFile, `spec: {template: `+text+`}`) }
	policy := func(text string) edit { return patch(setFile, `spec: {syncPolicy: `+text+`}`) }
	preserve := policy(`{preserveResourcesOnDeletion: true}`)
	rename := template(`{metadata: {name: "acme-team-{{team}}"}}`)
	patched := twoTeams(applicationSet("{{.team}}", list(`{team: red, prune: true}, {team: blue, prune: false}`), goTemplate,
		`spec: {templatePatch: "spec: {syncPolicy: {automated: {prune: {{.prune}} }}}"}`))
	return map[string]scenario{
		"element-added":                       from(base, dropBlue).then(generators(list(`{team: red}, {team: blue}`))),
		"elements-exchanged":                  from(base).then(generators(list(`{team: blue}, {team: red}`))),
		"element-removed":                     from(base).then(dropBlue),
		"element-removed-without-pruning":     from(base, template(`{`+noAutomaticDrop+`}`)).then(dropBlue),
		"element-removed-with-manual-sync":    from(base, template(`{`+manualSync+`}`)).then(dropBlue),
		"element-removed-but-preserved":       from(base, preserve).then(dropBlue),
		"element-removed-as-preserving-start": from(base).then(dropBlue, preserve),
		"element-removed-with-own-finalizer":  from(base, preserve, template(`{`+withFinalizer+`}`)).then(dropBlue),
		"element-removed-with-delete-false":   from(base, patch("teams/blue/main.yaml", syncOptions("Delete=false"))).then(dropBlue),
		"element-removed-with-create-update":  from(base, policy(`{applicationsSync: create-update}`)).then(dropBlue),
		"last-element-removed":                from(base).then(generators(list(``))),
		"element-twice":                       from(base).then(generators(list(`{team: red}, {team: red}`))),
		"applications-renamed":                from(base).then(rename),
		"applications-renamed-but-preserved":  from(base, preserve).then(rename),
		"object-removed":                      from(base).then(drop("teams/blue/logs.yaml")),
		"object-moved-between-applications":   from(base).then(move("teams/blue/logs.yaml", "teams/red/more.yaml")),
		"removed":                             from(base).then(drop(setFile)),
		"removed-but-preserved":               from(base, preserve).then(drop(setFile)),
		"pruning-by-template-patch":           from(patched).then(drop("teams/red/logs.yaml"), drop("teams/blue/logs.yaml")),
		"missing-key-fails": from(patched, patch(setFile, `spec: {goTemplateOptions: [missingkey=error]}`)).
			then(generators(list(`{team: red}`))),
	}
}

func setGenerators() map[string]scenario {
	folders := twoTeams(applicationSet("{{path.basename}}", inGit(`directories: [{path: teams/*}]`)))
	goFolders := twoTeams(applicationSet("{{index .path.segments 1}}", inGit(`directories: [{path: teams/*}]`), goTemplate))
	configured := twoTeams(applicationSet("{{team.name}}", inGit(`files: [{path: config/*.yaml}]`))).
		with(put("config/red.yaml", "team: {name: red}\n"), put("config/blue.yaml", "team: {name: blue}\n"))
	selected := func(blue string) string {
		return `{list: {elements: [{team: red, stage: prod}, {team: blue, stage: ` + blue + `}]}, selector: {matchLabels: {stage: prod}}}`
	}
	matrix := func(parts string) string {
		return `{matrix: {generators: [` + inGit(`directories: [{path: teams/*}]`) + `, ` + list(parts) + `]}}`
	}
	parts := twoTeams(applicationSet("{{.path.basename}}-{{.part}}", matrix(`{part: main}, {part: logs}`), goTemplate,
		`spec: {template: {spec: {source: {path: "{{.path.path}}", directory: {include: "{{.part}}.yaml"}}}}}`))
	merge := func(teams, overrides string) string {
		return `{merge: {mergeKeys: [team], generators: [` + list(teams) + `, ` + list(overrides) + `]}}`
	}
	const both = `{team: red, skip: none}, {team: blue, skip: none}`
	overridden := twoTeams(applicationSet("{{team}}", merge(both, `{team: blue, skip: nothing}`),
		`spec: {template: {spec: {source: {directory: {exclude: "{{skip}}.yaml"}}}}}`))
	// No Application is sent to these servers.
	cluster := func(name, fleet string) edit {
		return put("apps/"+name+".yaml", object("v1", "Secret", "argocd", "acme-"+name,
			fmt.Sprintf(`metadata: {labels: {argocd.argoproj.io/secret-type: cluster, fleet: %s, team: %s}}`, fleet, name),
			fmt.Sprintf(`stringData: {name: acme-%s, server: "https://127.0.0.1:1/acme-%[1]s"}`, name)))
	}
	clusters := twoTeams(applicationSet("{{metadata.labels.team}}", `{clusters: {selector: {matchLabels: {fleet: acme}}}}`)).
		with(cluster("red", "acme"), cluster("blue", "acme"))
	return map[string]scenario{
		"folder-removed":             from(folders).then(drop("teams/blue")),
		"folder-removed-go-template": from(goFolders).then(drop("teams/blue")),
		"folder-renamed":             from(folders).then(move("teams/blue", "teams/green")),
		"folder-hidden":              from(folders).then(move("teams/blue", "teams/.blue")),
		"folder-excluded":            from(folders).then(generators(inGit(`directories: [{path: teams/blue, exclude: true}, {path: teams/*}]`))),
		"folder-added-deeper":        from(folders).then(put("teams/blue/more/audit.yaml", group("audit"))),
		"file-removed":               from(configured).then(drop("config/blue.yaml")),
		"file-moved-deeper":          from(configured).then(move("config/blue.yaml", "config/old/blue.yaml")),
		"file-no-longer-matches":     from(configured).then(move("config/blue.yaml", "config/blue.yml")),
		"files-joined-in-a-list":     from(configured).then(drop("config"), put("config/all.yaml", "- team: {name: red}\n- team: {name: blue}\n")),
		"selector-drops-an-element":  from(twoTeams(applicationSet("{{team}}", selected("prod")))).then(generators(selected("dev"))),
		"list-becomes-folders": from(twoTeams(applicationSet("{{team}}", list(`{team: red}, {team: blue}`))), patch(setFile, withFinalizer)).
			then(put(setFile, merged(folders[setFile], withFinalizer))),
		"matrix-loses-an-element":     from(parts).then(generators(matrix(`{part: main}`))),
		"matrix-loses-a-folder":       from(parts).then(drop("teams/blue")),
		"merge-overrides-a-value":     from(overridden).then(generators(merge(both, `{team: blue, skip: logs}`))),
		"merge-loses-an-override":     from(overridden).then(generators(merge(both, `{team: green, skip: logs}`))),
		"merge-loses-a-first-element": from(overridden).then(generators(merge(`{team: red, skip: none}`, `{team: blue, skip: nothing}`))),
		"cluster-removed":             from(clusters).then(drop("apps/blue.yaml")),
		"cluster-no-longer-selected":  from(clusters).then(cluster("blue", "spare")),
	}
}
