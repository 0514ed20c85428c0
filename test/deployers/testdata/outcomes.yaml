# What the real controllers did. `ARMGUARD_UPDATE_OUTCOMES=1 make test-deployers` writes this file.
application-all-objects-exchanged:
  digest: 423908d671ca
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
    ResourceGroup/acme-team/new: created
application-always-an-install:
  digest: fe3905e00ad5
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: updated
application-api-version-removed:
  digest: 0e94dbb44eff
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-chart-fails:
  digest: ead94479f91b
  failed:
    Application/argocd/acme-infra: ComparisonError
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-chart-moved-to-a-server:
  digest: 5369d5f3f4f8
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-chart-release-renamed:
  digest: e87e43d90b14
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-chart-switched-off:
  digest: 61ce81adaa8d
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-chart-switched-off-by-a-file:
  digest: 5c1ddbcf4ffb
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-chart-with-empty-block:
  digest: 75b9906cf338
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-chart-with-its-own-file-last:
  digest: 0ac12b8fc6b7
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-component-missing:
  digest: 9a368d9d0c29
  failed:
    Application/argocd/acme-infra: ComparisonError
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-component-missing-ignored:
  digest: c19d9e305f52
  objects:
    ResourceGroup/acme-team/audit: deleted
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-default-directory-block:
  digest: b0c60f2fdebb
  objects:
    ResourceGroup/acme-team/prod-data: left
    ResourceGroup/acme-team/prod-logs: left
application-destination-changed:
  digest: 80be22538efe
  objects:
    ResourceGroup/acme-other/data: created
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-directory-block-for-overlay:
  digest: 03143a345aea
  objects:
    ResourceGroup/acme-team/data: created
    ResourceGroup/acme-team/logs: created
    ResourceGroup/acme-team/prod-data: deleted
    ResourceGroup/acme-team/prod-logs: deleted
application-emptied:
  digest: 6cf05bc38eea
  failed:
    Application/argocd/acme-infra: WouldEmpty
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-emptied-with-allow-empty:
  digest: 2693e5a4796c
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
application-empty-helm-block:
  digest: 8ed4c167518d
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-empty-kustomize-block:
  digest: 59dda28bbe86
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-excluded:
  digest: d4a65b55d433
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-excluded-by-a-file:
  digest: bff607e1ea87
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-excluded-by-anothers-file:
  digest: ef7368d9f81b
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-excluded-by-its-own-file:
  digest: 4b1b50223b65
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-folder-missing:
  digest: 6160c09434fb
  failed:
    Application/argocd/acme-infra: ComparisonError
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-folder-renamed:
  digest: 6f79c0fc4dac
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-helm-block-without-a-chart:
  digest: c28e2cda74aa
  failed:
    Application/argocd/acme-infra: ComparisonError
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-hook-after-a-sync:
  digest: 147f40b152e5
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: updated
application-hook-at-a-sync:
  digest: 54d21e55a2c8
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: updated
application-hook-edited-alone:
  digest: 1f1d9ba0c6a2
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-hook-of-a-removed-application:
  digest: 5fb5d2a72494
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
application-hook-of-helm-at-a-sync:
  digest: bf4703b3d98e
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: updated
application-hook-removed:
  digest: eb49079c65d8
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: updated
application-hook-without-a-sync:
  digest: d41abf937c8b
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-hydrated-and-removed:
  digest: f4ca5a0e9240
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
application-hydrated-object-removed:
  digest: e7aa467810cb
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-ignored-only-by-flux:
  digest: bf2bc30f90d9
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-jsonnet-removed:
  digest: 0cc3d08220b6
  objects:
    ResourceGroup/acme-team/audit: deleted
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-kept-object-removed-with-manual:
  digest: 8e39b8f31c0e
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-kube-version-lowered:
  digest: edbc41aac62f
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-listed-file-missing:
  digest: e01570ea0353
  failed:
    Application/argocd/acme-infra: ComparisonError
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-marked-but-listed:
  digest: eeba577859e1
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-marked-to-be-skipped:
  digest: 0a71b36d9006
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-moved-to-a-dot-file:
  digest: 886e4b7029db
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-moved-to-a-dot-folder:
  digest: "385243114582"
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-moved-to-a-subfolder:
  digest: bd027881fbd4
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-namespace-removed:
  digest: 61ba917b6526
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
application-object-becomes-a-hook:
  digest: 3ba62edb4c01
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: left
application-object-becomes-a-hook-at-sync:
  digest: 176230e30e27
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: updated
application-object-becomes-skipped-at-sync:
  digest: 2c797007b946
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: updated
application-object-moved-between-sources:
  digest: 1105f987e2c4
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-object-moved-to-a-sibling:
  digest: e2edf34e0ad0
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: remade or left
    ResourceGroup/acme-team/logs: left
application-object-moved-with-prune-false:
  digest: a39f3482d13b
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-object-moved-without-pruning:
  digest: 408e15980c8f
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-object-removed:
  digest: 962e7af67d59
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-object-removed-against-the-default:
  digest: 87e7d8db8afb
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-object-removed-as-pruning-ends:
  digest: 0903fb8de9e3
  objects:
    ResourceGroup/acme-team/data: left or deleted
    ResourceGroup/acme-team/logs: left
