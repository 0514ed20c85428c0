# What the real controllers did. `ARMGUARD_UPDATE_OUTCOMES=1 make test-deployers` writes this file.
application-all-objects-exchanged:
  digest: 423908d671ca
  objects:
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: deleted
    ResourceGroup/acme-team/new: created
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
kustomization-overlay-added-in-a-subfolder:
  digest: 7db0f21e70be
  objects:
    ResourceGroup/acme-team/audit: left
    ResourceGroup/acme-team/data: deleted
    ResourceGroup/acme-team/logs: left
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
kustomization-renamed:
  digest: ec1c66b18695
  objects:
    ResourceGroup/acme-team/data: left or remade
    ResourceGroup/acme-team/logs: left or remade
kustomization-renamed-without-pruning:
  digest: cc693ce15f1b
  objects:
    ResourceGroup/acme-team/data: left
    ResourceGroup/acme-team/logs: left
release-name-set:
  digest: 7b97db54c740
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: remade
release-renamed:
  digest: f4f7add5a3db
  objects:
    ResourceGroup/acme-team/data: left or remade
    ResourceGroup/acme-team/logs: left or remade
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
release-target-namespace-set-to-its-own:
  digest: 4bbe86aaad6d
  objects:
    ResourceGroup/acme-team/data: remade
    ResourceGroup/acme-team/logs: remade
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
