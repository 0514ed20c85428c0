package deployers

import (
	"fmt"
	"maps"
)

const (
	releaseFile  = "clusters/prod/landing.yaml"
	chartFile    = "charts/landing/Chart.yaml"
	valuesFile   = "charts/landing/values.yaml"
	dataTemplate = "charts/landing/templates/data.yaml"
	logsTemplate = "charts/landing/templates/logs.yaml"
)

// landingChart makes the groups data and logs.
func landingChart() files {
	return files{chartFile: chart("landing", "1.0.0"), valuesFile: "data: true\n", dataTemplate: group("data"), logsTemplate: group("logs")}
}

func oneRelease() files {
	return underFlux(landingChart().with(put(releaseFile, release("landing", "charts/landing"))))
}

func releaseScenarios() map[string]scenario {
	all := releaseIdentities()
	for _, more := range []map[string]scenario{releaseContents(), releaseHooks(), releaseCharts()} {
		maps.Copy(all, more)
	}
	return all
}

func releaseIdentities() map[string]scenario {
	base := oneRelease()
	set := func(spec string) edit { return patch(releaseFile, "spec: "+spec) }
	keep := patch(dataTemplate, keptByHelm)
	rename := patch(releaseFile, named("platform"))
	renameChart := put(chartFile, chart("platform", "1.0.0"))
	two := base.with(put(sideFile, release("side", "charts/side")), put("charts/side/Chart.yaml", chart("side", "1.0.0")),
		put("charts/side/templates/audit.yaml", group("audit")))
	moveData := move(dataTemplate, "charts/side/templates/data.yaml")
	return map[string]scenario{
		"name-set":                           from(base).then(set(`{releaseName: platform}`)),
		"name-set-to-its-default":            from(base).then(set(`{releaseName: landing}`)),
		"name-set-to-its-default-in-target":  from(base, set(`{targetNamespace: acme-team}`)).then(set(`{releaseName: acme-team-landing}`)),
		"name-set-to-its-own-in-target":      from(base, set(`{targetNamespace: acme-team}`)).then(set(`{releaseName: landing}`)),
		"name-set-with-a-kept-object":        from(base, keep).then(set(`{releaseName: platform}`)),
		"name-set-as-an-object-is-kept":      from(base).then(keep, set(`{releaseName: platform}`)),
		"name-set-while-suspended":           from(base).then(set(`{suspend: true}`)).then(set(`{releaseName: platform}`)),
		"name-set-with-orphaning":            from(base, set(`{uninstall: {deletionPropagation: orphan}}`)).then(set(`{releaseName: platform}`)),
		"target-namespace-set":               from(base, set(`{releaseName: landing}`)).then(set(`{targetNamespace: acme-team}`)),
		"target-namespace-set-to-its-own":    from(base, set(`{releaseName: landing}`)).then(set(`{targetNamespace: flux-system}`)),
		"target-namespace-renames-it":        from(base).then(set(`{targetNamespace: flux-system}`)),
		"storage-namespace-set":              from(base).then(set(`{storageNamespace: acme-other}`)),
		"storage-namespace-set-to-its-own":   from(base).then(set(`{storageNamespace: flux-system}`)),
		"chart-renamed":                      from(base).then(renameChart),
		"chart-renamed-in-place":             from(base, set(`{upgrade: {chartNameChangeStrategy: InPlaceUpdate}}`)).then(renameChart),
		"chart-renamed-as-in-place-starts":   from(base).then(renameChart, set(`{upgrade: {chartNameChangeStrategy: InPlaceUpdate}}`)),
		"chart-folder-renamed":               from(base).then(move("charts/landing", "charts/platform"), set(`{chart: {spec: {chart: ./charts/platform}}}`)),
		"renamed":                            from(base).then(rename),
		"renamed-with-the-same-release-name": from(base, set(`{releaseName: landing}`)).then(rename),
		"renamed-with-a-kept-object":         from(base, keep).then(rename),
		"renamed-while-suspended":            from(base, set(`{releaseName: landing}`)).then(set(`{suspend: true}`)).then(rename, set(`{suspend: false}`)),
		"removed":                            from(base).then(drop(releaseFile)),
		"removed-with-its-chart":             from(base).then(drop(releaseFile), drop("charts")),
		"removed-with-a-kept-object":         from(base, keep).then(drop(releaseFile)),
		"removed-with-fluxs-prune-disabled":  from(base, patch(dataTemplate, fluxMark("prune", "disabled"))).then(drop(releaseFile)),
		"removed-while-suspended":            from(base).then(set(`{suspend: true}`)).then(drop(releaseFile)),
		"removed-but-itself-kept":            from(base, patch(releaseFile, fluxMark("prune", "disabled"))).then(drop(releaseFile)),
		"removed-with-common-keep":           from(base, set(`{commonMetadata: {annotations: {helm.sh/resource-policy: keep}}}`)).then(drop(releaseFile)),
		"removed-with-common-detach": from(base, set(`{commonMetadata: {annotations: {serviceoperator.azure.com/reconcile-policy: detach-on-delete}}}`)).
			then(drop(releaseFile)),
		"parent-renamed": from(base, move(releaseFile, "releases/landing.yaml"), put(infraFile, kustomization("infra", "releases"))).
			then(patch(infraFile, named("platform"))),
		"object-moved-to-another":      from(two).then(moveData),
		"kept-object-moved-to-another": from(two, keep).then(moveData),
	}
}