application-object-removed-as-pruning-starts:
  digest: d6bf1f8b20ba
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-object-removed-from-one-of-both:
  digest: b7e2212472f1
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-object-removed-with-default-to-keep:
  digest: 8be918f71af6
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-object-removed-with-delete-false:
  digest: 5db81b49eaa9
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-object-removed-with-helms-keep:
  digest: 301b23ceedf5
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-object-removed-with-manual-sync:
  digest: 82f99fcd28ad
  objects:
    ResourceGroup/acme-team/data: left or deleted
    ResourceGroup/acme-team/logs: left
application-object-removed-with-prune-false:
  digest: 356e46d053c4
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-object-removed-with-sync-disabled:
  digest: f7c823d2e4fa
  objects:
    ResourceGroup/acme-team/data: left or deleted
    ResourceGroup/acme-team/logs: left
application-object-removed-without-pruning:
  digest: a45a05f69c28
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-object-updated-and-added:
  digest: 181d220f437a
  objects:
    ResourceGroup/acme-team/data: updated
    ResourceGroup/acme-team/logs: left
    ResourceGroup/acme-team/new: created
application-parameter-by-name:
  digest: 76d9ea57d9ff
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-parent-removed:
  digest: 01ccbfba7bf1
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-parent-removed-with-both-finalizers:
  digest: d2a33faf67b4
  objects:
    ResourceGroup/acme-team/audit: deleted
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
application-parent-removed-with-finalizer:
  digest: a6d45fd1e298
  objects:
    ResourceGroup/acme-team/audit: deleted
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-prefixed-by-a-file:
  digest: 79bee006f243
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
    ResourceGroup/acme-team/new-data: created
    ResourceGroup/acme-team/new-logs: created
application-recreated-at-an-edit:
  digest: 2c0aaaf56007
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: left
application-recreated-at-anothers-edit:
  digest: 4f4d807bf022
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: updated
application-recreated-by-default:
  digest: 54a5e35673cb
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: updated
application-recreated-only-if-out-of-sync:
  digest: 19ab9f279115
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: updated
application-recreated-without-a-sync:
  digest: 6e1ffd9872b2
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-refused-edit:
  digest: 3ef4eee5d01a
  failed:
    Application/argocd/acme-infra: Invalid
  objects:
    AzureCluster/acme-team/shop: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-refused-edit-beside-a-removal:
  digest: df1a93cfa8a8
  failed:
    Application/argocd/acme-infra: Invalid
  objects:
    AzureCluster/acme-team/shop: left
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-refused-edit-recreated:
  digest: 0fc370b8aa3b
  objects:
    AzureCluster/acme-team/shop: remade
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-refused-edit-with-force:
  digest: b1dbb08bf9c8
  objects:
    AzureCluster/acme-team/shop: remade
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-refused-edit-with-replace:
  digest: c607234daf8a
  failed:
    Application/argocd/acme-infra: Invalid
  objects:
    AzureCluster/acme-team/shop: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-remote-chart-removed:
  digest: ff227da25982
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
application-removed:
  digest: 63046d3d66e9
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-removed-against-the-default:
  digest: ec85429f2397
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-removed-as-the-roots-last:
  digest: fdd2c49977ec
  failed:
    Application/argocd/acme-root: WouldEmpty
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-removed-but-itself-kept:
  digest: 5d10bac6d4f1
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-removed-from-a-dot-folder:
  digest: cba12ed32db6
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-removed-from-a-manual-root:
  digest: 712210494b8d
  objects:
    ResourceGroup/acme-team/data: left or deleted
    ResourceGroup/acme-team/logs: left or deleted
application-removed-from-a-root-without-pruning:
  digest: 2d38d0e9d458
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-removed-with-background-finalizer:
  digest: 3febe36e32b6
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
application-removed-with-default-to-keep:
  digest: 9084bb0e785c
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-removed-with-delete-false:
  digest: 1ce5a69e3458
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: deleted
application-removed-with-finalizer:
  digest: 2651ff0224dc
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
application-removed-with-finalizer-and-manual:
  digest: fe090e32e84c
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
application-removed-with-helms-keep:
  digest: 785367c15c12
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: deleted
application-removed-with-prune-false:
  digest: 0c7c04b8bd10
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
application-renamed:
  digest: 8ceca70bb2b3
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-renamed-with-delete-false:
  digest: 68ddf751a168
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left or remade
application-renamed-with-finalizer:
  digest: 9887011edd11
  objects:
    ResourceGroup/acme-team/data: left or remade
    ResourceGroup/acme-team/logs: left or remade
application-replaced-at-an-edit:
  digest: 28d3198babd8
  objects:
    ResourceGroup/acme-team/data: updated
    ResourceGroup/acme-team/logs: left
