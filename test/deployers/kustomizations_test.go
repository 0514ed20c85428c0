package deployers

import "maps"

const (
	infraFile = "clusters/prod/infra.yaml"
	sideFile  = "clusters/prod/side.yaml"
	dataFile  = "infra/data.yaml"
)

func fluxMark(key, value string) string { return annotated("kustomize.toolkit.fluxcd.io/"+key, value) }

// oneKustomization applies the groups data and logs.
func oneKustomization() files {
	return underFlux(files{infraFile: kustomization("infra", "infra"), dataFile: group("data"), "infra/logs.yaml": group("logs")})
}

func kustomizationScenarios() map[string]scenario {
	all := kustomizationPruning()
	for _, more := range []map[string]scenario{kustomizationMoves(), kustomizationForce(), kustomizationInputs(), kustomizationFailures()} {
		maps.Copy(all, more)
	}
	return all
}

func kustomizationPruning() map[string]scenario {
	base := oneKustomization()
	nested := base.with(move(infraFile, "teams/infra.yaml"), put("teams/audit.yaml", group("audit")), put("clusters/prod/teams.yaml", kustomization("teams", "teams")))
	listed := base.with(put("clusters/prod/kustomization.yaml", overlay("flux-system", "infra.yaml")))
	const teamFile = "clusters/prod/team.yaml"
	labelled := `metadata: {labels: {kustomize.toolkit.fluxcd.io/prune: disabled}}`
	return map[string]scenario{
		"object-updated-and-added":              from(base).then(patch(dataFile, tagged), put("infra/new.yaml", group("new"))),
		"object-removed":                        from(base).then(drop(dataFile)),
		"object-removed-without-pruning":        from(base, patch(infraFile, withoutPruning)).then(drop(dataFile)),
		"object-removed-as-pruning-ends":        from(base).then(drop(dataFile), patch(infraFile, withoutPruning)),
		"object-removed-as-pruning-starts":      from(base, patch(infraFile, withoutPruning)).then(drop(dataFile), patch(infraFile, `spec: {prune: true}`)),
		"object-removed-with-prune-disabled":    from(base, patch(dataFile, fluxMark("prune", "disabled"))).then(drop(dataFile)),
		"object-removed-with-prune-label":       from(base, patch(dataFile, labelled)).then(drop(dataFile)),
		"object-removed-with-prune-enabled":     from(base, patch(dataFile, fluxMark("prune", "enabled"))).then(drop(dataFile)),
		"object-removed-with-ssa-ignore":        from(base, patch(dataFile, fluxMark("ssa", "Merge"))).then(patch(dataFile, fluxMark("ssa", "Ignore"))).then(drop(dataFile)),
		"object-removed-with-if-not-present":    from(base, patch(dataFile, fluxMark("ssa", "IfNotPresent"))).then(drop(dataFile)),
		"object-removed-with-reconcile-off":     from(base).then(patch(dataFile, fluxMark("reconcile", "disabled"))).then(drop(dataFile)),
		"object-removed-with-helms-keep":        from(base, patch(dataFile, keptByHelm)).then(drop(dataFile)),
		"object-removed-with-common-metadata":   from(base, patch(infraFile, `spec: {commonMetadata: {annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}}}`)).then(drop(dataFile)),
		"object-removed-while-suspended":        from(base).then(patch(infraFile, suspended)).then(drop(dataFile)),
		"object-removed-as-suspension-starts":   from(base).then(patch(infraFile, suspended), drop(dataFile)),
		"object-removed-as-suspension-ends":     from(base).then(patch(infraFile, suspended)).then(drop(dataFile), patch(infraFile, `spec: {suspend: false}`)),
		"object-edited-with-ssa-ignore":         from(base).then(patch(dataFile, fluxMark("ssa", "Ignore"))).then(patch(dataFile, tagged)),
		"object-edited-with-if-not-present":     from(base, patch(dataFile, fluxMark("ssa", "IfNotPresent"))).then(patch(dataFile, tagged)),
		"object-edited-with-reconcile-off":      from(base).then(patch(dataFile, fluxMark("reconcile", "disabled"))).then(patch(dataFile, tagged)),
		"object-marked-with-ssa-ignore":         from(base).then(patch(dataFile, fluxMark("ssa", "Ignore"))),
		"object-marked-with-reconcile-off":      from(base).then(patch(dataFile, fluxMark("reconcile", "disabled"))),
		"emptied":                               from(base, put("infra/README.md", "Empty.\n")).then(drop(dataFile), drop("infra/logs.yaml")),
		"removed":                               from(base).then(drop(infraFile)),
		"removed-with-its-folder":               from(base).then(drop(infraFile), drop("infra")),
		"removed-without-pruning":               from(base, patch(infraFile, withoutPruning)).then(drop(infraFile)),
		"removed-with-orphan":                   from(base, patch(infraFile, `spec: {deletionPolicy: Orphan}`)).then(drop(infraFile)),
		"removed-with-orphan-and-an-object":     from(base, patch(infraFile, `spec: {deletionPolicy: Orphan}`)).then(drop(infraFile), drop(dataFile)),
		"removed-with-delete-without-pruning":   from(base, patch(infraFile, withoutPruning, `spec: {deletionPolicy: Delete}`)).then(drop(infraFile)),
		"removed-with-wait-without-pruning":     from(base, patch(infraFile, withoutPruning, `spec: {deletionPolicy: WaitForTermination}`)).then(drop(infraFile)),
		"removed-with-a-kept-object":            from(base, patch(dataFile, fluxMark("prune", "disabled"))).then(drop(infraFile)),
		"removed-while-suspended":               from(base).then(patch(infraFile, suspended)).then(drop(infraFile)),
		"removed-while-suspended-with-delete":   from(base).then(patch(infraFile, suspended, `spec: {deletionPolicy: Delete}`)).then(drop(infraFile)),
		"removed-but-itself-kept":               from(base, patch(infraFile, fluxMark("prune", "disabled"))).then(drop(infraFile)),
		"removed-with-an-object-but-kept":       from(base, patch(infraFile, fluxMark("prune", "disabled"))).then(drop(infraFile), drop(dataFile)),
		"unlisted":                              from(listed, put("clusters/prod/flux-system/kustomization.yaml", overlay("sync.yaml"))).then(put("clusters/prod/kustomization.yaml", overlay("flux-system"))),
		"parent-removed":                        from(nested).then(drop("clusters/prod/teams.yaml")),
		"parent-removed-without-pruning":        from(nested, patch("clusters/prod/teams.yaml", withoutPruning)).then(drop("clusters/prod/teams.yaml")),
		"parent-removed-and-child-orphans":      from(nested, patch("teams/infra.yaml", `spec: {deletionPolicy: Orphan}`)).then(drop("clusters/prod/teams.yaml")),
		"removed-from-a-parent-without-pruning": from(nested, patch("clusters/prod/teams.yaml", withoutPruning)).then(drop("teams/infra.yaml")),
		"object-removed-under-suspended-parent": from(nested).then(patch("clusters/prod/teams.yaml", suspended)).then(drop(dataFile)),
		"namespace-removed":                     from(base, put(teamFile, namespace("acme-team")), patch(dataFile, fluxMark("prune", "disabled"))).then(drop(teamFile), drop(infraFile)),
		"namespace-removed-alone":               from(base, put(teamFile, namespace("acme-team"))).then(drop(teamFile)),
		"namespace-removed-but-kept":            from(base, put(teamFile, namespace("acme-team", fluxMark("prune", "disabled")))).then(drop(teamFile)),
		"other-namespace-removed":               from(base, put(teamFile, namespace("acme-other"))).then(drop(teamFile)),
	}
}