func releaseContents() map[string]scenario {
	base := oneRelease()
	set := func(spec string) edit { return patch(releaseFile, "spec: "+spec) }
	only := func(condition string) edit { return put(dataTemplate, when(condition, group("data"))) }
	touch := patch(logsTemplate, tagged)
	const settingsFile = "clusters/prod/settings.yaml"
	literal := func(isLiteral bool) edit {
		return together(only(`eq (toString .Values.data) "true"`), put(settingsFile, settings(`{data: "true"}`)),
			set(fmt.Sprintf(`{valuesFrom: [{kind: ConfigMap, name: settings, valuesKey: data, targetPath: data, literal: %t}]}`, isLiteral)))
	}
	withComma := put(settingsFile, settings(`{data: "true,other=1"}`))
	const clusterTemplate = "charts/landing/templates/cluster.yaml"
	cluster := put(clusterTemplate, azureCluster("shop"))
	return map[string]scenario{
		"object-updated":                   from(base).then(touch),
		"template-removed":                 from(base).then(drop(dataTemplate)),
		"kept-template-removed":            from(base, patch(dataTemplate, keptByHelm)).then(drop(dataTemplate)),
		"template-removed-while-suspended": from(base).then(set(`{suspend: true}`)).then(drop(dataTemplate)),
		"template-ignored-by-helm":         from(base).then(put("charts/landing/.helmignore", "templates/data.yaml\n")),
		"template-ignored-by-flux":         from(base).then(put(".sourceignore", "data.yaml\n")),
		"switched-off":                     from(base, only(".Values.data")).then(set(`{values: {data: false}}`)),
		"switched-off-by-default":          from(base, only(".Values.data")).then(put(valuesFile, "data: false\n")),
		"only-at-install":                  from(base, only(".Release.IsInstall")).then(touch),
		"only-at-install-and-untouched":    from(base, only(".Release.IsInstall"), set(`{chart: {spec: {reconcileStrategy: ChartVersion}}}`)).then(put("README.md", "Fleet.\n")),
		"no-longer-at-upgrades":            from(base).then(only("not .Release.IsUpgrade")),
		"only-at-upgrades":                 from(base).then(only(".Release.IsUpgrade")),
		"literal-value-with-a-comma":       from(base, literal(true)).then(withComma),
		"parsed-value-with-a-comma":        from(base, literal(false)).then(withComma),
		"template-fails":                   from(base).then(put(dataTemplate, `{{ fail "no data" }}`)),
		"required-value-removed": from(base, only(`required "data" .Values.name`), set(`{values: {name: data}}`)).
			then(set(`{values: null}`)),
		"schema-refuses-values": from(base, only(".Values.data"), put("charts/landing/values.schema.json", `{"properties": {"data": {"type": "boolean"}}}`)).
			then(set(`{values: {data: 0}}`)),
		"chart-missing":                 from(base).then(drop("charts")),
		"refused-edit":                  from(base, cluster).then(patch(clusterTemplate, relocated)),
		"refused-edit-beside-a-removal": from(base, cluster).then(patch(clusterTemplate, relocated), drop(dataTemplate)),
		"refused-edit-with-force":       from(base, cluster, set(`{upgrade: {force: true}}`)).then(patch(clusterTemplate, relocated)),
		"refused-edit-and-uninstall": from(base, cluster, set(`{upgrade: {remediation: {strategy: uninstall, remediateLastFailure: true}}}`)).
			then(patch(clusterTemplate, relocated)),
	}
}