application-source-becomes-a-list:
  digest: 094dbbe89c57
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-source-removed:
  digest: ea98edbd5305
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
application-source-removed-with-finalizer:
  digest: 812db51ab0c3
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-sources-exchanged:
  digest: d382abbde3d4
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-values-file-by-name:
  digest: a9118a7ab53b
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-values-file-missing:
  digest: bbbed896f4bf
  failed:
    Application/argocd/acme-infra: ComparisonError
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
application-values-pattern-gains-file:
  digest: 4e86bf212d54
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-values-pattern-loses-file:
  digest: 4c46435c78b9
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
application-values-pattern-matches-no:
  digest: c80ac427a1c4
  failed:
    Application/argocd/acme-infra: ComparisonError
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-admitted-edit-forced:
  digest: "482454085154"
  objects:
    AzureCluster/acme-team/shop: updated
    ResourceGroup/acme-team/data: updated
    ResourceGroup/acme-team/logs: left
kustomization-component-missing:
  digest: 32db638033a8
  failed:
    Kustomization/flux-system/infra: BuildFailed
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-component-missing-ignored:
  digest: d24415770bc4
  objects:
    ResourceGroup/acme-team/audit: deleted
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-deleting-patch-added:
  digest: 50cb51059f97
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-emptied:
  digest: b05fc869d249
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
kustomization-failure-beside-a-removal:
  digest: 5fcc5b14c603
  failed:
    Kustomization/flux-system/infra: BuildFailed
  objects:
    ResourceGroup/acme-team/audit: deleted
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-folder-missing:
  digest: f7ea575fe02e
  failed:
    Kustomization/flux-system/infra: ArtifactFailed
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-folder-renamed:
  digest: 53d6f1e41f1d
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-ignored-and-taken-back:
  digest: 90950d0315b4
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-ignored-at-the-top:
  digest: 3b944c4946e1
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-ignored-by-file-beside-source:
  digest: 4d1dc0a936a5
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-ignored-by-source-but-for-one:
  digest: 9846970eb44f
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-ignored-by-the-source:
  digest: 7b17ce98125a
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-ignored-copy-removed:
  digest: 008fcf701c16
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-ignored-copy-stays:
  digest: b8f0faa13f1c
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-ignored-folder:
  digest: eb1606b5152a
  failed:
    Kustomization/flux-system/infra: ArtifactFailed
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-ignored-in-another-folder:
  digest: 5a7fc987f700
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-ignored-in-its-folder:
  digest: fde713a20a94
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-listed-file-missing:
  digest: a990b7600a37
  failed:
    Kustomization/flux-system/infra: BuildFailed
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-listed-file-missing-repaired:
  digest: 39034981dedf
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-moved-to-a-dot-file:
  digest: c8eb3e3e0750
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-moved-to-a-dot-folder:
  digest: 3134ea9b8a4c
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-moved-to-another-file:
  digest: 317cbf0ee1e6
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-moved-to-another-namespace:
  digest: ce059bc44069
  objects:
    ResourceGroup/acme-team/data: left or remade
    ResourceGroup/acme-team/logs: left or remade
kustomization-moved-to-another-parent:
  digest: 7e2bbbb4e1a1
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left or remade
    ResourceGroup/acme-team/logs: left or remade
kustomization-moved-to-dot-github:
  digest: c9dd188ed7a3
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-moved-to-dot-github-with-spec:
  digest: 7997c35da904
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-moved-to-json:
  digest: 27d3df7a17ed
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-moved-to-yml:
  digest: a38294ebef6d
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-name-prefix-set:
  digest: 2ac47e608b33
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
    ResourceGroup/acme-team/new-data: created
    ResourceGroup/acme-team/new-logs: created
kustomization-namespace-removed:
  digest: cc98e18660df
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
kustomization-namespace-removed-alone:
  digest: 6949d5ead244
  failed:
    Kustomization/flux-system/infra: ReconciliationFailed
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
kustomization-namespace-removed-but-kept:
  digest: 7bd66dc10bd9
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-edited-with-if-not-present:
  digest: 771b795ae8db
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-edited-with-reconcile-off:
  digest: 16bf29a4ebd1
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-edited-with-ssa-ignore:
  digest: 16f378b2eaa5
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-marked-with-reconcile-off:
  digest: d0ecbb6a6ed4
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-marked-with-ssa-ignore:
  digest: 932e5b10c272
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-moved-as-prune-is-disabled:
  digest: b6f91a4541e5
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: remade or left
    ResourceGroup/acme-team/logs: left
kustomization-object-moved-to-a-child:
  digest: ee2d17826d83
  objects:
    ResourceGroup/acme-team/audit: remade or left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-moved-to-a-dependency:
  digest: b25e3ee1ac33
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-moved-to-a-dependent:
  digest: 15485f4e2e88
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: left
kustomization-object-moved-to-a-new-one:
  digest: 99c4a4a28536
  objects:
    ResourceGroup/acme-team/data: left or remade
    ResourceGroup/acme-team/logs: left
kustomization-object-moved-to-a-sibling:
  digest: d6a1a334c02d
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: remade or left
    ResourceGroup/acme-team/logs: left
