package deployers

import (
	"fmt"
	"maps"
	"strings"
)

const (
	appFile     = "apps/infra.yaml"
	sideAppFile = "apps/side.yaml"
)

func syncOptions(options string) string { return annotated("argocd.argoproj.io/sync-options", options) }

// oneApplication applies the groups data and logs.
func oneApplication() files {
	return underArgo(files{appFile: application("acme-infra", "infra"), dataFile: group("data"), "infra/logs.yaml": group("logs")})
}

func applicationScenarios() map[string]scenario {
	all := applicationPruning()
	for _, more := range []map[string]scenario{applicationMoves(), applicationSyncs(), applicationFolders(), applicationCharts()} {
		maps.Copy(all, more)
	}
	return all
}

func applicationPruning() map[string]scenario {
	base := oneApplication()
	finalized := base.with(patch(appFile, withFinalizer))
	option := func(text string) edit { return patch(dataFile, syncOptions(text)) }
	byDefault := func(text string) edit { return patch(appFile, `spec: {syncPolicy: {syncOptions: [`+text+`]}}`) }
	empty := together(drop("infra"), put("infra/README.md", "Empty.\n"))
	const teamsFile = "apps/teams.yaml"
	nested := base.with(move(appFile, "teams/infra.yaml"), put("teams/audit.yaml", group("audit")), put(teamsFile, application("acme-teams", "teams")))
	return map[string]scenario{
		"object-updated-and-added":            from(base).then(patch(dataFile, tagged), put("infra/new.yaml", group("new"))),
		"object-removed":                      from(base).then(drop(dataFile)),
		"object-removed-without-pruning":      from(base, patch(appFile, noAutomaticDrop)).then(drop(dataFile)),
		"object-removed-as-pruning-ends":      from(base).then(drop(dataFile), patch(appFile, noAutomaticDrop)),
		"object-removed-as-pruning-starts":    from(base, patch(appFile, noAutomaticDrop)).then(drop(dataFile), patch(appFile, `spec: {syncPolicy: {automated: {prune: true}}}`)),
		"object-removed-with-manual-sync":     from(base, patch(appFile, manualSync)).then(drop(dataFile)),
		"object-removed-with-sync-disabled":   from(base, patch(appFile, `spec: {syncPolicy: {automated: {enabled: false}}}`)).then(drop(dataFile)),
		"kept-object-removed-with-manual":     from(base, patch(appFile, manualSync), option("Prune=false")).then(drop(dataFile)),
		"object-removed-with-prune-false":     from(base, option("Prune=false")).then(drop(dataFile)),
		"object-removed-with-delete-false":    from(base, option("Delete=false")).then(drop(dataFile)),
		"object-removed-with-helms-keep":      from(base, patch(dataFile, keptByHelm)).then(drop(dataFile)),
		"object-removed-with-default-to-keep": from(base, byDefault("Prune=false")).then(drop(dataFile)).since("Argo CD 3.4"),
		"object-removed-against-the-default":  from(base, byDefault("Prune=false"), option("Prune=true")).then(drop(dataFile)),
		"emptied":                             from(base).then(empty),
		"emptied-with-allow-empty":            from(base, patch(appFile, `spec: {syncPolicy: {automated: {allowEmpty: true}}}`)).then(empty),
		"all-objects-exchanged":               from(base).then(empty, put("infra/new.yaml", group("new"))),
		"removed":                             from(base).then(drop(appFile)),
		"removed-with-finalizer":              from(finalized).then(drop(appFile)),
		"removed-with-background-finalizer":   from(base, patch(appFile, `metadata: {finalizers: [resources-finalizer.argocd.argoproj.io/background]}`)).then(drop(appFile)),
		"removed-with-finalizer-and-manual":   from(finalized, patch(appFile, manualSync)).then(drop(appFile)),
		"removed-with-delete-false":           from(finalized, option("Delete=false")).then(drop(appFile)),
		"removed-with-prune-false":            from(finalized, option("Prune=false")).then(drop(appFile)),
		"removed-with-helms-keep":             from(finalized, patch(dataFile, keptByHelm)).then(drop(appFile)),
		"removed-with-default-to-keep":        from(finalized, byDefault("Delete=false")).then(drop(appFile)).since("Argo CD 3.4"),
		"removed-against-the-default":         from(finalized, byDefault("Delete=false"), option("Delete=true")).then(drop(appFile)),
		"removed-but-itself-kept":             from(finalized, patch(appFile, syncOptions("Prune=false"))).then(drop(appFile)),
		"removed-from-a-root-without-pruning": from(finalized, patch(argoEntry, noAutomaticDrop)).then(drop(appFile)),
		"removed-from-a-manual-root":          from(finalized, patch(argoEntry, manualSync)).then(drop(appFile)),
		"removed-as-the-roots-last":           from(finalized, patch(argoEntry, `spec: {syncPolicy: {automated: {allowEmpty: null}}}`)).then(drop(appFile)),
		"parent-removed":                      from(nested, patch("teams/infra.yaml", withFinalizer)).then(drop(teamsFile)),
		"parent-removed-with-finalizer":       from(nested, patch(teamsFile, withFinalizer)).then(drop(teamsFile)),
		"parent-removed-with-both-finalizers": from(nested, patch(teamsFile, withFinalizer), patch("teams/infra.yaml", withFinalizer)).then(drop(teamsFile)),
		"namespace-removed":                   from(base, put("apps/team.yaml", namespace("acme-team"))).then(drop("apps/team.yaml"), drop(appFile)),
	}
}

