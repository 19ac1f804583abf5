version: "2"
run:
  timeout: 20m
  build-tags: [cluster, catalogue, kind, moto, browser, workflows]
linters:
  default: standard
  enable: [errorlint, unconvert]
  settings:
    errorlint:
      comparison: false
      errorf: false
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