kustomization-object-moved-to-a-suspended-one:
  digest: 1cbba139411f
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-object-moved-to-an-unapplied-place:
  digest: 8ce9e5b47a74
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-object-moved-to-one-that-keeps:
  digest: bd830d69e035
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: remade or left
    ResourceGroup/acme-team/logs: left
kustomization-object-moved-to-the-parent:
  digest: 2a99137fafb6
  objects:
    ResourceGroup/acme-team/data: left or remade
    ResourceGroup/acme-team/logs: left
kustomization-object-moved-with-prune-disabled:
  digest: 0e6eb932dc6d
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-moved-within:
  digest: 2aa167dca2b4
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-moved-without-pruning:
  digest: 764ff12f8c18
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-removed:
  digest: 8a43fa17bb58
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-as-pruning-ends:
  digest: 64a8b94ecf2c
  objects:
    ResourceGroup/acme-team/data: left or deleted
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-as-pruning-starts:
  digest: 5c64dc162d01
  objects:
    ResourceGroup/acme-team/data: deleted or left
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-as-suspension-ends:
  digest: a4359feecfb9
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-as-suspension-starts:
  digest: 804932d1b69f
  objects:
    ResourceGroup/acme-team/data: left or deleted
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-under-suspended-parent:
  digest: 882295c181ae
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-while-suspended:
  digest: a262e120992e
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-with-common-metadata:
  digest: 8b22ffa5766a
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-with-helms-keep:
  digest: a91296d1e7ea
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-with-if-not-present:
  digest: 3b92ba69b152
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-with-prune-disabled:
  digest: e0d7145fd45f
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-with-prune-enabled:
  digest: 88c4e1ad0d45
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-with-prune-label:
  digest: afa49e63f3fc
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-with-reconcile-off:
  digest: 0fb112a7fadf
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-with-ssa-ignore:
  digest: eb058a111f6f
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-object-removed-without-pruning:
  digest: 6ee23bcec5a6
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-twice:
  digest: 577c45fbe08a
  failed:
    Kustomization/flux-system/infra: BuildFailed
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-object-updated-and-added:
  digest: 7993583d31e8
  objects:
    ResourceGroup/acme-team/data: updated
    ResourceGroup/acme-team/logs: left
    ResourceGroup/acme-team/new: created
kustomization-other-namespace-removed:
  digest: 2c848aa6935b
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-overlay-added:
  digest: 493508c9f474
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-overlay-added-in-a-subfolder:
  digest: 7db0f21e70be
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-parent-removed:
  digest: f1e25fec95ee
  objects:
    ResourceGroup/acme-team/audit: deleted
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
kustomization-parent-removed-and-child-orphans:
  digest: bf2ed45d2f35
  objects:
    ResourceGroup/acme-team/audit: deleted
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-parent-removed-without-pruning:
  digest: 093ca33b3bb3
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-parent-renamed:
  digest: f047ae88b9af
  objects:
    ResourceGroup/acme-team/audit: left or remade
    ResourceGroup/acme-team/data: left or remade
    ResourceGroup/acme-team/logs: left or remade
kustomization-path-changed:
  digest: 25b0694bc2ec
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-path-misspelled:
  digest: 182f6758c553
  failed:
    Kustomization/flux-system/infra: ArtifactFailed
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-path-narrowed-as-files-move:
  digest: d0b60596d31d
  objects:
    ResourceGroup/acme-team/data: left or remade
    ResourceGroup/acme-team/logs: left or remade
kustomization-refused-edit:
  digest: e6e30b82a83a
  failed:
    Kustomization/flux-system/infra: Invalid
  objects:
    AzureCluster/acme-team/shop: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-refused-edit-as-force-starts:
  digest: 15cf67f1fc9c
  objects:
    AzureCluster/acme-team/shop: remade
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-refused-edit-beside-a-removal:
  digest: 7c008cdd8e6d
  failed:
    Kustomization/flux-system/infra: Invalid
  objects:
    AzureCluster/acme-team/shop: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-refused-edit-forced:
  digest: 888d000fb5c8
  objects:
    AzureCluster/acme-team/shop: remade
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-refused-edit-forced-by-annotation:
  digest: ab8ad5ffc585
  objects:
    AzureCluster/acme-team/shop: remade
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-refused-edit-forced-though-kept:
  digest: 6dafdbd3f6d5
  objects:
    AzureCluster/acme-team/shop: remade
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-refused-edit-with-another-forced:
  digest: 53eb6e8d0bba
  failed:
    Kustomization/flux-system/infra: Invalid
  objects:
    AzureCluster/acme-team/shop: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-removed:
  digest: 28eef79c2376
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
kustomization-removed-but-itself-kept:
  digest: 66d734289dce
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-removed-from-a-dot-folder:
  digest: 83e0d2748a1b
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-removed-from-a-parent-without-pruning:
  digest: 8be87576a36b
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-removed-while-suspended:
  digest: b2827d1df892
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-removed-while-suspended-with-delete:
  digest: 85a6a20136c3
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-removed-with-a-kept-object:
  digest: 4a9173d9e2fd
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: deleted
kustomization-removed-with-an-object-but-kept:
  digest: 4fa5f5155aa1
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
kustomization-removed-with-delete-without-pruning:
  digest: cd220c051f33
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
kustomization-removed-with-its-folder:
  digest: 90587630acb7
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
kustomization-removed-with-orphan:
  digest: ba4f8b34a9da
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-removed-with-orphan-and-an-object:
  digest: fae06b6ea6ca
  objects:
    ResourceGroup/acme-team/data: left or deleted
    ResourceGroup/acme-team/logs: left