func applicationMoves() map[string]scenario {
	base := oneApplication()
	rename := patch(appFile, named("acme-platform"))
	side := put("side/audit.yaml", group("audit"))
	two := base.with(side, put(sideAppFile, application("acme-side", "side")))
	moveData := move(dataFile, "side/data.yaml")
	sources := func(paths ...string) edit {
		var all []string
		for _, path := range paths {
			all = append(all, source(path))
		}
		return patch(appFile, `spec: {source: null, sources: [`+strings.Join(all, ", ")+`]}`)
	}
	both := base.with(side, sources("infra", "side"))
	unplaced := patch(dataFile, `metadata: {namespace: null}`)
	return map[string]scenario{
		"renamed":                         from(base).then(rename),
		"renamed-with-finalizer":          from(base, patch(appFile, withFinalizer)).then(rename),
		"renamed-with-delete-false":       from(base, patch(appFile, withFinalizer), patch(dataFile, syncOptions("Delete=false"))).then(rename),
		"folder-renamed":                  from(base).then(move("infra", "platform"), patch(appFile, `spec: {source: {path: platform}}`)),
		"destination-changed":             from(base, unplaced).then(patch(appFile, `spec: {destination: {namespace: acme-other}}`)),
		"object-moved-to-a-sibling":       from(two).then(moveData),
		"object-moved-without-pruning":    from(two, patch(appFile, noAutomaticDrop)).then(moveData),
		"object-moved-with-prune-false":   from(two, patch(dataFile, syncOptions("Prune=false"))).then(moveData),
		"source-removed":                  from(both).then(sources("side")),
		"source-removed-with-finalizer":   from(both, patch(appFile, withFinalizer, noAutomaticDrop)).then(sources("side")),
		"sources-exchanged":               from(both).then(sources("side", "infra")),
		"source-becomes-a-list":           from(base, patch(appFile, withFinalizer)).then(sources("infra")),
		"object-moved-between-sources":    from(both).then(moveData),
		"object-removed-from-one-of-both": from(both, duplicate(dataFile, "side/data.yaml")).then(drop(dataFile)),
	}
}

func applicationSyncs() map[string]scenario {
	base := oneApplication()
	const clusterFile = "infra/cluster.yaml"
	cluster := base.with(put(clusterFile, azureCluster("shop")))
	relocate := patch(clusterFile, relocated)
	recreate := patch(dataFile, syncOptions("Force=true,Replace=true"))
	hook := func(phase string) edit { return patch(dataFile, annotated("argocd.argoproj.io/hook", phase)) }
	touch := patch("infra/logs.yaml", tagged)
	return map[string]scenario{
		"refused-edit":                   from(cluster).then(relocate),
		"refused-edit-beside-a-removal":  from(cluster).then(relocate, drop(dataFile)),
		"refused-edit-with-replace":      from(cluster, patch(clusterFile, syncOptions("Replace=true"))).then(relocate),
		"refused-edit-with-force":        from(cluster, patch(clusterFile, syncOptions("Force=true"))).then(relocate),
		"refused-edit-recreated":         from(cluster, patch(clusterFile, syncOptions("Force=true,Replace=true"))).then(relocate),
		"replaced-at-an-edit":            from(base, patch(dataFile, syncOptions("Replace=true"))).then(patch(dataFile, tagged)),
		"recreated-at-an-edit":           from(base, recreate).then(patch(dataFile, tagged)),
		"recreated-at-anothers-edit":     from(base, recreate).then(touch),
		"recreated-only-if-out-of-sync":  from(base, recreate, patch(appFile, `spec: {syncPolicy: {syncOptions: [ApplyOutOfSyncOnly=true]}}`)).then(touch),
		"recreated-without-a-sync":       from(base, recreate).then(put("README.md", "Fleet.\n")),
		"recreated-by-default":           from(base, patch(appFile, `spec: {syncPolicy: {syncOptions: [Force=true, Replace=true]}}`)).then(touch),
		"hook-at-a-sync":                 from(base, hook("PreSync")).then(touch),
		"hook-after-a-sync":              from(base, hook("PostSync")).then(touch),
		"hook-of-helm-at-a-sync":         from(base, patch(dataFile, annotated("helm.sh/hook", "pre-install"))).then(touch),
		"hook-without-a-sync":            from(base, hook("PreSync")).then(put("README.md", "Fleet.\n")),
		"hook-edited-alone":              from(base, hook("PreSync")).then(patch(dataFile, tagged)),
		"hook-removed":                   from(base, hook("PreSync")).then(drop(dataFile), touch),
		"hook-of-a-removed-application":  from(base, hook("PreSync"), patch(appFile, withFinalizer)).then(drop(appFile)),
		"object-becomes-a-hook":          from(base).then(hook("PreSync")),
		"object-becomes-a-hook-at-sync":  from(base).then(hook("PreSync"), touch),
		"object-becomes-skipped-at-sync": from(base).then(hook("Skip"), touch),
	}
}

