version: "2"

run:
  timeout: 15m
  build-tags: [bench, deployers, docker, e2e, faults, provisioning, topologies]

linters:
  default: standard
  enable:
  - bodyclose
  - copyloopvar
  - depguard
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
    # The layers of docs/development.md. Each may import, of this module, only what it lists.
    depguard:
      rules:
        base:
          files: ["${config-path}/internal/base/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/capz-armguard/armguard/, desc: "base is the lowest layer"}]
          allow:
          - github.com/capz-armguard/armguard/internal/base/
        arm:
          files: ["${config-path}/internal/arm/**", "${config-path}/api/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/capz-armguard/armguard/, desc: "arm and api import only arm and base"}]
          allow:
          - github.com/capz-armguard/armguard/internal/arm/
          - github.com/capz-armguard/armguard/internal/base/
        model:
          files: ["${config-path}/internal/model/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/capz-armguard/armguard/, desc: "model imports only downward"}]
          allow:
          - github.com/capz-armguard/armguard/internal/model/
          - github.com/capz-armguard/armguard/internal/arm/
          - github.com/capz-armguard/armguard/internal/base/
          - github.com/capz-armguard/armguard/api/
        engine:
          files: ["${config-path}/internal/engine/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/capz-armguard/armguard/, desc: "engine imports only downward"}]
          allow:
          - github.com/capz-armguard/armguard/internal/engine/
          - github.com/capz-armguard/armguard/internal/model/
          - github.com/capz-armguard/armguard/internal/arm/
          - github.com/capz-armguard/armguard/internal/base/
          - github.com/capz-armguard/armguard/api/
        rules:
          files: ["${config-path}/internal/rules/**", "${config-path}/exp/machinepool/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/capz-armguard/armguard/, desc: "rules import engine/rule and not the engine, files or azure"}]
          allow:
          - github.com/capz-armguard/armguard/internal/rules/
          - github.com/capz-armguard/armguard/internal/engine/
          - github.com/capz-armguard/armguard/internal/model/
          - github.com/capz-armguard/armguard/internal/arm/
          - github.com/capz-armguard/armguard/internal/base/
          - github.com/capz-armguard/armguard/api/
        azure:
          files: ["${config-path}/internal/azure/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/capz-armguard/armguard/, desc: "azure imports neither files nor rules, and leaves the verdict to its caller"}]
          allow:
          - github.com/capz-armguard/armguard/internal/azure/
          - github.com/capz-armguard/armguard/internal/engine/
          - github.com/capz-armguard/armguard/internal/model/
          - github.com/capz-armguard/armguard/internal/arm/
          - github.com/capz-armguard/armguard/internal/base/
          - github.com/capz-armguard/armguard/api/
        files:
          files: ["${config-path}/internal/files/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/capz-armguard/armguard/, desc: "files imports neither azure nor rules"}]
          allow:
          - github.com/capz-armguard/armguard/internal/files/
          - github.com/capz-armguard/armguard/internal/engine
          - github.com/capz-armguard/armguard/internal/model/
          - github.com/capz-armguard/armguard/internal/arm/
          - github.com/capz-armguard/armguard/internal/base/
          - github.com/capz-armguard/armguard/api/
        live:
          files: ["${config-path}/internal/live/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/capz-armguard/armguard/, desc: "live imports neither files nor rules"}]
          allow:
          - github.com/capz-armguard/armguard/internal/live/
          - github.com/capz-armguard/armguard/internal/azure/
          - github.com/capz-armguard/armguard/internal/engine
          - github.com/capz-armguard/armguard/internal/model/
          - github.com/capz-armguard/armguard/internal/arm/
          - github.com/capz-armguard/armguard/internal/base/
          - github.com/capz-armguard/armguard/api/
        doors:
          files: ["${config-path}/webhooks/**", "${config-path}/controllers/**", "${config-path}/exp/runtimehooks/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/capz-armguard/armguard/, desc: "the doors import neither app, files nor azure"}]
          allow:
          # The engine runs every other rule. This one is about an object that is deleted.
          - github.com/capz-armguard/armguard/internal/rules/protection
          - github.com/capz-armguard/armguard/internal/live/
          - github.com/capz-armguard/armguard/internal/engine
          - github.com/capz-armguard/armguard/internal/model/
          - github.com/capz-armguard/armguard/internal/arm/
          - github.com/capz-armguard/armguard/internal/base/
          - github.com/capz-armguard/armguard/api/
        app:
          files: ["${config-path}/internal/app/**", "${config-path}/main.go", "!$test"]
          deny: [{pkg: github.com/capz-armguard/armguard/internal/testkit, desc: "testkit is for tests and generators"}]
        no-io:
          files: ["${config-path}/internal/{rules,engine,model}/**", "${config-path}/exp/machinepool/**", "!$test", "!${config-path}/internal/model/{capi,topology}/**"]
          deny:
          - {pkg: os, desc: "rules, engine and model do no I/O"}
          - {pkg: io/fs, desc: "rules, engine and model do no I/O"}
          - {pkg: log, desc: "rules, engine and model do no I/O"}
          - {pkg: net/http, desc: "rules, engine and model do no I/O"}
          - {pkg: k8s.io/client-go, desc: "rules, engine and model do no I/O"}
          - {pkg: sigs.k8s.io/controller-runtime, desc: "rules, engine and model do no I/O"}
          - {pkg: github.com/Azure, desc: "rules, engine and model do no I/O"}
        # These two run Cluster API's code against stand-ins for a manager and a client, and need the types of those.
        no-io-around-capi:
          files: ["${config-path}/internal/model/{capi,topology}/**", "!$test"]
          deny:
          - {pkg: os, desc: "model does no I/O"}
          - {pkg: io/fs, desc: "model does no I/O"}
          - {pkg: log, desc: "model does no I/O"}
          - {pkg: github.com/Azure, desc: "model does no I/O"}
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
    # revive does not look at the generated file that has this package's comment.
    - path: webhooks/
      text: package-comments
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