kustomization-removed-with-wait-without-pruning:
  digest: 1029921fac27
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
kustomization-removed-without-pruning:
  digest: 20baad29f527
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-renamed:
  digest: ec1c66b18695
  objects:
    ResourceGroup/acme-team/data: left or remade
    ResourceGroup/acme-team/logs: left or remade
kustomization-renamed-as-pruning-ends:
  digest: 9f6f38e4b7ae
  objects:
    ResourceGroup/acme-team/data: left or remade
    ResourceGroup/acme-team/logs: left or remade
kustomization-renamed-while-suspended:
  digest: e20e5ecbd83a
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-renamed-with-a-kept-object:
  digest: 5d46f0c6254c
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left or remade
kustomization-renamed-with-orphan:
  digest: d23103cdbf12
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-renamed-without-pruning:
  digest: cc693ce15f1b
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-stored-variable-changed:
  digest: d9a107f4ce8d
  objects:
    ResourceGroup/acme-team/data-live: created
    ResourceGroup/acme-team/data-prod: deleted
    ResourceGroup/acme-team/logs: left
kustomization-stored-variable-unset:
  digest: 23b621630670
  failed:
    Kustomization/flux-system/infra: BuildFailed
  objects:
    ResourceGroup/acme-team/data-prod: left
    ResourceGroup/acme-team/logs: left
kustomization-target-namespace-set:
  digest: e4c36385d57c
  objects:
    ResourceGroup/acme-other/data: created
    ResourceGroup/acme-other/logs: created
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
kustomization-unapplied-object-removed:
  digest: 33847f174c0b
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
kustomization-unlisted:
  digest: 8baee7fed7b7
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
kustomization-variable-changed:
  digest: c2e2f0bbb89c
  objects:
    ResourceGroup/acme-team/data-live: created
    ResourceGroup/acme-team/data-prod: deleted
    ResourceGroup/acme-team/logs: left
kustomization-variable-unset:
  digest: 2be5584634c3
  failed:
    Kustomization/flux-system/infra: BuildFailed
  objects:
    ResourceGroup/acme-team/data-prod: left
    ResourceGroup/acme-team/logs: left
kustomization-variable-unset-with-default:
  digest: 2775803b8614
  objects:
    ResourceGroup/acme-team/data-dev: created
    ResourceGroup/acme-team/data-prod: deleted
    ResourceGroup/acme-team/logs: left
mixed-application-to-kustomization:
  digest: 5aa51693f4bd
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
mixed-application-with-finalizer-to-kustomization:
  digest: 1fea6cf316bb
  objects:
    ResourceGroup/acme-team/data: deleted or remade
    ResourceGroup/acme-team/logs: deleted or remade
mixed-kustomization-to-application:
  digest: a2f9932d538d
  objects:
    ResourceGroup/acme-team/data: deleted or remade
    ResourceGroup/acme-team/logs: deleted or remade
mixed-kustomization-to-release:
  digest: fd1d70d2f224
  objects:
    ResourceGroup/acme-team/data: deleted or remade
    ResourceGroup/acme-team/logs: deleted or remade
mixed-kustomization-without-pruning-to-application:
  digest: 25eca0526103
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
mixed-kustomization-without-pruning-to-release:
  digest: 3cdbe75b7e73
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
mixed-release-to-kustomization:
  digest: 4891ae3fecc8
  objects:
    ResourceGroup/acme-team/data: deleted or remade
    ResourceGroup/acme-team/logs: deleted or remade
mixed-release-with-a-kept-object-to-kustomization:
  digest: f882417f25a8
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: deleted or remade
mixed-set-removed:
  digest: e1db4194d0fa
  objects:
    ResourceGroup/acme-team/red: deleted
mixed-set-removed-with-create-only:
  digest: 726feb356e2a
  objects:
    ResourceGroup/acme-team/red: deleted
mixed-set-removed-with-create-only-and-finalizer:
  digest: 0f7e87d1f649
  objects:
    ResourceGroup/acme-team/red: left
random-applications-00:
  digest: dec726fb1cc3
  objects:
    ResourceGroup/acme-team/one-a: remade or left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: left
random-applications-01:
  digest: 434fac9fe860
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left
    ResourceGroup/acme-team/two-a: left or remade
    ResourceGroup/acme-team/two-b: left