func applicationFolders() map[string]scenario {
	base := oneApplication()
	set := func(settings string) edit { return patch(appFile, `spec: {source: `+settings+`}`) }
	recurse := set(`{directory: {recurse: true}}`)
	listed := base.with(put("infra/kustomization.yaml", overlay("data.yaml", "logs.yaml")))
	excluding := "directory: {exclude: data.yaml}\n"
	jsonnet := put("infra/audit.jsonnet",
		`{apiVersion: "resources.azure.com/v1api20200601", kind: "ResourceGroup", metadata: {name: "au" + "dit"}, spec: {location: "westeurope"}}`)
	component := listed.with(put("extra/audit.yaml", group("audit")), set(`{kustomize: {components: [../extra]}}`),
		put("extra/kustomization.yaml", merged(overlay("audit.yaml"), `{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component}`)))
	hydrated := base.with(put("apps/writer.yaml", object("v1", "Secret", "argocd", "acme-writer",
		`metadata: {labels: {argocd.argoproj.io/secret-type: repository-write}}`, fmt.Sprintf(`stringData: {type: git, url: %q}`, repositoryURL))),
		patch(appFile, `spec: {source: null, sourceHydrator: {drySource: `+source("infra")+`, syncSource: {targetBranch: hydrated, path: prod}}}`))
	return map[string]scenario{
		"excluded":                    from(base).then(set(`{directory: {exclude: "{data,other}.yaml"}}`)),
		"excluded-by-a-file":          from(base).then(put("infra/.argocd-source.yaml", excluding)),
		"excluded-by-its-own-file":    from(base).then(put("infra/.argocd-source-acme-infra.yaml", excluding)),
		"excluded-by-anothers-file":   from(base).then(put("infra/.argocd-source-acme-side.yaml", excluding)),
		"prefixed-by-a-file":          from(listed).then(put("infra/.argocd-source.yaml", "kustomize: {namePrefix: new-}\n")),
		"marked-to-be-skipped":        from(base).then(put(dataFile, "# +argocd:skip-file-rendering\n"+group("data"))),
		"marked-but-listed":           from(listed).then(put(dataFile, "# +argocd:skip-file-rendering\n"+group("data"))),
		"ignored-only-by-flux":        from(base).then(put(".sourceignore", "data.yaml\n")),
		"moved-to-a-subfolder":        from(base).then(move(dataFile, "infra/groups/data.yaml")),
		"moved-to-a-dot-folder":       from(base, recurse).then(move(dataFile, "infra/.github/data.yaml")),
		"moved-to-a-dot-file":         from(base).then(move(dataFile, "infra/.data.yaml")),
		"removed-from-a-dot-folder":   from(base, recurse, move(dataFile, "infra/.groups/data.yaml")).then(drop("infra/.groups")),
		"jsonnet-removed":             from(base, jsonnet).then(drop("infra/audit.jsonnet")).opaque(),
		"hydrated-object-removed":     from(hydrated).then(drop(dataFile)),
		"hydrated-and-removed":        from(hydrated, patch(appFile, withFinalizer)).then(drop(appFile)),
		"folder-missing":              from(base).then(drop("infra")),
		"listed-file-missing":         from(listed).then(drop(dataFile)),
		"component-missing":           from(component).then(drop("extra")),
		"component-missing-ignored":   from(component, set(`{kustomize: {ignoreMissingComponents: true}}`)).then(drop("extra")),
		"empty-helm-block":            from(base).then(set(`{helm: {}}`)),
		"empty-kustomize-block":       from(base).then(set(`{kustomize: {}}`)),
		"default-directory-block":     from(listed, put("infra/unlisted.yaml", group("unlisted")), patch("infra/kustomization.yaml", `namePrefix: prod-`)).then(set(`{directory: {recurse: false}}`)),
		"helm-block-without-a-chart":  from(base).then(set(`{helm: {releaseName: infra}}`)),
		"directory-block-for-overlay": from(listed, patch("infra/kustomization.yaml", `namePrefix: prod-`)).then(set(`{directory: {exclude: kustomization.yaml}}`)),
	}
}

