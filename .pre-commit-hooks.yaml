- id: armguard
  name: armguard validate
  description: Judge Cluster API manifests for Azure. Name their folders in args.
  language: golang
  entry: armguard validate
  args: [.]
  types_or: [yaml, json]
  # A changed file is judged together with the unchanged ones around it.
  pass_filenames: false
