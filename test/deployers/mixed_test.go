package deployers

// mixedScenarios hand objects and deployers from one tool to another.
func mixedScenarios() map[string]scenario {
	const fluxAppFile = "clusters/prod/application.yaml"
	app := application("acme-infra", "infra")
	toApplication := together(drop(infraFile), put(fluxAppFile, app))
	toKustomization := together(drop(fluxAppFile), put(infraFile, kustomization("infra", "infra")))
	toRelease := together(drop(infraFile), move("infra", "charts/landing/templates"), put(chartFile, chart("landing", "1.0.0")),
		put(releaseFile, release("landing", "charts/landing")))
	fromRelease := together(drop(releaseFile), move("charts/landing/templates", "infra"), drop("charts"), put(infraFile, kustomization("infra", "infra")))
	const fluxSetFile = "clusters/prod/teams.yaml"
	set := underFlux(files{fluxSetFile: applicationSet("{{team}}", list(`{team: red}`)), "teams/red/main.yaml": group("red")})
	createOnly := patch(fluxSetFile, `spec: {syncPolicy: {applicationsSync: create-only}}`)
	base := oneKustomization()
	return map[string]scenario{
		"kustomization-to-application":                 from(base).then(toApplication),
		"kustomization-without-pruning-to-application": from(base, patch(infraFile, withoutPruning)).then(toApplication),
		"application-to-kustomization":                 from(base, toApplication).then(toKustomization),
		"application-with-finalizer-to-kustomization":  from(base, toApplication, patch(fluxAppFile, withFinalizer)).then(toKustomization),
		"kustomization-to-release":                     from(base).then(toRelease),
		"kustomization-without-pruning-to-release":     from(base, patch(infraFile, withoutPruning)).then(toRelease),
		"release-to-kustomization":                     from(oneRelease()).then(fromRelease),
		"release-with-a-kept-object-to-kustomization":  from(oneRelease(), patch(dataTemplate, keptByHelm)).then(fromRelease),
		// Argo CD would delete the set in the foreground, and its controller then races the garbage collector.
		"set-removed":                                from(set).then(drop(fluxSetFile)),
		"set-removed-with-create-only":               from(set, createOnly).then(drop(fluxSetFile)),
		"set-removed-with-create-only-and-finalizer": from(set, createOnly, patch(fluxSetFile, withFinalizer)).then(drop(fluxSetFile)),
	}
}