random-applications-02:
  digest: 5a029afe162d
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left or deleted
    ResourceGroup/acme-team/three-b: left
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: left
random-applications-03:
  digest: 269eda071a36
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: deleted
    ResourceGroup/acme-team/one-renamed: created
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left or deleted
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: left
random-applications-04:
  digest: 7ac4da1db391
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: deleted
    ResourceGroup/acme-team/three-renamed: created
    ResourceGroup/acme-team/two-a: deleted or remade
    ResourceGroup/acme-team/two-b: deleted or remade
random-applications-05:
  digest: "951351045e01"
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left
    ResourceGroup/acme-team/two-a: left or deleted
    ResourceGroup/acme-team/two-b: left
random-applications-06:
  digest: a8c9e63f590a
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: left or deleted
random-applications-07:
  digest: 316ec217ee31
  objects:
    ResourceGroup/acme-team/one-a: deleted or left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: deleted
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: left
random-kustomizations-00:
  digest: a5d2df8e1536
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: deleted or left
    ResourceGroup/acme-team/three-b: deleted or left
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: left
random-kustomizations-01:
  digest: 0b0646770d28
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: left
random-kustomizations-02:
  digest: 68b1ba7b67bd
  objects:
    ResourceGroup/acme-team/one-a: left or remade
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left or remade
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: remade or left
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: left
random-kustomizations-03:
  digest: e0c5d0226fa0
  objects:
    ResourceGroup/acme-team/one-a: updated
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: deleted
random-kustomizations-04:
  digest: a5bdd8a456ae
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/one-renamed: created
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: left
random-kustomizations-05:
  digest: caced0d7fc7b
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left or remade
    ResourceGroup/acme-team/two-a: updated
    ResourceGroup/acme-team/two-b: left
random-kustomizations-06:
  digest: eda2647a9b4b
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left
    ResourceGroup/acme-team/two-a: deleted
    ResourceGroup/acme-team/two-b: deleted
random-kustomizations-07:
  digest: 76401dce298f
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left or remade
    ResourceGroup/acme-team/three-b: left or remade
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: left
random-releases-00:
  digest: 75de65e001c8
  objects:
    ResourceGroup/acme-team/one-a: deleted or left
    ResourceGroup/acme-team/one-b: deleted or left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: left
random-releases-01:
  digest: aead039fd2ab
  objects:
    ResourceGroup/acme-team/one-a: deleted
    ResourceGroup/acme-team/one-b: deleted
    ResourceGroup/acme-team/shared: left or remade
    ResourceGroup/acme-team/three-a: left or remade
    ResourceGroup/acme-team/three-b: remade
    ResourceGroup/acme-team/two-a: left or remade
    ResourceGroup/acme-team/two-b: left or remade
random-releases-02:
  digest: 0dd81a441e6b
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left or remade
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left or remade
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: left
random-releases-03:
  digest: cbf6866c544c
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: remade or deleted
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: left
    ResourceGroup/acme-team/two-renamed: created
random-releases-04:
  digest: ffc2c83e42ef
  objects:
    ResourceGroup/acme-team/one-a: left or remade
    ResourceGroup/acme-team/one-b: left or remade
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left
    ResourceGroup/acme-team/two-a: left or remade
    ResourceGroup/acme-team/two-b: left or remade
random-releases-05:
  digest: c71ab008072f
  objects:
    ResourceGroup/acme-team/one-a: deleted
    ResourceGroup/acme-team/one-b: deleted
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left
    ResourceGroup/acme-team/three-b: left
    ResourceGroup/acme-team/two-a: deleted
    ResourceGroup/acme-team/two-b: left
random-releases-06:
  digest: 2841b81fd05b
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: deleted
    ResourceGroup/acme-team/three-b: left
    ResourceGroup/acme-team/two-a: left
    ResourceGroup/acme-team/two-b: deleted
    ResourceGroup/acme-team/two-renamed: created
random-releases-07:
  digest: e3921dc10fea
  objects:
    ResourceGroup/acme-team/one-a: left
    ResourceGroup/acme-team/one-b: left
    ResourceGroup/acme-team/shared: left
    ResourceGroup/acme-team/three-a: left or remade
    ResourceGroup/acme-team/three-b: left or remade
    ResourceGroup/acme-team/two-a: deleted
    ResourceGroup/acme-team/two-b: left
release-chart-folder-renamed:
  digest: 1153888f005c
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-chart-missing:
  digest: e1151efa5c51
  failed:
    HelmRelease/flux-system/landing: SourceNotReady
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-chart-moved-to-a-server:
  digest: "100303215103"
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-chart-renamed:
  digest: fcf2e3eec079
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: remade
release-chart-renamed-as-in-place-starts:
  digest: 503374571aee
  objects:
    ResourceGroup/acme-team/data: left or remade
    ResourceGroup/acme-team/logs: left or remade
