version: "2"

run:
  build-tags: [integration, slow, vitess, collector]

linters:
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - gosec
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    # The direction of imports, folder by folder. docs/develop/architecture.md has the picture.
    depguard:
      rules:
        domain-imports-no-other-layer:
          files: ["**/internal/domain/**", "!$test"]
          list-mode: lax
          allow: [fanline/internal/domain]
          deny:
            - { pkg: fanline/, desc: internal/domain holds values and rules that need nothing else }
            - { pkg: net/http, desc: internal/domain does no I/O }
        storage-knows-no-use-case:
          files: ["**/internal/storage/**", "**/internal/limits/**", "**/internal/telemetry/**", "!$test"]
          deny:
            - { pkg: fanline/internal/social, desc: "use cases call storage, never the other way round" }
            - { pkg: fanline/internal/backend, desc: "use cases call storage, never the other way round" }
        social-knows-no-backend:
          files: ["**/internal/social/**", "!$test"]
          deny:
            - { pkg: fanline/internal/backend, desc: "backend builds on social, never the other way round" }
        use-cases-and-storage-know-no-api:
          files: ["**/internal/{social,backend,storage,limits,telemetry,config}/**", "!$test"]
          deny:
            - { pkg: fanline/graph, desc: "the API calls use cases, never the other way round" }
            - { pkg: fanline/internal/httpapi, desc: "the API calls use cases, never the other way round" }
            - { pkg: fanline/internal/app, desc: app wires the other packages together }
            - { pkg: fanline/internal/cli, desc: the commands stand above everything }
        use-cases-see-only-the-front-of-storage:
          files: ["**/internal/{social,backend}/**", "!$test"]
          list-mode: lax
          allow:
            - fanline/internal/storage/changelog
            - fanline/internal/storage/files
            - fanline/internal/storage/outbox
            - fanline/internal/storage/redis/followset
            - fanline/internal/storage/redis/inbox
            - fanline/internal/storage/store
          deny:
            - pkg: fanline/internal/storage
              desc: a use case reaches SQL through store, and Redis through inbox and followset
        only-storage-sends-sql:
          files: ["**/internal/**", "**/graph/**", "!**/internal/storage/**", "!$test"]
          deny:
            - { pkg: database/sql, desc: SQL belongs in internal/storage }
            - { pkg: entgo.io/ent, desc: Ent belongs in internal/storage }
            - { pkg: fanline/ent, desc: Ent belongs in internal/storage }
        only-these-open-the-database:
          files:
            - "**/internal/**"
            - "**/graph/**"
            - "!**/internal/storage/{database,store,changelog,dump,vitess}/*.go"
            - "!**/internal/{app,cli}/*.go"
            - "!**/graph/engine/errors.go" # It tells an outage from other errors.
            - "!$test"
          deny:
            - { pkg: fanline/internal/storage/database, desc: the SQL of a table belongs in internal/storage/store }
        only-package-redis-has-keys:
          files: ["**/internal/**", "**/graph/**", "!**/internal/storage/redis/*.go", "!$test"]
          deny:
            - { pkg: github.com/redis/go-redis, desc: every Redis key belongs in internal/storage/redis }
        the-engine-knows-no-type:
          files: ["**/graph/engine/*.go", "!$test"]
          deny:
            - { pkg: fanline/graph/model, desc: the engine is given the schema }
            - { pkg: fanline/graph/generated, desc: the engine is given the schema }
    # What package store exports for the rest of storage, and not for use cases. The exclusions say where it applies.
    forbidigo:
      forbid:
        - pattern: \.Uncached$
          msg: read through the service's Cached field, or inside a write through its Tx
        - pattern: ShardCommits(For)?$|\.IsSharded$
          msg: use cases know nothing of shards; put the wait inside the storage operation that needs it
        - pattern: \.(UnloggedConn|InsertUnlogged|EntClient)$
          msg: this would write without a record in the change log
    gocritic:
      enabled-checks: [ruleguard]
      settings:
        ruleguard:
          rules: ${base-path}/scripts/lint/rules.go
          failOn: all
    lll:
      line-length: 120
      tab-width: 4
    testifylint:
      disable-all: true
      enable: [go-require]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    rules:
      # gqlgen names these parameters after the schema's arguments, and always names the context.
      - path: \.resolvers\.go
        linters: [revive]
        text: "var-naming: method parameter|unused-parameter: parameter 'ctx'"
      # A prepared statement closes with its pool or its transaction.
      - path: internal/storage/database/prepared\.go
        linters: [sqlclosecheck]
      - path-except: ^(internal/(social|backend|httpapi)|graph)/
        linters: [forbidigo]
      # gqlgen writes the signatures of these methods on one line.
      - path: \.resolvers\.go
        linters: [lll]
        source: "^func \\(r \\*"
      # An answer is JSON, sent with its type and nosniff, so it cannot run as a script.
      - path: ^internal/httpapi/response\.go
        linters: [gosec]
        text: G705
      # The inputs of table tests have spaces around them on purpose.
      - path: _test\.go
        linters: [gocritic]
        text: "mapKey: suspicious whitespace"
      # Tests start programs, read their own files and use made-up secrets.
      - path: _test\.go|^test/harness/
        linters: [gosec]
      - path: _test\.go|^test/harness/
        linters: [errcheck]
        source: defer .*Close(Now)?\(\)

issues:
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [fanline]
  exclusions:
    generated: strict
    # gqlgen writes these files' import blocks.
    paths: ['\.resolvers\.go$']