func kustomizationMoves() map[string]scenario {
	base := oneKustomization()
	two := base.with(put(sideFile, kustomization("side", "side")), put("side/audit.yaml", group("audit")))
	rename := patch(infraFile, named("platform"))
	moveData := move(dataFile, "side/data.yaml")
	nested := base.with(move(infraFile, "teams/infra.yaml"), put("teams/audit.yaml", group("audit")), put("clusters/prod/teams.yaml", kustomization("teams", "teams")))
	return map[string]scenario{
		"renamed":                            from(base).then(rename),
		"renamed-without-pruning":            from(base, patch(infraFile, withoutPruning)).then(rename),
		"renamed-as-pruning-ends":            from(base).then(rename, patch(infraFile, withoutPruning)),
		"renamed-with-orphan":                from(base, patch(infraFile, `spec: {deletionPolicy: Orphan}`)).then(rename),
		"renamed-with-a-kept-object":         from(base, patch(dataFile, fluxMark("prune", "disabled"))).then(rename),
		"renamed-while-suspended":            from(base).then(patch(infraFile, suspended)).then(rename, patch(infraFile, `spec: {suspend: false}`)),
		"moved-to-another-namespace":         from(base).then(patch(infraFile, `{metadata: {namespace: acme-other}, spec: {sourceRef: {namespace: flux-system}}}`)),
		"moved-to-another-file":              from(base).then(move(infraFile, "clusters/prod/more/infra.yaml")),
		"moved-to-another-parent":            from(nested).then(move("teams/infra.yaml", infraFile)),
		"parent-renamed":                     from(nested).then(patch("clusters/prod/teams.yaml", named("groups"))),
		"folder-renamed":                     from(base).then(move("infra", "platform"), patch(infraFile, `spec: {path: ./platform}`)),
		"path-changed":                       from(base, put("next/logs.yaml", group("logs"))).then(patch(infraFile, `spec: {path: ./next}`)),
		"path-narrowed-as-files-move":        from(base, put("infra/README.md", "Moved.\n")).then(move(dataFile, "next/data.yaml"), move("infra/logs.yaml", "next/logs.yaml"), patch(infraFile, `spec: {path: ./next}`)),
		"target-namespace-set":               from(base).then(patch(infraFile, `spec: {targetNamespace: acme-other}`)),
		"object-moved-within":                from(base).then(move(dataFile, "infra/groups/data.yaml")),
		"object-moved-to-a-sibling":          from(two).then(moveData),
		"object-moved-without-pruning":       from(two, patch(infraFile, withoutPruning)).then(moveData),
		"object-moved-to-one-that-keeps":     from(two, patch(sideFile, withoutPruning)).then(moveData),
		"object-moved-with-prune-disabled":   from(two, patch(dataFile, fluxMark("prune", "disabled"))).then(moveData),
		"object-moved-as-prune-is-disabled":  from(two).then(patch(dataFile, fluxMark("prune", "disabled")), moveData),
		"object-moved-to-a-dependency":       from(two, patch(infraFile, `spec: {dependsOn: [{name: side}]}`)).then(moveData),
		"object-moved-to-a-dependent":        from(two, patch(sideFile, `spec: {dependsOn: [{name: infra}]}`)).then(moveData),
		"object-moved-to-a-suspended-one":    from(two).then(patch(sideFile, suspended)).then(moveData),
		"object-moved-to-a-new-one":          from(base).then(moveData, put(sideFile, kustomization("side", "side"))),
		"object-moved-to-the-parent":         from(base).then(move(dataFile, "clusters/prod/data.yaml")),
		"object-moved-to-a-child":            from(base, put("clusters/prod/audit.yaml", group("audit"))).then(move("clusters/prod/audit.yaml", "infra/audit.yaml")),
		"object-moved-to-an-unapplied-place": from(base).then(move(dataFile, "archive/data.yaml")),
		"unapplied-object-removed":           from(base, put("archive/data.yaml", group("data"))).then(drop("archive")),
	}
}

