version: "2"

run:
  build-tags: [integration]

linters:
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - gosec
    - misspell
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    rules:
      # Tests start programs, read their own files and use made-up secrets.
      - path: _test\.go
        linters: [gosec]
      - path: _test\.go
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