release-chart-renamed-in-place:
  digest: d10c4b48d131
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-hook-after-upgrade:
  digest: c67308d7a93a
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: updated
release-hook-at-a-new-install:
  digest: 4dfdbf7fbf78
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: remade
release-hook-at-any-commit:
  digest: 5a42dfafa783
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: left
release-hook-at-upgrade:
  digest: 0c17530f4b84
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: updated
release-hook-becomes-an-object:
  digest: 0230dfcd443d
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-hook-edited-after-install:
  digest: 0dcb10fab821
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-hook-kept-at-upgrade:
  digest: 753cefd658be
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: updated
release-hook-of-a-removed-release:
  digest: 603a0d0581ed
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: deleted
release-hook-only-at-install:
  digest: 3e349fb350db
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: updated
release-hook-removed:
  digest: 41be2bb5de6e
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-hook-switched-off:
  digest: eda830559615
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: updated
release-hook-without-upgrade:
  digest: f80d7b2c6aca
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-kept-object-moved-to-another:
  digest: a75b77df0523
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-kept-template-removed:
  digest: bede3f0e2fc5
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-literal-value-with-a-comma:
  digest: a8f0874e361d
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
release-name-set:
  digest: 7b97db54c740
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: remade
release-name-set-as-an-object-is-kept:
  digest: d597b409ef4c
  objects:
    ResourceGroup/acme-team/data: remade or left
    ResourceGroup/acme-team/logs: remade
release-name-set-to-its-default:
  digest: 9f1a4d137123
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-name-set-to-its-default-in-target:
  digest: 2dba41a0d16c
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-name-set-to-its-own-in-target:
  digest: 4a2564a88178
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: remade
release-name-set-while-suspended:
  digest: 306d61b2ffe4
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-name-set-with-a-kept-object:
  digest: d9f0ab672928
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: remade
release-name-set-with-orphaning:
  digest: 695c62ad9884
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: remade
release-no-longer-at-upgrades:
  digest: 8604e407cd66
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
release-object-becomes-a-hook:
  digest: 572e58bd2aee
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
release-object-becomes-idle-hook:
  digest: cc932e438ed0
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
release-object-moved-to-another:
  digest: b12b586cc5b8
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: remade or deleted
    ResourceGroup/acme-team/logs: left
release-object-updated:
  digest: 1fd3ffb184f1
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: updated
release-only-at-install:
  digest: beff363d1db7
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: updated
release-only-at-install-and-untouched:
  digest: 6695fea4d0c5
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-only-at-upgrades:
  digest: 800a881c97ed
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-parent-renamed:
  digest: 633720aa28d6
  objects:
    ResourceGroup/acme-team/data: left or remade
    ResourceGroup/acme-team/logs: left or remade
release-parsed-value-with-a-comma:
  digest: 33e1ffbc8f9e
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-refused-edit:
  digest: "308329034056"
  failed:
    HelmRelease/flux-system/landing: Invalid
  objects:
    AzureCluster/acme-team/shop: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-refused-edit-and-uninstall:
  digest: cdece540fc5d
  objects:
    AzureCluster/acme-team/shop: remade
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: remade
release-refused-edit-beside-a-removal:
  digest: 932d05a87743
  failed:
    HelmRelease/flux-system/landing: Invalid
  objects:
    AzureCluster/acme-team/shop: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-refused-edit-with-force:
  digest: b4619a5a6125
  failed:
    HelmRelease/flux-system/landing: Invalid
  objects:
    AzureCluster/acme-team/shop: left
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-remote-chart-removed:
  digest: 876504793f5f
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
release-remote-chart-upgraded:
  digest: 8963b8c4d590
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
release-removed:
  digest: ee57e13c97b7
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
release-removed-but-itself-kept:
  digest: db4b3cd67816
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-removed-while-suspended:
  digest: 7439c26b2a68
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-removed-with-a-kept-object:
  digest: 9520608c98a6
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: deleted
release-removed-with-common-detach:
  digest: 53da15c783cd
  objects:
    ResourceGroup/acme-team/data: detached
    ResourceGroup/acme-team/logs: detached
release-removed-with-common-keep:
  digest: bf0354c1a0a8
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-removed-with-fluxs-prune-disabled:
  digest: 1822cf4fdf8c
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
release-removed-with-its-chart:
  digest: 5abba2041494
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
release-renamed:
  digest: f4f7add5a3db
  objects:
    ResourceGroup/acme-team/data: left or remade
    ResourceGroup/acme-team/logs: left or remade
release-renamed-while-suspended:
  digest: a627e3ceb6b3
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-renamed-with-a-kept-object:
  digest: b897ce989b8a
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left or remade
release-renamed-with-the-same-release-name:
  digest: 52e0f827630a
  objects:
    ResourceGroup/acme-team/data: deleted or remade
    ResourceGroup/acme-team/logs: deleted or remade