func kustomizationForce() map[string]scenario {
	const clusterFile = "infra/cluster.yaml"
	base := oneKustomization().with(put(clusterFile, azureCluster("shop")))
	force := patch(infraFile, `spec: {force: true}`)
	relocate := patch(clusterFile, relocated)
	return map[string]scenario{
		"refused-edit":                      from(base).then(relocate),
		"refused-edit-beside-a-removal":     from(base).then(relocate, drop(dataFile)),
		"refused-edit-forced":               from(base, force).then(relocate),
		"refused-edit-as-force-starts":      from(base).then(relocate, force),
		"refused-edit-forced-by-annotation": from(base, patch(clusterFile, fluxMark("force", "enabled"))).then(relocate),
		"refused-edit-forced-though-kept":   from(base, force, patch(infraFile, withoutPruning), patch(clusterFile, fluxMark("prune", "disabled"))).then(relocate),
		"refused-edit-with-another-forced":  from(base, patch(dataFile, fluxMark("force", "enabled"))).then(relocate),
		"admitted-edit-forced":              from(base, force).then(patch(clusterFile, `spec: {additionalTags: {tier: gold}}`), patch(dataFile, tagged)),
	}
}

func kustomizationInputs() map[string]scenario {
	base := oneKustomization()
	ignore := func(patterns string) edit {
		return put(fluxEntry, documents(gitRepository("flux-system", "spec: {ignore: "+patterns+"}"), kustomization("flux-system", "clusters/prod")))
	}
	return map[string]scenario{
		"ignored-at-the-top":            from(base).then(put(".sourceignore", "data.yaml\n")),
		"ignored-in-its-folder":         from(base).then(put("infra/.sourceignore", "/d*.yaml\n")),
		"ignored-in-another-folder":     from(base).then(put("docs/.sourceignore", "data.yaml\n")),
		"ignored-and-taken-back":        from(base).then(put(".sourceignore", "infra/*.yaml\n!infra/logs.yaml\n")),
		"ignored-by-the-source":         from(base).then(ignore(`"/infra/data.yaml"`)),
		"ignored-by-source-but-for-one": from(base).then(ignore(`"/*\n!/clusters\n!/infra\n/infra/*\n!/infra/logs.yaml"`)),
		"ignored-by-file-beside-source": from(base, ignore(`"/docs"`)).then(put(".sourceignore", "data.yaml\n")),
		"ignored-copy-removed":          from(base, put(".sourceignore", "old/\n"), duplicate(dataFile, "infra/old/data.yaml")).then(drop("infra/old")),
		"ignored-copy-stays":            from(base, put(".sourceignore", "old/\n"), duplicate(dataFile, "infra/old/data.yaml")).then(drop(dataFile)),
		"ignored-folder":                from(base).then(put(".sourceignore", "/infra/\n")),
		"moved-to-a-dot-folder":         from(base).then(move(dataFile, "infra/.groups/data.yaml")),
		"moved-to-a-dot-file":           from(base).then(move(dataFile, "infra/.data.yaml")),
		"moved-to-dot-github":           from(base).then(move(dataFile, "infra/.github/data.yaml")),
		"moved-to-dot-github-with-spec": from(base, ignore(`"/docs"`)).then(move(dataFile, "infra/.github/data.yaml")),
		"moved-to-json":                 from(base).then(move(dataFile, "infra/data.json")),
		"moved-to-yml":                  from(base).then(move(dataFile, "infra/data.yml")),
		"removed-from-a-dot-folder":     from(base, move(dataFile, "infra/.groups/data.yaml")).then(drop("infra/.groups")),
		"overlay-added":                 from(base).then(put("infra/kustomization.yaml", overlay("logs.yaml"))),
		"overlay-added-in-a-subfolder": from(base, move(dataFile, "infra/more/data.yaml"), put("infra/more/audit.yaml", group("audit"))).
			then(put("infra/more/kustomization.yaml", overlay("audit.yaml"))),
		"name-prefix-set": from(base).then(patch(infraFile, `spec: {namePrefix: new-}`)),
		"deleting-patch-added": from(base).then(patch(infraFile,
			`spec: {patches: [{target: {name: data}, patch: "{$patch: delete, apiVersion: v1, kind: Any, metadata: {name: any}}"}]}`)),
	}
}