func releaseHooks() map[string]scenario {
	base := oneRelease()
	hook := func(events string) edit { return patch(dataTemplate, annotated("helm.sh/hook", events)) }
	always := hook("pre-install,pre-upgrade")
	touch := patch(logsTemplate, tagged)
	return map[string]scenario{
		"hook-at-upgrade":           from(base, always).then(touch),
		"hook-after-upgrade":        from(base, hook("post-install,post-upgrade")).then(touch),
		"hook-only-at-install":      from(base, hook("pre-install")).then(touch),
		"hook-edited-after-install": from(base, hook("pre-install")).then(patch(dataTemplate, tagged)),
		"hook-kept-at-upgrade":      from(base, always, patch(dataTemplate, keptByHelm)).then(touch),
		"hook-at-any-commit":        from(base, always).then(put("README.md", "Fleet.\n")),
		"hook-without-upgrade":      from(base, always, patch(releaseFile, `spec: {chart: {spec: {reconcileStrategy: ChartVersion}}}`)).then(put("README.md", "Fleet.\n")),
		"hook-switched-off":         from(base, always, patch(releaseFile, `spec: {upgrade: {disableHooks: true}}`)).then(touch),
		"hook-removed":              from(base, always).then(drop(dataTemplate)),
		"hook-of-a-removed-release": from(base, always).then(drop(releaseFile)),
		"hook-at-a-new-install":     from(base, hook("pre-install")).then(patch(releaseFile, `spec: {releaseName: platform}`)),
		"object-becomes-a-hook":     from(base).then(always),
		"object-becomes-idle-hook":  from(base).then(hook("pre-install")),
		"hook-becomes-an-object":    from(base, always).then(put(dataTemplate, group("data"))),
	}
}

func releaseCharts() map[string]scenario {
	base := oneRelease()
	versioned := base.with(patch(releaseFile, `spec: {chart: {spec: {reconcileStrategy: null}}}`))
	raise := put(chartFile, chart("landing", "1.1.0"))
	publish := together(duplicate("charts/landing", published+"/1.0.0"), duplicate("charts/landing", published+"/2.0.0"),
		put(published+"/2.0.0/Chart.yaml", chart("landing", "2.0.0")), drop(published+"/2.0.0/templates/data.yaml"), drop("charts"),
		put("clusters/prod/charts.yaml", object("source.toolkit.fluxcd.io/v1", "HelmRepository", "flux-system", "charts",
			fmt.Sprintf(`spec: {interval: 24h, url: "%s/acme"}`, chartServer))),
		patch(releaseFile, `spec: {chart: {spec: {chart: landing, version: 1.0.0, reconcileStrategy: null, sourceRef: {kind: HelmRepository, name: charts}}}}`))
	return map[string]scenario{
		"version-not-raised":              from(versioned).then(drop(dataTemplate)),
		"version-not-raised-for-an-edit":  from(versioned).then(patch(dataTemplate, tagged)),
		"version-not-raised-but-values":   from(versioned).then(drop(dataTemplate), patch(releaseFile, `spec: {values: {other: 1}}`)),
		"version-not-raised-but-strategy": from(versioned).then(drop(dataTemplate), patch(releaseFile, `spec: {chart: {spec: {reconcileStrategy: Revision}}}`)),
		"version-raised":                  from(versioned).then(drop(dataTemplate), raise),
		"version-raised-alone":            from(versioned).then(raise),
		"version-raised-later":            from(versioned).then(drop(dataTemplate)).then(raise).opaque(),
		"chart-moved-to-a-server":         from(base).then(publish).opaque(),
		"remote-chart-upgraded":           from(base, publish).then(patch(releaseFile, `spec: {chart: {spec: {version: 2.0.0}}}`)).opaque(),
		"remote-chart-removed":            from(base, publish).then(drop(releaseFile)).opaque(),
	}
}
