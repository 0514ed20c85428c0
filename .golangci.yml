version: "2"

run:
  timeout: 15m
  build-tags: [bench, e2e, faults]

linters:
  default: standard
  enable:
  - bodyclose
  - copyloopvar
  - durationcheck
  - errorlint
  - gocognit
  - gocritic
  - intrange
  - misspell
  - modernize
  - noctx
  - nolintlint
  - revive
  - thelper
  - unconvert
  - unparam
  - usetesting
  - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
    - std-error-handling
    rules:
    # Gomega and the fixtures are made to be dot-imported.
    - path: (_test\.go|internal/testkit/)
      text: (dot-imports|ST1001)
    # People still write CAPZ's deprecated fields, so rules must read them.
    - linters: [staticcheck]
      text: 'SA1019: \S+\.(SubnetName|AcceleratedNetworking|RoleAssignmentName|SharedGallery|ResourceID) is deprecated'

formatters:
  enable:
  - gofmt
  - goimports
  settings:
    goimports:
      local-prefixes:
      - github.com/capz-armguard/armguard

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
