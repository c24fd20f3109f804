version: "2"

run:
  build-tags: [release, platforms]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocheckcompilerdirectives
    - intrange
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    paths: [frontend/node_modules]
    rules:
      # The project is fixed on this module, whose authors have since renamed it.
      - linters: [staticcheck]
        text: "SA1019: .*(nhooyr|coder/websocket)"

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