release-required-value-removed:
  digest: 59a66637217c
  failed:
    HelmRelease/flux-system/landing: UpgradeFailed
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-schema-refuses-values:
  digest: a58b7cac952e
  failed:
    HelmRelease/flux-system/landing: UpgradeFailed
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-storage-namespace-set:
  digest: a9a4e614378d
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: remade
release-storage-namespace-set-to-its-own:
  digest: 411245e3ed07
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-switched-off:
  digest: 0f5b0bf61df0
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
release-switched-off-by-default:
  digest: 16b1fde37213
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
release-target-namespace-renames-it:
  digest: 609450bae3ca
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: remade
release-target-namespace-set:
  digest: 85e797f313ab
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: remade
release-target-namespace-set-to-its-own:
  digest: 4bbe86aaad6d
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-template-fails:
  digest: 3825e6964160
  failed:
    HelmRelease/flux-system/landing: UpgradeFailed
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-template-ignored-by-flux:
  digest: 574d01e6e22a
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
release-template-ignored-by-helm:
  digest: f28f3797442c
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
release-template-removed:
  digest: bef468feaf39
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
release-template-removed-while-suspended:
  digest: cf2a66e189aa
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-version-not-raised:
  digest: d3970c204dba
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-version-not-raised-but-strategy:
  digest: 2da52b31a530
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
release-version-not-raised-but-values:
  digest: 3ee0826880c6
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-version-not-raised-for-an-edit:
  digest: 27e46538160c
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-version-raised:
  digest: 50c7ef711829
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
release-version-raised-alone:
  digest: 9572b822791e
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-version-raised-later:
  digest: 25810059cc09
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
set-applications-renamed:
  digest: 14f8666692f7
  objects:
    ResourceGroup/acme-team/blue: left or remade
    ResourceGroup/acme-team/blue-logs: left or remade
    ResourceGroup/acme-team/red: left or remade
    ResourceGroup/acme-team/red-logs: left or remade
set-applications-renamed-but-preserved:
  digest: c9c2850646f2
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: left
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-cluster-no-longer-selected:
  digest: f6fb8e633bad
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-cluster-removed:
  digest: 22956e5fd42f
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-element-added:
  digest: ea1a9afeca63
  objects:
    ResourceGroup/acme-team/blue: created
    ResourceGroup/acme-team/blue-logs: created
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-element-removed:
  digest: d4d0fe3f0f83
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-element-removed-as-preserving-start:
  digest: a0216271cd36
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-element-removed-but-preserved:
  digest: ce4b9b6a0c0d
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: left
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-element-removed-with-create-update:
  digest: 6614d62f4e7e
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: left
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-element-removed-with-delete-false:
  digest: 50eea85627d6
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-element-removed-with-manual-sync:
  digest: 5662064e98e9
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-element-removed-with-own-finalizer:
  digest: f423bbbf1995
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-element-removed-without-pruning:
  digest: 175c5438f7b4
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-element-twice:
  digest: 6845ae69c92f
  failed:
    ApplicationSet/argocd/acme-teams: ApplicationValidationError
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-elements-exchanged:
  digest: 1f7a597b3fa0
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: left
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-file-moved-deeper:
  digest: 639577fea514
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: left
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-file-no-longer-matches:
  digest: a54d831d80f0
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-file-removed:
  digest: c9619fd5a5c8
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-files-joined-in-a-list:
  digest: 5919bbdb5a04
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: left
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-folder-added-deeper:
  digest: e08785cf8511
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: left
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-folder-excluded:
  digest: 29ff5d74d915
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-folder-hidden:
  digest: bcc554c4b144
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-folder-removed:
  digest: a9b7ddee3314
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-folder-removed-go-template:
  digest: bd9924474be3
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-folder-renamed:
  digest: dda2ff146160
  objects:
    ResourceGroup/acme-team/blue: left or remade
    ResourceGroup/acme-team/blue-logs: left or remade
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-last-element-removed:
  digest: 3db50ec51666
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: deleted
    ResourceGroup/acme-team/red-logs: deleted
set-list-becomes-folders:
  digest: 45aaabedb13f
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: left
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-matrix-loses-a-folder:
  digest: 7bf6e99132c5
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-matrix-loses-an-element:
  digest: dbbd838aed15
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: deleted
set-merge-loses-a-first-element:
  digest: 0ac9d6720602
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-merge-loses-an-override:
  digest: 55f8cbc01540
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: left
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-merge-overrides-a-value:
  digest: 31f73b660688
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-missing-key-fails:
  digest: f90eb4e2168b
  failed:
    ApplicationSet/argocd/acme-teams: RenderTemplateParamsError
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: left
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-object-moved-between-applications:
  digest: 5e9f8617f851
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: remade or left
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-object-removed:
  digest: 7f37fd5f94f4
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-pruning-by-template-patch:
  digest: e24e4c2c7500
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: left
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: deleted
set-removed:
  digest: 9592b0568691
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: deleted
    ResourceGroup/acme-team/red-logs: deleted
set-removed-but-preserved:
  digest: 8e97ae8088bc
  objects:
    ResourceGroup/acme-team/blue: left
    ResourceGroup/acme-team/blue-logs: left
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
set-selector-drops-an-element:
  digest: 821cee8bcc29
  objects:
    ResourceGroup/acme-team/blue: deleted
    ResourceGroup/acme-team/blue-logs: deleted
    ResourceGroup/acme-team/red: left
    ResourceGroup/acme-team/red-logs: left