func kustomizationFailures() map[string]scenario {
	base := oneKustomization()
	listed := base.with(put("infra/kustomization.yaml", overlay("data.yaml", "logs.yaml")))
	variable := base.with(put(dataFile, group("data-${STAGE}")), patch(infraFile, `spec: {postBuild: {substitute: {STAGE: prod, TIER: gold}}}`))
	unset := patch(infraFile, `spec: {postBuild: {substitute: {STAGE: null}}}`)
	const settingsFile = "clusters/prod/settings.yaml"
	stored := variable.with(unset, put(settingsFile, settings(`{STAGE: prod}`)),
		patch(infraFile, `spec: {postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}}`))
	component := base.with(put("extra/audit.yaml", group("audit")), patch(infraFile, `spec: {components: [../extra]}`),
		put("extra/kustomization.yaml", merged(overlay("audit.yaml"), `{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component}`)))
	return map[string]scenario{
		"folder-missing":               from(base).then(drop("infra")),
		"path-misspelled":              from(base).then(patch(infraFile, `spec: {path: ./infar}`)),
		"listed-file-missing":          from(listed).then(drop(dataFile)),
		"listed-file-missing-repaired": from(listed).then(drop(dataFile)).then(put("infra/kustomization.yaml", overlay("logs.yaml"))).opaque(),
		"object-twice":                 from(base).then(duplicate("infra/logs.yaml", "infra/copy.yaml"), drop(dataFile)),
		"failure-beside-a-removal": from(listed, put(sideFile, kustomization("side", "side")), put("side/audit.yaml", group("audit"))).
			then(drop(dataFile), drop(sideFile)),
		"variable-changed":            from(variable).then(patch(infraFile, `spec: {postBuild: {substitute: {STAGE: live}}}`)),
		"variable-unset":              from(variable).then(unset),
		"variable-unset-with-default": from(variable, replace(dataFile, "${STAGE}", "${STAGE:=dev}")).then(unset),
		"stored-variable-changed":     from(stored).then(put(settingsFile, settings(`{STAGE: live}`))),
		"stored-variable-unset":       from(stored).then(put(settingsFile, settings(`{OTHER: live}`))),
		"component-missing":           from(component).then(drop("extra")),
		"component-missing-ignored":   from(component, patch(infraFile, `spec: {ignoreMissingComponents: true}`)).then(drop("extra")),
	}
}