func applicationCharts() map[string]scenario {
	base := underArgo(landingChart().with(put(appFile, application("acme-infra", "charts/landing")), put(dataTemplate, when(".Values.data", group("data")))))
	set := func(settings string) edit { return patch(appFile, `spec: {source: {helm: `+settings+`}}`) }
	only := func(condition string) edit { return put(dataTemplate, when(condition, group("data"))) }
	const on, off = "data: true\n", "data: false\n"
	optIn := base.with(put(valuesFile, off), put("charts/landing/stages/a.yaml", on))
	publish := together(duplicate("charts/landing", published+"/landing"), drop("charts"),
		patch(appFile, fmt.Sprintf(`spec: {source: {path: null, repoURL: "%s/acme", chart: landing, targetRevision: 1.0.0}}`, chartServer)))
	return map[string]scenario{
		"chart-switched-off":           from(base).then(set(`{valuesObject: {data: false}}`)),
		"chart-switched-off-by-a-file": from(base).then(put("charts/landing/.argocd-source.yaml", `helm: {parameters: [{name: data, value: "false"}]}`)),
		"chart-with-its-own-file-last": from(base, put("charts/landing/.argocd-source-acme-infra.yaml", `helm: {parameters: [{name: data, value: "true"}]}`)).
			then(put("charts/landing/.argocd-source.yaml", `helm: {parameters: [{name: data, value: "false"}]}`)),
		"chart-release-renamed":     from(base).then(set(`{releaseName: platform}`)),
		"chart-with-empty-block":    from(base).then(patch(appFile, `spec: {source: {directory: {recurse: false}}}`)),
		"chart-fails":               from(base).then(put(dataTemplate, `{{ fail "no data" }}`)),
		"values-pattern-gains-file": from(optIn, set(`{valueFiles: ["stages/*.yaml"], ignoreMissingValueFiles: true}`)).then(put("charts/landing/stages/b.yaml", off)),
		"values-pattern-loses-file": from(optIn, set(`{valueFiles: ["stages/*.yaml"], ignoreMissingValueFiles: true}`)).then(drop("charts/landing/stages")),
		"values-pattern-matches-no": from(optIn, set(`{valueFiles: ["stages/*.yaml"]}`)).then(drop("charts/landing/stages")),
		"values-file-missing":       from(optIn, set(`{valueFiles: [stages/a.yaml]}`)).then(drop("charts/landing/stages")),
		"values-file-by-name": from(base, put("charts/landing/acme-infra.yaml", on), set(`{valueFiles: [$ARGOCD_APP_NAME.yaml]}`)).
			then(put("charts/landing/acme-infra.yaml", off)),
		"parameter-by-name": from(base, only(`eq .Values.app "acme-infra"`), set(`{parameters: [{name: app, value: acme-infra}]}`)).
			then(set(`{parameters: [{name: app, value: $ARGOCD_APP_NAME}]}`)),
		"always-an-install":       from(base, only(".Release.IsInstall")).then(patch(logsTemplate, tagged)),
		"api-version-removed":     from(base, only(`.Capabilities.APIVersions.Has "example.com/v1"`), set(`{apiVersions: [example.com/v1]}`)).then(set(`null`)),
		"kube-version-lowered":    from(base, only(`semverCompare ">=1.30-0" .Capabilities.KubeVersion.Version`)).then(set(`{kubeVersion: 1.29.0}`)),
		"chart-moved-to-a-server": from(base).then(publish).opaque(),
		"remote-chart-removed":    from(base, publish, patch(appFile, withFinalizer)).then(drop(appFile)).opaque(),
	}
}
