- id: armguard
  name: armguard validate
  description: Validate Cluster API manifests for Azure. Name their folders in args.
  language: golang
  entry: armguard validate
  args: [.]
  files: (?i)(\.(ya?ml|json|tpl|env)|Kustomization)$
  # A changed file is validated together with the unchanged ones around it.
  pass_filenames: false
- id: armguard-change
  name: armguard validate --base HEAD
  description: Fail on any finding that a commit introduces. Name the folders in args.
  language: golang
  entry: armguard validate --strict --base HEAD
  args: [.]
  # A deletion is a change too, and pre-commit lists no deleted file.
  always_run: true
  pass_filenames: false
